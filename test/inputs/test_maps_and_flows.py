"""Wall maps and flows give the same run however they are stored."""

import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose

MAP = ("model: shell\nphysics: {radius_ratio: 0.6, ekman: 1.0e-2, rayleigh: 0}\n"
       "inner: {pattern_map: map}\ninitial: {noise: 0}\ngrid: {nr: 9, lmax: 10}\n"
       "time: {steps: 1, dt: 1.0e-4}\n")
FLOW = "model: front\ntask: speed\nphysics: {peclet: 10, damkohler: 2, flow_file: flow}\n"
PACKED = {"dtype": "i2", "scale_factor": 1e-4, "_FillValue": -32767}


def pattern(north, east):
    return 0.3 * np.cos(north)**2 * np.cos(2 * east + 1) + 0.2 * np.sin(north)**9


def wall(latitude=np.linspace(-90, 90, 73), longitude=np.arange(0, 360, 5.0)):
    return xr.DataArray(pattern(np.radians(latitude)[:, None], np.radians(longitude)),
                        name="pattern", coords={"latitude": latitude, "longitude": longitude})


def save(data, path, engine="h5netcdf", **encoding):
    data.to_netcdf(path, engine=engine, encoding=encoding)


GAUSS = np.degrees(np.arcsin(np.polynomial.legendre.leggauss(10)[0]))
MAPS = {
    "packed": (lambda path: save(wall(), path, pattern=PACKED), 1e-4),
    "square, turned": (lambda path: save(wall(longitude=np.linspace(0, 360, 73)).T, path), 1e-6),
    "classic": (lambda path: save(wall().rename(latitude="lat", longitude="lon").rename("heat_flux")
                                  .expand_dims(time=[0]), path, "scipy"), 1e-6),
    "table": (lambda path: wall().to_dataframe().to_csv(path), 1e-6),
    "coarse Gauss sector": (lambda path: save(wall(GAUSS, np.arange(10, 190, 45.0)), path), 1e-13)}


@pytest.mark.parametrize("form", MAPS)
def test_a_wall_has_its_map(nacre, form):
    write, tolerance = MAPS[form]
    write(nacre.folder / "map")
    (nacre.folder / "case.yaml").write_text(MAP)
    nacre.run("case.yaml", f"grid.symmetry={2 if 'sector' in form else 1}")
    snapshot = nacre.arrays(max((nacre.folder / "out/snapshots").glob("*.h5")))
    wanted = 1 + pattern(np.pi / 2 - snapshot["theta"][:, None], snapshot["phi"])
    assert_allclose(snapshot["temperature"][snapshot["r"].argmin()], wanted, 0, tolerance)


def test_a_gap_in_a_map_is_refused_with_its_place(nacre):
    values = wall()
    values[40, 10] = np.nan
    save(values, nacre.folder / "map", pattern={"_FillValue": -999.0})
    (nacre.folder / "case.yaml").write_text(MAP)
    assert "latitude = 10, longitude = 50" in nacre.error("run", "case.yaml")


def test_a_flow_gives_one_speed(nacre):
    x = np.arange(16) / 16
    east, north = np.meshgrid(2 * np.pi * x, 2 * np.pi * x, indexing="ij")
    flow = xr.Dataset({"density": (("x", "y"), 1 + 0.3 * np.cos(east + north)),
                       "stream_function": (("x", "y"), np.sin(north) / (2 * np.pi))},
                      {"x": x, "y": x})
    path = nacre.folder / "flow"
    (nacre.folder / "case.yaml").write_text(FLOW)
    for number, write in enumerate([
            lambda: save(flow, path, density={"dtype": "f4", "scale_factor": 0.5}),
            lambda: save(flow.isel(x=slice(None, None, -1)).transpose("y", "x"), path, "scipy"),
            lambda: flow.to_dataframe().to_csv(path, sep=" ")]):
        write()
        assert nacre.run("case.yaml", out=f"{number}")["speed"] == pytest.approx(1.298, abs=5e-4)
    save(flow[["density"]], path)
    assert "no stream_function" in nacre.error("check", "case.yaml")
