"""Any two features work together, or are refused by name before any work.

A draw has several features, and the draws of one seed hold every pair. PAIRS_SEED gives others.
"""

import json
import os
import random
import re

import budgets
import features
import h5py
import numpy as np
import pytest

SEED = int(os.environ.get("PAIRS_SEED", 1))
DRAWS = features.covering_draws(
    [*features.PHYSICS, *features.NUMERICS, *features.OUTPUTS, *features.HANDLING], SEED, 9)
GROWTH_DRAWS = features.covering_draws(features.LINEAR, SEED, 7)
RESPONSE_DRAWS = features.covering_draws(
    [*features.LINEAR, *features.WEAK_FORCINGS, "free_core", "free_shell"], SEED, 7)
RADII, VOLUME, INERTIA = (1, 2), 4 / 3 * np.pi * 7, 8 / 15 * np.pi * 31
# Steps that follow all that happens, of which the first are left out: the start does not meet the
# walls' conditions.
FINE = {"time.end": 0.01, "time.dt": 1e-4, "output.series_every": 1e-4, "time.average_from": 0.005}
SKIPPED = 50
TORQUES = set("drag body_force outer_tide inner_tide precession wobble melting axial_field "
              "turning_field low_pm pseudo_vacuum".split())
WALL_WAVES = {"libration", "outer_tide", "inner_tide"}
INHERITED = {"kinetic_energy", "temperature_volume", "composition_volume", "age_volume",
             "phase_volume", "magnetic_toroidal_energy", "magnetic_energy_outside",
             "ice_thickness_rms", "spin_inner", "spin_outer"}
STATE = {"poloidal", "toroidal", "temperature"}
COMPARED = ["kinetic_energy", "temperature_volume", "heat_flux_outer", "composition_volume",
            "age_volume", "magnetic_energy", "ohmic_dissipation", "ice_thickness_rms"]


def some(groups, quick):
    """The first few are for `make test`, and the rest for `make verify`."""
    return [pytest.param(names, id="+".join(sorted(names)),
                         marks=[pytest.mark.verify] if k >= quick else [])
            for k, names in enumerate(groups)]


def case_of(shell, names):
    rows = [f"{lat},{lon},{0.1 + 0.2 * np.cos(np.radians(lat))**2 * np.cos(np.radians(2 * lon))}\n"
            for lat in range(-90, 91, 10) for lon in range(0, 360, 10)]
    (shell.nacre.folder / "map.csv").write_text("lat,lon,pattern\n" + "".join(rows))
    return {**features.BASE, "seed": SEED, **features.merge(names)}


def without_start(case):
    return {key: value for key, value in case.items() if not key.startswith("initial.")}


def imbalances(names, series):
    found = {}
    if "tracers" in names or "fixed_flow" in names:
        found["age"] = budgets.scalar(series, "age", RADII, 1 / 2, source=1)
    if "magnetic_energy" in series and "low_pm" not in names:
        found["magnetic"] = budgets.magnetic(series, VOLUME)
    if "fixed_flow" in names:
        return found
    found["kinetic"] = budgets.kinetic(series)
    found["heat"] = budgets.scalar(series, "temperature", RADII, 1, 3 * ("heating" in names),
                                   -series.get("phase_volume", 0))
    if "composition_volume" in series:
        # Between two fixed fluxes, salinity is measured from a mean that brine raises.
        rise = 0.5 * (0.3 + 1 / 3) / 2 * 4 * 3 / 7 if {"ice", "closed_salt"} <= names else 0
        found["salt"] = budgets.scalar(series, "composition", RADII, 1 / 2, -rise)
    if not names & TORQUES:
        found["momentum"] = budgets.momentum(series, VOLUME)
    for name, wall, share in ("free_core", "inner", 0.03), ("free_shell", "outer", 0.3):
        if name in names:
            found[name] = budgets.free_wall(series, wall, share * INERTIA, VOLUME)
    return found


def check_budgets(shell, names, out):
    series = {name: values[SKIPPED:] for name, values in shell.read("series.h5", out).items()}
    found = imbalances(names, series)
    assert max(found.values()) < 2e-3, found
    if "one_volume" in series:
        np.testing.assert_allclose(shell.snapshot(out)["one"], 1, atol=1e-4)


def assert_close(results, others, tolerance):
    for name in others.keys() & COMPARED:
        assert results[name] == pytest.approx(others[name], rel=tolerance, abs=1e-6), name


def check_numerics(shell, names, results):
    plain = shell.run({**case_of(shell, names - set(features.NUMERICS)), **FINE}, out="plain")
    assert_close(results, plain, 3e-3)


def check_outputs(shell, names, results):
    shell.run({**case_of(shell, names - set(features.OUTPUTS)), **FINE}, out="quiet")
    state = shell.read("checkpoint.h5", "fine")
    for name, quiet in shell.read("checkpoint.h5", "quiet").items():
        if name in STATE:
            np.testing.assert_array_equal(state[name], quiet, name)
    if "balances" in names:
        check_balances(shell, results)
    if "fields" in names:
        mean, whole = shell.read("mean.h5", "fine"), shell.read("mean_3d.h5", "fine")
        chosen = {name: mean[name] for name in ["temperature", "vorticity_z",
                                                *["pressure"] * ("fixed_flow" not in names)]}
        assert_same_fields(chosen, lambda name: whole[name].mean(axis=-1))
    if "probes" in names:
        check_probes(shell, names)


def assert_same_fields(fields, other):
    for name, values in fields.items():
        np.testing.assert_allclose(other(name), values, 0, 1e-5 * max(np.abs(values).max(), 1),
                                   err_msg=name)


def check_probes(shell, names):
    probes, equator, wall = (shell.read(f"{folder}/*.h5", "fine")
                             for folder in ("probes", "slices/equator", "slices/sphere"))
    if "melting" in names:  # The slice's radii gather at the front, away from the first probe.
        middle = {"height": float(equator["r"][2]) - RADII[0], "latitude": 0, "longitude": 0}
        shell.run({**case_of(shell, names), **FINE, "output.probes": [middle]}, out="moved")
        probes = shell.read("probes/*.h5", "moved")
    fields = [name for name, values in wall.items() if values.ndim == 3]
    assert_same_fields({name: equator[name][-1, 2, 0] for name in fields},
                       lambda name: probes[name][-1, 0])
    snapshot = shell.snapshot("fine")
    if snapshot["theta"].shape == wall["theta"].shape:  # An open grid may have changed.
        assert_same_fields({name: wall[name][-1] for name in fields},
                           lambda name: snapshot[name][-1])


def check_balances(shell, results):
    """They come from the forces, and the series' powers from the flow."""
    mean = shell.read("mean.h5", "fine")
    powers = [results[name] for name in results if name.endswith("_power_mean")
              and name not in ("external_power_mean", "induction_power_mean")]
    net, largest = sum(powers) - results["dissipation_mean"], np.abs(powers).max()
    assert mean["net_power_by_degree"].sum() == pytest.approx(
        net, abs=2e-3 * max(largest, results["dissipation_mean"]))


def check_chain(shell, names, case):
    """The second member has the same physics, and so goes on as the first ended."""
    sweep = {"zip": {"seed": [SEED, SEED + 1]}, "chain": True}
    radii = None if "open_grid" in names else 33  # In twice the time, a field grows finer scales.
    path = shell.case({**case, **FINE, "grid.nr": radii, "sweep": sweep})
    shell.nacre("run", path, "-o", "chain")
    first, second = sorted(path.parent for path in shell.nacre.folder.glob("chain/*/series.h5"))
    check_start(shell, names, first, second)
    check_budgets(shell, names, second)


def check_start(shell, names, old, new, lost=()):
    """A forcing starts anew at time 0, and takes the flow or the field by the walls with it."""
    before, after = shell.read("series.h5", old), shell.read("series.h5", new)
    shielded = {"turning_field", "perfect_conductor"} <= names
    lost = {*lost, *(["kinetic_energy"] if names & WALL_WAVES else []),
            *(["spin_outer"] if "libration" in names else []),
            *(["magnetic_energy_outside"] if shielded else [])}
    for name in before.keys() & (INHERITED - lost):
        assert after[name][0] == pytest.approx(before[name][-1], rel=1e-5, abs=1e-9), name


def check_start_from_snapshot(shell, names, case):
    snapshot = max(shell.nacre.folder.glob("fine/snapshots/*.h5"))
    shell.run({**without_start(case), **FINE, "time.steps": 1, "initial.file": str(snapshot),
               "time.accelerate": "accelerated" in names}, out="copy")
    # A snapshot has only the fluid.
    check_start(shell, names, "fine", "copy",
                ["magnetic_energy_outside", "ice_thickness_rms", "spin_inner", "spin_outer",
                 *(["kinetic_energy"] if names & {"free_core", "free_shell"} else [])])


def check_start_from_other(shell, names, case):
    """Of a run on another grid, which lacks half of the features and has three others."""
    other = features.neighbour(names - {"eigenmode"}, random.Random(f"{SEED}{sorted(names)}"))
    shell.run({**case_of(shell, other), **FINE, "grid.nr": 18, "grid.lmax": 6}, out="other")
    shell.run({**without_start(case), **FINE, "initial.from": "other"}, out="heir")
    check_budgets(shell, names, "heir")


def break_off(shell, names, case, steps, ranks):
    stop = random.Random(f"{SEED}{sorted(names)}").randrange(1, steps)
    if "kill" not in names:
        shell.run({**case, "time.steps": stop}, out="broken", ranks=ranks)
        return
    process = shell.nacre.start("run", shell.case({**case, "time.steps": steps}), "-o", "broken",
                                "output.checkpoint_every=1ms", ranks=ranks)
    process.wait_until((shell.nacre.folder / "broken/checkpoint.previous.h5").exists)
    process.kill_all()
    process.finish(None)


def check_resuming(shell, names, case, assert_same_run):
    """At the default step, which must be stable too."""
    steps, ranks = 40 if "cnab2" in names else 16, 3 if "three_ranks" in names else 1
    case = {**case, "time.end": None,
            **({"time.accelerate": True} if "accelerated" in names else {"time.average_from": 0})}
    shell.run({**case, "time.steps": steps}, out="whole", ranks=ranks)
    break_off(shell, names, case, steps, ranks)
    shell.run({**case, "time.steps": steps, "output.checkpoint_every": "30m"}, out="broken",
              ranks=ranks)
    assert_same_run("whole", "broken")
    for folder in ["probes", "slices/equator"] if "kill" in names and "probes" in names else []:
        np.testing.assert_equal(*(shell.read(f"{folder}/*.h5", out) for out in ("whole", "broken")))
    if ranks > 1:
        alone = shell.run({**case, "time.steps": steps}, out="alone")
        if "mixed" in names:  # The tail of a uniform field's spectrum is then all round-off.
            assert_close(shell.nacre.summary("whole")["results"], alone, 1e-4)
        else:
            assert_same_run("whole", "alone", 1e-8)


@pytest.mark.parametrize("names", some(DRAWS, quick=2))
def test_a_draw_closes_its_budgets_and_resumes_exactly(shell, assert_same_run, names):
    case = case_of(shell, names)
    results = shell.run({**case, **FINE}, out="fine")
    check_budgets(shell, names, "fine")
    if names & set(features.NUMERICS) and "open_grid" not in names:
        check_numerics(shell, names, results)
    if names & set(features.OUTPUTS):
        check_outputs(shell, names, results)
    if "chain" in names:
        check_chain(shell, names, case)
    if "from_snapshot" in names:
        check_start_from_snapshot(shell, names, case)
    if "from_other" in names:
        check_start_from_other(shell, names, case)
    check_resuming(shell, names, case, assert_same_run)
    if "pictures" in names:
        from nacre_plot.command import main
        assert main([str(shell.nacre.folder / "whole"), "--dpi", "20"]) == 0


@pytest.mark.parametrize("old, new, changes, kept", [
    ({"core"}, {"core"}, {"grid.core_modes": 24}, "core_dissipation"),
    ({"ice"}, {"ice", "floor_ice"}, {}, "ice_thickness_rms"),
    ({"free_core"}, {"free_core", "free_shell"}, {"inner.spin": 3}, "spin_inner")])
def test_a_start_keeps_what_lives_on_a_wall(shell, old, new, changes, kept):
    before = shell.run({**case_of(shell, old), **FINE}, out="old")
    shell.run({**without_start(case_of(shell, new)), **changes, "initial.from": "old",
               "time.steps": 1})
    assert shell.read("series.h5")[kept][0] == pytest.approx(before[kept], rel=1e-4)


def test_a_start_from_a_file_is_not_moved_towards_balance(shell):
    case = case_of(shell, {"accelerated"})
    shell.run({**case, **FINE}, out="fine")
    check_start_from_snapshot(shell, {"accelerated"}, case)


@pytest.mark.parametrize("names", some(filter(features.merge, features.REFUSED), quick=3))
def test_a_conflict_is_refused_by_name_before_any_work(shell, names):
    assert features.REFUSED[names] in shell.error(case_of(shell, names))
    assert not (shell.nacre.folder / "out").exists()


def names_by_file(folder):
    names = {"results": set(json.loads((folder / "summary.json").read_text())["results"])}
    for path in folder.rglob("*.h5"):
        with h5py.File(path) as file:
            names[path] = set(file)
    return names.values()


@pytest.mark.verify
def test_no_tracer_can_give_an_array_the_name_of_another(shell):
    """One tracer shows what is made of a name. Any name that makes something in use is refused."""
    common = {"tracers", "ocean", *features.OUTPUTS}
    clashes = set()
    for k, names in enumerate([
            "ice floor_ice core free_core free_shell turning_field outer_tide precession cnab2",
            "melting dynamo libration wobble body_force density_maximum eddies drag open_grid"]):
        case = case_of(shell, common | set(names.split()))
        case["tracers"] = [{**case["tracers"][1], "name": "zzz"}]
        shell.run({**case, "time.steps": 25, "time.average_from": 0}, out=f"out{k}")
        for used in names_by_file(shell.nacre.folder / f"out{k}"):
            for pattern in (name.replace("zzz", "([a-z]\\w*)") for name in used if "zzz" in name):
                clashes |= {match[1] for name in used if (match := re.fullmatch(pattern, name))}
    assert len(clashes) > 100
    tracer = case["tracers"][0]
    for name in sorted(name for name in clashes - {"zzz"} if len(name) <= 32):
        path = shell.case({**case, "tracers": [tracer, {**tracer, "name": name}]})
        assert "clash" in shell.nacre.error("check", path), name


def linear_case(names):
    """Without what only a simulation takes, and with a field that soon forgets its start."""
    case = without_start(features.merge(names))
    for key in case.keys() & {"inner.ice", "outer.ice"}:
        case[key] = {name: value for name, value in case[key].items()
                     if name not in ("loss", "thickness")}
    if "physics.magnetic_prandtl" in case:
        case["physics.magnetic_prandtl"] /= 4
    return {**case, "time.end": None, "grid.nr": None, "grid.lmax": None}


def without_noise(case):
    magnetic = {"initial.magnetic_noise": 0} if "physics.magnetic_prandtl" in case else {}
    return {**case, **magnetic, "initial.noise": 0}


@pytest.mark.parametrize("names", some(GROWTH_DRAWS, quick=1))
def test_a_drawn_mode_grows_at_its_eigenvalue(shell, names):
    case = {"physics.ekman": 0.03, **linear_case(names), "physics.rayleigh": 3e4}
    if any(group <= names for group in features.NOT_LINEAR):
        assert "lorentz" in shell.error({**case, "task": "growth", "growth.m": 4})
        return
    mode = shell.run({**case, "task": "growth", "growth": {"m": 4, "modes": 1}}, out="mode")
    shell.run({**without_noise(case), "initial.eigenmode": {"m": 4, "amplitude": 1e-7},
               "grid.symmetry": 4, "grid.nr": 25, "grid.lmax": 28, "time.dt": 2e-4,
               "time.end": 0.01})
    energy = shell.read("series.h5")["kinetic_energy"]
    assert np.log(energy[-1] / energy[0]) / 0.02 == pytest.approx(mode["growth_rate"], rel=3e-4)


@pytest.mark.parametrize("names", some(RESPONSE_DRAWS, quick=1))
def test_a_drawn_response_is_what_stepping_tends_to(shell, names):
    if not names & (features.WEAK_FORCINGS.keys() - {"weak_field"}):
        names |= {"weak_force"}
    case = {"physics.ekman": 0.1, **linear_case(names), "physics.rayleigh": -1000}
    if any(group <= names for group in features.NOT_LINEAR):
        assert "lorentz" in shell.error({**case, "task": "response"})
        return
    response = shell.run({**case, "task": "response"}, out="response")
    period = 2 * np.pi / 10
    stepped = shell.run({**without_noise(case), "grid.nr": 17, "grid.lmax": 10,
                         "time.dt": period / 100, "time.end": 10 * period,
                         "time.average_from": 8.99 * period})
    for name in "kinetic_energy_mean", "dissipation_mean":
        assert stepped[name] == pytest.approx(response[name], rel=0.01, abs=0)
