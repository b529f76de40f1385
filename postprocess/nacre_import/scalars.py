"""Temperature and composition: their walls, sources and conductive states."""

from __future__ import annotations

import math

import numpy as np

from nacre_plot.quantities import Quantity

from . import Refusal
from .settings import Settings
from .spectral import Array, radial_derivative

WALLS = {"inner": "bot", "outer": "top"}
MEAN = (0, 0)


def diffusivity_formula(s: Settings) -> str:
    """Those of MagIC's profiles that are not uniform in a Boussinesq fluid."""
    base, top = s.rstrat[0], s.rstrat[0] + s.thickstrat[0]
    if s.nvardiff == 4:
        return f"(1 - 0.4469*(r/{s.outer!r})^2)/0.5531"
    if s.nvardiff == 6 and base > s.inner:
        return f"(5.5 - 4.5*tanh(100*(r - {base!r})))*(0.55 + 0.45*tanh(100*(r - {top!r})))"
    return f"0.55 + 0.45*tanh(30*(r - {base!r}))" if s.nvardiff == 7 and base > s.inner else ""


class Scalar:
    """`suffix` is MagIC's: s or xi. `walls` has coefficients of harmonics whose mean square is 1:
    of the value, or where `is_flux`, of the outward flux."""

    def __init__(self, s: Settings, suffix: str) -> None:
        self.suffix = suffix
        self.name = "temperature" if suffix == "s" else "composition"
        self.diffusivity = diffusivity_formula(s) if suffix == "s" else ""
        self.is_flux = {wall: s.values[f"k{end}{suffix}"] == 2 for wall, end in WALLS.items()}
        self.walls = {wall: self.read_wall(s, wall) for wall in WALLS}
        strength, prandtl = (s.epsc0, s.pr) if suffix == "s" else (s.epscxi0, s.sc)
        self.source: float = strength * prandtl
        if not any(self.is_flux.values()):  # MagIC then ignores the means that are given.
            self.walls["inner"][MEAN], self.walls["outer"][MEAN] = 1, 0
        elif all(self.is_flux.values()):
            self.balance(s, strength)

    def conductivity(self, r: float) -> float:
        return Quantity(self.diffusivity or "1").at({"r": r})

    def read_wall(self, s: Settings, wall: str) -> dict[tuple[int, int], complex]:
        name = f"{self.suffix}_{WALLS[wall]}"
        factor = -self.conductivity(getattr(s, wall)) if self.is_flux[wall] else 1
        modes = {MEAN: 0j}
        for degree, order, real, imaginary in np.reshape(s.values[name], (-1, 4)).tolist():
            n, m = int(degree), int(order)
            if not (real or imaginary):
                continue
            if not 0 <= m <= n <= s.lmax or m % s.symmetry:
                s.notes.append(f"{name}: the grid lacks l = {n}, m = {m}, so MagIC ignores it too")
            else:
                modes[n, m] = factor * complex(real, imaginary if m else 0)
        return modes

    def balance(self, s: Settings, strength: float) -> None:
        """Between two fluxes, MagIC finds the source, or a flux if the source is marked ±1."""
        volume = (s.outer**3 - s.inner**3) / 3
        inner, outer = (self.walls[wall][MEAN].real for wall in WALLS)
        if strength == 0:
            self.source = (s.outer**2 * outer - s.inner**2 * inner) / volume
        elif strength == -1 and outer == 0:
            self.walls["inner"][MEAN] = -self.source * volume / s.inner**2
        elif strength == 1 and inner == 0 and math.isclose(abs(outer), self.conductivity(s.outer)):
            self.walls["outer"][MEAN] = self.source * volume / s.outer**2
        elif not math.isclose(s.outer**2 * outer, s.inner**2 * inner + self.source * volume,
                              rel_tol=1e-6):
            raise Refusal(f"{self.suffix}_top and {self.suffix}_bot: the {self.name}'s fluxes "
                          "do not balance its source, so it would drift for ever")

    def conduction(self, r: Array) -> Array:
        """On Chebyshev radii. Between two fluxes, it is 0 on the outer wall."""
        derivative = radial_derivative(len(r))
        flux = -np.array([self.conductivity(radius) for radius in r])[:, None] * derivative
        matrix, right = derivative @ (r[:, None]**2 * flux), self.source * r**2
        for row, wall in zip((0, -1), WALLS):
            matrix[row] = flux[row] if self.is_flux[wall] else np.eye(len(r))[row]
            right[row] = self.walls[wall][MEAN].real
        if all(self.is_flux.values()):
            matrix[-1], right[-1] = np.eye(len(r))[-1], 0
        profile: Array = np.linalg.solve(matrix, right)
        return profile
