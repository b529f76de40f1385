"""Tides, turning walls and a moving axis, in a simulation."""

import numpy as np
import pytest
from scipy.integrate import simpson
from scipy.spatial.transform import Rotation

QUIET = {"physics.rayleigh": 0, "initial.noise": 0}
INERTIA = 0.4 * (2**5 - 1) / (2**3 - 1)  # The ocean's, over its volume.
CONVECTING = {"physics.rayleigh": 2e4,
              "initial.temperature": [{"l": 3, "m": 2, "amplitude": 0.3},
                                      {"l": 2, "m": 1, "amplitude": 0.2}]}
TIDES = {"outer.tide": [{"l": 2, "m": 2, "amplitude": 3, "frequency": 1.3, "phase": 1},
                        {"l": 2, "m": 0, "amplitude": 2, "frequency": 0.7}],
         "inner.tide": [{"l": 3, "m": 1, "amplitude": 2, "frequency": -0.8},
                        {"l": 2, "m": 2, "amplitude": 1, "frequency": 0}]}


def every_step(end, steps):
    return {"time.end": end, "time.dt": end / steps, "output.series_every": end / steps}


def momentum(series):
    return np.array([series[f"angular_momentum_{axis}"] for axis in "xyz"]).T


@pytest.mark.verify
@pytest.mark.parametrize("name", ["precession", "free-ice"])
def test_reference_cases(shell, name):
    shell.assert_expectations_met(name)


@pytest.mark.parametrize("forcing, powers", [
    (TIDES, "tide"),
    ({**TIDES, "outer.velocity": "stress_free", "physics.drag": "20 * r",
      "time.coriolis": "implicit", "physics.body_force.r": "300 * r * cos(theta)^2"},
     "tide drag body_force"),
    ({"outer.inertia": 0.3, "inner.spin": 20,
      "inner.libration": {"amplitude": 0.2, "frequency": 1.5}}, "spin libration"),
    ({"physics.precession": {"poincare": -0.2, "angle": 0.6}}, "precession"),
    ({"physics.latitudinal_libration": {"amplitude": 0.3, "frequency": 0.8}},
     "latitudinal_libration")])
def test_the_energy_budget_closes_with_convection(shell, forcing, powers):
    results = shell.run({**CONVECTING, **forcing, **every_step(0.024, 120), "grid.nr": 21})
    series = {name: values[40:] for name, values in shell.read("series.h5").items()}
    work = {name: simpson(series[f"{name}_power"], x=series["time"])
            for name in ["buoyancy", *powers.split()]}
    loss = simpson(series["dissipation"], x=series["time"])
    gain = series["kinetic_energy"][-1] - series["kinetic_energy"][0]
    assert sum(work.values()) - loss == pytest.approx(gain, abs=2e-4 * loss)
    assert min(map(abs, work.values())) > 5e-3 * loss
    assert results["power_imbalance"] < 1e-3


def test_the_walls_have_the_flow_that_was_asked_for(shell):
    results = shell.run({**QUIET, "inner.tide": TIDES["outer.tide"], "time.end": 0.013,
                         "outer.eccentricity_tide": 0.01, "outer.obliquity_tide": 0.02})
    fields, turn = shell.snapshot(), 100 * results["time"]
    theta, phi = np.meshgrid(fields["theta"], fields["phi"], indexing="ij")
    sine, cosine = np.sin(theta), np.cos(theta)
    assert fields["u_r"][0] == pytest.approx(
        3 * np.sqrt(3) / 2 * sine**2 * np.cos(2 * phi - 1.3 * turn + 1)
        + (3 * cosine**2 - 1) * np.cos(0.7 * turn), abs=1e-10)

    def bulge(turn, e, tilt):
        """The planet's own potential, from where it stands in the moon's sky."""
        latitude, longitude = tilt * np.cos(turn), 2 * e * np.sin(turn)
        x = cosine * np.sin(latitude) + sine * np.cos(latitude) * np.cos(phi - longitude)
        return (1 - e * np.cos(turn))**-3 * (3 * x**2 - 1) / 2

    step, small = 1e-3, 1e-3
    rise = sum(a * b * bulge(turn + a * step, b * small * 0.01, b * small * 0.02)
               for a in (-1, 1) for b in (-1, 1)) * 100 / (4 * step * small)
    assert fields["u_r"][-1] == pytest.approx(rise, abs=1e-5)


def test_a_tide_leaves_a_uniform_temperature_alone(shell):
    shell.run({**QUIET, **TIDES, "outer.temperature": 1})
    assert shell.snapshot()["temperature"] == pytest.approx(1, abs=1e-6)


def test_slow_couette_flow(shell):
    results = shell.run({**QUIET, "physics.ekman": float("inf"), "inner.spin": 3e-3,
                         "outer.spin": 1e-3, "grid.lmax": 4, "time.end": 2})
    torque = 8 * np.pi * 2e-3 * 8 / 7
    assert [results["torque_outer"], -results["torque_inner"]] == pytest.approx([torque] * 2)
    assert [results["spin_inner"], results["spin_outer"]] == pytest.approx([3e-3, 1e-3])


@pytest.mark.parametrize("walls", [
    {"outer.inertia": 0.2, "inner.velocity": "stress_free"},
    {"outer.inertia": 0.5, "outer.spin": -4, "inner.inertia": 0.05, "inner.spin": 30,
     "time.scheme": "cnab2"}])
def test_free_walls_and_ocean_keep_their_angular_momentum(shell, walls):
    shell.run({**CONVECTING, **walls, **every_step(0.03, 200)}, ranks=2)
    series = shell.read("series.h5")
    free = {wall: walls[f"{wall}.inertia"] * INERTIA for wall in ("inner", "outer")
            if f"{wall}.inertia" in walls}
    total = series["angular_momentum_z"] + sum(i * series[f"spin_{w}"] for w, i in free.items())
    assert total == pytest.approx(total[0], abs=1e-11)
    assert series["spin_outer"][0] == walls.get("outer.spin", 0)
    torque = simpson(series["torque_outer"][50:], x=series["time"][50:]) / (4 * np.pi * 7 / 3)
    change = series["spin_outer"][-1] - series["spin_outer"][50]
    assert free["outer"] * change == pytest.approx(torque, rel=2e-3) and abs(change) > 0.01


def test_a_held_wall_changes_the_angular_momentum_by_its_torque(shell):
    shell.run({**CONVECTING, "outer.inertia": 0.2, "inner.spin": 10, **every_step(0.02, 80)})
    series = {name: values[20:] for name, values in shell.read("series.h5").items()}
    total = series["angular_momentum_z"] + 0.2 * INERTIA * series["spin_outer"]
    torque = simpson(series["torque_inner"], x=series["time"]) / (4 * np.pi * 7 / 3)
    assert total[-1] - total[0] == pytest.approx(-torque, rel=1e-3) and torque < -0.1


def test_a_tide_carries_angular_momentum_through_free_walls(shell):
    """The ocean's moment of inertia changes, as if the wall had moved."""
    tide = [{"l": 2, "m": 0, "amplitude": 1e-4, "frequency": 1}]
    results = shell.run({**QUIET, **shell.free, "outer.tide": tide, "grid.lmax": 6})
    assert results["angular_momentum_z"] == pytest.approx(
        1e-4 * np.sin(2) * 2**4 * (2 / 15) / (7 / 3), rel=1e-4)


def test_precession_between_free_walls(shell):
    """The fluid keeps its first rotation in space."""
    shell.run({**QUIET, **shell.free, "physics.precession": {"poincare": -0.3, "angle": 0.5},
               "grid.nr": 9, "grid.lmax": 4, "time.end": 0.15})
    series = shell.read("series.h5")
    exact = 200 * np.sin(0.5) * abs(np.sin(0.3 * 100 * series["time"] / 2))
    assert np.linalg.norm(momentum(series), axis=1) / INERTIA == pytest.approx(exact, abs=0.02)


def test_libration_in_latitude_between_free_walls(shell):
    shell.run({**QUIET, **shell.free, "grid.nr": 9, "grid.lmax": 4, **every_step(0.05, 100),
               "physics.latitudinal_libration": {"amplitude": 0.4, "frequency": 0.7}})
    series = shell.read("series.h5")
    time = series["time"]
    tilt, rate = -0.4 * np.cos(70 * time), 0.4 * 70 * np.sin(70 * time)
    to_space = Rotation.from_euler("ZX", np.transpose([100 * time, tilt]))
    walls = np.transpose([rate, 100 * np.sin(tilt), 100 * np.cos(tilt)])
    fluid = to_space.apply(momentum(series) / INERTIA + walls)
    assert fluid == pytest.approx(np.tile([0, 0, 100], (len(time), 1)), abs=2e-3)


def test_torque_and_drift_of_a_real_ocean(shell):
    ocean = {"rotation_rate": 2e-5, "depth": 1e5, "heat_flux": 0.02, "density": 1100}
    results = shell.run({**QUIET, "outer.spin": 3, "ocean": ocean, "time.steps": 3})
    viscosity = 1e-2 * 2e-5 * 1e10
    assert results["torque_outer_si"] == pytest.approx(
        results["torque_outer"] * 1100 * viscosity**2 * 1e5)
    assert results["spin_outer_si"] == pytest.approx(3 * viscosity / 1e10 * 2e5 * 3.15576e7)


def test_ranks_and_restarts_change_nothing(shell):
    case = {**CONVECTING, **TIDES, "outer.inertia": 0.2, "inner.velocity": "stress_free",
            "physics.precession": {"poincare": 0.1, "angle": 0.4}, "time.steps": 6}
    whole = shell.run(case, out="whole")
    shell.run({**case, "time.steps": 3})
    shell.run(case)
    np.testing.assert_equal(shell.read("checkpoint.h5")["poloidal"],
                            shell.read("checkpoint.h5", "whole")["poloidal"])
    shared = shell.run(case, out="shared", ranks=3)
    for name in "kinetic_energy", "tide_power", "torque_outer", "torque_outer_x", "spin_outer":
        assert shell.nacre.summary()["results"][name] == whole[name]
        assert shared[name] == pytest.approx(whole[name], rel=1e-9)


WAVE = {"l": 2, "m": 2, "amplitude": 1}
PRECESSION = {"physics.precession": {"poincare": 0.1, "angle": 0.4}}


@pytest.mark.parametrize("changes, cause", [
    ({"outer.tide": [WAVE]}, "either a frequency"),
    ({"outer.tide": [{**WAVE, "m": 3, "frequency": 1}]}, "cannot exceed the degree"),
    ({"outer.tide": [{**WAVE, "l": 13, "frequency": 1}]}, "raise grid.lmax"),
    ({"outer.tide": [{**WAVE, "frequency": 1}], "physics.ekman": float("inf")},
     "angular_frequency"),
    ({"inner.obliquity_tide": 1e-3, "grid.symmetry": 2}, "grid.symmetry"),
    ({"outer.inertia": 1, "outer.velocity": "stress_free"}, "cannot drag the fluid"),
    ({"outer.inertia": 1, "outer.libration": {"amplitude": 1, "frequency": 1}}, "moved or left"),
    ({**PRECESSION, "grid.symmetry": 2}, "grid.symmetry must be 1"),
    ({"physics.precession": {"poincare": 0.1, "angle": 30}}, "angle"),
    ({"physics.precession.poincare": 0.1}, "needs both")])
def test_bad_input(shell, changes, cause):
    assert cause in shell.error(changes)
