"""Sites in plain SciPy, which shares nothing with the C code."""

from dataclasses import dataclass, field

import numpy as np
from scipy import interpolate, sparse, special
from scipy.sparse.linalg import splu

EDGES = {"left": np.s_[:, 0], "right": np.s_[:, -1], "bottom": np.s_[0, :], "top": np.s_[-1, :]}


def matern(dx, dy, smoothness, length_x, length_y, angle=0):
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    r = np.hypot((dx * cos + dy * sin) / length_x, (dy * cos - dx * sin) / length_y)
    z = np.sqrt(2 * smoothness) * np.maximum(r, 1e-12)
    return 2 * (z / 2) ** smoothness * special.kv(smoothness, z) / special.gamma(smoothness)


@dataclass
class Aquifer:
    """Heads, fluxes and recharge are numbers, or arrays over their cells. A pump is at the centre
    of its cell."""

    x: tuple
    y: tuple
    nx: int
    ny: int
    heads: dict
    fluxes: dict = field(default_factory=dict)
    recharge: object = 0
    pumps: list = field(default_factory=list)
    active: object = True

    def __post_init__(self):
        self.dx, self.dy = np.ptp(self.x) / self.nx, np.ptp(self.y) / self.ny
        self.xs = self.x[0] + self.dx * (np.arange(self.nx) + 0.5)
        self.ys = self.y[0] + self.dy * (np.arange(self.ny) + 0.5)
        self.X, self.Y = np.meshgrid(self.xs, self.ys)
        self.active = np.broadcast_to(self.active, self.X.shape)

    def case(self):
        sides = {**{side: {"head": head} for side, head in self.heads.items()},
                 **{side: {"flux": flux} for side, flux in self.fluxes.items()}}
        return {"domain": {"x": self.x, "y": self.y}, "grid": {"nx": self.nx, "ny": self.ny},
                "boundary": sides, "recharge": self.recharge, "pumps": self.pumps}

    def cell(self, x, y):
        return int((y - self.y[0]) / self.dy), int((x - self.x[0]) / self.dx)

    def centre(self, i, j):
        return {"x": self.xs[i], "y": self.ys[j]}

    def along(self, side, *values):
        """The row, the column and each of the values, for the cells on a side."""
        return zip(*np.broadcast_arrays(*(index[EDGES[side]] for index in np.indices(self.X.shape)),
                                        *values))

    def side_conductance(self, k, side):
        shape = self.dy / self.dx if side in ("left", "right") else self.dx / self.dy
        return (2 * shape * k * self.active)[EDGES[side]]

    def solve(self, k, tests=1):
        """The heads by test, y and x, with NaN outside the aquifer."""
        number = np.arange(k.size).reshape(k.shape)
        matrix = sparse.csr_matrix((k.size, k.size))
        for a, b, shape in ((np.s_[:, 1:], np.s_[:, :-1], self.dy / self.dx),
                            (np.s_[1:], np.s_[:-1], self.dx / self.dy)):
            link = 2 * shape / (1 / k[a] + 1 / k[b]) * self.active[a] * self.active[b]
            matrix += sparse.csr_matrix((link.ravel(), (number[a].ravel(), number[b].ravel())),
                                        matrix.shape)
        matrix += matrix.T
        diagonal = np.asarray(matrix.sum(axis=1)).reshape(k.shape) + ~self.active
        source = self.recharge * self.dx * self.dy * np.ones(k.shape)
        for side, head in self.heads.items():
            diagonal[EDGES[side]] += self.side_conductance(k, side)
            source[EDGES[side]] += self.side_conductance(k, side) * head
        for side, flux in self.fluxes.items():
            source[EDGES[side]] += flux * (self.dy if side in ("left", "right") else self.dx)
        sources = np.tile(source, (tests, 1, 1))
        for pump in self.pumps:
            running = pump.get("test", np.s_[:])
            sources[(running, *self.cell(pump["x"], pump["y"]))] -= pump["rate"]
        heads = splu((sparse.diags(diagonal.ravel()) - matrix).tocsc()).solve(
            sources.reshape(tests, -1).T)
        return np.where(self.active, heads.T.reshape(sources.shape), np.nan)

    def inflow(self, k, heads, side):
        return np.nansum(self.side_conductance(k, side) * (self.heads[side] - heads[EDGES[side]]))

    def read(self, values, x, y):
        return interpolate.RegularGridInterpolator((self.ys, self.xs), values)((y, x))

    def draw(self, random, **covariance):
        """A field of unit variance, from the covariance on a periodic grid that is much larger."""
        lags = [step * np.fft.fftfreq(8 * count, 1 / (8 * count))
                for step, count in ((self.dx, self.nx), (self.dy, self.ny))]
        spectrum = np.fft.fft2(matern(*np.meshgrid(*lags), **covariance)).real.clip(0)
        noise = np.fft.fft2(random.normal(size=spectrum.shape))
        return np.fft.ifft2(np.sqrt(spectrum) * noise).real[:self.ny, :self.nx]

    def travel_time(self, k, heads, x, y, pore_depth):
        """To the left or right side, in small steps, for a site whose other sides are closed."""
        r, h = np.pad(1 / k, [(0, 0), (1, 1)]), np.pad(heads, [(0, 0), (1, 1)])
        h[:, 0], h[:, -1] = self.heads["left"], self.heads["right"]
        u = -2 * np.diff(h) / (r[:, 1:] + r[:, :-1]) / (self.dx ** 2 * pore_depth)
        v = -2 * np.diff(heads, axis=0) / (1 / k[1:] + 1 / k[:-1]) / (self.dy ** 2 * pore_depth)
        v = np.pad(v, [(1, 1), (0, 0)])
        a, b, time = (x - self.x[0]) / self.dx, (y - self.y[0]) / self.dy, 0
        while 0 < a < self.nx:
            i, j = int(a), int(b)
            along = u[j, i] + (a - i) * (u[j, i + 1] - u[j, i])
            across = v[j, i] + (b - j) * (v[j + 1, i] - v[j, i])
            step = 0.002 / max(abs(along), abs(across))
            a, b, time = a + step * along, b + step * across, time + step
        return time
