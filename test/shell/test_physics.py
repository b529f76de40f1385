"""Exact solutions, conservation laws and symmetries."""

import nacre_plot
import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import lpmv, spherical_jn, spherical_yn

STIRRED = {"initial.noise": 0.2, "physics.rayleigh": 3e4, "grid.nr": 25, "grid.lmax": 16}


def test_temperature_decays_at_the_rate_of_a_bessel_mode(shell):
    case = {"physics.rayleigh": 0, "physics.prandtl": 2, "inner.temperature": 0, "time.dt": 1e-3,
            "initial.temperature": shell.terms((3, 1, 1))}
    sizes = []
    for end in 0.8, 1.0:
        shell.run({**case, "grid.lmax": 3, "time.end": end})
        sizes.append(np.abs(shell.snapshot()["temperature"]).max())
    k = brentq(lambda k: spherical_jn(3, k) * spherical_yn(3, 2 * k)
               - spherical_jn(3, 2 * k) * spherical_yn(3, k), 3, 5)
    assert np.log(sizes[0] / sizes[1]) / 0.2 == pytest.approx(k**2 / 2, rel=1e-5)


def test_the_start_is_conduction_plus_schmidt_harmonics(shell):
    shell.run({"initial.temperature": shell.terms((3, 2, 0.1), (1, 1, -0.2)), "time.end": 1e-13})
    s = shell.snapshot()
    r, theta, phi = np.meshgrid(s["r"], s["theta"], s["phi"], indexing="ij")
    pattern = (0.1 * np.sqrt(2 / 120) * lpmv(2, 3, np.cos(theta)) * np.cos(2 * phi)
               - 0.2 * np.sin(theta) * np.cos(phi))
    expected = 2 / r - 1 + (1 - (2 * r - 3)**2)**3 * pattern
    np.testing.assert_allclose(s["temperature"], expected, atol=1e-10)


@pytest.mark.parametrize("walls", [
    {"inner.heat_flux": 1, "outer.temperature": 2}, {"outer.heat_flux": 2, "inner.temperature": 1},
    {"inner.heat_flux": 1, "outer.heat_flux": 2}, {}])
def test_conduction_with_heating_is_steady_and_meets_its_walls(shell, walls):
    shell.run({"physics.rayleigh": 0, "physics.internal_heating": 3, "physics.prandtl": 0.5,
               "initial.noise": 0, "time.end": 0.1, "grid.nr": 25, "grid.lmax": 2, **walls})
    s = shell.snapshot()
    t = np.polynomial.Chebyshev.fit(s["r"], shell.sphere_mean(s["temperature"]), 24)
    r = np.linspace(1, 2, 5)
    np.testing.assert_allclose(t.deriv(2)(r) + 2 / r * t.deriv()(r), -3, atol=1e-7)
    for key, value in walls.items():
        at = 1 if key.startswith("inner") else 2
        assert (-t.deriv()(at) if "flux" in key else t(at)) == pytest.approx(value, abs=1e-9)


def test_each_member_of_a_sweep_starts_from_the_mean_of_its_own_heating(shell, nacre):
    """One process runs them all, and remembers the means that it has worked out."""
    strengths = [3, 6, 6]
    sweep = {"physics.radius_ratio": [0.5, 0.5, 0.6],
             "physics.internal_heating": [f"{s} * (1 + x) * cos(theta)^2" for s in strengths]}
    nacre("run", shell.case({"physics.rayleigh": 0, "initial.noise": 0, "time.end": 1e-13,
                             "grid.nr": 25, "grid.lmax": 4, "sweep.zip": sweep}), "-o", "out")
    for member, strength in zip(nacre_plot.load(nacre.folder / "out").runs, strengths, strict=True):
        s = shell.snapshot(member.folder)
        t = np.polynomial.Chebyshev.fit(s["r"], shell.sphere_mean(s["temperature"]), 24)
        x = np.linspace(-0.9, 0.9, 5)
        r = s["r"].min() + (1 + x) / 2
        laplacian = t.deriv(2)(r) + 2 / r * t.deriv()(r)
        np.testing.assert_allclose(laplacian, -strength * (1 + x) / 3, atol=1e-6)


@pytest.mark.parametrize("gravity, power", [("linear", 1), ("uniform", 0), ("inverse_square", -2)])
def test_series_agree_with_integrals_of_the_snapshot(shell, gravity, power):
    results = shell.run({**STIRRED, "physics.gravity": gravity, "physics.prandtl": 2,
                         "outer.velocity": "stress_free"})
    s = shell.snapshot()
    r, sine = s["r"][:, None, None], np.sin(s["theta"])[:, None]
    zonal = s["u_phi"].mean(axis=2, keepdims=True)
    moment_x = -r * (s["u_theta"] * np.sin(s["phi"])
                     + s["u_phi"] * np.cos(s["theta"])[:, None] * np.cos(s["phi"]))
    for name, field in {
        "kinetic_energy": (s["u_r"]**2 + s["u_theta"]**2 + s["u_phi"]**2) / 2,
        "zonal_energy": zonal**2 / 2,
        "buoyancy_power": 3e4 / 2 * (r / 2)**power * s["u_r"] * s["temperature"],
        "angular_momentum_z": r * sine * s["u_phi"], "angular_momentum_x": moment_x,
    }.items():
        assert results[name] == pytest.approx(shell.volume_mean(s["r"], field), rel=1e-6), name
    assert results["rossby"] == pytest.approx(1e-2 * np.sqrt(2 * results["kinetic_energy"]))
    assert np.abs(s["u_r"][[0, -1]]).max() < 1e-10 and np.abs(s["u_phi"][0]).max() < 1e-10


@pytest.mark.parametrize("changes", [
    {"physics.gravity": "inverse_square"},
    {"inner.velocity": "stress_free", "outer.velocity": "stress_free"},
    {"inner.libration": {"amplitude": 0.2, "frequency": 1.5}, "outer.velocity": "stress_free"}])
def test_energy_changes_by_power_less_dissipation(shell, changes):
    shell.run({**STIRRED, **changes, "time.dt": 1e-4, "output.series_every": 1e-4})
    s = shell.read("series.h5")
    net = s["buoyancy_power"] + s.get("libration_power", 0) - s["dissipation"]
    gained = np.sum((net[1:] + net[:-1])[50:] / 2 * np.diff(s["time"])[50:])
    assert gained == pytest.approx(s["kinetic_energy"][-1] - s["kinetic_energy"][50], rel=2e-4)


def test_free_walls_keep_angular_momentum_fixed_in_space(shell):
    start = shell.run(STIRRED, out="held")
    shell.run({**STIRRED, **shell.free, "initial.noise": 0, "initial.from": "held/checkpoint.h5"})
    s = shell.read("series.h5")
    assert abs(start["angular_momentum_z"]) > 1e-4
    np.testing.assert_allclose(s["angular_momentum_z"], start["angular_momentum_z"], rtol=1e-3)
    assert np.ptp(s["angular_momentum_z"]) < 1e-13
    equatorial = s["angular_momentum_x"] + 1j * s["angular_momentum_y"]
    np.testing.assert_allclose(equatorial, equatorial[0] * np.exp(-100j * s["time"]), atol=1e-13)
    # Had the correction fought the equations, it would have fed energy in or out.
    assert shell.nacre.summary()["results"]["power_imbalance"] < 1e-4


def test_symmetry_changes_only_the_cost(shell):
    case = {"initial.temperature": shell.terms((4, 3, 0.2), (7, 6, 0.1))}
    whole, sector = shell.run(case), shell.run({**case, "grid.symmetry": 3}, out="sector")
    for name in "kinetic_energy", "zonal_energy", "nusselt_inner", "dissipation":
        assert sector[name] == pytest.approx(whole[name], rel=1e-6)


def test_composition_behaves_as_temperature_does(shell):
    terms, pattern = shell.terms((4, 3, 0.2)), shell.terms((2, 2, 0.3))
    heat = shell.run({"physics.prandtl": 3, "physics.internal_heating": 1, "inner.heat_flux": 2,
                      "outer.pattern": pattern, "initial.temperature": terms, "time.dt": 5e-4})
    salt = shell.run({"physics.rayleigh": 0, "physics.rayleigh_composition": 1e4,
                      "physics.schmidt": 3, "physics.composition_source": 1,
                      "inner.composition_flux": 2, "outer.composition_pattern": pattern,
                      "initial.composition": terms, "time.dt": 5e-4}, out="salt")
    for ours, theirs in [("kinetic_energy",) * 2, ("sherwood_outer", "nusselt_outer"),
                         ("composition_inner", "temperature_inner")]:
        assert salt[ours] == pytest.approx(heat[theirs], rel=1e-11)


def test_noise_has_its_amplitude_and_follows_the_seed(shell):
    fields = []
    for seed in 1, 2:
        shell.run({"seed": seed, "inner.temperature": 0, "grid.lmax": 40, "time.end": 1e-12},
                  out=f"seed{seed}")
        fields.append(shell.snapshot(f"seed{seed}")["temperature"][8])
        assert np.sqrt(shell.sphere_mean(fields[-1]**2)) == pytest.approx(1e-3, rel=0.25)
    assert not np.allclose(*fields)


@pytest.mark.parametrize("grid", [
    {"grid.nr": 34, "grid.lmax": 27}, {"grid.nr": 21, "grid.lmax": 18},
    {"grid.symmetry": 1}, {"grid.symmetry": 4}])
def test_a_run_goes_on_from_another_grid(shell, grid):
    case = {"initial.temperature": shell.terms((4, 4, 0.1)), "grid.symmetry": 2, "grid.nr": 25,
            "grid.lmax": 24, "inner.heat_flux": 2, "outer.velocity": "stress_free", "time.dt": 2e-4}
    shell.run({**case, "time.end": 0.01}, out="half")
    whole = shell.run(case, out="whole")
    rest = shell.run({**case, **grid, "time.end": 0.01, "initial.temperature": None,
                      "initial.from": "half/checkpoint.h5"}, ranks=2)
    for name in "kinetic_energy", "temperature_inner", "nusselt_outer":
        assert rest[name] == pytest.approx(whole[name], rel=1e-6)


def test_composition_can_be_added_to_a_run_that_had_none(shell):
    shell.run(STIRRED, out="fresh")
    shell.run({**STIRRED, "initial.noise": None, "initial.from": "fresh/checkpoint.h5",
               "physics.rayleigh_composition": 1e3, "physics.schmidt": 5, "time.end": 1e-15})
    before, after = shell.snapshot("fresh"), shell.snapshot()
    for name in "u_r", "u_theta", "u_phi", "temperature":
        np.testing.assert_allclose(after[name], before[name], atol=1e-9)
    np.testing.assert_allclose(after["composition"] - (2 / after["r"] - 1)[:, None, None], 0,
                               atol=1e-10)
