"""MagIC's checkpoints of versions 2 to 5: a stream of a header and fields, in either byte order."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import numpy as np

from . import Refusal
from .spectral import (Array, Harmonics, chebyshev_points, from_any_radii,
                       from_mapped_chebyshev)


class Checkpoint:
    def __init__(self, path: Path) -> None:
        self.path, self.size, self.at = path, path.stat().st_size, 0
        self.order = "<"
        if self.take("i4", 1)[0] not in range(100):
            self.order = ">"
        self.at = 0
        version, self.time = self.take("i4", 1)[0], self.take("f8", 1)[0]
        family = self.take("S10", 1)[0].strip()
        if version not in range(2, 6) or family not in (b"MULTISTEP", b"DIRK"):
            raise Refusal(f"{path} is not a checkpoint of MagIC's in double precision, of version "
                          "2 to 5: one step of a recent MagIC converts an older one")
        explicit, implicit, old = self.take("i4", 3)
        # A multistep scheme stores its earlier stages after each quantity.
        history = explicit + implicit + old - 3 if family == b"MULTISTEP" else 0
        self.take("f8", explicit if family == b"MULTISTEP" else 1)
        self.take("i4", 1)
        self.take("f8", 8 if version == 2 else 9)
        self.core_radii = self.read_grid(version)
        self.take("f8", history * (4 if version < 5 else 2))
        self.rotations = dict(zip(["ic1", "ic2", "ma1", "ma2"],
                                  np.reshape(self.take("f8", 12), (4, 3))))
        flags = dict(zip(["s", "xi", *["phi"] * (version > 2), "b", "p", "core"],
                         self.take("i4", 5 if version == 2 else 6)))
        names = ["w", "z", *(name for name in ("p", "s", "xi", "phi") if flags.get(name)),
                 *["b", "aj"] * bool(flags["b"])]
        counts = dict.fromkeys(names, len(self.r))
        if flags["b"] and flags["core"]:
            counts.update(b_ic=self.core_radii, aj_ic=self.core_radii)
        row = 16 * len(self.modes) * (1 + history)
        self.offsets, expected = {}, self.at
        for name, count in counts.items():
            self.offsets[name] = expected
            expected += row * count
        if expected != self.size:
            raise Refusal(f"{path} is damaged: it has {self.size} bytes, not {expected}")

    def take(self, kind: str, count: int) -> list[Any]:
        item = np.dtype(self.order + kind)
        if not 0 <= count * item.itemsize <= self.size - self.at:
            raise Refusal(f"{self.path} is cut short, or is not a checkpoint of MagIC's")
        values = np.fromfile(self.path, item, count, offset=self.at)
        self.at += count * item.itemsize
        return list(values.tolist())

    def read_grid(self, version: int) -> int:
        """Returns the number of radii in the core."""
        nr, latitudes, longitudes, symmetry, alias, core_radii = self.take("i4", 6)
        lmax = alias * latitudes // 30 if longitudes == 1 else alias * longitudes // 60
        lmax, first, last = self.take("i4", 3) if version > 3 else (lmax, 0, lmax)
        self.chebyshev = self.take("S72", 1)[0].strip() == b"cheb"
        self.take("i4", 2)
        self.take("f8", 2)
        self.r = np.array(self.take("f8", nr))[::-1]
        orders = range(first, 1 + (0 if longitudes == 1 else last), max(symmetry, 1))
        if not (2 <= nr <= 4097 and 0 <= core_radii <= 1025 and 0 <= first <= last <= lmax
                and 8 * nr * len(orders) * lmax < self.size and math.isfinite(self.time)
                and np.all(abs(self.r) < 1e6) and np.all(np.diff(self.r) > 0)):
            raise Refusal(f"{self.path} is damaged or cut short: it cannot hold its grid")
        self.modes = [(n, m) for m in orders for n in range(m, lmax + 1)]
        return int(core_radii)

    def read(self, name: str, count: int) -> Array:
        """By rising radius, and by mode."""
        stored: Array = np.fromfile(self.path, self.order + "c16", count * len(self.modes),
                                    offset=self.offsets[name]).reshape(count, -1)[::-1]
        if not np.isfinite(stored).all():
            raise Refusal(f"{self.path} has values of {name} that are not finite")
        return stored

    def field(self, name: str, r: Array) -> Harmonics:
        """On other radii. As in MagIC, a shell of another radius ratio is shifted to fit."""
        if name not in self.offsets:
            return {}
        interpolation = from_mapped_chebyshev if self.chebyshev else from_any_radii
        profiles = interpolation(self.r, r - r[0] + self.r[0]) @ self.read(name, len(self.r))
        return dict(zip(self.modes, profiles.T))

    def core_field(self, name: str, r: Array) -> Harmonics:
        """MagIC stores a potential over (r/r_i)^(l+1). That is even, on half a Chebyshev grid."""
        if name not in self.offsets or self.core_radii < 2:
            return {}
        half, x = self.read(name, self.core_radii), r / r[-1]
        diameter = np.concatenate([half[:0:-1], half])
        profiles = from_mapped_chebyshev(chebyshev_points(len(diameter)), x) @ diameter
        return {(n, m): x**(n + 1) * even for (n, m), even in zip(self.modes, profiles.T)}
