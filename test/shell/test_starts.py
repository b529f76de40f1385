"""Formulas and gridded files as starts and wall patterns."""

import numpy as np
import pytest
import xarray as xr

INSTANT = {"time.end": 1e-15}
# The flow with W = (1 - x²)² r² sin²θ cos 2φ and a zonal jet, which sticks to both walls.
S = "(2*r*(1 - x^2)^2 - 8*x*r^2*(1 - x^2)) / r"
FLOW = {"r": "6 * (1 - x^2)^2 * sin(theta)^2 * cos(2*phi)",
        "theta": f"{S} * sin(2*theta) * cos(2*phi)",
        "phi": f"-2 * {S} * sin(theta) * sin(2*phi) + (1 - x^2) * sin(theta) * cos(theta)^2"}
HEAT = "(1 - x)/2 + (1 - x^2) * cos(theta) * sin(theta) * sin(phi)"


def value_of(formula, r, theta, phi):
    names = {"r": r, "theta": theta, "phi": phi, "x": 2 * r - 3, "sin": np.sin, "cos": np.cos}
    return eval(formula.replace("^", "**"), names) + 0 * r * theta * phi


def assert_starts_as_given(snapshot, tolerance):
    grid = np.meshgrid(snapshot["r"], snapshot["theta"], snapshot["phi"], indexing="ij")
    for name, formula in [("temperature", HEAT), *((f"u_{k}", v) for k, v in FLOW.items())]:
        np.testing.assert_allclose(snapshot[name], value_of(formula, *grid), atol=tolerance)


@pytest.mark.parametrize("ranks", [1, 3])
def test_formulas_give_the_start(shell, ranks):
    shell.run({**INSTANT, "initial.velocity": FLOW, "initial.base_temperature": HEAT}, ranks=ranks)
    assert_starts_as_given(shell.snapshot(), 1e-9)


def test_a_formula_equals_the_harmonics_that_it_stands_for(shell, assert_same_run):
    shell.run({"initial.temperature": shell.terms((2, 2, 0.1)), "inner.heat_flux": 1,
               "inner.pattern": shell.terms((0, 0, 0.5), (2, 0, 0.3)),
               "physics.gravity": "uniform"})
    shell.run({"initial.temperature": "0.1 * (1 - x^2)^3 * sqrt(3)/2 * sin(theta)^2 * cos(2*phi)",
               "inner.heat_flux": 1, "inner.pattern": "0.5 + 0.15 * (3*cos(theta)^2 - 1)",
               "physics.gravity": "r^0"}, out="formulas")
    for name, array in shell.snapshot().items():
        np.testing.assert_allclose(shell.snapshot("formulas")[name], array, atol=1e-9)


def test_a_spherical_start_keeps_its_noise_and_a_fine_one_gets_its_grid(shell):
    shown = shell.nacre("check", shell.case({"initial.base_temperature": "0.5"})).stdout
    assert "noise: 0.001" in shown
    shown = shell.nacre("check", shell.case({"outer.pattern": "sin(theta)^40 * cos(40*phi)",
                                             "grid.lmax": None})).stdout
    assert int(shown.split(", to degree ")[1].split()[0]) >= 60


@pytest.mark.parametrize("changes, words", [
    ({"initial.temperature": "sin(theta"}, "character"),
    ({"initial.temperature": "1/(r - r_inner)"}, "finite"),
    ({"physics.gravity": "cos(theta)"}, "theta"),
    ({"physics.drag": "x"}, "at least 0"),
    ({"outer.pattern": "sin(theta) * cos(phi)", "grid.symmetry": 2}, "grid.symmetry"),
    ({"outer.pattern": "cos(40*theta)"}, "raise grid.lmax"),
    ({"initial.velocity": {"theta": "sin(theta)"}}, "not solenoidal"),
    ({"initial.velocity": {"r": "cos(theta)", "theta": "-sin(theta)"}}, "0 on both walls"),
    ({"task": "onset", "physics.rayleigh": None, "time.end": None,
      "physics.internal_heating": "cos(theta)^2"}, "term heating"),
    ({"time.dt": 1e-4, "time.courant": 0.1}, "time.courant"),
    ({"physics.radius_ratio": 0.35, "inner.heat_flux": 0, "outer.heat_flux": 1},
     "physics.internal_heating to 2.03735")])
def test_mistakes_are_named_by_check(shell, changes, words):
    assert words in shell.nacre.error("check", shell.case(changes))


@pytest.mark.parametrize("grid, ranks", [({}, 1), ({"grid.symmetry": 1}, 3)])
def test_a_snapshot_is_as_good_a_start_as_a_checkpoint(shell, grid, ranks):
    case = {"grid.symmetry": 2, "outer.velocity": "stress_free", "physics.rayleigh": 3e4,
            "tracers": [{"name": "dye", "schmidt": 1, "inner": {"value": 1}}], "grid.nr": 25}
    shell.run({**case, "initial.noise": 0.2}, out="first")
    snapshot = str(max((shell.nacre.folder / "first/snapshots").glob("*.h5")))
    shell.run({**case, **grid, **INSTANT, "initial.from": "first"}, out="exact")
    shell.run({**case, **grid, **INSTANT, "initial.file": snapshot}, ranks=ranks)
    for name, array in shell.snapshot("exact").items():
        np.testing.assert_allclose(shell.snapshot()[name], array, atol=1e-6 * np.abs(array).max())


def test_a_snapshot_is_interpolated_to_another_grid(shell):
    shell.run({**INSTANT, "initial.velocity": FLOW, "initial.base_temperature": HEAT}, out="first")
    snapshot = str(max((shell.nacre.folder / "first/snapshots").glob("*.h5")))
    shell.run({**INSTANT, "initial.file": snapshot, "grid.nr": 22, "grid.lmax": 7})
    assert_starts_as_given(shell.snapshot(), 1e-9)


@pytest.mark.parametrize("lmax", [10, 11, 12, 13, 20])
def test_a_snapshot_gains_nothing_on_a_grid_with_more_degrees_than_it_has_latitudes(shell, lmax):
    case = {"grid.symmetry": 1, "grid.lmax": 7, "grid.nr": 25, "physics.magnetic_prandtl": 1}
    shell.run({**case, "initial.noise": 0.2, "initial.magnetic_noise": 1}, out="first")
    assert len(shell.snapshot("first")["theta"]) == 12
    snapshot = str(max((shell.nacre.folder / "first/snapshots").glob("*.h5")))
    shell.run({**case, **INSTANT, "grid.lmax": lmax, "initial.from": "first"}, out="exact")
    shell.run({**case, **INSTANT, "grid.lmax": lmax, "initial.file": snapshot})
    for name, array in shell.snapshot("exact").items():
        np.testing.assert_allclose(shell.snapshot()[name], array, atol=1e-6 * np.abs(array).max())


def gridded(folder, change=lambda data: data):
    lon, lat, r = np.arange(-180, 180, 7.5), np.linspace(90, -90, 61), 1 + (np.arange(80) + .5) / 80
    phi, theta, radius = np.meshgrid(np.radians(lon), np.radians(90 - lat), r, indexing="ij")
    formulas = {"temperature": HEAT, **{f"u_{k}": v for k, v in FLOW.items()}}
    data = xr.Dataset({name: (("lon", "lat", "radius"), value_of(formula, radius, theta, phi))
                       for name, formula in formulas.items()},
                      {"lon": lon, "lat": lat, "radius": r})
    change(data).to_netcdf(folder / "start.nc", engine="h5netcdf")
    return {**INSTANT, "initial.file": "start.nc"}


def test_a_file_on_an_even_grid_gives_the_start(shell):
    shell.run(gridded(shell.nacre.folder))
    assert_starts_as_given(shell.snapshot(), 1e-5)


@pytest.mark.parametrize("change, words", [
    (lambda data: data.assign(u_theta=-data.u_theta), "southward"),
    (lambda data: data.assign_coords(radius=1e5 * data.radius), "cover the gap"),
    (lambda data: data[["temperature"]].rename(temperature="warmth"), "no array called"),
    (lambda data: data.where(data.lat != 30), "30")])
def test_bad_files_are_refused_by_check(shell, change, words):
    assert words in shell.nacre.error("check", shell.case(gridded(shell.nacre.folder, change)))
