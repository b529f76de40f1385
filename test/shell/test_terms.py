"""Tracers, conducting walls, hyperdiffusion, drag and body forces."""

import nacre_plot
import numpy as np
import pytest
from nacre_plot.models import shell as pictures
from scipy.integrate import solve_bvp, trapezoid

STIRRED = {"initial.noise": 0.2, "physics.rayleigh": 3e4, "grid.nr": 25, "grid.lmax": 16}
EVERY_STEP = {"time.dt": 1e-4, "output.series_every": 1e-4}
AT_REST = {"physics.rayleigh": 0, "initial.noise": 0}


def integral(series, rate, start=50):
    return trapezoid(rate[start:], series["time"][start:])


@pytest.mark.parametrize("name", ["tracer", "biot", "hyperviscosity"])
def test_the_shipped_cases_meet_their_values(shell, name):
    shell.assert_expectations_met(name)


@pytest.mark.parametrize("precision, tolerance", [("double", 1e-11), ("mixed", 1e-4)])
def test_tracers_with_the_settings_of_temperature_equal_it(shell, precision, tolerance):
    start = "0.3 * (1 - x^2) * sin(theta)^3 * cos(3*phi)"
    pattern = shell.terms((2, 2, 0.3))
    twin = {"schmidt": 3, "source": "1 + r*cos(theta)", "diffusivity": "r", "initial": start,
            "inner": {"flux": 2}, "outer": {"value": 0, "pattern": pattern}}
    shell.run({"physics.prandtl": 3, "physics.internal_heating": twin["source"],
               "physics.thermal_diffusivity": "r", "inner.heat_flux": 2, "outer.pattern": pattern,
               "initial.base_temperature": start, "precision": precision, "physics.rayleigh": 1e5,
               "tracers": [{"name": "a", **twin}, {"name": "other", "schmidt": 1, "source": 5},
                           *({"name": name, **twin} for name in ["b", "c", "d"])]}, ranks=2)
    s, mean = shell.snapshot(), shell.read("mean.h5")
    assert np.abs(s["u_r"]).max() > 5
    for name in "abcd":
        np.testing.assert_allclose(s[name], s["temperature"], atol=tolerance)
        np.testing.assert_allclose(mean[f"{name}_flux_outer"], mean["heat_flux_outer"],
                                   atol=100 * tolerance)
    np.testing.assert_allclose(s["other"], 5 * 0.02, atol=tolerance)


def test_tracers_resume_exactly_and_pass_to_a_new_run(shell, assert_same_run):
    case = {**STIRRED, "time.scheme": "cnab2", "time.end": None, "time.average_from": 0,
            "physics.body_force": {"phi": "50 * sin(theta)", "frequency": 2},
            "tracers": [{"name": name, "schmidt": 2, "inner": {"value": 1}} for name in "ab"]}
    for out, steps in ("whole", 20), ("out", 10), ("out", 20):
        shell.run({**case, "time.steps": steps}, out=out)
    assert_same_run("whole", "out")
    shell.run({**case, "tracers": case["tracers"][1:], "initial.from": "out", "initial.noise": 0,
               "time.end": 1e-15}, out="next")
    np.testing.assert_allclose(shell.snapshot("next")["b"], shell.snapshot()["b"], atol=1e-9)


@pytest.mark.parametrize("tracer, words", [
    ({"name": "temperature"}, "clash"), ({"name": "dye_flux"}, "clash"),
    ({"inner": {"value": 1, "flux": 1}}, "value or the flux"), ({"diffusivity": "x"}, "positive")])
def test_bad_tracers_are_refused(shell, tracer, words):
    assert words in shell.error({"tracers": [{"name": "dye", "schmidt": 1, **tracer}]})


def test_a_case_has_at_most_100_tracers(shell):
    tracers = [{"name": f"dye{k}", "schmidt": 1} for k in range(101)]
    shell.nacre("check", shell.case({"tracers": tracers[1:]}))
    assert "at most 100" in shell.error({"tracers": tracers})


@pytest.mark.parametrize("changes", [
    {"physics.drag": "40 * exp(-3*x)", "outer.velocity": "stress_free"},
    {"physics.hyperviscosity": {"from_degree": 3, "factor": 1.2}, "inner.velocity": "stress_free"},
    {"physics.body_force": {"r": "3000 * x * cos(theta)", "theta": "2000 * sin(2*theta) * r",
                            "phi": "1000 * sin(theta)", "frequency": 1.5, "phase": 1}},
    {"physics.gravity": "1 + x^2"}])
def test_energy_changes_by_the_powers_less_dissipation(shell, changes):
    results = shell.run({**STIRRED, **EVERY_STEP, **changes})
    s = shell.read("series.h5")
    net = sum(s[name] for name in s if name.endswith("_power")) - s["dissipation"]
    assert integral(s, net) == pytest.approx(s["kinetic_energy"][-1] - s["kinetic_energy"][50],
                                             rel=3e-4)
    assert results["power_imbalance"] < 1e-4


def test_heat_changes_by_what_conducting_walls_let_through(shell):
    shell.run({**STIRRED, **EVERY_STEP, "physics.prandtl": 2, "inner.biot": 3, "outer.biot": 0.5,
               "physics.thermal_diffusivity": "1 + x/2", "initial.base_temperature": "0.8 - x/4",
               "physics.hyperdiffusivity": {"from_degree": 4, "factor": 1.1}})
    s = shell.read("series.h5")
    np.testing.assert_allclose(s["heat_flux_outer"], 0.5 * s["temperature_outer"], atol=1e-10)
    np.testing.assert_allclose(s["heat_flux_inner"], 3 * (1 - s["temperature_inner"]), atol=1e-10)
    gain = 3 / 7 * (s["heat_flux_inner"] - 4 * s["heat_flux_outer"]) / 2
    assert integral(s, gain) == pytest.approx(
        s["temperature_volume"][-1] - s["temperature_volume"][50], rel=1e-4)


def test_conduction_with_formulas_is_steady_and_has_a_nusselt_number_of_1(shell):
    case = {**AT_REST, "physics.thermal_diffusivity": "exp(x)", "outer.biot": 2, "time.end": 0.1,
            "grid.nr": 25, "grid.lmax": 2}
    assert shell.run(case, out="plain")["nusselt_inner"] == pytest.approx(1, abs=1e-9)
    shell.run({**case, "physics.internal_heating": "5 * x^2"})
    s = shell.snapshot()
    exact = solve_bvp(lambda r, y: [-y[1] / (r**2 * np.exp(2 * r - 3)), 5 * (r * (2 * r - 3))**2],
                      lambda a, b: [a[0] - 1, b[1] / 4 - 2 * b[0]], s["r"], np.ones((2, 25)),
                      tol=1e-9, max_nodes=10**5)
    np.testing.assert_allclose(shell.sphere_mean(s["temperature"]), exact.sol(s["r"])[0], atol=1e-8)


def test_hyperdiffusivity_multiplies_the_decay_rate_of_high_degrees(shell):
    case = {"physics.rayleigh": 0, "inner.temperature": 0, "grid.lmax": 6, "time.steps": 40,
            "time.end": None, "initial.temperature": shell.terms((5, 0, 1))}
    shell.run({**case, "time.dt": 8e-4}, out="plain")
    shell.run({**case, "time.dt": 1e-4,
               "physics.hyperdiffusivity": {"from_degree": 2, "factor": 2}})
    np.testing.assert_allclose(shell.snapshot()["temperature"],
                               shell.snapshot("plain")["temperature"], atol=1e-12)


def test_a_force_and_drag_spin_a_free_fluid_up_as_a_rigid_body(shell):
    results = shell.run({**AT_REST, **shell.free, "physics.drag": 20, "time.end": 0.1,
                         "physics.body_force": {"phi": "7 * r * sin(theta)", "frequency": 0.3},
                         "time.dt": 2e-4, "grid.lmax": 4})
    rate = 7 * ((np.exp(30j * 0.1) - np.exp(-20 * 0.1)) / (20 + 30j)).real
    assert results["angular_momentum_z"] == pytest.approx(rate * 2 / 5 * 31 / 7, rel=1e-6)


def test_pressure_takes_up_a_force_that_is_a_gradient(shell):
    """That of r³ sin²θ cos 2φ."""
    force = {"r": "3 * r^2 * sin(theta)^2 * cos(2*phi)", "theta": "r^2 * sin(2*theta) * cos(2*phi)",
             "phi": "-2 * r^2 * sin(theta) * sin(2*phi)"}
    assert shell.run({**AT_REST, "physics.body_force": force})["reynolds"] < 1e-12


def test_drag_and_the_linear_problem_agree(shell):
    physics = {"physics.drag": "30 * (1 + x)", "inner.biot": 4, "physics.rayleigh": 3e4,
               "physics.hyperviscosity": {"from_degree": 4, "factor": 1.1},
               "physics.thermal_diffusivity": "r/2", "physics.internal_heating": "r"}
    growth = shell.run({**physics, "task": "growth", "growth": {"m": 4, "modes": 1},
                        "time.end": None, "grid.nr": None, "grid.lmax": None}, out="linear")
    shell.run({**physics, "initial.eigenmode": {"m": 4, "amplitude": 1e-7}, "grid.symmetry": 4,
               "grid.lmax": 24, "grid.nr": 21, "time.dt": 2e-4})
    energy = shell.read("series.h5")["kinetic_energy"]
    assert np.log(energy[-1] / energy[0]) / 0.04 == pytest.approx(growth["growth_rate"], rel=1e-4)


def test_uniform_drag_shifts_the_decay_of_a_flow(shell):
    case = {"physics.rayleigh": 0, "physics.prandtl": 1e-3, "task": "growth", "time.end": None,
            "growth": {"m": 1, "modes": 1}}
    plain, dragged = shell.run(case, out="plain"), shell.run({**case, "physics.drag": 5})
    assert dragged["growth_rate"] == pytest.approx(plain["growth_rate"] - 5, rel=1e-5)


def test_the_overview_shows_each_tracer(shell):
    shell.run({"tracers": [{"name": "age", "schmidt": 1, "source": 1, "inner": {"value": 0}}]})
    run = nacre_plot.load(shell.nacre.folder / "out")
    (row,) = pictures.scalar_rows(run)
    assert pictures.overview(run)[-1][1].limits == row[1].limits and 0 < row[1].limits[1] < 0.021
