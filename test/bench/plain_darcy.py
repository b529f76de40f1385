"""The paper's two-stage sampler as one would write it in NumPy, with LAPACK's banded Cholesky."""

import time

import numpy as np
from scipy.linalg.lapack import dpbsv


def solve(along, across):
    """Pressures and fluxes for stacks [grid, column, row] of 1/k, as one banded system."""
    count, _, width = along.shape
    padded = np.zeros((count, along.shape[1] + 2, width))
    padded[:, 1:-1] = along
    forward = 2 / (padded[:, 1:] + padded[:, :-1])
    sideways = np.zeros(along.shape)
    sideways[..., :-1] = 2 / (across[..., 1:] + across[..., :-1])
    band = np.zeros((*along.shape, width + 1))
    band[..., 0] = forward[:, 1:] + forward[:, :-1] + sideways + np.roll(sideways, 1, -1)
    band[..., 1] = -sideways
    band[:, :-1, :, width] = -forward[:, 1:-1]
    source = np.zeros(along.shape)
    source[:, 0] = forward[:, 0]
    _, pressure, _ = dpbsv(band.reshape(-1, width + 1).T, source.ravel(), lower=True,
                           overwrite_ab=True, overwrite_b=True)
    pressure = pressure.reshape(along.shape)
    return pressure, (forward[:, -1] * pressure[:, -1]).sum(-1)


def global_modes(cells, length, count):
    """[mode, column × row]"""
    x = (np.arange(cells) + 0.5) / cells
    values, vectors = np.linalg.eigh(np.exp(-(np.subtract.outer(x, x) / length) ** 2 / 2))
    shapes = (vectors * np.sign(vectors[0]) * np.sqrt(abs(values))).T[::-1]
    order = np.argsort(-np.outer(values[::-1], values[::-1]).ravel(), kind="stable")[:count]
    return np.array([np.outer(shapes[k // cells], shapes[k % cells]).ravel() for k in order])


class Chain:
    """For a square grid, with pressures in every other cell."""

    def __init__(self, case, data):
        self.case, self.data = case, data
        self.cells, self.coarse = case["grid.nx"], case["sampler.coarse.nx"]
        self.modes = global_modes(self.cells, case["prior.length_x"], case["prior.modes"])
        index = np.arange(self.cells)
        self.wells = np.flatnonzero(np.add.outer(index, index) % 2 == 0)
        fine, coarse = (index + 0.5) / self.cells, (np.arange(self.coarse) + 0.5) / self.coarse
        self.along = np.array([np.interp(fine, [0, *coarse, 1], row)
                               for row in np.eye(self.coarse + 2)]).T
        self.across = np.array([np.interp(fine, coarse, row) for row in np.eye(self.coarse)])

    def penalty(self, pressure, section):
        miss = pressure.T.ravel()[self.wells] - self.data
        return miss @ miss / (2 * self.case[f"{section}.noise_variance"])

    def fine_penalty(self, r):
        return self.penalty(solve(r[None], r[None])[0][0], "observations")

    def coarse_penalty(self, r):
        n, side = self.coarse, self.cells // self.coarse
        blocks = r.reshape(n, side, n, side).swapaxes(1, 2).reshape(-1, side, side)
        both = np.concatenate([blocks, blocks.swapaxes(1, 2)])
        along, across = 1 / solve(both, both)[1].reshape(2, 1, n, n)
        pressure = np.concatenate([np.ones((1, n)), solve(along, across)[0][0], np.zeros((1, n))])
        return self.penalty(self.along @ pressure @ self.across, "sampler.coarse")

    def resistivity(self, theta):
        return np.exp(-theta @ self.modes).reshape(self.cells, self.cells)

    def penalties(self, theta):
        r = self.resistivity(theta)
        return self.coarse_penalty(r), self.fine_penalty(r)

    def run(self, theta, steps, random):
        """Returns the seconds taken, and the share of proposals that passed the filter."""
        beta, block = self.case["sampler.step"], self.case["sampler.block"]
        coarse, fine = self.penalties(theta)
        passed, began = 0, time.perf_counter()
        for step in range(steps):
            new = theta.copy()
            part = new[step * block % len(new):][:block]
            part[:] = np.sqrt(1 - beta ** 2) * part + beta * random.standard_normal(block)
            r = self.resistivity(new)
            new_coarse = self.coarse_penalty(r)
            if np.log(random.random()) < coarse - new_coarse:
                passed += 1
                new_fine = self.fine_penalty(r)
                if np.log(random.random()) < fine - new_fine - (coarse - new_coarse):
                    theta, coarse, fine = new, new_coarse, new_fine
        return time.perf_counter() - began, passed / steps
