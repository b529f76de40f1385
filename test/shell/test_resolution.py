"""A grid that follows the flow, and the judgement of grid and step."""

import re

import nacre_plot
import numpy as np
import pytest

OPEN = {"grid.nr": None, "grid.lmax": None}
# Plumes grow from a smooth start, and need three times its degree.
HEATED = {**OPEN, "physics.radius_ratio": 0.35, "physics.rayleigh": 100, "grid.symmetry": 6,
          "physics.internal_heating": 1e4, "time.end": 0.045,
          "initial.temperature": [{"l": 6, "m": 6, "amplitude": 10}]}
STABLE = {"physics.radius_ratio": 0.35, "physics.rayleigh": -1e6, "grid.symmetry": 4,
          "initial.temperature": [{"l": 4, "m": 4, "amplitude": 0.01}], "time.end": 0.05}
IN_A_FIELD = {"physics.rayleigh": 0, "physics.magnetic_prandtl": 1, "initial.noise": 0}


def test_the_grid_keeps_up_with_a_growing_flow(shell):
    fine = shell.run({**HEATED, "grid.nr": 26, "grid.lmax": 72}, out="fine")
    results = shell.run({**HEATED, "output.snapshot_every": 0.02})
    series = shell.read("series.h5")
    assert series["lmax"][0] == 12 and 36 <= results["lmax"] <= 72 and results["resolved"] == 1
    for name in "nusselt_outer", "nusselt_inner", "reynolds":
        assert results[name] == pytest.approx(fine[name], rel=0.02)
    run = nacre_plot.load(shell.nacre.folder / "out")
    assert len({len(run.snapshot(time)["u_r"].axes["theta"]) for time in (0, 0.045)}) == 2
    assert "lmax" in shell.nacre("status", "out", "--csv").stdout


@pytest.mark.parametrize("changes", [{}, {"time.scheme": "cnab2", "precision": "mixed"}])
def test_resuming_is_exact_across_changes_of_grid(shell, assert_same_run, changes):
    case = {**HEATED, **changes, "time.end": None, "time.average_from": 0.01}
    per_step = 6 if changes else 1
    shell.run({**case, "time.steps": 45 * per_step}, out="whole")
    for steps in 16, 25, 45:
        shell.run({**case, "time.steps": steps * per_step})
    assert len(set(shell.read("series.h5")["lmax"])) > 1
    assert_same_run("whole", "out")


def test_ranks_that_a_small_grid_cannot_use_wait_for_a_larger_one(shell, assert_same_run):
    case = {**HEATED, "time.coriolis": "implicit", "time.end": 0.034, "time.average_from": 0}
    shell.run(case, out="one")
    results = shell.run(case, ranks=5)
    assert results["lmax"] > 12
    assert_same_run("one", "out", 1e-8)


def test_a_limit_stops_the_run_until_it_is_raised(shell, assert_same_run):
    message = shell.error({**HEATED, "grid.lmax_max": 16}, status=1)
    assert "needs grid.lmax" in message and "grid.lmax_max" in message
    shell.run({**HEATED, "grid.lmax_max": 200})
    shell.run({**HEATED, "grid.lmax_max": 200}, out="whole")
    assert_same_run("whole", "out")
    assert "no effect" in shell.nacre.error("check", shell.case({"grid.lmax_max": 100}))


def test_a_size_that_is_given_stays_and_is_judged(shell):
    results = shell.run({**HEATED, "grid.lmax": 18})
    assert set(shell.read("series.h5")["lmax"]) == {18}
    assert results["resolved"] == 0 and results["degree_truncation"] > 0.02


def test_the_grid_shrinks_as_a_flow_dies_and_keeps_the_pattern_of_its_wall(shell):
    shell.run({**HEATED, "grid.nr": 30, "grid.lmax": 60, "time.end": 0.035}, out="lively")
    case = {**HEATED, "physics.rayleigh": 0, "physics.internal_heating": None, "time.end": 1.2,
            "initial.temperature": None, "initial.from": "lively",
            "outer.pattern": "0.5 * sin(theta)^6 * cos(6*phi) * (1 + 1e-3*cos(theta)^14)"}
    results = shell.run(case)
    assert results["lmax"] < 24 and results["nr"] < 24
    s = shell.snapshot()
    theta, phi = s["theta"][:, None], s["phi"]
    np.testing.assert_allclose(s["temperature"][-1], 0.5 * np.sin(theta)**6 * np.cos(6 * phi),
                               atol=1e-5)


def test_an_induced_field_of_round_off_does_not_refine_the_grid(shell):
    """A rigid rotation about a uniform field induces nothing."""
    results = shell.run({**OPEN, **shell.free, **IN_A_FIELD, "physics.external_field": [{"z": 1}],
                         "initial.velocity": {"phi": "10*r*sin(theta)"}, "grid.symmetry": 4,
                         "grid.nr_max": 22, "grid.lmax_max": 20, "time.end": 0.1})
    assert results["resolved"] == 1 and results["induced_energy"] < 1e-20


def test_a_temperature_that_a_given_flow_leaves_idle_does_not_refine_the_grid(shell):
    """Its wall's pattern never spreads into the fluid, and so stays a jump."""
    case = {**OPEN, "physics.flow": "fixed", "physics.rayleigh": 0, "grid.nr_max": 22,
            "initial.velocity": {"phi": "5 * (1 - x^2) * sin(theta)"}, "time.end": 0.05,
            "tracers": [{"name": "dye", "schmidt": 1, "initial": "(1 - x^2)^2 * cos(theta)"}]}
    plain = shell.run(case, out="plain")
    results = shell.run({**case, "inner.pattern": "0.3 * cos(theta)^2"})
    assert results["resolved"] == 1
    for name in "radial_truncation", "radial_tail":
        assert results[name] == pytest.approx(plain[name], abs=1e-9)


def test_the_verdict_covers_a_conducting_core(shell):
    case = {**IN_A_FIELD, "physics.magnetic_prandtl": 0.05, "physics.kinematic": True,
            "physics.external_field": [{"z": 1, "frequency": 1}], "inner.magnetic": "conducting",
            "inner.conductivity": 50, "grid.lmax": 3, "time.end": 0.5}
    ample = shell.run(case, out="ample")
    log = shell.nacre("run", shell.case({**case, "grid.core_modes": 3}), "-o", "few").stdout
    assert ample["resolved"] == 1 and "NOT resolved: raise grid.core_modes" in log
    few = shell.read("series.h5", "few")["core_dissipation"][-1]
    assert few != pytest.approx(ample["core_dissipation"], rel=0.1)


def test_a_step_that_is_stable_but_inaccurate_is_shortened_or_blamed(shell):
    case = {**STABLE, "grid.nr": 66, "grid.lmax": 8}
    log = shell.nacre("run", shell.case(case), "-o", "out").stdout
    assert "is cut to" in log and "The run is resolved" in log
    log = shell.nacre("run", shell.case({**case, "time.dt": 1e-3}), "-o", "long")
    assert "NOT resolved: lower time.dt" in log.stdout


def assert_in_the_likely_range(shown, nr, lmax):
    least, most = (re.search(rf"{end} likely: (\d+) radii and degree (\d+)", shown)
                   for end in ("smallest", "largest"))
    assert int(least[1]) <= nr <= int(most[1]) and int(least[2]) <= lmax <= int(most[2]), shown


def test_check_gives_the_range_of_an_open_grid(shell):
    shown = shell.nacre("check", shell.case(HEATED)).stdout
    results = shell.run(HEATED)
    assert_in_the_likely_range(shown, results["nr"], results["lmax"])
    assert "nr:" not in shown


@pytest.mark.parametrize("name, nr, lmax", [("jets", 38, 764), ("overturning", 46, 824)])
def test_the_range_holds_the_grids_that_the_oceans_needed(nacre, shell, name, nr, lmax):
    """Those of doc/validation.md."""
    shown = nacre("check", shell.input / f"{name}.yaml", "grid.nr=null", "grid.lmax=null").stdout
    assert_in_the_likely_range(shown, nr, lmax)
