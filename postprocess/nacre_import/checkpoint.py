"""MagIC's checkpoints of versions 2 to 5: a stream of a header and fields, in either byte order."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import numpy as np

from . import Refusal
from .spectral import Array, Harmonics, from_any_radii, from_mapped_chebyshev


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
        count = self.read_grid(version)
        self.take("f8", history * (4 if version < 5 else 2))
        self.rotations = dict(zip(["ic1", "ic2", "ma1", "ma2"],
                                  np.reshape(self.take("f8", 12), (4, 3))))
        flags = dict(zip(["s", "xi", *["phi"] * (version > 2), "b", "p", "core"],
                         self.take("i4", 5 if version == 2 else 6)))
        names = ["w", "z", *(name for name in ("p", "s", "xi", "phi") if flags.get(name)),
                 *["b", "aj"] * bool(flags["b"])]
        self.has_core = bool(flags["b"] and flags["core"])
        row = 16 * len(self.modes) * (1 + history)
        self.offsets = {name: self.at + k * row * len(self.r) for k, name in enumerate(names)}
        expected = self.at + row * (len(names) * len(self.r) + 2 * count * self.has_core)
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
        if not (2 <= nr <= 4097 and np.all(np.diff(self.r) > 0) and 0 <= first <= last <= lmax
                and 8 * nr * len(orders) * lmax < self.size and math.isfinite(self.time)):
            raise Refusal(f"{self.path} is damaged or cut short: it cannot hold its grid")
        self.modes = [(n, m) for m in orders for n in range(m, lmax + 1)]
        return int(core_radii)

    def field(self, name: str, r: Array, lmax: int, symmetry: int) -> Harmonics:
        """On other radii. As in MagIC, a shell of another radius ratio is shifted to fit."""
        if name not in self.offsets:
            return {}
        stored = np.fromfile(self.path, self.order + "c16", len(self.r) * len(self.modes),
                             offset=self.offsets[name]).reshape(len(self.r), -1)[::-1]
        if not np.isfinite(stored).all():
            raise Refusal(f"{self.path} has values of {name} that are not finite")
        interpolation = from_mapped_chebyshev if self.chebyshev else from_any_radii
        profiles = interpolation(self.r, r - r[0] + self.r[0]) @ stored
        return {(n, m): profile for (n, m), profile in zip(self.modes, profiles.T)
                if n <= lmax and m % symmetry == 0}
