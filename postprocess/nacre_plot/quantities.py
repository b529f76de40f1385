"""Quantities derived from a run's results and keys, such as `Nu - 1`, with their errors."""

from __future__ import annotations

import ast
import math
import operator
import re
from dataclasses import dataclass, field
from typing import Any, Callable, Mapping

from .files import DataError
from .folders import Run

LONGEST = 300
NAME = re.compile(r"\w+(\.\w+|\[\d+\])*")  # Such as tracers[0].schmidt.
# Even a steady result is known no better, so a difference such as Nu - 1 can be lost in its error.
LEAST_RELATIVE_ERROR = 1e-6
OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.Pow: math.pow, ast.USub: operator.neg, ast.UAdd: operator.pos}
FUNCTIONS: dict[str, Callable[[float], float]] = {
    "sqrt": math.sqrt, "abs": math.fabs, "exp": math.exp, "log": math.log, "log10": math.log10,
    "tanh": math.tanh}
SYMBOLS = {"shell": {
    "Nu": "nusselt_outer_mean", "Re": "reynolds_mean", "Ro": "rossby_mean",
    "E": "physics.ekman", "Pr": "physics.prandtl",
    "Ra": "physics.rayleigh * (temperature_inner_mean - temperature_outer_mean)",
    "RaF": "physics.rayleigh * heat_flux_outer_mean",
    "RaQ": "RaF * (1 - 1/Nu) * E^3 / Pr^2"}}

Values = Mapping[str, float]


class Missing(DataError):
    """A name that has no value here. Another member of the sweep may have it."""


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)


@dataclass(frozen=True)
class Measurement:
    """`shifts` has the change that one standard error of each result makes to the value."""

    value: float
    shifts: dict[str, float] = field(default_factory=dict)

    @property
    def error(self) -> float:
        return math.hypot(*self.shifts.values())


def values_of(run: Run) -> dict[str, float]:
    # A parameter that the case only implies, such as ekman from ekman_2omega, is among the results.
    implied = {f"physics.{name}": run.results[name] for name in ("ekman", "rayleigh", "prandtl")
               if name in run.results}
    return {name: value for name, value in {**implied, **run.case, **run.parameters,
                                            **run.results}.items() if is_number(value)}


class Quantity:
    """A result, a key or a formula of them. The formula is only parsed, and never run as Python."""

    def __init__(self, text: str, model: str = "") -> None:
        self.text, self.model = text.strip(), model
        self.symbols = SYMBOLS.get(model, {})

    def at(self, values: Values, used: set[str] | None = None) -> float:
        """NaN where it is undefined. Adds the names that it reads to `used`."""
        read = set() if used is None else used

        def named(name: str) -> float:
            if name in values:
                read.add(name)
                return float(values[name])
            if name in self.symbols:
                return Quantity(self.symbols[name], self.model).at(values, read)
            raise Missing(name)

        def evaluate(node: ast.expr) -> float:
            if isinstance(node, ast.Constant) and is_number(node.value):
                return float(str(node.value))
            if NAME.fullmatch(ast.unparse(node)) and not isinstance(node, ast.Constant):
                return named(ast.unparse(node))
            if isinstance(node, ast.UnaryOp) and type(node.op) in OPERATORS:
                return OPERATORS[type(node.op)](evaluate(node.operand))
            if isinstance(node, ast.BinOp) and type(node.op) in OPERATORS:
                return OPERATORS[type(node.op)](evaluate(node.left), evaluate(node.right))
            if isinstance(node, ast.Call) and len(node.args) == 1 and not node.keywords \
                    and ast.unparse(node.func) in FUNCTIONS:
                return FUNCTIONS[ast.unparse(node.func)](evaluate(node.args[0]))
            raise SyntaxError

        if self.text in values:
            return named(self.text)
        if len(self.text) > LONGEST:
            raise DataError(f"a formula may have at most {LONGEST} characters")
        source = self.text.replace("^", "**").replace("\N{MINUS SIGN}", "-")
        try:
            if "#" in source or "\0" in source:
                raise SyntaxError
            value = evaluate(ast.parse(source, mode="eval").body)
        except (SyntaxError, RecursionError, MemoryError, UnicodeError):
            raise DataError(f"cannot read {self.text!r}: a formula has names, numbers, brackets, "
                            f"+ - * / ^ and {', '.join(FUNCTIONS)}") from None
        except DataError:
            raise
        except (ArithmeticError, ValueError):
            return math.nan
        return value if math.isfinite(value) else math.nan

    def of(self, run: Run) -> Measurement:
        values = values_of(run)
        used: set[str] = set()
        value = self.at(values, used)
        shifts = {}
        for name in sorted(used & run.results.keys()):
            error = max(LEAST_RELATIVE_ERROR * abs(values[name]), run.error_of(name))  # Or NaN.
            above, below = (self.at({**values, name: values[name] + step * error})
                            for step in (0.01, -0.01))
            shifts[name] = (above - below) / 0.02
        return Measurement(value, shifts)
