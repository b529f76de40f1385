"""The model in plain NumPy, which shares nothing with the C code, and ways to run small cases."""

import json
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

sys.path.append(str(Path(__file__).parent))  # For aquifers.py.


class Plain:
    @staticmethod
    def centres(cells):
        return (np.arange(cells) + 0.5) / cells

    @staticmethod
    def pressure(k):
        """By a dense solve, for one field or a stack of them."""
        ny, nx = k.shape[-2:]
        r = np.pad(1 / k, [(0, 0)] * (k.ndim - 1) + [(1, 1)])
        across = 2 * nx / ny / (r[..., 1:] + r[..., :-1])
        up = 2 * ny / nx / (1 / k[..., 1:, :] + 1 / k[..., :-1, :])
        cell = np.arange(nx * ny).reshape(ny, nx)
        matrix = np.zeros(k.shape[:-2] + (nx * ny, nx * ny))
        for a, b, t in (cell[:, 1:], cell[:, :-1], across[..., 1:-1]), (cell[1:], cell[:-1], up):
            matrix[..., a, b] = matrix[..., b, a] = -t
        matrix[..., cell, cell] = -matrix.sum(-1).reshape(k.shape)
        matrix[..., cell[:, 0], cell[:, 0]] += across[..., 0]
        matrix[..., cell[:, -1], cell[:, -1]] += across[..., -1]
        source = np.zeros(k.shape)
        source[..., 0] = across[..., 0]
        return np.linalg.solve(matrix, source.reshape(k.shape[:-2] + (-1, 1))).reshape(k.shape)

    @classmethod
    def modes(cls, nx, ny, length_x, length_y, count):
        """[cell, mode], from the whole covariance matrix. Each is positive in the first cell."""
        x, y = (axis.ravel() for axis in np.meshgrid(cls.centres(nx), cls.centres(ny)))
        values, vectors = np.linalg.eigh(np.exp(-(np.subtract.outer(x, x) / length_x) ** 2 / 2
                                                - (np.subtract.outer(y, y) / length_y) ** 2 / 2))
        return (vectors * np.sign(vectors[0]))[:, :-count - 1:-1] * np.sqrt(values[:-count - 1:-1])


class Darcy:
    """Cases are dicts of sections, which are written as JSON, and so as YAML."""

    inputs = Path(__file__).resolve().parents[2] / "input/darcy"

    def __init__(self, nacre):
        self.nacre, self.folder, self.read = nacre, nacre.folder, nacre.arrays

    def case(self, **sections):
        (self.folder / "case.yaml").write_text(json.dumps({"model": "darcy", **sections}))
        return "case.yaml"

    def run(self, *overrides, out="out", ranks=1, **sections):
        return self.nacre.run(self.case(**sections), *overrides, out=out, ranks=ranks)

    def save_field(self, **arrays):
        with h5py.File(self.folder / "field.h5", "w") as file:
            file.update(arrays)
        ny, nx = next(iter(arrays.values())).shape
        return {"grid": {"nx": nx, "ny": ny}, "field": {"file": "field.h5"}}


@pytest.fixture
def plain():
    return Plain


@pytest.fixture
def darcy(nacre):
    return Darcy(nacre)
