"""The shell's linear problem by another method, as a reference for the tests.

It is the weak form on Legendre polynomials, with the Coriolis force integrated over the meridional
plane, and a dense solver that gives the whole spectrum.
"""

import numpy as np
import scipy.linalg
from numpy.polynomial import Legendre, legendre
from scipy.special import lpmv

SCALARS = [("temperature", "heat_flux", "rayleigh", "prandtl", "internal_heating"),
           ("composition", "composition_flux", "rayleigh_composition", "schmidt",
            "composition_source")]
WALLS = "inner", "outer"


def conducted_slope(case, radii, r, value, flux, source):
    """Of c0 + c1/r - source r²/6."""
    source = case.get(f"physics.{source}", 0)
    for wall, radius in zip(WALLS, radii):
        if f"{wall}.{flux}" in case:
            c1 = radius**2 * (case[f"{wall}.{flux}"] - source * radius / 3)
            break
    else:
        contrast = case.get(f"inner.{value}", 1) - case.get(f"outer.{value}", 0)
        c1 = (contrast - source * np.diff(radii**2)[0] / 6) * radii.prod()
    return -c1 / r**2 - source * r / 3


def harmonic(n, m, x, weights):
    """P_n^m with a mean square of 1, and its derivative in colatitude."""
    p = lpmv(m, n, x)
    slope = (n * x * p - (n + m) * (lpmv(m, n - 1, x) if n > m else 0)) / np.sqrt(1 - x * x)
    return np.array([p, slope]) / np.sqrt(weights @ p**2)


def spectrum(case, m, symmetric, radial=16, degrees=24):
    """Every eigenvalue, fastest growing first, for modes that go as exp(λt + imφ)."""
    ratio = case["physics.radius_ratio"]
    radii = np.array([ratio, 1]) / (1 - ratio)
    x, dr = legendre.leggauss(2 * radial + 8)
    r, dr = radii.mean() + x / 2, dr / 2
    cosine, dx = legendre.leggauss(m + degrees + 4)
    sine = np.sqrt(1 - cosine**2)
    power = {"linear": 1, "uniform": 0, "inverse_square": -2}[case.get("physics.gravity", "linear")]
    held = [case.get(f"{wall}.velocity", "no_slip") == "no_slip" for wall in WALLS]

    def basis(zeros):
        """Two derivatives at r, and one on the walls, of polynomials with so many zeros there."""
        factor = Legendre.fromroots(np.repeat(radii, zeros), radii) if any(zeros) else 1
        shapes = [factor * Legendre.basis(k, radii) for k in range(radial)]
        return ([np.array([shape.deriv(d)(at) for shape in shapes]) for d in range(count)]
                for at, count in ((r, 3), (radii, 2)))

    def integral(a, b, weight=1):
        return (a * weight * dr) @ b.T

    (w, w1, w2), (_, w_walls) = basis([1 + wall for wall in held])
    (z, z1, _), (z_walls, _) = basis([int(wall) for wall in held])
    flows, blocks, couplings = [], [], []  # A block is a mass and a diffusion.
    for n in range(max(m, 1), m + degrees):
        p, by_theta = harmonic(n, m, cosine, dx)
        by_phi, L = 1j * m * p / sine, n * (n + 1)
        if ((n - m) % 2 == 0) == symmetric:
            parts, slip = [(L * w / r**2, p), (w1 / r, by_theta), (w1 / r, by_phi)], w_walls
            mass = L * (integral(w, w, L / r**2) + integral(w1, w1))
            enstrophy = L * integral(w2 - L * w / r**2, w2 - L * w / r**2)
            couplings.append((len(blocks), L))
        else:
            parts, slip = [(0 * z, p), (z / r, by_phi), (z / r, -by_theta)], z_walls
            mass = L * integral(z, z)
            enstrophy = L * (integral(z, z, L / r**2) + integral(z1, z1))
        flows.append(parts)
        blocks.append((mass, 2 * L * (slip * [-1, 1] / radii) @ slip.T - enstrophy))

    def overlap(i, j, weight):
        """Of component i of every flow with component j of every other."""
        (a, f), (b, g) = (zip(*(flow[k] for flow in flows)) for k in (i, j))
        angular = (np.conj(f) * weight * dx) @ np.transpose(g)
        return integral(np.vstack(a), np.vstack(b), r**2) * np.kron(angular, np.ones((radial,) * 2))

    turning = 2 / case["physics.ekman"] * (overlap(0, 2, sine) + overlap(1, 2, cosine))
    ties = []
    for value, flux, rayleigh, prandtl, source in SCALARS:
        if f"physics.{rayleigh}" not in case:
            continue
        diffusivity = 1 / case.get(f"physics.{prandtl}", 1)
        (t, t1, _), _ = basis([int(f"{wall}.{flux}" not in case) for wall in WALLS])
        buoyancy = case[f"physics.{rayleigh}"] * diffusivity * (r / radii[1])**power
        slope = conducted_slope(case, radii, r, value, flux, source)
        for flow, L in couplings:
            ties += [(flow, len(blocks), L * integral(w, t, buoyancy)),
                     (len(blocks), flow, -L * integral(t, w, slope))]
            blocks.append((integral(t, t, r**2),
                           -diffusivity * (integral(t1, t1, r**2) + L * integral(t, t))))

    mass, terms = (scipy.linalg.block_diag(*part) for part in zip(*blocks))
    terms = terms.astype(complex)
    terms[:len(turning), :len(turning)] += turning - turning.conj().T
    for row, column, tie in ties:
        terms[row * radial:(row + 1) * radial, column * radial:(column + 1) * radial] = tie
    root = np.linalg.inv(np.linalg.cholesky(mass))
    values = np.linalg.eigvals(root @ terms @ root.T)
    if not any(held) and m < 2 and symmetric == (m == 0):  # A rigid rotation.
        values = np.delete(values, np.argmin(abs(values - 1j * m / case["physics.ekman"])))
    return values[np.argsort(-values.real)]


def leading(case, m, **sizes):
    """Of both symmetries. For m = 0 a conjugate pair counts once."""
    values = np.concatenate([spectrum(case, m, symmetric, **sizes) for symmetric in (False, True)])
    values = values[values.imag < 1e-6] if m == 0 else values
    return values[np.argsort(-values.real)]


def random_case(seed):
    """Any walls, gravity and heating, with and without composition and rotation."""
    draw = np.random.default_rng(seed)

    def spread(low, high):
        return float(f"{np.exp(draw.uniform(np.log(low), np.log(high))):.3g}")

    ratio = spread(0.2, 0.6)
    case = {"physics.radius_ratio": ratio, "physics.prandtl": spread(0.05, 10),
            "physics.ekman": spread(4e-3, 0.1) if seed % 6 != 5 else float("inf"),
            "physics.gravity": ["linear", "uniform", "inverse_square"][draw.integers(3)]}
    for wall in WALLS:
        case[f"{wall}.velocity"] = ["no_slip", "stress_free"][draw.integers(2)]
    heating = draw.integers(5)
    if heating in (1, 2):
        case["inner.heat_flux"] = 1
    if heating in (2, 3):
        case["outer.heat_flux"] = ratio**2
    if heating == 4:
        case["physics.internal_heating"] = spread(0.5, 6)
    if seed % 3 == 1:
        case["physics.schmidt"] = spread(1, 30)
        case["physics.rayleigh_composition"] = spread(300, 1e4) * [-1, 0.1][draw.integers(2)]
    return case
