"""The forward problem and the priors."""

import signal

import numpy as np
import pytest
import xarray
from numpy.testing import assert_allclose, assert_equal


def test_the_papers_prior_keeps_its_share_of_the_variance(darcy):
    energy = darcy.nacre.run(darcy.inputs / "prior.yaml")["prior_energy"]
    assert energy == pytest.approx(0.97865, abs=2e-5)


@pytest.mark.parametrize("solver, ranks", [("multigrid", 1), ("multigrid", 3), ("direct", 2)])
def test_a_rough_field_agrees_with_a_dense_solve(darcy, plain, solver, ranks):
    ln_k = np.random.default_rng(1).normal(-27, 2, (23, 37))
    results = darcy.run(**darcy.save_field(ln_permeability=ln_k), solver=solver, ranks=ranks)
    solution = darcy.read("out/solution.h5")
    assert_allclose(solution["pressure"], plain.pressure(np.exp(ln_k)), 0, 1e-10)
    fluxes = [results["inflow"], results["outflow"], *solution["velocity_x"].mean(axis=0)]
    assert_allclose(fluxes, results["effective_permeability"], 1e-8)


@pytest.mark.parametrize("in_series", [True, False])
def test_layers_are_exact(darcy, plain, in_series):
    layers = 10 ** np.random.default_rng(2).uniform(-2, 2, 50)
    k = np.tile(layers, (31, 1)) if in_series else np.tile(layers, (31, 1)).T
    results = darcy.run(**darcy.save_field(permeability=k), ranks=2)
    resistance = np.cumsum(1 / k[0]) - 0.5 / k[0]
    assert_allclose(darcy.read("out/solution.h5")["pressure"],
                    np.broadcast_to(1 - resistance / (1 / k[0]).sum(), k.shape), 0, 1e-10)
    exact = 1 / (1 / layers).mean() if in_series else layers.mean()
    assert results["effective_permeability"] == pytest.approx(exact, rel=1e-12)
    assert results["effective_permeability_upper"] == pytest.approx(exact, rel=1e-12)


def test_the_error_is_of_second_order(darcy, plain):
    """Against an exact solution, and then between grids for a flow that bends."""
    errors, centres = [], []
    for n in 9, 27, 81:
        x = plain.centres(n)
        darcy.run(**darcy.save_field(ln_permeability=np.add.outer(x, 2 * x)), out=f"exact{n}")
        exact = (np.exp(-2 * x) - np.exp(-2)) / (1 - np.exp(-2))
        errors.append(abs(darcy.read(f"exact{n}/solution.h5")["pressure"] - exact).max())
        darcy.run(grid={"nx": 3 * n}, prior={"cosines": [{"x": 1, "y": 1}, {"x": 2, "y": 1}]},
                  field={"coefficients": [1, -0.7]}, out=f"bent{n}")
        bent = darcy.read(f"bent{n}/solution.h5")["pressure"]
        centres.append(bent[n // 18::n // 9, n // 18::n // 9])
    changes = abs(np.diff(centres, axis=0)).max(axis=(1, 2))
    orders = np.log([errors[1] / errors[2], changes[0] / changes[1]]) / np.log(3)
    assert_allclose(orders, 2, atol=0.05)


def test_iterations_do_not_grow_with_the_grid_or_its_stretch(darcy):
    counts = [darcy.nacre.run(darcy.inputs / "solve.yaml", f"grid.nx={nx}", f"grid.ny={ny}",
                              out=f"{nx}")["iterations"] for nx, ny in
              [(64, 64), (401, 333), (1500, 20), (11, 900)]]
    assert max(counts) <= 1.5 * counts[0]


@pytest.mark.parametrize("solver, ranks", [("multigrid", 2), ("direct", 1)])
def test_a_stopped_solve_keeps_its_finished_pumping_tests(darcy, solver, ranks):
    pumps = [{"x": test / 201, "y": 0.4, "rate": 1, "test": test} for test in range(1, 201)]
    case = darcy.case(grid={"nx": 24}, prior={"length_x": 0.2}, pumps=pumps, solver=solver,
                      predictions={"drawdowns": [{"x": 0.999, "y": 0.6, "test": 200}]})
    job = darcy.nacre.start("run", case, "output.checkpoint_every=1e-6s", "-o", "out", ranks=ranks)
    job.wait_until((darcy.folder / "out/progress.h5").exists)
    job.signal_ranks(signal.SIGTERM)
    job.finish(75)
    log = darcy.nacre("run", case, "output.checkpoint_every=1h", "-o", "out", ranks=ranks).stdout
    assert "resuming from" in log
    assert darcy.nacre.run(case, out="whole", ranks=ranks) == darcy.nacre.summary()["results"]
    assert_equal(darcy.read("out/solution.h5"), darcy.read("whole/solution.h5"))


def test_petscs_options_work(darcy):
    case = darcy.inputs / "prior.yaml"
    shown = darcy.nacre("run", case, "-ksp_view", "-ksp_monitor", "-o", "out").stdout
    assert all(text in shown for text in ["type: cg", "type: mg", "KSP Residual norm"])
    other = darcy.nacre.run(case, "-pc_type", "jacobi", out="jacobi", ranks=2)
    usual = darcy.nacre.summary()["results"]
    assert other["iterations"] > 5 * usual["iterations"]
    assert other["inflow"] == pytest.approx(usual["inflow"], rel=1e-9)
    assert "DIVERGED_ITS" in darcy.nacre.error("run", case, "-ksp_max_it", 1, "-o", "few", status=1)


def test_modes_are_those_of_the_whole_covariance(darcy, plain):
    theta = np.random.default_rng(3).normal(size=15)
    prior = {"length_x": 0.3, "length_y": 0.13, "modes": 15, "mean": -3, "variance": 4}
    results = darcy.run(grid={"nx": 14, "ny": 17}, prior=prior,
                        field={"coefficients": theta.tolist()}, ranks=3)
    modes = plain.modes(14, 17, 0.3, 0.13, 15)
    assert_allclose(darcy.read("out/solution.h5")["ln_permeability"].ravel(),
                    2 * modes @ theta - 3, 0, 1e-10)
    assert results["prior_energy"] == pytest.approx((modes ** 2).sum(axis=1).mean(), abs=1e-12)


def test_edges_are_averaged_without_changing_the_variance(darcy, plain):
    local = plain.modes(8, 6, 0.4, 0.7, 3).reshape(6, 8, 3)
    raw = np.zeros((12, 16, 4, 3))
    for part in range(4):
        raw[part // 2 * 6:, part % 2 * 8:][:6, :8, part] = local
    raw = raw.reshape(-1, 12)
    x, y = (axis.ravel() for axis in np.meshgrid(plain.centres(16), plain.centres(12)))
    summed = (np.hypot(np.subtract.outer(x, x) / 0.1, np.subtract.outer(y, y) / 0.175) <= 1) @ raw
    summed *= (np.linalg.norm(raw, axis=1) / np.linalg.norm(summed, axis=1))[:, None]
    near = (abs(x - 0.5) <= 0.1) | (abs(y - 0.5) <= 0.175)
    theta = np.random.default_rng(4).normal(size=12)
    darcy.run(grid={"nx": 16, "ny": 12}, field={"coefficients": theta.tolist()}, ranks=2,
              prior={"expansion": "multiscale", "subdomains": 2, "modes": 12, "length_x": 0.2,
                     "length_y": 0.35})
    assert_allclose(darcy.read("out/solution.h5")["ln_permeability"].ravel(),
                    np.where(near[:, None], summed, raw) @ theta, 0, 1e-10)


def test_a_field_from_a_table_in_any_order(darcy, plain):
    k = np.random.default_rng(5).uniform(1, 9, (3, 4))
    rows = [f"{k[j, i]},{(j + 0.5) / 3:.3f},{(i + 0.5) / 4}" for i in range(4) for j in range(3)]
    case = darcy.case(grid={"nx": 4, "ny": 3}, field={"file": "k.csv"})
    (darcy.folder / "k.csv").write_text("\n".join(["K,Y,X", *rows[:-1]]))
    assert "x = 0.875, y = 0.833" in darcy.nacre.error("run", case, "-o", "out")
    (darcy.folder / "k.csv").write_text("\n".join(["K,Y,X", *rows]))
    darcy.nacre.run(case)
    assert_allclose(darcy.read("out/solution.h5")["pressure"], plain.pressure(k), 0, 1e-10)


def test_bad_fields_are_refused(darcy):
    k = np.ones((8, 9))
    k[7, 0] = 0
    case = darcy.case(**darcy.save_field(permeability=k))
    assert "x = 0.0555555556, y = 0.9375" in darcy.nacre.error("run", case, ranks=2)
    assert "(8, 9)" in darcy.nacre.error("check", case, "grid.nx=8", "grid.ny=7")
    assert "absent.nc" in darcy.nacre.error("check", case, "field.file=absent.nc")
    assert "log10_k" in darcy.nacre.error("check", darcy.case(**darcy.save_field(log10_k=k)))


def test_netcdf_fields_are_read_by_their_names_and_coordinates(darcy, plain):
    values = np.random.default_rng(6).integers(1, 9000, (8, 8)) / 100
    k = xarray.DataArray(values, {"y": plain.centres(8), "x": plain.centres(8)}, ("y", "x"),
                         "permeability")
    case = darcy.case(grid={"nx": 8}, field={"file": "k.nc"})

    def save(data, **encoding):
        data.to_netcdf(darcy.folder / "k.nc", engine="h5netcdf", encoding={k.name: encoding})

    packed = {"dtype": "i2", "scale_factor": 0.01, "_FillValue": -32767}
    for number, (data, encoding) in enumerate([(k.T, {}), (k[::-1], {}), (k, packed)]):
        save(data, **encoding)
        darcy.nacre.run(case, out=f"{number}")
        assert_allclose(darcy.read(f"{number}/solution.h5")["ln_permeability"], np.log(values),
                        0, 1e-12)
    assert "check domain.x" in darcy.nacre.error("check", case, "domain.x=[1,2]", "domain.y=[0,1]")
    save(k.where((k.x != 0.4375) | (k.y != 0.3125)), _FillValue=1e20)
    assert "x = 0.4375, y = 0.3125 is missing" in darcy.nacre.error("check", case)


@pytest.mark.parametrize("contrast, resolved", [(1e4, 0), (1.5, 1)])
def test_bounds_hold_a_chequerboard(darcy, contrast, resolved):
    """Its effective permeability is the geometric mean, by Keller's and Dykhne's duality."""
    squares = np.arange(64) // 16
    results = darcy.run(**darcy.save_field(
        permeability=contrast ** (np.add.outer(squares, squares) % 2)), ranks=2)
    lower, upper = results["effective_permeability"], results["effective_permeability_upper"]
    assert lower < np.sqrt(contrast) < upper and results["resolved"] == resolved
    assert results["discretisation_error"] == pytest.approx(upper / lower - 1)
    assert (upper < 1.01 * lower) == resolved
