"""nacre-plot and ParaView show the numbers that the runs gave."""

import nacre_plot
import numpy as np
import pytest
from matplotlib.figure import Figure
from nacre_plot import page
from nacre_plot.command import main
from nacre_plot.models import figures_of

THETAS = "sweep.product.physics.theta=[1.2, 0.5, 0.8]"


def overview(folder):
    source = nacre_plot.load(folder)
    return page.fill(Figure(), figures_of(source)["overview"](source)).axes


def test_a_sweep_of_ensembles(tdgl, tmp_path):
    tdgl.run_sweep(THETAS, "paths=5")
    member = nacre_plot.load(tmp_path / "out").runs[0]
    axes = overview(member.folder)
    np.testing.assert_array_equal(axes[2].images[0].get_array(), tdgl.phi(member.folder)[0])
    assert axes[3].patches[0].get_data().values.sum() == 5
    bars = overview(tmp_path / "out")[0].collections[0].get_segments()
    assert np.isclose(np.ptp(bars[-1][:, 1]), 2 * member.results["magnetization_standard_error"])
    assert main([str(tmp_path / "out"), "controls"]) == main([str(member.folder), "controls"]) == 2


def test_a_database_and_a_sweep_of_estimates(tdgl, tmp_path):
    tdgl.run(*tdgl.database("time.wall_limit=1ms"), out="database", status=75)
    assert overview(tmp_path / "database")[0].texts
    tdgl.run(*tdgl.database("time.wall_limit=null"), out="database")
    assert len(overview(tmp_path / "database")[1].patches) == 2
    tdgl.run_sweep(*tdgl.estimate(THETAS), ranks=2)
    high, _, low = nacre_plot.load(tmp_path / "out").runs
    name = "magnetization_variance_reduction"
    np.testing.assert_array_equal(
        overview(tmp_path / "out")[4].lines[2].get_xydata(),
        [[0.5, np.inf], [0.8, low.results[name]], [1.2, high.results[name]]])
    paths = tdgl.arrays(low.folder / "paths.h5")["magnetization"]
    np.testing.assert_array_equal(overview(low.folder)[1].lines[1].get_xydata(), paths[:, [2, 0]])
    assert main([str(tmp_path / "out")]) == 0


@pytest.mark.parametrize("paths", [1, 3])
@pytest.mark.verify
def test_paraview_stacks_the_paths(tdgl, tmp_path, paths):
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkIOXdmf2 import vtkXdmfReader
    from vtkmodules.vtkIOXdmf3 import vtkXdmf3Reader

    tdgl.run(f"paths={paths}")
    for reader in vtkXdmfReader(), vtkXdmf3Reader():
        reader.SetFileName(str(tmp_path / "out/snapshots/0000000037.xdmf"))
        reader.Update()
        grid = reader.GetOutputDataObject(0)
        assert grid.GetDimensions() == (13, 9, paths)
        assert grid.GetBounds() == pytest.approx([0, 12 * 0.8, 0, 8 * 0.8, 0, paths - 1])
        np.testing.assert_array_equal(vtk_to_numpy(grid.GetPointData().GetArray("phi")),
                                      tdgl.phi().ravel())
