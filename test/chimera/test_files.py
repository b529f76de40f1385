"""The files in ParaView's readers and xarray."""

import numpy as np
import pytest
import xarray


@pytest.mark.parametrize("representation, part", [("oscillators", "phase"), ("field", "z_real")])
@pytest.mark.verify
def test_paraview_and_xarray_read_the_same(ring, representation, part):
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkIOXdmf2 import vtkXdmfReader
    from vtkmodules.vtkIOXdmf3 import vtkXdmf3Reader

    run = ring("grid.points=100", "history.points=20", "time.end=5",
               f"representation={representation}")
    for path, name in [(run.snapshot_paths[-1], part), (run.folder / "mean.h5", "mean_frequency"),
                       (run.folder / "history.h5", "local_order")]:
        array = xarray.load_dataset(path, engine="h5netcdf")[name]
        for reader in vtkXdmfReader(), vtkXdmf3Reader():
            reader.SetFileName(str(path.with_suffix(".xdmf")))
            reader.Update()
            grid = reader.GetOutputDataObject(0)
            assert grid.GetDimensions() == (*array.shape[::-1], 1, 1)[:3]
            assert np.array_equal(vtk_to_numpy(grid.GetXCoordinates()), array[array.dims[-1]])
            assert np.array_equal(vtk_to_numpy(grid.GetPointData().GetArray(name)),
                                  array.values.ravel())
