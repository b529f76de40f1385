"""Averages, SI units, wall maps, the verdict on resolution, and refusals."""

import h5py
import numpy as np
import pytest
from scipy.special import lpmv

OCEAN = {"ocean.rotation_rate": 2e-5, "ocean.depth": 1e5, "ocean.heat_flux": 0.03}


def test_means_of_a_steady_flow_equal_its_snapshot(shell):
    results = shell.run({
        "physics.rayleigh": 500, "outer.velocity": "stress_free", "initial.noise": 0, **OCEAN,
        "inner.pattern": shell.terms((2, 0, 0.5), (1, 0, 0.2), (2, 2, 0.3)), "grid.lmax": 10,
        "grid.symmetry": 2, "grid.nr": 25, "time.end": 20, "time.average_from": 19.5}, ranks=2)
    s, mean = shell.snapshot(), shell.read("mean.h5")
    r, theta, x = s["r"], s["theta"], np.cos(s["theta"])

    def same(ours, theirs):
        np.testing.assert_allclose(ours, theirs, atol=1e-5 * np.abs(theirs).max())

    for name, field in {"zonal_flow": "u_phi", "radial_flow": "u_r", "meridional_flow": "u_theta",
                        "temperature": "temperature"}.items():
        same(mean[name], s[field].mean(axis=2))

    def slope(field, at):
        fit = np.polynomial.chebyshev.chebfit(2 * r - 3, field.reshape(len(r), -1), len(r) - 1)
        return 2 * np.polynomial.chebyshev.chebval(2 * at - 3, np.polynomial.chebyshev.chebder(fit))

    same(-slope(mean["streamfunction"], r).T / np.outer(r, np.sin(theta)), mean["meridional_flow"])
    for wall, at in ("inner", 1), ("outer", 2):
        flux = -slope(s["temperature"], at).reshape(len(theta), -1)
        same(mean[f"heat_flux_{wall}"], flux)
        same(mean[f"heat_flux_{wall}_by_latitude"], flux.mean(axis=1))
    same(mean["temperature_profile"], shell.sphere_mean(s["temperature"]))
    same(mean["radial_speed"]**2, shell.sphere_mean(s["u_r"]**2))
    same(mean["horizontal_speed"]**2, shell.sphere_mean(s["u_theta"]**2 + s["u_phi"]**2))
    same(mean["temperature_convection"], shell.sphere_mean(s["u_r"] * s["temperature"]))
    for spectrum in "kinetic_energy_by_degree", "kinetic_energy_by_order":
        same(mean[spectrum].sum(), results["kinetic_energy"])
    same(mean["temperature_by_degree"].sum(), shell.radial_mean(r, mean["temperature_rms"]**2))

    total = np.polynomial.Legendre.fit(x, flux.mean(axis=1), 10, domain=[-1, 1]).integ()
    cap, belt = np.sin(np.radians([60, 10]))
    polar = (total(1) - total(cap) + total(-cap) - total(-1)) / (2 - 2 * cap)
    equatorial = (total(belt) - total(-belt)) / (2 * belt)
    same(results["flux_contrast"], (polar - equatorial) / (polar + equatorial))
    surface = s["u_phi"][-1].mean(axis=1)
    same(results["equatorial_jet"], np.polynomial.Legendre.fit(x, surface / np.sin(theta), 10)(0))
    strong = surface[np.abs(surface) > 0.05 * np.abs(surface).max()]
    assert results["jet_count"] == 1 + np.count_nonzero(np.diff(np.sign(strong)))

    same(results["speed_si"], 2e-5 * 1e5 * results["rossby_mean"])
    same(mean["zonal_flow_si"], 2e-5 * 1e5 * 1e-2 * mean["zonal_flow"])
    same(mean["heat_flux_outer_si"], 0.03 * flux / shell.sphere_mean(flux))


def write_map(path, latitude, longitude, change=lambda values: values):
    """0.1 + 0.5 P_2^0 + 0.3 P_3^1 cos φ + 0.2 P_2^2 cos 2φ, in Schmidt's normalisation."""
    x, phi = np.sin(np.radians(latitude))[:, None], np.radians(longitude)
    values = (0.1 + 0.5 * lpmv(0, 2, x) - 0.3 * np.sqrt(2 / 12) * lpmv(1, 3, x) * np.cos(phi)
              + 0.2 * np.sqrt(2 / 24) * lpmv(2, 2, x) * np.cos(2 * phi))
    with h5py.File(path, "w") as file:
        file["latitude"], file["longitude"], file["pattern"] = latitude, longitude, change(values)


@pytest.mark.parametrize("latitude, longitude", [
    (np.linspace(-90, 90, 91), np.linspace(0, 360, 73)),
    (np.arange(89, -90, -2), np.arange(-177.5, 180, 5)),
    (np.degrees(np.arcsin(np.polynomial.legendre.leggauss(96)[0])), np.arange(350, -1, -10))])
def test_a_map_gives_what_its_harmonics_give(nacre, shell, latitude, longitude):
    write_map(nacre.folder / "floor.h5", latitude, longitude)
    case = {"inner.heat_flux": 1, "initial.noise": 0, "time.dt": 1e-3}
    terms = shell.terms((0, 0, 0.1), (2, 0, 0.5), (3, 1, 0.3), (2, 2, 0.2))
    shell.run({**case, "inner.pattern": terms}, out="terms")
    shell.run({**case, "inner.pattern_map": "floor.h5"}, ranks=2)
    np.testing.assert_allclose(shell.snapshot()["temperature"],
                               shell.snapshot("terms")["temperature"], atol=1e-7)


@pytest.mark.parametrize("fault, changes, words", [
    ({"longitude": np.arange(0, 180, 5)}, {}, "whole circle"),
    ({"latitude": np.linspace(-1.5, 1.5, 30)}, {}, "each pole"),
    ({"latitude": np.linspace(0, 180, 30)}, {}, "between -90 and 90"),
    ({"change": lambda values: np.where(values > 0.5, np.nan, values)}, {}, "missing values"),
    ({}, {"grid.symmetry": 2}, "grid.symmetry"),
    ({}, {"inner.heat_flux": 1, "outer.heat_flux": 0.25}, "must be 0.275"),
    ({}, {"inner.pattern_map": "nowhere.h5"}, "nowhere.h5")])
def test_bad_maps_are_refused(nacre, shell, fault, changes, words):
    grid = {"latitude": np.linspace(-90, 90, 91), "longitude": np.arange(0, 360, 5)}
    write_map(nacre.folder / "floor.h5", **{**grid, **fault})
    assert words in shell.error({"inner.pattern_map": "floor.h5", **changes})


@pytest.mark.parametrize("changes, words", [
    ({"physics.ekman_2omega": 1e-3}, "give only one"),
    ({"physics.ekman": None}, "physics.ekman"),
    ({"physics.prandtl": 0}, "physics.prandtl"),
    ({"physics.radius_ratio": 1}, "physics.radius_ratio"),
    ({"inner.temperature": 1, "inner.heat_flux": 1}, "value or the flux"),
    ({"inner.heat_flux": 1, "outer.heat_flux": 1}, "must be 0.25"),
    ({"inner.heat_flux": 1, "outer.heat_flux": 0.25, "physics.internal_heating": 1}, "balance"),
    ({"physics.schmidt": 3}, "physics.rayleigh_composition"),
    ({"physics.rayleigh_composition": 3}, "physics.schmidt"),
    ({"outer.libration.amplitude": 0.1}, "frequency"),
    ({"outer.libration": {"amplitude": 0.1, "frequency": 1}, "outer.velocity": "stress_free"},
     "no_slip"),
    ({"initial.temperature": [{"l": 13, "m": 0, "amplitude": 1}]}, "raise grid.lmax to 13"),
    ({"initial.temperature": [{"l": 2, "m": 3, "amplitude": 1}]}, "cannot exceed"),
    ({"outer.pattern": [{"l": 3, "m": 3, "amplitude": 1}], "grid.symmetry": 2}, "multiple"),
    ({"ocean.depth": 1e5}, "ocean.rotation_rate"),
    ({"grid.nr": 2049, "grid.lmax": 8191}, "memory"),
    ({"grid.nr": None, "grid.lmax": None, "physics.rayleigh": 1e22}, "past the limit")])
def test_impossible_cases_are_refused_by_name(shell, changes, words):
    assert words in shell.error(changes)


@pytest.mark.parametrize("grid, advice", [
    ({"grid.nr": None, "grid.lmax": None}, "The run is resolved"),
    ({"grid.nr": 9, "grid.lmax": 40}, "raise grid.nr."),
    ({"grid.nr": 25, "grid.lmax": 10}, "raise grid.lmax.")])
def test_a_run_judges_its_own_grid(nacre, shell, grid, advice):
    case = shell.case({"physics.rayleigh": 5e4, "grid.symmetry": 4, "time.end": 0.3, **grid})
    assert advice in "".join(nacre("run", case, "-o", "out").stdout.splitlines()[-25:])
    assert nacre.summary()["results"]["resolved"] == ("raise" not in advice)


def test_rest_is_resolved_and_undefined_results_are_left_out(shell):
    results = shell.run({"inner.temperature": 0, "initial.noise": 0, "physics.ekman": float("inf")})
    assert results["resolved"] == 1 and results["kinetic_energy"] == 0
    assert not {"nusselt_outer", "rossby", "flux_contrast"} & results.keys()
