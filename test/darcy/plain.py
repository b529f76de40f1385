"""The model in plain NumPy, which shares nothing with the C code."""

import numpy as np


def centres(cells):
    return (np.arange(cells) + 0.5) / cells


def conductances(kx, ky):
    """Of the faces between columns, the open sides included, and of those between rows."""
    ny, nx = kx.shape[-2:]
    rx = np.pad(1 / kx, [(0, 0)] * (kx.ndim - 1) + [(1, 1)])
    return (2 * nx / ny / (rx[..., 1:] + rx[..., :-1]),
            2 * ny / nx / (1 / ky[..., 1:, :] + 1 / ky[..., :-1, :]))


def pressure(k):
    """By a dense solve, for one field or a stack of them."""
    ny, nx = k.shape[-2:]
    across, up = conductances(k, k)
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
