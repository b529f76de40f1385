"""Fits of y = c x₁^a₁ x₂^a₂ … to measurements that have errors."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, Sequence

import numpy as np

from .files import Array, DataError
from .quantities import LEAST_RELATIVE_ERROR, Measurement


def student(freedom: int) -> float:
    """The half-width that holds 95% of Student's t. With t = √n tan θ, its density is cosⁿ⁻¹ θ."""
    edges = np.linspace(0, np.pi / 2, 4001)
    mass = np.append(0, np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2)**(freedom - 1)))
    return math.sqrt(freedom) * math.tan(np.interp(0.95 * mass[-1], mass, edges))


@dataclass(frozen=True)
class PowerLaw:
    coefficients: Array  # ln c, then the exponents.
    covariance: Array
    misfit: float  # χ² for each degree of freedom, from the measurements' errors alone.
    scatter: float  # The rms in ln y that those errors do not explain.
    coverage_factor: float  # So many standard errors make a 95% interval.

    @property
    def margins(self) -> Array:
        """Half-widths of the coefficients' 95% intervals."""
        margins: Array = self.coverage_factor * np.sqrt(np.diag(self.covariance))
        return margins

    def predict(self, x: Sequence[float]) -> tuple[float, float, float]:
        """What a further measurement at x would give, and the ends of its 95% interval."""
        row = np.append(1, np.log(x))
        margin = self.coverage_factor * math.sqrt(row @ self.covariance @ row + self.scatter**2)
        with np.errstate(over="ignore"):
            value, low, high = np.exp(row @ self.coefficients + np.array([0, -margin, margin]))
        return value, low, high


def residual_variance(y: Measurement, x: Sequence[Measurement], exponents: Array) -> float:
    """Of ln y − Σ a ln x. The error of a result that is on both sides counts once."""
    terms = [(1.0, y), *zip(-exponents, x)]
    names = sorted({name for _, term in terms for name in term.shifts})
    shifts = [sum(power * term.shifts.get(name, 0) / term.value for power, term in terms)
              for name in names]
    return max(LEAST_RELATIVE_ERROR, math.hypot(*shifts))**2


def fit_power_law(y: Sequence[Measurement], x: Sequence[Sequence[Measurement]]) -> PowerLaw:
    """Weighted least squares in the logarithms. x[i] has the variables of y[i]."""
    design = np.log([[math.e, *(each.value for each in row)] for row in x])
    target = np.log([each.value for each in y])
    freedom = len(y) - design.shape[1]
    if np.linalg.svd(design[:, 1:] - design[:, 1:].mean(axis=0), compute_uv=False)[-1] < 1e-4:
        raise DataError("the variables of a fit must each vary, and not as powers of one another")

    def solve(variances: Array) -> tuple[Array, Array, float]:
        weights = variances**-0.5
        inverse: Any = np.linalg.pinv(design * weights[:, None])
        coefficients = inverse @ (target * weights)
        misfit = np.sum(((target - design @ coefficients) * weights)**2) / freedom
        return coefficients, inverse @ inverse.T, float(misfit)

    coefficients = solve(np.ones(len(y)))[0]
    for _ in range(3):  # The weights depend on the exponents, through the errors of x.
        variances = np.array([residual_variance(*point, coefficients[1:]) for point in zip(y, x)])
        coefficients, covariance, misfit = solve(variances)
        # No power law is exact. Add the least scatter that brings χ² down to its expected value.
        low, scatter = 0.0, float(np.std(target, ddof=design.shape[1])) if misfit > 1 else 0.0
        while scatter - low > 1e-3 * scatter:
            middle = (low + scatter) / 2
            too_little = solve(variances + middle**2)[2] > 1
            low, scatter = (middle, scatter) if too_little else (low, middle)
        coefficients, covariance, left = solve(variances + scatter**2)
    # Points that happen to line up do not make the interval narrower than their errors allow.
    return PowerLaw(coefficients, covariance, misfit, scatter,
                    max(1.96, student(freedom) * math.sqrt(left)))
