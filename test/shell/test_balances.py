"""The pressure and the balances, against closed forms and budgets."""

import numpy as np
import pytest
from numpy.polynomial import Chebyshev, Legendre

BALANCES = ["force_balance", "energy_transfer", "zonal_budget", "heat_transport"]
ALL = {f"output.{name}": True for name in BALANCES}
EVERY_SAMPLE = {**ALL, "output.balance_every": 1}
WAVES = [{"l": 3, "m": 2, "amplitude": 0.3}, {"l": 2, "m": 0, "amplitude": 0.2},
         {"l": 2, "m": 1, "amplitude": 0.2}]
FREE = {"inner.velocity": "stress_free", "outer.velocity": "stress_free"}
TIDE = [{"l": 2, "m": 2, "amplitude": 0.01, "frequency": 0.7},
        {"l": 2, "m": 0, "amplitude": 0.01, "frequency": 0.7}]
PHYSICS = {
    "plain": {},
    "implicit_mixed": {**FREE, "time.coriolis": "implicit", "precision": "mixed"},
    "lorentz": {"physics.magnetic_prandtl": 2,
                "initial.magnetic.phi": "3 * sin(pi * (r - r_inner)) * sin(2 * theta)"},
    "frictions": {"physics.drag": "20 * r^2", "physics.horizontal_viscosity": 3,
                  "physics.hyperviscosity": {"from_degree": 2, "factor": 1.1},
                  "physics.rayleigh_composition": -3e3, "physics.schmidt": 2,
                  "physics.density_maximum": {"inner": 0.1, "outer": 0.2}},
    "forced": {"physics.precession": {"poincare": 0.1, "angle": 0.5},
               "physics.body_force": {"theta": "300 * r * sin(2 * theta)", "r": "100 * r",
                                      "phi": "200 * sin(theta)^3", "frequency": 0.4}},
    "melting": {"physics.melting": {"stefan": 1, "temperature": 0.2, "width": 0.06}},
    "tide": {"inner.velocity": "stress_free", "inner.tide": TIDE, "outer.tide": TIDE[:1]}}


def integrate(r, profiles):
    """Along the first axis."""
    x = 2 * (r - r[0]) / (r[-1] - r[0]) - 1
    series = np.polynomial.chebyshev.chebfit(x, profiles.reshape(len(r), -1), len(r) - 1)
    integrals = np.polynomial.chebyshev.chebint(series, lbnd=-1, scl=(r[-1] - r[0]) / 2)
    return integrals.sum(axis=0).reshape(profiles.shape[1:])


def mean_square_by_degree(r, w, z, lmax):
    """Of the flow with these potentials, which are laid out as in a checkpoint."""
    degree, order = np.tril_indices(lmax + 1)
    total = np.zeros(lmax + 1)
    for n, m, poloidal, toroidal in zip(degree, order, w, z):
        slope = np.transpose([Chebyshev.fit(r, part, len(r) - 1).deriv()(r) for part in poloidal.T])
        squares = n * (n + 1) * (poloidal.T / r).T**2 + slope**2 + toroidal**2
        total[n] += (2 if m else 1) * n * (n + 1) * integrate(r, squares).sum()
    return 3 * total / (r[-1]**3 - r[0]**3)


def assert_close(actual, expected, tolerance, scale=None):
    scale = np.abs(expected).max() if scale is None else scale
    assert scale > 0
    np.testing.assert_allclose(actual, expected, 0, tolerance * scale)


@pytest.mark.parametrize("name", PHYSICS)
def test_forces_and_pressure_add_up_to_the_acceleration(shell, name):
    dt, steps = 2e-5, 250
    case = {**PHYSICS[name], "initial.temperature": WAVES, "grid.nr": 33, "grid.lmax": 6,
            "time.end": None, "time.dt": dt}
    states, zonal = [], []
    for step in range(steps - 1, steps + 2):
        shell.run({**case, "time.steps": step})
        states.append(shell.read("checkpoint.h5"))
        zonal.append(shell.snapshot()["u_phi"].mean(axis=-1))
        if step == steps:  # Turned on now, they are of the last state.
            shell.run({**case, **ALL, "time.steps": step, "output.force_margin": 0})
            mean = shell.read("mean.h5")
    r, (before, _, after) = mean["r"], states
    rates = [(after[part] - before[part]) / (2 * dt) for part in ("poloidal", "toroidal")]
    assert_close(mean["net_force_by_degree"], np.sqrt(mean_square_by_degree(r, *rates, 6)), 2e-4)
    before, after = (mean_square_by_degree(r, state["poloidal"], state["toroidal"], 6) / 2
                     for state in (before, after))
    assert_close(mean["net_power_by_degree"], (after - before) / (2 * dt), 2e-4)
    assert_close(mean["net_zonal_force"][1:-1], (zonal[2] - zonal[0])[1:-1] / (2 * dt), 2e-4)


@pytest.mark.parametrize("margin", [0, 0.2])
def test_a_rigid_rotation_has_the_exact_forces(shell, margin):
    """Each is a multiple of s ŝ = ∇(r² (1 - P₂)/3), but for buoyancy, which is radial."""
    spin, rotation = 30, 100
    results = shell.run({**FREE, **ALL, "initial.velocity.phi": f"{spin} * r * sin(theta)",
                         "initial.noise": 0, "output.force_margin": margin, "time.end": 1e-3})
    mean, low, high = shell.read("mean.h5"), 1 + margin, 2 - margin
    r_squared = 3 / 5 * (high**5 - low**5) / (high**3 - low**3)
    shape = np.zeros(13)
    shape[[0, 2]] = np.sqrt(r_squared * np.array([4 / 9, 2 / 9]))
    sizes = {"inertia": spin**2, "coriolis": 2 * rotation * spin, "viscous": 0, "net": 0,
             "pressure": spin**2 + 2 * rotation * spin, "ageostrophic": spin**2}
    for name, size in sizes.items():
        first = name in ("pressure", "ageostrophic")  # Degree 0 holds up the buoyancy too.
        assert_close(mean[f"{name}_force_by_degree"][first:], size * shape[first:], 1e-8, 1e4)
        assert results[f"{name}_force"] == pytest.approx(size * shape[2], abs=1e-4)
    buoyancy = np.polynomial.Polynomial([0, 0, 1]) * np.polynomial.Polynomial([1e4, -5e3])**2
    square = 3 * buoyancy.integ(lbnd=low)(high) / (high**3 - low**3)
    assert mean["buoyancy_force_by_degree"][0] == pytest.approx(np.sqrt(square), rel=1e-7)


def test_the_averages_meet_the_energy_and_zonal_budgets(shell):
    results = shell.run({**EVERY_SAMPLE, "initial.temperature": WAVES, "grid.nr": 25,
                         "physics.rayleigh": 3e4, "time.end": 0.06, "time.average_from": 0.03,
                         "time.dt": 1e-4})
    mean, dissipation = shell.read("mean.h5"), results["dissipation_mean"]
    expected = {"buoyancy": results["buoyancy_power_mean"], "viscous": -dissipation}
    for name, power in expected.items():
        assert mean[f"{name}_power_by_degree"].sum() == pytest.approx(power, rel=1e-5)
    for name in ("inertia", "coriolis", "pressure"):
        assert abs(mean[f"{name}_power_by_degree"].sum()) < 1e-11 * dissipation
    flux = mean["energy_flux_by_degree"]
    assert flux.max() > 0.01 * dissipation
    assert_close(np.diff(flux), -mean["inertia_power_by_degree"][1:], 1e-12)

    r, theta = mean["r"][:, None], mean["theta"]
    outward = mean["radial_flow"] * np.sin(theta) + mean["meridional_flow"] * np.cos(theta)
    # The grid's last degree has no neighbour above.
    assert_close(mean["coriolis_zonal_force"], -200 * outward, 0.1)
    momentum = r * np.sin(theta) * mean["zonal_flow"]
    by_r = np.transpose([Chebyshev.fit(r[:, 0], column, 24).deriv()(r[:, 0])
                         for column in momentum.T])
    by_theta = -np.sin(theta) * np.array([Legendre.fit(np.cos(theta), row, 14).deriv()(
        np.cos(theta)) for row in momentum])
    advection = mean["radial_flow"] * by_r + mean["meridional_flow"] * by_theta / r
    assert_close(mean["circulation_zonal_force"], -advection / (r * np.sin(theta)), 1e-3)
    torque = shell.volume_mean(r[:, 0], (r * np.sin(theta)
                                         * mean["reynolds_stress_zonal_force"])[..., None])
    assert abs(torque) < 1e-4 * abs(mean["reynolds_stress_zonal_force"]).max()


def test_a_steady_flow_carries_what_the_walls_exchange(shell):
    pattern = shell.terms((2, 0, 0.5), (1, 0, 0.2), (2, 2, 0.4))
    shell.run({**ALL, "inner.pattern": pattern, "physics.prandtl": 0.5, "physics.rayleigh": 1500,
               "physics.horizontal_diffusivity": 2, "physics.thermal_diffusivity": "r",
               "grid.symmetry": 2, "grid.nr": 21, "time.end": 1.6, "time.average_from": 1.5,
               "tracers": [{"name": "dye", "schmidt": 0.3, "outer": {"value": 0},
                            "inner": {"value": 1, "pattern": pattern}}],
               "ocean": {"depth": 1e4, "rotation_rate": 1e-5, "heat_flux": 0.02}})
    mean = shell.read("mean.h5")
    x = np.cos(mean["theta"])

    def leaving_north_of(name, suffix=""):
        net = (4 * mean[f"{name}_flux_outer{suffix}_by_latitude"]
               - mean[f"{name}_flux_inner{suffix}_by_latitude"])
        return -2 * np.pi * Legendre.fit(x, net, 12).integ(lbnd=1)(x)

    for name in ("heat", "dye"):
        total = mean[f"{name}_transport"]
        assert_close(total, leaving_north_of(name), 1e-5)
        parts = [mean[f"{name}_transport_{part}"]
                 for part in ("circulation", "eddies", "diffusion")]
        assert_close(sum(parts), total, 1e-12)
        assert all(abs(part).max() > 1e-3 * abs(total).max() for part in parts)
    assert "are the model's" in (shell.nacre.folder / "out/summary.json").read_text()
    assert_close(mean["heat_transport_si"], 1e8 * leaving_north_of("heat", "_si"), 1e-5)
    assert_close(shell.sphere_mean(mean["heat_convection_r"][..., None]),
                 0.5 * mean["temperature_convection"], 1e-5)
    assert mean["net_force_by_degree"].max() < 1e-5 * mean["viscous_force_by_degree"].max()


def test_an_axisymmetric_flow_has_no_eddies(shell):
    shell.run({**ALL, "inner.pattern": shell.terms((2, 0, 0.1)), "physics.rayleigh": 1500,
               "grid.symmetry": 32, "grid.lmax": 20, "grid.nr": 25, "time.end": 1,
               "time.average_from": 0.9})
    mean = shell.read("mean.h5")
    assert_close(mean["heat_transport_eddies"], 0, 1e-4, mean["heat_transport_circulation"].max())
    assert_close(mean["reynolds_stress_zonal_force"], 0, 2e-3,
                 abs(mean["circulation_zonal_force"]).max())


GROWING = {**ALL, "output.scales": True, "physics.rayleigh": 4e4, "grid.nr": None,
           "grid.lmax": None, "grid.symmetry": 4, "time.end": None, "time.steps": 150,
           "time.average_from": 0, "output.balance_every": 2,
           "initial.temperature": [{"l": 4, "m": 4, "amplitude": 0.01}]}


def test_they_survive_stops_and_a_changing_grid(shell, nacre, assert_same_run):
    shell.run(GROWING, out="whole")
    assert len(set(shell.read("series.h5", "whole")["lmax"])) > 1
    for steps in (37, 90, 150):
        shell.run({**GROWING, "time.steps": steps}, out="parts")
    for name, array in shell.read("mean.h5", "whole").items():
        assert np.isfinite(array).all(), name
        np.testing.assert_array_equal(shell.read("mean.h5", "parts")[name], array, name)
    shell.run({**GROWING, "time.steps": 37}, out="ranks", ranks=2)
    shell.run(GROWING, out="ranks", ranks=3)
    ranks = shell.read("mean.h5", "ranks")
    for name, array in shell.read("mean.h5", "whole").items():
        assert_close(ranks[name], array, 1e-8, max(abs(array).max(), 1))


def test_they_change_nothing_else_and_may_join_late(shell):
    case = {"initial.temperature": WAVES, "time.average_from": 0, "time.dt": 2e-4,
            **PHYSICS["lorentz"]}
    shell.run(case, out="plain")
    shell.run({**case, "time.end": 0.01})
    shell.run({**case, **EVERY_SAMPLE})
    shell.run({**case, **EVERY_SAMPLE}, out="always")
    joined, plain = shell.read("mean.h5"), shell.read("mean.h5", "plain")
    for name in plain:
        np.testing.assert_array_equal(joined[name], plain[name], name)
        np.testing.assert_array_equal(shell.read("mean.h5", "always")[name], plain[name], name)
    # The first sample with a balance, at step 60, counts in full, and the last by half.
    series = shell.read("series.h5")
    power = np.average(series["lorentz_power"][-5:], weights=[2, 2, 2, 2, 1])
    assert joined["lorentz_power_by_degree"].sum() == pytest.approx(power, rel=1e-9)


def test_a_margin_and_a_cadence_need_a_balance(shell):
    assert "output.force_balance" in shell.error({"output.force_margin": 0.1})
    assert "without a balance" in shell.error({"output.balance_every": 2})


def test_a_given_flow_carries_a_tracer_but_has_no_forces(shell):
    """A rigid rotation about x lifts the dye y towards the north."""
    case = {**FREE, "physics.flow": "fixed", "physics.rayleigh": 0, "physics.ekman": np.inf,
            "initial.velocity": {"theta": "-5 * r * sin(phi)",
                                 "phi": "-5 * r * cos(theta) * cos(phi)"},
            "tracers": [{"name": "dye", "schmidt": 2, "initial": "r * sin(theta) * sin(phi)"}],
            "time.end": 1e-9, "time.dt": 1e-9}
    for name in BALANCES[:3]:
        assert f"output.{name}" in shell.error({**case, f"output.{name}": True})
    shell.run({**case, "output.heat_transport": True})
    mean = shell.read("mean.h5")
    assert_close(mean["dye_transport"], 2 * 5 * np.pi * 15 / 4 * np.sin(mean["theta"])**2, 1e-3)
