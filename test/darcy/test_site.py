"""Flow on a user's site: sides, outlines, recharge, pumps and paths."""

import os
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose

from aquifers import Aquifer

UNIFORM = {"prior": {"mean": np.log(1e-3), "length_x": 400, "modes": 1},
           "field": {"coefficients": [0]}}
PUMP = {"x": 1130, "y": 420, "rate": 1e-3, "radius": 0.15}


def points(*pairs, **more):
    return [{"x": x, "y": y, **more} for x, y in pairs]


def test_the_water_budget_between_two_rivers(darcy):
    results = darcy.nacre.run(darcy.inputs / "pumping.yaml", ranks=2)
    assert_allclose([results["inflow"], results["outflow"]], [1.685e-3, 2.685e-3], 1e-8)


def series_drawdown(x, y, pump):
    """In pumping.yaml's rectangle: sines along x, each of which decays away from the pump."""
    k = np.arange(1, 400001) * np.pi / 2000
    images = [abs(y - pump["y"]), y + pump["y"], 2000 - y - pump["y"], 2000 - abs(y - pump["y"])]
    across = sum(np.exp(-k * far) for far in images) / (2 * k * -np.expm1(-2000 * k))
    return (pump["rate"] / 1e-3 / 1000
            * np.sum(np.sin(k * (x - 500)) * np.sin(k * (pump["x"] - 500)) * across))


@pytest.mark.parametrize("nx, ny, tolerance", [(40, 20, 1e-3), (160, 50, 5e-4)])
def test_heads_match_the_series_for_a_well_in_a_rectangle(darcy, nx, ny, tolerance):
    """In metres, for a drawdown of 1.5 m in the well. The second pump is beside a river."""
    beside = {"x": 2490, "y": 700, "rate": 2e-3, "radius": 0.1, "test": 1}
    near = [(1130, 420.15), (1131, 423), (1150, 400), (1190, 460), (1300, 500)]
    far = [(510, 30), (800, 900), (1700, 995), (2300, 300), (2470, 720), (2490, 700.1)]
    site = Aquifer((500, 2500), (0, 1000), nx, ny, {"left": 50, "right": 46}, {}, 1e-9,
                   [PUMP, beside])
    results = darcy.run(**site.case(), **UNIFORM, predictions={
        "heads": points((1130, 420), *near[1:], *far), "drawdowns": points(*far, test=1)})
    for k, (x, y) in enumerate(near + far):
        exact = 50 - (x - 500) / 500 + 5e-7 * (x - 500) * (2500 - x) - series_drawdown(x, y, PUMP)
        assert results[f"head_{k}"] == pytest.approx(exact, abs=tolerance)
    for k, (x, y) in enumerate(far):
        assert results[f"drawdown_{k}"] == pytest.approx(series_drawdown(x, y, beside),
                                                         abs=2 * tolerance)


def test_heads_around_a_well_converge_at_second_order(darcy):
    errors = []
    for n in 20, 60:
        site = Aquifer((500, 2500), (0, 1000), 2 * n, n, {"left": 0, "right": 0}, pumps=[
            {**PUMP, "x": 1125, "y": 425}])
        darcy.run(**site.case(), **UNIFORM, out=f"{n}")
        heads = darcy.read(f"{n}/solution.h5")["pressure"]
        errors.append(heads[site.cell(1475, 525)] + series_drawdown(1475, 525, site.pumps[0]))
    assert np.log(errors[0] / errors[1]) / np.log(3) == pytest.approx(2, abs=0.1)


def rough_site(darcy, nx, ny):
    """All that a site can have at once. Returns it, its permeability and its case."""
    site = Aquifer((3000, 5400), (-700, 500), nx, ny, {}, {"right": -2e-7})
    site.active = (site.X - 3000) / 2400 + (500 - site.Y) / 1200 > 0.31
    site.active &= np.hypot(site.X - 4700, site.Y + 300) > 150
    site.pumps = [{**site.centre(nx // 2, ny // 2), "rate": 1e-3},
                  {**site.centre(nx // 4, ny // 3), "rate": 2e-3, "test": 1},
                  {**site.centre(nx - 2, ny - 2), "rate": -1e-3, "test": 2}]
    ln_k = -7 + 1.5 * site.draw(np.random.default_rng(1), smoothness=0.5, length_x=500,
                                length_y=200, angle=40)
    with h5py.File(darcy.folder / "mask.h5", "w") as file:
        file["mask"] = site.active.astype("i1")
    case = {**site.case(), **darcy.save_field(ln_permeability=np.where(site.active, ln_k, np.nan)),
            "recharge": "1e-12 * x"}
    case["domain"]["mask"] = "mask.h5"
    case["boundary"].update(left={"head": "50 + y / 1000"}, top={"head": 47},
                            bottom={"flux": "1e-10 * x"})
    site.heads, site.recharge = {"left": 50 + site.ys / 1000, "top": 47}, 1e-12 * site.X
    site.fluxes["bottom"] = 1e-10 * site.xs
    return site, np.exp(ln_k), case


def heads_by_test(darcy):
    solution = darcy.read("out/solution.h5")
    return solution["pressure"] - [0 * solution["pressure"], solution["drawdown_in_test_1"],
                                   solution["drawdown_in_test_2"]]


@pytest.mark.parametrize("solver, ranks", [("multigrid", 3), ("direct", 1)])
def test_a_rough_site_agrees_with_a_sparse_solve(darcy, solver, ranks):
    site, k, case = rough_site(darcy, 45, 31)
    results = darcy.run(**case, solver=solver, ranks=ranks)
    exact = site.solve(k, 3)
    assert_allclose(heads_by_test(darcy), exact, 0, 1e-8)
    for side in site.heads:
        assert results[f"flow_{side}"] == pytest.approx(site.inflow(k, exact[0], side), rel=1e-7)
    assert_allclose(darcy.read("out/solution.h5")["x"], site.xs)
    assert results["iterations"] < 25


def write_modflow(folder, site, k, test):
    """A side's head is a general-head boundary half a cell away, and its flux a row of wells."""
    def package(name, **blocks):
        (folder / name).write_text("".join(
            f"BEGIN {block.replace('_', ' ')}\n{text}\nEND {block.split('_')[0]}\n"
            for block, text in blocks.items()))

    def array(values):
        return "INTERNAL\n" + "\n".join(" ".join(map(repr, row)) for row in values[::-1].tolist())

    def listed(name, rows):
        lines = [f"1 {site.ny - j} {i + 1} " + " ".join(repr(float(v)) for v in values)
                 for j, i, *values in rows if site.active[j, i]]
        package(name, DIMENSIONS=f"MAXBOUND {len(lines)}", PERIOD_1="\n".join(lines))

    package("mfsim.nam", TIMING="TDIS6 t", MODELS="GWF6 m.nam m", EXCHANGES="",
            SOLUTIONGROUP_1="IMS6 s m")
    package("t", DIMENSIONS="NPER 1", PERIODDATA="1 1 1")
    package("s", NONLINEAR="OUTER_DVCLOSE 1e-8\nOUTER_MAXIMUM 10", LINEAR="INNER_MAXIMUM 2000\n"
            "INNER_DVCLOSE 1e-10\nINNER_RCLOSE 1e-11\nLINEAR_ACCELERATION CG")
    package("m.nam", PACKAGES="DIS6 dis\nNPF6 npf\nIC6 ic\nGHB6 ghb\nWEL6 wel\nRCH6 rch\nOC6 oc")
    package("dis", DIMENSIONS=f"NLAY 1\nNROW {site.ny}\nNCOL {site.nx}",
            GRIDDATA=f"DELR\nCONSTANT {site.dx}\nDELC\nCONSTANT {site.dy}\nTOP\nCONSTANT 1\n"
            f"BOTM\nCONSTANT 0\nIDOMAIN\n{array(site.active.astype(int))}")
    package("npf", GRIDDATA=f"ICELLTYPE\nCONSTANT 0\nK\n{array(k)}")
    package("ic", GRIDDATA="STRT\nCONSTANT 50")
    package("rch", OPTIONS="READASARRAYS", PERIOD_1=f"RECHARGE\n{array(site.recharge)}")
    package("oc", OPTIONS="HEAD FILEOUT heads", PERIOD_1="SAVE HEAD ALL")
    listed("ghb", [row for side, head in site.heads.items()
                   for row in site.along(side, head, site.side_conductance(k, side))])
    listed("wel", [*site.along("right", site.fluxes["right"] * site.dy),
                   *site.along("bottom", site.fluxes["bottom"] * site.dx),
                   *[(*site.cell(pump["x"], pump["y"]), -pump["rate"]) for pump in site.pumps
                     if pump.get("test", test) == test]])


@pytest.mark.verify
def test_a_rough_site_agrees_with_modflow(darcy):
    program = shutil.which(os.environ.get("MODFLOW6", "mf6"))
    if not program:
        pytest.skip("needs MODFLOW 6: put mf6 on PATH, or name it in MODFLOW6")
    site, k, case = rough_site(darcy, 120, 80)
    darcy.run(**case, ranks=2)
    for test, ours in enumerate(heads_by_test(darcy)):
        write_modflow(darcy.folder, site, k, test)
        subprocess.run([program], cwd=darcy.folder, check=True, capture_output=True)
        theirs = np.fromfile(darcy.folder / "heads", offset=52).reshape(k.shape)[::-1]
        print("largest difference", np.nanmax(abs(ours - theirs)), "in heads that span",
              np.ptp(ours[site.active]))
        assert_allclose(ours[site.active], theirs[site.active], 0, 1e-6)


def test_an_outline_takes_the_cells_whose_centres_it_holds(darcy):
    site = Aquifer((100, 500), (0, 300), 20, 15, {"left": 1, "right": 0})
    (darcy.folder / "edge.csv").write_text("x,y\n90,-5\n505,-5\n505,103\n300,305\n90,305\n")
    case = {**site.case(), **UNIFORM}
    case["domain"]["outline"] = "edge.csv"
    darcy.run(**case)
    inside = site.Y < 305 - (site.X - 300) * 202 / 205
    assert (np.isfinite(darcy.read("out/solution.h5")["pressure"]) == inside).all()
    for corners, cause in [("90,0\n400,0\n400,300\n90,300", "on the right side"),
                           ("90,0\n510,0\n510,50\n300,52\n300,200\n350,200\n350,250\n300,250\n"
                            "300,52\n90,50", "cuts off the cell")]:
        (darcy.folder / "edge.csv").write_text("x,y\n" + corners)
        assert cause in darcy.nacre.error("check", "case.yaml")


def test_a_flux_gives_its_slope_up_to_the_side(darcy):
    site = Aquifer((0, 100), (0, 300), 3, 6, {"top": 10}, {"left": 0, "right": 0, "bottom": 2e-5})
    results = darcy.run(**site.case(), **UNIFORM,
                        predictions={"heads": points((0, 0), (40, 10), (100, 290))})
    assert_allclose([results[f"head_{k}"] for k in range(3)], [16, 15.8, 10.2], 1e-9)


def test_travel_times_under_rain_and_towards_a_pump(darcy):
    """Under rain the speed grows as x. Around a pump, the time is the pore volume over the rate."""
    pores = {"porosity": 0.25, "thickness": 8}
    site = Aquifer((0, 1000), (0, 300), 17, 5, {"right": 10}, {"left": 0}, 1e-8)
    results = darcy.run(**site.case(), **UNIFORM, predictions={"paths": points((130, 70)), **pores})
    assert results["travel_time_0"] == pytest.approx(2 / 1e-8 * np.log(1000 / 130), rel=1e-8)
    assert results["captured_0"] == 0
    site = Aquifer((-1000, 1000), (-1000, 1000), 160, 160,
                   dict.fromkeys(["left", "right", "bottom", "top"], 0),
                   pumps=[{"x": 3, "y": -2, "rate": 1e-3, "test": 1}])
    results = darcy.run(**site.case(), **UNIFORM, out="pump", ranks=2,
                        predictions={"paths": points((123, 158), (-197, -2), test=1), **pores})
    for k in range(2):
        assert results[f"travel_time_{k}"] == pytest.approx(2 * np.pi * 200 ** 2 / 1e-3, rel=0.015)
        assert results[f"captured_{k}"] == 1


def test_a_path_through_a_rough_field_across_ranks(darcy):
    site = Aquifer((0, 900), (0, 600), 24, 20, {"left": 12, "right": 10}, {}, 1e-10)
    k = 1e-3 * np.exp(1.5 * site.draw(np.random.default_rng(2), smoothness=0.5, length_x=500,
                                      length_y=100, angle=45))
    results = darcy.run(**{**site.case(), **darcy.save_field(permeability=k)}, ranks=4,
                        predictions={"paths": points((50, 140)), "porosity": 0.3, "thickness": 1})
    assert results["travel_time_0"] == pytest.approx(
        site.travel_time(k, site.solve(k)[0], 50, 140, 0.3), rel=0.003)
    path = darcy.read("out/solution.h5")
    assert_allclose(path["path_x"][0, 0, [0, -1]], [50, 900])
    assert path["path_y"].min() < 150 < path["path_y"].max() < 600 and path["path_y"].min() > 0


@pytest.mark.parametrize("overrides, cause", [
    ("domain.x=[5, 1]", "the lower first"),
    ("boundary.left.flux=0", "beside a head"),
    ("boundary.left.head=null", "boundary.left is missing"),
    ("boundary.left.head=null;boundary.right.head=null;boundary.left.flux=0;boundary.right.flux=0",
     "only fluxes"),
    ("recharge=sqrt(x - 900)", "not finite"),
    ("pumps=[{x: 420, y: 1130, rate: 1}]", "swapped"),
    ("predictions.heads=[{x: 1130, y: 420}]", "radius"),
    ("predictions.paths=[{x: 900, y: 420}]", "porosity"),
    ("prior.length_x=0.2", "domain's side"),
    ("prior.expansion=global;prior.angle=20", "waves"),
    ("prior.covariance=matern", "smoothness")])
def test_a_site_that_cannot_be_is_refused(darcy, overrides, cause):
    assert cause in darcy.nacre.error("check", darcy.inputs / "pumping.yaml", *overrides.split(";"))


@pytest.mark.parametrize("solver", ["multigrid", "direct"])
def test_a_solve_stops_without_claiming_to_have_kept_work(darcy, solver):
    done = darcy.nacre("run", darcy.inputs / "solve.yaml", f"solver={solver}", "grid.nx=200",
                       "time.wall_limit=0.001s", "-o", "out", status=1)
    assert "stopped" in done.stderr and not (darcy.folder / "out/solution.h5").exists()
