"""The files open in other people's tools, with no code of Nacre's."""

import importlib
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray
from numpy.lib.stride_tricks import sliding_window_view

CASE = Path(__file__).with_name("ocean.yaml")
FIRST, LAST = "snapshots/0000000000", "snapshots/0000000040"
needs_paraview = pytest.mark.verify
both_readers = pytest.mark.parametrize("reader", ["Xdmf2.vtkXdmfReader", "Xdmf3.vtkXdmf3Reader"])


def vtk(name):
    """A name from ParaView's library, which only these tests import."""
    module, _, member = name.rpartition(".")
    return getattr(importlib.import_module(f"vtkmodules.{module}"), member)


def output_of(algorithm, grid=None):
    if grid:
        algorithm.SetInputData(grid)
    algorithm.Update()
    copy = algorithm.GetOutputDataObject(0).NewInstance()
    copy.DeepCopy(algorithm.GetOutputDataObject(0))  # An Xdmf3 reader owns its arrays.
    return copy


def read(path, reader="Xdmf2.vtkXdmfReader"):
    opened = vtk(f"vtkIO{reader}")()
    opened.SetFileName(f"{path}.xdmf")
    return output_of(opened)


def array(grid, name=None):
    """A point array, or else the points, as [radius, colatitude, longitude, ...]."""
    data = grid.GetPointData().GetArray(name) if name else grid.GetPoints().GetData()
    values = vtk("util.numpy_support.vtk_to_numpy")(data).copy()
    return values.reshape(*(np.array(grid.GetExtent())[:0:-2] + 1), *values.shape[1:])


def assert_closed_shell(grid):
    points = array(grid)
    assert np.array_equal(points[:, :, 0], points[:, :, -1])
    assert not points[:, [0, -1], :, :2].any()
    assert np.allclose(np.linalg.norm(points[[0, -1]], axis=-1).T, [5, 4])
    corners = sliding_window_view(points, (2, 2, 2), axis=(0, 1, 2))
    edges = [np.diff(corners, axis=d).mean((-3, -2, -1)) for d in [-1, -2, -3]]  # VTK's i, j, k.
    volumes = np.linalg.det(np.stack(edges, -1))
    assert volumes.min() > 0
    assert 0.99 < volumes.sum() / (4 / 3 * np.pi * (5**3 - 4**3)) < 1  # Faces are flat.


@pytest.mark.parametrize("name, field, coordinates", [
    ("series", "kinetic_energy", ("time",)), ("mean", "zonal_flow", ("r", "theta")),
    ("mean", "heat_flux_outer", ("theta", "phi")), (LAST, "u_r", ("r", "theta", "phi"))])
def test_xarray_finds_named_coordinates(ocean, name, field, coordinates):
    with xarray.open_dataset(ocean / f"{name}.h5", engine="h5netcdf") as data:
        assert data[field].dims == coordinates
        weights = set() if name == "series" else {"r_weight", "theta_weight", "phi_weight"}
        assert set(data.coords) == {*data.dims, "time", *weights}
        assert all({"units", "long_name"} <= set(item.attrs) for item in data.variables.values())


def test_xarray_selects_by_position(ocean, first_temperature):
    with xarray.open_dataset(ocean / f"{FIRST}.h5", engine="h5netcdf") as data:
        s = data.r * np.sin(data.theta)
        exact = first_temperature(s * np.cos(data.phi), s * np.sin(data.phi),
                                  data.r * np.cos(data.theta))
        assert abs(data.temperature - exact).max() < 1e-12


@needs_paraview
@both_readers
def test_a_sector_shows_as_a_closed_shell(ocean, first_temperature, reader):
    grid = read(ocean / FIRST, reader)
    assert_closed_shell(grid)
    error = abs(array(grid, "temperature") - first_temperature(*array(grid).T).T)
    assert error[:, 1:-1].max() < 1e-12
    assert error.max() < 1e-3  # Each pole shows the ring next to it.


@needs_paraview
@both_readers
@pytest.mark.parametrize("name, components", [
    (LAST, ["u_r", "u_theta", "u_phi"]),
    ("mean", ["radial_flow", "meridional_flow", "zonal_flow"])])
def test_velocity_is_cartesian(ocean, reader, name, components):
    grid = read(ocean / name, reader)
    assert_closed_shell(grid)
    points, velocity = array(grid)[:, 1:-1], array(grid, "velocity")[:, 1:-1]
    up, east = points, np.cross([0, 0, 1], points)
    with h5py.File(ocean / f"{name}.h5") as file:
        for component, direction in zip(components, [up, np.cross(east, up), east]):
            stored = np.atleast_3d(file[component][()])[::-1]
            stored = stored.take(range(points.shape[2]), axis=2, mode="wrap")
            along = (velocity * direction).sum(-1) / np.linalg.norm(direction, axis=-1)
            assert abs(stored).max() > 0.01
            assert abs(along - stored).max() < 1e-10


@needs_paraview
def test_the_reader_finds_no_divergence(ocean):
    gradient = vtk("vtkFiltersGeneral.vtkGradientFilter")()
    gradient.SetInputArrayToProcess(0, 0, 0, 0, "velocity")
    tensor = array(output_of(gradient, read(ocean / LAST)), "Gradients")[1:-1, 2:-2, 1:-1]
    stretching = tensor[..., [0, 4, 8]]
    assert stretching.sum(-1).std() < 0.15 * stretching.std()  # Differences on a coarse grid.


@needs_paraview
@pytest.mark.parametrize("name", [LAST, "mean_3d"])
def test_the_vorticity_is_the_curl_that_the_reader_finds(nacre, tmp_path, name):
    nacre.run(CASE, "output.fields=[velocity, vorticity, helicity]", "output.mean_3d=true",
              "grid.nr=25", "grid.lmax=42")
    grid = read(tmp_path / "out" / name)
    gradient = vtk("vtkFiltersGeneral.vtkGradientFilter")()
    gradient.SetInputArrayToProcess(0, 0, 0, 0, "velocity")
    gradient.ComputeVorticityOn()
    curl, vorticity = array(output_of(gradient, grid), "Vorticity"), array(grid, "vorticity")
    assert (curl - vorticity)[1:-1, 2:-2, 1:-1].std() < 0.05 * vorticity.std()
    assert array(grid, "helicity").any()


@needs_paraview
def test_the_mean_shows_the_wall_fluxes(ocean):
    shown = array(read(ocean / "mean"), "heat_flux_outer")
    with h5py.File(ocean / "mean.h5") as file:
        assert np.array_equal(shown[0, 1:-1, :-1], np.tile(file["heat_flux_outer"], 3))


@needs_paraview
@pytest.mark.parametrize("symmetry", [1, 21])
def test_any_symmetry_closes_in_a_folder_of_any_name(nacre, tmp_path, symmetry):
    nacre.run(CASE, f"grid.symmetry={symmetry}", "initial.temperature=null", "time.steps=1")
    moved = shutil.move(tmp_path / "out", tmp_path / "a <b> & 'c' %d")
    grid = read(Path(moved, FIRST))
    assert_closed_shell(grid)
    assert np.allclose(array(grid, "temperature")[[0, -1]].T, [0, 1])


def test_a_view_copies_no_field(ocean):
    with h5py.File(ocean / f"{LAST}.view") as view:
        assert all(item.is_virtual or item.ndim < 3 for item in view.values())


def test_a_resumed_run_discards_the_views_of_later_snapshots(nacre, ocean, tmp_path):
    snapshots = Path(shutil.copytree(ocean, tmp_path / "out"), "snapshots")
    for ending in ["h5", "view", "xdmf"]:
        shutil.copy(snapshots / f"0000000040.{ending}", snapshots / f"0000000099.{ending}")
    with h5py.File(snapshots / "0000000099.h5", "r+") as later:
        later.attrs.modify("step", 99)
    nacre.run(CASE, "time.end=0.041")
    assert sorted(path.name for path in snapshots.iterdir()) == [
        f"{step:010}.{ending}" for step in [0, 20, 40, 41] for ending in ["h5", "view", "xdmf"]]


def test_a_view_that_cannot_be_written_fails_the_run(nacre, ocean, tmp_path):
    view = Path(shutil.copytree(ocean, tmp_path / "out"), "mean.view")
    view.unlink()
    (view / "in the way").mkdir(parents=True)
    message = nacre.error("run", CASE, "time.end=0.041", "-o", "out", status=1, ranks=2)
    assert "mean.view" in message
