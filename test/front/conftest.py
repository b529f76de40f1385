"""A small front, which tests change as they need."""

import h5py
import numpy as np
import pytest

import nacre_plot


@pytest.fixture
def front(nacre, tmp_path):
    """front("time.end=5", damkohler=2, out="a", ranks=2) runs it, and returns the folder as a Run.

    Other keywords are keys of `physics`.
    """
    (tmp_path / "front.yaml").write_text("model: front\nphysics: {peclet: 20, damkohler: 4}\n")

    def run(*settings, out="out", case="front.yaml", ranks=1, status=0, **physics):
        nacre("run", case, *settings, *(f"physics.{key}={value}" for key, value in physics.items()),
              "-o", out, ranks=ranks, status=status)
        return nacre_plot.load(tmp_path / out)

    return run


@pytest.fixture
def flow_file(tmp_path):
    """Samples a density and a stream function, as functions of x and y, into flow.h5."""
    def write(density, stream, x=np.arange(24) / 24, y=np.arange(16) / 16, order="xy", labels=False,
              dtype=float):
        grid = np.meshgrid(x, y, indexing="ij")
        with h5py.File(tmp_path / "flow.h5", "w") as file:
            file["x"], file["y"] = x.astype(dtype), y.astype(dtype)
            for name, function in ("density", density), ("stream_function", stream):
                values = (function(*grid) + 0 * grid[0]).astype(dtype)
                file[name] = values if order == "xy" else values.T
                for dimension, axis in zip(file[name].dims, order * labels):
                    dimension.label = axis
        return tmp_path / "flow.h5"

    return write
