"""Ice with topography, as a phase field."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp

MELTING = {"physics.melting": {"stefan": 0.7, "temperature": 0.25, "width": 0.04},
           "grid.nr": 34, "initial.temperature": [{"l": 3, "m": 2, "amplitude": 0.2}],
           "grid.symmetry": 2}


def test_convection_carves_the_ice_as_in_magic(shell):
    shell.assert_expectations_met("melting", "grid.nr=34", "grid.lmax=28", "time.dt_max=null")


def sharp_front(stefan, prandtl, melting_point, start, front, end):
    """The Stefan problem between r = 1 and 2, by collocation on each side of the front."""
    n = 20
    x = (1 - np.cos(np.pi * np.arange(n + 1) / n)) / 2
    basis = np.polynomial.chebyshev.chebvander(2 * x - 1, n)
    d = 2 * basis[:, :n] @ np.polynomial.chebyshev.chebder(np.linalg.inv(basis))

    def rates(_, state):
        at = state[-1]
        water = np.r_[1, state[:n - 1], melting_point(at)]
        ice = np.r_[melting_point(at), state[n - 1:-1], 0]
        speed = ((d @ ice)[0] / (2 - at) - (d @ water)[-1] / (at - 1)) / (stefan * prandtl)
        parts = []
        for t, low, depth, motion in (water, 1, at - 1, x), (ice, at, 2 - at, 1 - x):
            slope = d @ t / depth
            change = (d @ slope / depth + 2 * slope / (low + depth * x)) / prandtl
            parts.append((change + speed * motion * slope)[1:-1])
        return np.r_[*parts, speed]

    radii = np.r_[1 + (front - 1) * x[1:-1], front + (2 - front) * x[1:-1]]
    return solve_ivp(rates, (0, end), np.r_[start(radii), front], "BDF", rtol=1e-9,
                     atol=1e-11).y[-1, -1]


def test_the_front_tends_to_the_sharp_one_at_second_order(shell):
    """Curvature raises the melting point by 2 a ε/r, which the sharp problem is given too."""
    bump, errors = "400 * (r - 1) * (1.5 - r)^4 * (2 - r)", []
    for width in 0.04, 0.02, 0.01:
        flat = 1 / 3 - 2 * width / 1.5
        results = shell.run({
            "physics.melting": {"stefan": 0.7, "temperature": flat, "width": width},
            "physics.prandtl": 1.5, "physics.rayleigh": 0, "physics.ekman": float("inf"),
            "initial.phase": f"(1 + tanh((r - 1.5) / {2 * width})) / 2", "initial.noise": 0,
            "initial.temperature": bump, "grid.nr": round(1.4 / width) + 2, "grid.lmax": 1,
            "time.end": 0.1, "time.courant": 0.5, "output.series_every": 1}, out=f"width{width}")
        sharp = sharp_front(0.7, 1.5, lambda r: flat + 2 * width / r,
                            lambda r: 2 / r - 1 + eval(bump.replace("^", "**")), 1.5, 0.1)
        assert abs(sharp - 1.5) > 0.04
        errors.append(results["melting_front_equator"] - sharp)
    first, second = np.log2(np.divide(errors[:-1], errors[1:]))
    assert 2 < second < first < 2.6 and abs(errors[-1]) < 4e-5


@pytest.mark.parametrize("scheme", ["ars343", "cnab2"])
def test_heat_with_its_latent_part_is_conserved_in_a_vigorous_flow(shell, scheme):
    shell.run({**MELTING, "inner.heat_flux": 4, "outer.heat_flux": 1, "physics.rayleigh": 1e5,
               "physics.melting": {"stefan": 0.7, "temperature": -0.25, "width": 0.04},
               "initial.noise": 0.1, "grid.nr": 42, "grid.lmax": 16, "time.scheme": scheme,
               "time.end": 0.04})
    series = shell.read("series.h5")
    latent = 0.7 * series["phase_volume"]
    assert series["reynolds"].max() > 30 and np.ptp(latent) > 0.01
    assert np.ptp(series["temperature_volume"] - latent) < 1e-4 * np.ptp(latent)


@pytest.mark.parametrize("scheme, order, steps", [("cnab2", 2, 40), ("ars343", 3, 20)])
def test_melting_keeps_the_order_of_the_scheme(shell, scheme, order, steps):
    fields = []
    for count in steps, 2 * steps, 4 * steps:
        shell.run({**MELTING, "grid.lmax": 6, "time.scheme": scheme, "time.end": 0.01,
                   "time.dt": 0.01 / count}, out=f"run{count}")
        fields.append(shell.snapshot(f"run{count}")["temperature"])
    coarse, fine = (np.linalg.norm(change) for change in np.diff(fields, axis=0))
    assert np.log2(coarse / fine) == pytest.approx(order, abs=0.35)


@pytest.mark.parametrize("inner, outer, front", [(1, 0, 1.6), (0, 1, 8 / 7)])
def test_ice_starts_on_the_cold_wall_and_the_radii_gather_there(shell, inner, outer, front):
    shell.run({**MELTING, "physics.melting": {"stefan": 1, "temperature": 0.25, "width": 0.015},
               "inner.temperature": inner, "outer.temperature": outer, "grid.nr": None,
               "grid.lmax": 4, "time.end": None, "time.steps": 1})
    state = shell.snapshot()
    assert shell.sphere_mean(state["melting_front"]) == pytest.approx(front, abs=1e-3)
    assert np.interp(front, state["r"][1:], np.diff(state["r"])) < 0.015


def test_tightly_gathered_radii_take_the_same_steps(nacre, shell):
    case = [shell.input / "melting.yaml", "grid.nr=50", "grid.lmax=8", "time.dt_max=null",
            "time.end=0.02", "expect=null"]
    wide, tight = (nacre.run(*case, f"grid.front_range={reach}", out=f"range{reach}")
                   for reach in (0.2, 0.02))
    assert tight["kinetic_energy"] == pytest.approx(wide["kinetic_energy"], rel=1e-5)


def test_melting_resumes_exactly_and_moves_to_other_radii(shell, nacre, assert_same_run):
    case = shell.case({**MELTING, "grid.nr": 50, "time.end": None, "time.steps": 3})
    first = nacre.run(case, out="whole")
    nacre.run_in_short_jobs(case, out="parts")
    assert_same_run("whole", "parts")
    nacre.run(case, "initial.from=whole", "initial.temperature=null", "grid.nr=66",
              "grid.front_range=.inf")
    series = shell.read("series.h5")
    for name in "kinetic_energy", "phase_volume", "ice_thickness_rms", "nusselt_inner":
        assert series[name][0] == pytest.approx(first[name], rel=1e-4)


@pytest.mark.parametrize("changes, cause", [
    ({"physics.melting": {"stefan": 1, "width": 0.1}}, "needs both its stefan and its temperature"),
    ({"physics.melting": {"stefan": 1, "width": 0.1, "temperature": 2}}, "no front to start from"),
    ({"initial.phase": "r"}, "must lie between 0"),
    ({"outer.ice.stefan": 1}, "the same ice"),
    ({"physics.melting": None, "grid.front_range": 0.1}, "no effect without physics.melting"),
    ({"physics.rayleigh": None, "physics.rayleigh_over_critical": 2}, "term melting")])
def test_melting_that_makes_no_sense_is_refused(shell, changes, cause):
    assert cause in shell.error({**MELTING, **changes})
