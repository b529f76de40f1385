"""The density maximum, and eddy mixing that differs along and across the radius."""

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import jv, yv


@pytest.mark.parametrize("gravity", ["linear", "1 + x^2"])
def test_far_above_its_density_maximum_water_is_linear(shell, gravity):
    case = {"initial.temperature": shell.terms((3, 2, 0.2)), "physics.gravity": gravity,
            "time.dt": 5e-4}
    linear = shell.run(case, out="linear")
    quadratic = shell.run({**case, "physics.density_maximum": {"inner": -5e4, "outer": -5e4},
                           "physics.rayleigh": 0.1})
    for name in "kinetic_energy", "buoyancy_power":
        assert quadratic[name] == pytest.approx(linear[name], rel=1e-4)


def test_the_force_is_quadratic_about_a_maximum_that_varies_with_depth(shell):
    results = shell.run({"physics.density_maximum": {"inner": 0.1, "outer": 0.4}, **shell.free,
                         "physics.rayleigh": 1e5, "physics.prandtl": 2, "grid.nr": 25,
                         "initial.temperature": shell.terms((3, 2, 0.3), (2, 1, 0.3))})
    state = shell.snapshot()
    r = state["r"][:, None, None]
    force = 5e4 * r / 2 * (state["temperature"] - 0.1 - 0.3 * (r - 1))**2
    assert results["buoyancy_power"] == pytest.approx(
        shell.volume_mean(state["r"], force * state["u_r"]), rel=1e-5)
    assert results["power_imbalance"] < 1e-3 and abs(results["angular_momentum_z"]) < 1e-10


def test_the_step_follows_waves_in_a_layer_that_conduction_does_not_show(shell):
    case = {"physics.density_maximum": {"inner": 0, "outer": 0}, "inner.temperature": 0,
            "physics.rayleigh": 1e7, "physics.ekman": float("inf"), "grid.nr": 25,
            "initial.temperature": "-(1 - x^2) * (1 + 0.001 * cos(theta)^2)", "time.end": 0.004}
    careful = shell.run({**case, "time.dt": 2e-5}, out="careful")
    assert shell.run(case)["kinetic_energy"] == pytest.approx(careful["kinetic_energy"], rel=0.05)


def slowest_decay(horizontal):
    """Of f'' + 2f'/r - horizontal f/r², with f = 0 at r = 1 and 2."""
    order = np.sqrt(horizontal + 0.25)

    def mismatch(k):
        return jv(order, k) * yv(order, 2 * k) - jv(order, 2 * k) * yv(order, k)

    k = np.linspace(1, 12, 200)
    first = np.flatnonzero(np.diff(np.sign(mismatch(k))))[0]
    return brentq(mismatch, k[first], k[first + 1])**2


@pytest.mark.parametrize("prandtl, rate", [(10, slowest_decay(5 * 12) / 10),
                                           (0.1, slowest_decay(12 + 2 * 10))])
def test_horizontal_mixing_gives_the_decay_of_bessel_functions(shell, prandtl, rate):
    results = shell.run({"task": "growth", "growth.m": 3, "growth.modes": 1, "time.end": None,
                         "physics.rayleigh": 0, "physics.ekman": float("inf"),
                         "physics.prandtl": prandtl, "physics.horizontal_viscosity": 3,
                         "physics.horizontal_diffusivity": 5})
    assert results["growth_rate"] == pytest.approx(-rate, rel=1e-5)


def test_horizontal_viscosity_spares_a_rigid_rotation_and_is_in_the_budget(shell):
    results = shell.run({**shell.free, "physics.horizontal_viscosity": 10,
                         "initial.velocity.phi": "3 * r * sin(theta)",
                         "initial.temperature": shell.terms((3, 2, 0.3))})
    series = shell.read("series.h5")
    assert series["angular_momentum_z"] == pytest.approx(series["angular_momentum_z"][0], rel=1e-12)
    assert results["eddy_power"] < -results["dissipation"] and results["power_imbalance"] < 1e-3
