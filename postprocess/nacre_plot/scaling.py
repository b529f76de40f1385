"""A power law through the members of sweeps, and its extrapolation to a real ocean."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes

from .files import DataError
from .folders import Run, load
from .page import Panel
from .power_law import fit_power_law
from .quantities import Measurement, Missing, Quantity, values_of
from .words import doubts, owned, plain, value_text

# Beyond this, the logarithm's error is far from symmetric.
MOST_RELATIVE_ERROR = 1 / 3
SPEEDS = ["Re", "reynolds_mean", "reynolds_nonzonal", "equatorial_jet", "abs(equatorial_jet)",
          "-equatorial_jet", "zonal_flow_max", "radial_flow_max"]
ROSSBY_NUMBERS = ["Ro", "rossby_mean", *(form.format(speed) for speed in SPEEDS
                                         for form in ("{}*E", "E*{}"))]


@dataclass(frozen=True)
class Target:
    """Where a law is extrapolated to."""

    name: str
    values: dict[str, float]
    speed_unit: float = math.nan  # ΩD, in m/s.


def moon_target(folder: Path) -> Target:
    run = load(folder)
    if not isinstance(run, Run) or "delta_t_rotating" not in run.results:
        raise DataError(f"--moon takes the folder of one finished run with task: regime, such as "
                        f"input/shell/moons/europa.yaml gives, and {folder} is not one")
    known = values_of(run)
    ekman, prandtl = known["ekman"], known["prandtl"]
    conducted = Quantity("ocean.density * ocean.heat_capacity * ocean.diffusivity"
                         " * delta_t_rotating / ocean.depth").at(known)
    flux_rayleigh = known["rayleigh_rotating"] * known["ocean.heat_flux"] / conducted
    numbers = {name: known[name] for name in ["ekman", "ekman_2omega", "prandtl", "radius_ratio"]
               if name in known}
    # Conduction carries a negligible part of an ocean's heat, so RaQ needs no Nusselt number.
    modified = flux_rayleigh * ekman**3 / prandtl**2
    return Target(folder.resolve().name,
                  {"RaF": flux_rayleigh, "RaQ": modified, "rayleigh_flux": flux_rayleigh,
                   "rayleigh_flux_modified": modified, **numbers,
                   **{f"physics.{name}": value for name, value in numbers.items()}},
                  known["ocean.rotation_rate"] * known["ocean.depth"])


def given_target(settings: Sequence[str]) -> Target:
    try:
        values = {name.strip(): float(value) for name, value in
                  (setting.split("=") for setting in settings)}
    except ValueError:
        raise DataError(f"--at takes NAME=NUMBER, not {' '.join(settings)}") from None
    return Target(", ".join(settings), values)


def bracketed(quantity: Quantity) -> str:
    simple = quantity.text.replace(".", "_").isidentifier()
    return quantity.text if simple else f"({quantity.text})"


class Scaling:
    """Fits y to powers of x, over those of the named runs that can be relied on."""

    def __init__(self, runs: dict[str, Run], y: Quantity, x: Sequence[Quantity]) -> None:
        self.y, self.x = y, x
        self.points: dict[str, list[Measurement]] = {}  # y, then x, of each that has logarithms.
        self.left_out = {name: reason for name, run in runs.items()
                         if (reason := self.measure(name, run))}
        self.runs = {name: run for name, run in runs.items() if name not in self.left_out}
        if len(self.runs) < len(x) + 2:
            raise DataError("; ".join([f"this fit needs {len(x) + 2} members that can be relied "
                                       f"on, and has {len(self.runs)}", *self.omissions()]))
        self.law = fit_power_law([self.points[name][0] for name in self.runs],
                                 [self.points[name][1:] for name in self.runs])

    def measure(self, name: str, run: Run) -> str:
        """Returns the reason to leave the run out, if there is one."""
        reasons, point = doubts(run), []
        for quantity in [self.y, *self.x]:
            try:
                point.append(quantity.of(run))
            except Missing as missing:
                return ", ".join([*reasons, f"no {missing}"])
            if not point[-1].value > 0:
                return ", ".join([*reasons, f"{quantity.text} is not positive"])
            if not point[-1].error < MOST_RELATIVE_ERROR * point[-1].value:
                return ", ".join([*reasons, f"{quantity.text} is within 3 errors of 0"])
        self.points[name] = point
        return ", ".join(reasons)

    def omissions(self) -> list[str]:
        return [f"left out {name}: {reason}" for name, reason in self.left_out.items()]

    def place_of(self, target: Target) -> list[float]:
        try:
            place = [quantity.at(target.values) for quantity in self.x]
        except Missing as missing:
            raise DataError(f"{target.name} gives no {missing}: fit against "
                            + ", ".join(target.values)) from None
        if not all(value > 0 for value in place):
            raise DataError(f"the variables of the fit must be positive at {target.name}")
        return place

    def report(self, target: Target | None) -> Iterator[str]:
        law = self.law
        yield (f"{owned(self.y.text)} = {math.exp(law.coefficients[0]):.6g} "
               + " ".join(f"{bracketed(x)}^{power:.6g}"
                          for x, power in zip(self.x, law.coefficients[1:])))
        for x, power, margin in zip(self.x, law.coefficients[1:], law.margins[1:]):
            yield f"  exponent of {x.text}: {power:.4g} +- {margin:.2g} (95%)"
        yield (f"  {len(self.runs)} members, chi^2 {law.misfit:.3g} a degree of freedom, "
               f"scatter beyond their errors {100 * law.scatter:.2g}%")
        yield from (f"  {line}" for line in self.omissions())
        if target:
            yield from self.extrapolation(target)

    def extrapolation(self, target: Target) -> Iterator[str]:
        place = self.place_of(target)
        estimate = np.array(self.law.predict(place))
        interval = "{:.3g}{unit} (95%: {:.3g} to {:.3g})".format
        yield f"At {target.name}, if the law holds: {self.y.text} = {interval(*estimate, unit='')}"
        if self.y.text.replace(" ", "") in ROSSBY_NUMBERS and target.speed_unit > 0:
            yield f"  which is a speed of {interval(*estimate * target.speed_unit, unit=' m/s')}"
        for k, (x, value) in enumerate(zip(self.x, place), 1):
            low, *_, high = sorted(self.points[name][k].value for name in self.runs)
            beyond = max(0, math.log10(low / value), math.log10(value / high))
            yield (f"  {x.text} = {value:.3g} is {beyond:.1f} decades beyond the members, "
                   f"which span {math.log10(high / low):.1f}")
        for key in ["physics.ekman", "physics.prandtl", "physics.radius_ratio"]:
            held = {values_of(run).get(key) for run in self.runs.values()}
            if key in target.values and len(held) == 1 and None not in held:
                yield (f"  untested: {key} is {held.pop():.3g} in every member, "
                       f"and {target.values[key]:.3g} there")

    def panel(self, target: Target | None) -> Panel:
        """With several variables, the x axis is the product of their fitted powers."""
        powers = self.law.coefficients[1:] if len(self.x) > 1 else np.ones(1)
        places = {name: [each.value for each in point[1:]] for name, point in self.points.items()}
        ends = [self.place_of(target)] if target else []

        def along(place: Sequence[float]) -> float:
            return float(np.exp(powers @ np.log(place)))

        def draw(axes: Axes) -> None:
            for names, style, label in [(list(self.runs), "o", "fitted"),
                                        (list(self.left_out), "kx", "left out")]:
                if shown := [name for name in names if name in places]:
                    axes.errorbar([along(places[name]) for name in shown],
                                  [self.points[name][0].value for name in shown],
                                  [self.points[name][0].error for name in shown],
                                  fmt=style, markersize=4, capsize=3, label=label)
            first, *_, last = sorted([*(places[name] for name in self.runs), *ends], key=along)
            path = np.geomspace(first, last, 50)
            value, low, high = np.transpose([self.law.predict(place) for place in path])
            x = [along(place) for place in path]
            slope = f"slope {self.law.coefficients[1]:.3f} ± {self.law.margins[1]:.2g}"
            axes.plot(x, value, "C1", label=slope if len(self.x) == 1 else "fit")
            axes.fill_between(x, low, high, color="C1", alpha=0.2, linewidth=0, label="95%")
            if target:
                axes.plot(along(ends[0]), self.law.predict(ends[0])[0], "C2*", markersize=10,
                          label=" " + plain(target.name))
            product = " ".join(f"{plain(bracketed(x))}$^{{{value_text(round(float(power), 3))}}}$"
                               for x, power in zip(self.x, powers))
            axes.set(xscale="log", yscale="log", ylabel=plain(owned(self.y.text)),
                     xlabel=product if len(self.x) > 1 else plain(self.x[0].text))
            axes.legend()

        return Panel(draw)
