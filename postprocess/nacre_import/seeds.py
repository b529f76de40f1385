"""The flows and magnetic fields that MagIC's init_v1 and init_b1 add to a start."""

from __future__ import annotations

import math

import numpy as np

from . import Refusal
from .settings import Settings
from .spectral import DIPOLE, Array, Harmonics, Sphere


def zonal_flow(s: Settings, r: Array) -> Harmonics:
    """The toroidal potential of an angular velocity that is constant on cylinders."""
    if s.init_v1 not in (1, 2):
        return {}
    sphere = Sphere(max(30 * s.lmax // s.nalias - 4, s.lmax), 1)  # MagIC's own latitudes.
    sin = np.sin(sphere.theta)
    distance = np.outer(r, sin)
    rate = (s.omega_ma1 + (distance <= s.inner) * s.omega_ic1 / 2 if s.init_v1 == 1
            else s.amp_v1 / np.sqrt(1 + distance**4))
    slopes = sphere.legendre(0)[1]
    return {(n, 0): -2 * np.pi * r**2 / (n * (n + 1)) * (rate @ (sphere.weights * sin * slopes[n]))
            for n in range(1, s.lmax + 1)}


def magnetic_field(s: Settings, r: Array) -> tuple[Harmonics, Harmonics]:
    """The poloidal and toroidal potentials, within the fluid."""
    inner, outer, x = s.inner, s.outer, r / s.outer
    inward = inner / np.maximum(r, inner)  # Finite in the core, which takes other cases than these.
    quadrupole = math.sqrt(math.pi / 5)
    if s.kbotb == 3:
        sine, benchmark = r * np.sin(np.pi * x), r**3 - 4 / 3 * outer * r**2
        sizes = 3 + outer, outer
    else:
        sine = r * np.sin(np.pi * (r - inner))
        benchmark = r**3 - 4 / 3 * outer * r**2 + inner**4 / (3 * r)
        sizes = 4, outer * (1 - s.radratio**4)
    benchmark = 1.5 / DIPOLE * benchmark
    dipole = 1.25 / DIPOLE * r**2 * (1 - 0.6 * x**2)
    fields: dict[int, tuple[Harmonics, Harmonics]] = {
        0: ({}, {}),
        2: ({}, {(1, 0): -sine / DIPOLE}),
        3: ({(1, 0): benchmark / sizes[0]}, {(2, 0): -4 / 3 * quadrupole * sine}),
        4: ({(1, 0): -inner**2 * inward / (2 * DIPOLE)}, {}),
        5: ({(1, 0): benchmark / sizes[1]}, {}),
        6: ({(1, 0): r**2}, {}),
        7: ({(1, 0): dipole}, {}),
        8: ({(1, 0): s.radratio**2 * dipole}, {(2, 0): 1.5 * quadrupole * r**2 * x * (1 - x**2)}),
        9: ({(2, 0): 7 / 6 * quadrupole * r**2 * x * (1 - 5 / 7 * x**2)}, {}),
        10: ({(1, 1): dipole}, {}),
        11: ({(1, 0): s.radratio**2 * dipole, (1, 1): dipole / 10}, {}),
        21: ({}, {(1, 0): inward**6}),
        22: ({}, {(2, 0): inward**6})}
    if max(s.init_b1, 0) not in fields:
        raise Refusal(f"init_b1 = {s.init_b1}: Nacre has no such start")
    if s.init_b1 in (10, 11) and s.symmetry > 1:
        raise Refusal(f"init_b1 = {s.init_b1}: a tilted dipole needs minc = 1")
    poloidal, toroidal = ({mode: s.amp_b1 * profile for mode, profile in part.items()}
                          for part in fields[max(s.init_b1, 0)])
    return poloidal, toroidal


def core_field(s: Settings, r: Array) -> tuple[Harmonics, Harmonics]:
    """The same in a conducting core. Nacre adds a potential field to join it to the fluid's."""
    if s.init_b1 in (7, 9, 10):
        return magnetic_field(s, r)
    if s.init_b1 in (4, 5, 8, 11):
        s.notes.append("init_b1: MagIC's field would jump at the core, so that starts from the "
                       "potential field that meets the fluid's")
    x, angle, edge = r / s.inner, np.pi * r / s.outer, math.pi * s.radratio
    if s.init_b1 == 2:
        return {}, {(1, 0): -s.amp_b1 / DIPOLE * x**2 * r * np.sin(angle)}
    if s.init_b1 != 3:
        return {}, {}
    # The benchmark's: each potential and its slope meet the fluid's.
    share = (edge - math.sin(2 * edge)) / (edge + math.sin(2 * edge) / 2)
    poloidal = r**2 * (s.inner * (1 + x**2) / 2 - 4 / 3 * s.outer) / (3 + s.outer)
    toroidal = share * r * np.sin(angle) + (1 - share) * s.inner * math.tan(edge) * np.cos(angle)
    return ({(1, 0): 1.5 / DIPOLE * s.amp_b1 * poloidal},
            {(2, 0): -4 / 3 * math.sqrt(math.pi / 5) * s.amp_b1 * x**3 * toroidal})
