"""Thin ice on either wall."""

import numpy as np
import pytest
from scipy.integrate import simpson

ICE = {"stefan": 0.5, "conduction": 1.5, "pressure": 0.8, "liquidus": 0.3, "salinity": 0.5,
       "flow": 0.05}
SALT = {"physics.rayleigh_composition": -3e3, "physics.schmidt": 2, "inner.composition_flux": 0,
        "outer.composition_flux": 0}
STILL = {"physics.ekman": float("inf"), "physics.rayleigh": 0, "physics.rayleigh_composition": 0,
         "physics.prandtl": 0.8, "physics.schmidt": 0.6, "initial.noise": 0, "grid.lmax": 4}


def ice_on(wall, **values):
    return {f"{wall}.ice.{name}": value for name, value in values.items()}


@pytest.mark.parametrize("name", ["ice-growth", "density-maximum",
                                  pytest.param("ice-rest", marks=pytest.mark.verify)])
def test_the_shipped_cases_meet_their_references(shell, name):
    shell.assert_expectations_met(name)


@pytest.mark.parametrize("wall", ["inner", "outer"])
@pytest.mark.parametrize("seed, mode, freezing", [
    (0, "evolving", None), (1, "balanced", None), (2, "prescribed", "heat"),
    (3, "prescribed", "flow")])
def test_ice_over_a_still_ocean_has_its_closed_form(shell, wall, seed, mode, freezing):
    random = np.random.default_rng([seed, len(mode), wall == "inner"])
    ice = {name: value * float(random.uniform(0.7, 1.4)) for name, value in ICE.items()}
    degree, given, loss = int(random.integers(1, 5)), 0.2, 0.4 * (freezing != "flow")
    here, there = (2, 1) if wall == "outer" else (1, 2)
    results = shell.run({**STILL, "time.end": 4, **ice_on(
        wall, **ice, mode=mode, freezing=freezing,
        loss=shell.terms((degree, 0, loss)) if loss else None,
        thickness=None if mode == "balanced" else shell.terms((degree, 0, given)))})

    # A harmonic function that is 0 on the other wall has this normal derivative over its value.
    rising, falling = (here / there)**degree, (there / here)**(degree + 1)
    slope = abs((degree * rising + (degree + 1) * falling) / (here * (rising - falling)))
    steady = [ice["flow"] * degree * (degree + 1) / here**2, -1, 0]
    heat = [ice["conduction"] + slope * ice["pressure"],
            0.8 * ice["stefan"] + 0.6 * ice["liquidus"] * ice["salinity"], loss]
    rows = np.array({None: [steady, heat], "heat": [[1, 0, given], heat],
                     "flow": [[1, 0, given], steady]}[freezing])
    h, rate = np.linalg.solve(rows[:, :2], rows[:, 2])
    prefix = "inner_" * (wall == "inner")
    maps = {"ice_thickness": h, "melt_rate": -rate, "salt_flux": ice["salinity"] * rate}
    for name, value in maps.items():
        assert results[f"{prefix}{name}_north"] == pytest.approx(value, rel=1e-4)
        assert results[f"{prefix}{name}_rms"] == pytest.approx(
            abs(value) / np.sqrt(2 * degree + 1), rel=1e-4)
        snapshot = shell.snapshot()
        shape = np.polynomial.Legendre.basis(degree)(np.cos(snapshot["theta"]))
        assert snapshot[prefix + name][:, 0] == pytest.approx(value * shape, abs=1e-4 * abs(value))


@pytest.mark.parametrize("scheme, order, steps", [("cnab2", 2, 80), ("ars343", 3, 40)])
def test_ice_keeps_the_order_of_the_scheme(shell, scheme, order, steps):
    case = {**SALT, **ice_on("outer", **ICE), "time.scheme": scheme, "grid.lmax": 8, "grid.nr": 13}
    shell.run({**case, "initial.temperature": shell.terms((3, 2, 0.2))}, out="start")
    thickness = []
    for count in steps, 2 * steps, 4 * steps:
        shell.run({**case, "initial.from": "start", "time.dt": 0.02 / count}, out=f"run{count}")
        thickness.append(shell.snapshot(f"run{count}")["ice_thickness"])
    coarse, fine = (np.linalg.norm(change) for change in np.diff(thickness, axis=0))
    assert np.log2(coarse / fine) == pytest.approx(order, abs=0.35)


def test_a_stiff_shell_costs_no_steps_and_is_in_balance(shell):
    case = {"initial.temperature": shell.terms((3, 2, 0.2)), "physics.rayleigh": 3e4}
    bare = shell.run(case, out="bare")
    stiff, balanced = (
        shell.run({**case, **ice_on("outer", stefan=1e-7, conduction=50, pressure=0.1, flow=1e3,
                                    mode=mode)}, out=mode) for mode in ("evolving", "balanced"))
    assert stiff["steps"] <= bare["steps"] + 1
    assert stiff["ice_thickness_rms"] == pytest.approx(balanced["ice_thickness_rms"], rel=0.01)


def test_a_rotating_mode_grows_as_the_linear_problem_says(shell):
    case = {**SALT, **ice_on("outer", **ICE), **ice_on("inner", **{**ICE, "pressure": 0.2}),
            "physics.density_maximum": {"inner": -0.4, "outer": 0.1}, "physics.rayleigh": 2e4,
            "physics.horizontal_viscosity": 2, "physics.horizontal_diffusivity": 1.5}
    rate = shell.run({**case, "task": "growth", "growth.m": 4, "growth.modes": 1, "time.end": None},
                     out="linear")["growth_rate"]
    shell.run({**case, "initial.eigenmode": {"m": 4, "amplitude": 1e-7}, "grid.symmetry": 4,
               "grid.lmax": 24, "grid.nr": 21, "time.dt": 5e-4})
    series = shell.read("series.h5")
    for name in "reynolds", "ice_thickness_rms", "inner_ice_thickness_rms":
        assert np.log(series[name][-1] / series[name][0]) / 0.02 == pytest.approx(rate, rel=2e-4)


def test_steady_convection_starts_alike_under_evolving_and_balanced_ice(shell):
    case = {**SALT, **ice_on("outer", **ICE), "physics.ekman": float("inf"), "time.end": None}
    evolving, balanced, prescribed = (
        shell.run({**case, "task": "onset", "physics.rayleigh": None, "outer.ice.mode": mode},
                  out=mode)["rayleigh_critical"] for mode in ("evolving", "balanced", "prescribed"))
    assert evolving == pytest.approx(balanced, rel=1e-5)
    assert prescribed < evolving  # Ice that keeps melting gives the upwelling light meltwater.


def test_heat_and_salt_are_conserved_under_ice_in_a_vigorous_flow(shell):
    case = {**SALT, **ice_on("outer", **{**ICE, "flow": 0, "conduction": 0}),
            "inner.heat_flux": 4, "outer.heat_flux": 1, "physics.rayleigh": 1e5,
            "initial.noise": 0.1, "grid.lmax": 16, "grid.symmetry": 2, "time.end": 0.04}
    shell.run({**case, "grid.nr": 26}, out="coarse")
    shell.run({**case, "grid.nr": 42, "time.dt": 1e-4, "output.series_every": 1e-4,
               "time.average_from": 0})
    series, mean, end = shell.read("series.h5"), shell.read("mean.h5"), shell.snapshot()
    assert series["reynolds"].max() > 50
    for name in "temperature_volume", "composition_volume":  # Only the radii's error is left.
        coarse = shell.read("series.h5", "coarse")[name]
        assert np.ptp(series[name]) < min(1e-5, np.ptp(coarse) / 10)
    # Point by point, the heat that the ocean brings melts ice, and what melts takes its salt.
    heat = end["ice_thickness"] * ICE["stefan"] / 0.04
    assert 1 - mean["heat_flux_outer"] == pytest.approx(heat, abs=0.01 * abs(heat).max())
    assert mean["composition_flux_outer"] == pytest.approx(-2 * mean["salt_flux"], abs=1e-9)
    assert simpson(series["melt_rate_north"], x=series["time"]) == pytest.approx(
        -series["ice_thickness_north"][-1], abs=1e-4 * abs(end["ice_thickness"]).max())


@pytest.mark.parametrize("wall, other, area", [("outer", "inner", 4), ("inner", "outer", 1)])
def test_a_mean_loss_freezes_the_ice_and_salts_the_ocean(shell, wall, other, area):
    case = {**STILL, **ice_on(wall, **ICE, loss="0.6 * cos(theta)^2"),
            f"{wall}.composition_flux": 0}
    freezing, inwards = 0.2 / (0.5 * 0.8), -1 if wall == "outer" else 1
    closed = shell.run({**case, f"{other}.composition_flux": 0}, out="closed")
    melting = shell.snapshot("closed")["inner_" * (wall == "inner") + "melt_rate"]
    assert shell.sphere_mean(melting) == pytest.approx(-freezing)
    assert closed[f"composition_flux_{wall}"] == pytest.approx(inwards * 0.6 * 0.5 * freezing)
    assert closed["composition_volume"] == pytest.approx(0, abs=1e-10)
    drained = shell.run(case, out="drained")
    assert drained[f"composition_flux_{other}"] * 4 / area == pytest.approx(
        area * drained[f"composition_flux_{wall}"])


@pytest.mark.parametrize("scheme", ["ars343", "cnab2"])
def test_ice_resumes_exactly_and_on_other_ranks(shell, nacre, assert_same_run, scheme):
    case = shell.case({**SALT, **ice_on("outer", **ICE, thickness="0.1 * cos(theta)"),
                       **ice_on("inner", **ICE, loss=shell.terms((2, 1, 1)), mode="balanced"),
                       "time.scheme": scheme, "time.end": None, "time.steps": 3})
    nacre.run(case, out="whole")
    nacre.run_in_short_jobs(case, out="parts")
    assert_same_run("whole", "parts")
    if scheme == "ars343":
        nacre.run(case, out="shared", ranks=2)
        assert_same_run("whole", "shared", 1e-9)


def test_a_start_from_another_run_keeps_its_ice(shell):
    case = {**ice_on("outer", stefan=1, thickness=shell.terms((2, 0, 0.1)), flow=20),
            "time.end": 0.01}
    first = shell.run(case, out="first")
    shell.run({**case, "initial.from": "first", "grid.lmax": 16})
    assert first["ice_thickness_north"] < 0.08
    assert shell.read("series.h5")["ice_thickness_north"][0] == pytest.approx(
        first["ice_thickness_north"])


@pytest.mark.parametrize("changes, cause", [
    ({"outer.ice.flow": 1}, "needs the ice's stefan"),
    (ice_on("outer", stefan=1, salinity=1), "no effect without salt"),
    (ice_on("outer", stefan=1, mode="balanced"), "no thickness is in balance"),
    (ice_on("inner", stefan=1, freezing="flow"), "is for a prescribed thickness"),
    (ice_on("outer", stefan=1, loss=[{"l": 13, "m": 0, "amplitude": 1}]), "raise grid.lmax"),
    ({"outer.ice.stefan": 1, "task": "onset", "physics.rayleigh": None, "time.end": None},
     "there is no onset"),
    ({"outer.ice.stefan": 1, "outer.pattern": "cos(theta)"}, "conflicts with the ice")])
def test_ice_that_makes_no_sense_is_refused(shell, changes, cause):
    assert cause in shell.error(changes)


@pytest.mark.parametrize("water, direction", [("fresh", -1), ("salty", 1)])
def test_salt_decides_which_way_enceladus_overturns(nacre, shell, water, direction):
    results = nacre.run(shell.input / f"enceladus-{water}.yaml", "grid.lmax=12", "grid.nr=22",
                        "time.end=1", "expect=null")
    assert results["ice_thickness_km_north"] == pytest.approx(14.8, abs=0.01)
    assert (direction * shell.read("mean.h5")["radial_flow"][11, :2] > 0).all()


@pytest.mark.verify(resumes=True)
@pytest.mark.parametrize("water", ["fresh", "salty"])
def test_enceladus_ends_settled_and_resolved(shell, water):
    shell.assert_expectations_met(f"enceladus-{water}")
