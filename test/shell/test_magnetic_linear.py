"""Magnetic decay modes, induction and magnetoconvection in the linear tasks."""

import exact_fields
import numpy as np
import pytest
from scipy.integrate import solve_ivp

LINEAR = {"time.end": None, "grid.nr": None, "grid.lmax": None}
DECAY = {**LINEAR, "task": "growth", "growth.m": 0, "physics.rayleigh": 0, "physics.flow": "fixed",
         "physics.magnetic_prandtl": 0.1, "growth.modes": 10}
STILL = {**LINEAR, "task": "response", "physics.rayleigh": 0, "physics.magnetic_prandtl": 0.1}
AXIAL = {"physics.magnetic_prandtl": 2, "physics.external_field": [{"z": 0.7}]}


def decay_rates(shell, changes):
    shell.run({**DECAY, **changes})
    return -0.1 * shell.read("modes.h5")["growth_rate"]


def induction(results, suffix=""):
    return results[f"induction_amplitude{suffix}"] * np.exp(
        1j * np.radians(results[f"induction_phase{suffix}"]))


@pytest.mark.parametrize("name", ["induction", "europa-induction"])
def test_shipped_cases_meet_their_closed_forms(shell, name):
    shell.assert_expectations_met(name)


def test_the_published_decay_rates(shell):
    rates = decay_rates(shell, {"physics.radius_ratio": 0.35, "growth.modes": 3})
    assert rates[0] == pytest.approx(4.2423348, abs=1e-6)
    assert abs(rates - 11.897254).min() < 2e-6
    for poloidal, rate in (True, 0.7420966), (False, 9.968849):
        assert exact_fields.decay_rate(0.8, 1, poloidal) == pytest.approx(rate, abs=1e-6)


def test_a_core_like_the_fluid_makes_a_whole_sphere(shell):
    rates = decay_rates(shell, {"inner.magnetic": "conducting", "growth.modes": 2})
    assert 2 * np.sqrt(rates) == pytest.approx([np.pi, 4.4934094579])  # Zeros of j0 and j1.


@pytest.mark.parametrize("inner", ["insulating", "perfect_conductor", "conducting"])
def test_each_frequency_has_its_exact_response(shell, inner):
    fields = [{"x": 1, "z": 2, "frequency": 1}, {"y": 0.7, "frequency": 1, "phase": 1},
              {"y": 1, "frequency": 300, "phase": 2}, {"z": 1, "frequency": 1e-3}]
    core = {"inner.conductivity": 40} if inner == "conducting" else {}
    results = shell.run({**STILL, "physics.external_field": fields, "inner.magnetic": inner,
                         **core})
    for suffix, frequency in ("", 10), ("_3", 0.01):
        exact = exact_fields.induction(0.5, frequency, inner, 40)
        assert induction(results, suffix) == pytest.approx(exact, rel=1e-5)
    skin = 2 * np.sqrt(3000j)  # Only that of the outer wall counts, as in a whole sphere.
    assert induction(results, "_2") == pytest.approx(1 - 3 / skin + 3 / skin**2, rel=1e-5)


def test_a_conductivity_that_varies_with_radius(shell):
    results = shell.run({**STILL, "physics.external_field": [{"z": 1, "frequency": 1}],
                         "physics.conductivity": "1.01 - tanh(8 * x)", "outer.surface_height": 0.5})

    def riccati(r, ratio):  # For P'/P.
        return 2 / r**2 + 10j * (1.01 - np.tanh(8 * (2 * r - 3))) - ratio**2

    ratio = 2 * solve_ivp(riccati, (1, 2), [2 + 0j], rtol=1e-10, atol=1e-10).y[0, -1]
    exact = (ratio - 2) / (ratio + 1) * (2 / 2.5)**3
    assert induction(results) == pytest.approx(exact, rel=1e-4)
    assert results["surface_field"] == pytest.approx(abs(exact) / 2, rel=1e-4)


def test_a_scan_over_frequencies(shell):
    shell.run({**STILL, "physics.external_field": [{"x": 1, "frequency": 1}],
               "inner.magnetic": "conducting", "response.frequencies": [0.1, 2]})
    curves = shell.read("response.h5")
    exact = [exact_fields.induction(0.5, 10 * f, "conducting") for f in curves["frequency"]]
    assert len(exact) > 5 and induction(curves) == pytest.approx(exact, rel=1e-4)


@pytest.mark.parametrize("walls", [
    {"inner.magnetic": "conducting", "outer.magnetic": "perfect_conductor"},
    {"inner.velocity": "stress_free", "outer.velocity": "stress_free"}])
def test_convection_in_an_axial_field_grows_as_in_a_simulation(shell, walls):
    case = {**AXIAL, **walls, "physics.rayleigh": 3e4}
    mode = shell.run({**case, **LINEAR, "task": "growth", "growth.m": 3, "growth.modes": 1},
                     out="mode")
    plain = shell.run({**LINEAR, "physics.rayleigh": 3e4, "task": "growth", "growth.m": 3,
                       "growth.modes": 1}, out="plain")
    assert abs(mode["growth_rate"] - plain["growth_rate"]) > 0.2
    shell.run({**case, "initial.eigenmode.m": 3, "initial.eigenmode.amplitude": 1e-7,
               "grid.symmetry": 3, "grid.nr": 21, "grid.lmax": 20, "time.dt": 5e-4})
    series = shell.read("series.h5")
    for name in "kinetic_energy", "induced_energy":
        rate = np.log(series[name][-1] / series[name][0]) / (2 * 0.02)
        assert rate == pytest.approx(mode["growth_rate"], abs=0.01)


def test_an_axial_field_delays_onset_without_rotation(shell):
    case = {**LINEAR, "task": "onset", "physics.rayleigh": None, "physics.ekman": np.inf}
    plain = shell.run(case, out="plain")
    weak = shell.run({**case, **AXIAL, "physics.external_field": [{"z": 1e-3}]}, out="weak")
    strong = shell.run({**case, **AXIAL, "physics.external_field": [{"z": 10}]}, out="strong")
    assert weak["rayleigh_critical"] == pytest.approx(plain["rayleigh_critical"], rel=1e-5)
    assert strong["rayleigh_critical"] > 1.1 * plain["rayleigh_critical"]
    mode = shell.run({**case, **AXIAL, "physics.external_field": [{"z": 10}], "task": "growth",
                      "growth.m": int(strong["m_critical"]), "growth.modes": 1,
                      "physics.rayleigh": strong["rayleigh_critical"]})
    assert mode["growth_rate"] == pytest.approx(0, abs=1e-3)


def test_a_tide_in_an_axial_field_induces_as_in_a_simulation(shell):
    case = {**AXIAL, "physics.magnetic_prandtl": 0.05, "physics.rayleigh": 0, "physics.ekman": 0.1,
            "outer.tide": [{"l": 2, "m": 2, "amplitude": 1e-4, "frequency": 3}]}
    response = shell.run({**case, **LINEAR, "task": "response"}, out="response")
    shell.run({**case, "grid.symmetry": 2, "time.end": 0.8, "initial.noise": 0, "grid.nr": 13,
               "grid.lmax": 10})
    last = shell.snapshot()
    squares = (last["gauss_g"]**2 + last["gauss_h"]**2).sum(axis=1) * (last["l"] + 1)
    assert np.sqrt(squares.sum()) == pytest.approx(response["surface_field"], rel=2e-3)


def test_the_linear_problem_refuses_other_fields(nacre, shell):
    case = {**LINEAR, **AXIAL, "task": "growth", "growth.m": 1}
    for field in {"x": 1}, {"z": 1, "frequency": 1}:
        assert "steady field along z" in nacre.error(
            "check", shell.case({**case, "physics.external_field": [field]}))
