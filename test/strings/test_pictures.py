"""The files in ParaView's readers and xarray, and the figures."""

import numpy as np
import pytest
import xarray
from matplotlib.figure import Figure

from nacre_plot import command, load, page
from nacre_plot.models import strings as figures

LAST = "snapshots/0000000040"
both_readers = pytest.mark.parametrize("reader", [2, 3])


def opened(reader, path):
    from vtkmodules.vtkIOXdmf2 import vtkXdmfReader
    from vtkmodules.vtkIOXdmf3 import vtkXdmf3Reader

    reader = {2: vtkXdmfReader, 3: vtkXdmf3Reader}[reader]()
    reader.SetFileName(str(path))
    reader.Update()
    return reader


@both_readers
@pytest.mark.verify
def test_strings_open_as_lines(network, arrays, links_of, reader):
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkCommonDataModel import VTK_LINE, VTK_POLY_LINE

    source, snapshot = opened(reader, network / f"{LAST}.xdmf"), arrays(network / f"{LAST}.h5")
    grid = source.GetOutputDataObject(0)
    assert set(map(grid.GetCellType, range(grid.GetNumberOfCells()))) <= {VTK_LINE, VTK_POLY_LINE}
    points = vtk_to_numpy(grid.GetPoints().GetData())
    lines = vtk_to_numpy(grid.GetCells().GetConnectivityArray()).reshape(-1, 2)
    spans = np.concatenate([spans for spans, _ in links_of(snapshot)])
    within = ((points - spans >= 0) & (points - spans < snapshot["side"])).all(axis=1)
    assert np.array_equal(points[lines[:, 1]] - points[lines[:, 0]], spans * within[:, None])
    assert 0.95 < within.mean() < 1
    for name in "velocity", "string_length":
        assert np.array_equal(vtk_to_numpy(grid.GetPointData().GetArray(name)), snapshot[name])


@both_readers
@pytest.mark.verify
def test_the_deflection_opens_as_a_sheet(strings, tmp_path, reader):
    from vtkmodules.util.numpy_support import vtk_to_numpy

    strings("lens", "grid.points=20")
    source = opened(reader, tmp_path / "out/lens.xdmf")
    grid = source.GetOutputDataObject(0)
    x = vtk_to_numpy(grid.GetPoints().GetData())[:, 0]
    angle = vtk_to_numpy(grid.GetPointData().GetArray("deflection_x"))
    assert angle == pytest.approx(np.sign(x) * 1.591525 / 2, rel=1e-6)


def test_the_figures_show_the_results(nacre, strings, network, tmp_path):
    lines = page.fill(Figure(), figures.network(load(network))).axes[0].lines
    assert len(lines) == 1 + nacre.summary(network)["results"]["long_strings"]
    assert max(np.nanmax(np.abs(np.diff(line.get_xydata(), axis=0))) for line in lines[1:]) <= 2

    strings("lens", "source.points=[{x: 0.2, y: 1}]")
    patches = page.fill(Figure(), figures.images(load(tmp_path / "out"))).axes[0].patches
    assert sorted(patch.center[0] for patch in patches) == pytest.approx(
        [0.2 - 0.7957627, 0.2, 0.2 + 0.7957627])


def test_every_task_has_an_overview_and_opens_in_xarray(strings, network, tmp_path):
    strings("lens", f"string.from={network}", "source.random_discs=3", out="lens")
    strings("depth", out="depth")
    for folder, name in (network, LAST), (tmp_path / "lens", "lens"), (tmp_path / "depth", "depth"):
        assert command.main([str(folder), "-o", str(tmp_path / "overview.png"), "--dpi", "30"]) == 0
        with xarray.open_dataset(folder / f"{name}.h5", engine="h5netcdf") as data:
            assert all({"units", "long_name"} <= set(v.attrs) for v in data.variables.values())
    assert command.main([str(network), "network", "-o", str(tmp_path / "film.gif")]) == 0


def test_every_task_sweeps(nacre, strings, small_case, network, tmp_path):
    for task, key, values, settings in [
            ("evolve", "seed", [2, 1], small_case), ("depth", "source.redshift", [1, 2], []),
            ("lens", "string.place", [0.1, 0.9], [f"string.from={network}"])]:
        (tmp_path / "sweep.yaml").write_text(
            f"model: strings\ntask: {task}\nsweep: {{product: {{{key}: {values}}}}}\n")
        nacre("run", "sweep.yaml", *settings, "-o", task, ranks=2)
        one, other = (run.results for run in load(tmp_path / task).runs)
        assert one != other
        assert task != "evolve" or other == nacre.summary(network)["results"]
        assert command.main([str(tmp_path / task), "--dpi", "30"]) == 0


@pytest.mark.parametrize("seed, has_string", [(1, True), (4, False)])
def test_a_box_with_no_long_string_is_drawn(strings, tmp_path, seed, has_string):
    strings("evolve", "initial.cells=2", "initial.links_per_segment=1", f"seed={seed}")
    run = load(tmp_path / "out")
    assert (run.results["long_strings"], run.results["length"] > 0) == (0, has_string)
    texts = page.fill(Figure(), figures.fractal(run)).axes[0].texts
    assert [text.get_text() for text in texts] == ["no long strings"]
    assert command.main([str(tmp_path / "out"), "--dpi", "30"]) == 0
