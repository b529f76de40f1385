"""Fields as harmonics by radius, in MagIC's normalisation, and their values on a grid.

A field is Σ f_l0 Y_l0 + 2 Re Σ f_lm Y_lm, where |Y_lm|² integrates to 1 over the sphere, and there
is no Condon–Shortley sign. A vector is ∇×∇×(W r̂) + ∇×(Z r̂).
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Harmonics = dict[tuple[int, int], Array]  # A radial profile for each degree and order.

# NumPy gives these no types.
chebyshev: Any = np.polynomial.chebyshev
legendre: Any = np.polynomial.legendre

STENCIL = 8
DIPOLE = math.sqrt(3 / (4 * math.pi))  # Y_10 over cos θ.


def chebyshev_points(count: int) -> Array:
    points: Array = -np.cos(np.linspace(0, np.pi, count))
    return points


def chebyshev_radii(count: int, inner: float) -> Array:
    radii: Array = inner + (1 + chebyshev_points(count)) / 2
    return radii


def chebyshev_transform(count: int) -> Array:
    """From values at the points to coefficients."""
    matrix: Array = np.linalg.inv(chebyshev.chebvander(chebyshev_points(count), count - 1))
    return matrix


def radial_integral(values: Array) -> Any:
    """From wall to wall, of values on Chebyshev radii."""
    series = chebyshev_transform(len(values)) @ values
    return chebyshev.chebval(1, chebyshev.chebint(series, lbnd=-1)) / 2


def radial_derivative(count: int) -> Array:
    slopes: Array = 2 * chebyshev.chebval(chebyshev_points(count),
                                          chebyshev.chebder(chebyshev_transform(count))).T
    return slopes


def from_mapped_chebyshev(old: Array, new: Array) -> Array:
    """The matrix that interpolates between rising radii. The old ones are any smooth map of the
    Chebyshev points, and that map is itself interpolated, then inverted by bisection."""
    transform = chebyshev_transform(len(old))
    x = np.zeros(len(new))
    for halving in range(1, 54):
        x += np.sign(new - chebyshev.chebval(x, transform @ old)) / 2**halving
    matrix: Array = chebyshev.chebvander(x, len(old) - 1) @ transform
    return matrix


def from_any_radii(old: Array, new: Array) -> Array:
    """The same for finite differences: by the polynomial through the nearest few."""
    matrix, points = np.zeros((len(new), len(old))), min(STENCIL, len(old))
    for i, r in enumerate(new):
        first = min(max(int(np.searchsorted(old, r)) - points // 2, 0), len(old) - points)
        for j in range(first, first + points):
            others = np.delete(old[first:first + points], j - first)
            matrix[i, j] = np.prod((r - others) / (old[j] - others))
    return matrix


class Sphere:
    """Gauss colatitudes, and the longitudes of one sector: enough to carry degree `lmax`."""

    def __init__(self, lmax: int, symmetry: int) -> None:
        self.lmax, self.symmetry = lmax, symmetry
        # Only an even number is read back by quadrature, and so to spectral accuracy.
        cosines, self.weights = legendre.leggauss(lmax + lmax % 2 + 4)
        self.theta = np.arccos(-cosines)
        self.phi = np.linspace(0, 2 * np.pi / symmetry, 2 * (lmax // symmetry) + 4, endpoint=False)

    def legendre(self, m: int) -> tuple[Array, Array]:
        """Y_lm at longitude 0 and its derivative in θ, with a row for each degree from m."""
        cos, sin = np.cos(self.theta), np.sin(self.theta)
        degrees = np.arange(m, self.lmax + 1)[:, None]
        coupling = np.sqrt((degrees**2 - m**2) / (4.0 * degrees**2 - 1))
        rows = np.zeros((len(degrees) + 1, len(cos)))  # The first stays 0, for degree m - 1.
        rows[1] = math.sqrt(math.prod(1 + 0.5 / k for k in range(1, m + 1)) / (4 * np.pi)) * sin**m
        for k in range(1, len(degrees)):
            rows[k + 1] = (cos * rows[k] - coupling[k - 1] * rows[k - 1]) / coupling[k]
        return rows[1:], (degrees * cos * rows[1:] - (2 * degrees + 1) * coupling * rows[:-1]) / sin

    def synthesise(self, count: int, **terms: Harmonics) -> Array:
        """The sum of a `value`, a gradient's `southward` part and another's `eastward` part."""
        orders = np.zeros((count, len(self.theta), len(self.phi) // 2 + 1), complex)
        for m in sorted({m for term in terms.values() for _, m in term}):
            value, slope = self.legendre(m)
            shapes = {"value": value, "southward": slope,
                      "eastward": 1j * m * value / np.sin(self.theta)}
            for name, term in terms.items():
                profiles = [term.get((n, m), np.zeros(count)) for n in range(m, self.lmax + 1)]
                orders[..., m // self.symmetry] += np.transpose(profiles) @ shapes[name]
        values: Array = np.fft.irfft(orders, len(self.phi), norm="forward")
        return values

    def component(self, name: str, r: Array, poloidal: Harmonics, toroidal: Harmonics) -> Array:
        """`r`, `theta` or `phi` of a vector, on Chebyshev radii, which may start at the centre."""
        derivative = radial_derivative(len(r)) / (r[-1] - r[0])

        def over_r(profile: Array) -> Array:
            ratio: Array = profile / np.where(r > 0, r, 1)
            if r[0] == 0:
                ratio[0] = derivative[0] @ profile
            return ratio

        if name == "r":
            return self.synthesise(len(r), value={(n, m): n * (n + 1) * over_r(over_r(w))
                                                  for (n, m), w in poloidal.items()})
        spreading = {mode: over_r(derivative @ w) for mode, w in poloidal.items()}
        turning = {mode: over_r(z if name == "theta" else -z) for mode, z in toroidal.items()}
        if name == "theta":
            return self.synthesise(len(r), southward=spreading, eastward=turning)
        return self.synthesise(len(r), eastward=spreading, southward=turning)
