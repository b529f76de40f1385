"""The regime diagram: the four moons and the user's runs among the boundaries of doc/oceans.md."""

from __future__ import annotations

import json
import math
from functools import partial
from pathlib import Path
from typing import Sequence

import numpy as np
from matplotlib.axes import Axes

from ...files import Array
from ...folders import Run, Sweep, load
from ...page import Panel, Rows
from ...sweeps import mark_doubtful
from ...words import doubts, plain

# The results of input/shell/moons. A test holds them, and the curves below, to the program's.
MOONS: dict[str, dict[str, float]] = json.loads(Path(__file__).with_name("moons.json").read_text())
ESTIMATES = ["rayleigh_rotating", "rayleigh_nonrotating"]


def boundaries(ekman_2omega: Array, prandtl: float = 1) -> dict[str, Array]:
    root = np.cosh(np.arccosh(1 + 2 / (np.pi**2 * ekman_2omega)**2) / 3)
    return {"onset": 3 * np.pi**4 * (0.5 + root)**2,
            "gastine": 100 * (2 * ekman_2omega)**(-12 / 7),
            "rossby": prandtl / ekman_2omega**2}


def place_of(run: Run) -> tuple[float, list[float], float] | None:
    """Its ekman_2omega, its one or two Rayleigh numbers and its Prandtl number, if it has any."""
    case, results = run.case, run.results
    if ESTIMATES[0] in results:
        return results["ekman_2omega"], [results[name] for name in ESTIMATES], results["prandtl"]
    ekman = case.get("physics.ekman_2omega", case.get("physics.ekman", math.inf) / 2)
    # With a fixed flux, the contrast that Ra should be built on is a result.
    inner, outer = (results.get(f"temperature_{wall}_mean",
                                results.get(f"temperature_{wall}", math.nan))
                    for wall in ["inner", "outer"])
    rayleigh = case.get("physics.rayleigh", results.get("rayleigh", 0)) * (inner - outer)
    return (ekman, [rayleigh], case["physics.prandtl"]) if rayleigh > 0 and ekman < math.inf \
        else None


def own_onset(run: Run) -> float | None:
    """The Ra at which its own shell starts to convect, if it has found that."""
    fixed_flux = any(f"{wall}.heat_flux" in run.case for wall in ["inner", "outer"])
    if fixed_flux or "rayleigh_critical" not in run.results:
        return run.results.get("boundary_shell")
    contrast: float = run.case["inner.temperature"] - run.case["outer.temperature"]
    return run.results["rayleigh_critical"] * contrast


def draw_diagram(axes: Axes, groups: list[tuple[str, list[Run]]], over_onset: bool) -> None:
    def scaled(ekman: Array | float, rayleigh: Array | Sequence[float]) -> Array:
        values: Array = np.asarray(rayleigh)
        return values / boundaries(np.asarray(ekman))["onset"] if over_onset else values

    places = {run: place for _, runs in groups for run in runs if (place := place_of(run))}
    ekmans = [1e-12, 1e-3] + [place[0] for place in places.values()]
    prandtls = [moon["prandtl"] for moon in MOONS.values()] + [at[2] for at in places.values()]
    ekman = np.geomspace(min(ekmans) / 10, max(ekmans) * 10, 100)
    low, high = boundaries(ekman, min(prandtls)), boundaries(ekman, max(prandtls))
    axes.loglog(ekman, scaled(ekman, low["onset"]), "k", label="onset in a plane layer")
    axes.plot(ekman, scaled(ekman, low["gastine"]), "k--", label="Ra = 100 (2E)$^{-12/7}$")
    axes.fill_between(ekman, scaled(ekman, low["rossby"]), scaled(ekman, high["rossby"]),
                      color="0.8",
                      label=f"Ra = Pr/E², Pr {min(prandtls):.3g} to {max(prandtls):.3g}")
    for name, moon in MOONS.items():
        at = moon["ekman_2omega"]
        axes.plot([at, at], scaled(at, [moon[law] for law in ESTIMATES]), linewidth=4,
                  label=name.title())
    for number, (name, runs) in enumerate(groups):
        shown = [places[run] for run in runs if run in places]
        # NaN lifts the pen between runs, and leaves a bar between an ocean's two estimates.
        x = [value for at, ras, _ in shown for value in [at] * len(ras) + [math.nan]]
        y = [value for at, ras, _ in shown for value in [*scaled(at, ras), math.nan]]
        left_out = len(runs) - len(shown)
        axes.plot(x, y, marker="osD^v"[number % 5], markersize=4, color="black",
                  markerfacecolor="white", linewidth=0.8,
                  label=" " + name + f" ({left_out} without a finite E or Ra > 0)" * bool(left_out))
    onsets = [(moon["ekman_2omega"], moon["boundary_shell"]) for moon in MOONS.values()]
    onsets += [(place[0], onset) for run, place in places.items() if (onset := own_onset(run))]
    axes.plot([at for at, _ in onsets], [scaled(at, [onset])[0] for at, onset in onsets], "k_",
              markersize=9, label="onset in its own shell")
    doubtful = [place for run, place in places.items() if doubts(run)]
    mark_doubtful(axes, [at for at, _, _ in doubtful],
                  [scaled(at, ras)[0] for at, ras, _ in doubtful])
    axes.set(xlabel="Ekman number E = ν/(2ΩD²)", xlim=ekman[[0, -1]],
             ylabel="Ra over a plane layer's onset" if over_onset else "Rayleigh number Ra")
    if not over_onset:
        axes.legend(loc="upper right", fontsize=7)


def regime(source: Run | Sweep, also: Sequence[Path] = ()) -> Rows:
    """The regime diagram. An ocean is a bar between its two estimates of Ra."""
    groups = [(plain(each.folder.resolve().name), [each] if isinstance(each, Run) else each.runs)
              for each in [source, *map(load, also)]]
    return [[Panel(partial(draw_diagram, groups=groups, over_onset=over_onset), 4.8, 4.0)
             for over_onset in [False, True]]]
