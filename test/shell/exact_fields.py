"""Exact magnetic fields: diffusion in a shell, and the potential field outside it."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import factorial, lpmv, spherical_jn, spherical_yn


def radii(ratio):
    return ratio / (1 - ratio), 1 / (1 - ratio)


def riccati(function, degree, k, r):
    """r f(kr), and its derivative in r."""
    value = function(degree, k * r)
    return np.array([r * value, value + k * r * function(degree, k * r, derivative=True)])


def condition(wall, poloidal, degree, r, outer, k, conductivity):
    """The weights of a potential and its derivative, whose sum is 0 on the wall."""
    if wall == "conducting":
        value, derivative = riccati(spherical_jn, degree, k * np.sqrt(conductivity), r)
        return [derivative / (1 if poloidal else conductivity), -value]
    if poloidal == (wall == "perfect_conductor"):
        return [1, 0]
    return [(degree if outer else -degree - 1) / r if wall == "insulating" else 0, 1]


def decay_rate(ratio, degree, poloidal, inner="insulating", outer="insulating", conductivity=1):
    """The slowest one, in units of the magnetic diffusion rate."""
    def determinant(k):
        return np.linalg.det([
            [np.dot(condition(wall, poloidal, degree, r, side, k, conductivity),
                    riccati(function, degree, k, r)) for function in (spherical_jn, spherical_yn)]
            for side, (wall, r) in enumerate(zip((inner, outer), radii(ratio)))])

    k = 0.05
    while determinant(k) * determinant(k + 0.05) > 0:
        k += 0.05
    return brentq(determinant, k, k + 0.05, xtol=1e-14)**2


def induction(ratio, frequency, inner="insulating", conductivity=1):
    """A exp(iδ) on the outer wall, for a frequency in units of the magnetic diffusion rate."""
    k, (r_i, r_o) = np.sqrt(-1j * frequency), radii(ratio)
    j, y = (np.dot(condition(inner, True, 1, r_i, False, k, conductivity), riccati(f, 1, k, r_i))
            for f in (spherical_jn, spherical_yn))
    value, derivative = y * riccati(spherical_jn, 1, k, r_o) - j * riccati(spherical_yn, 1, k, r_o)
    return (r_o * derivative - 2 * value) / (r_o * derivative + value)


def potential_field(arrays, surface, r):
    """The three components at radius r, from a file's Gauss coefficients, by differences."""
    def potential(r, theta, phi):
        total = 0
        for degree, order in zip(*np.tril_indices(len(arrays["gauss_g"]))):
            schmidt = (-1)**order * np.sqrt((2 - (order == 0)) * factorial(degree - order)
                                            / factorial(degree + order))
            g, h = arrays["gauss_g"][degree, order], arrays["gauss_h"][degree, order]
            total = total + (surface * (surface / r)**(degree + 1) * schmidt
                             * lpmv(order, degree, np.cos(theta))
                             * (g * np.cos(order * phi) + h * np.sin(order * phi)))
        return total

    theta, step = arrays["theta"][:, None], 1e-5
    return [(potential(r - dr, theta - dt, arrays["phi"] - dp)
             - potential(r + dr, theta + dt, arrays["phi"] + dp)) / (2 * step * length)
            for (dr, dt, dp), length in zip(step * np.eye(3), (1, r, r * np.sin(theta)))]
