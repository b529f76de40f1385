"""Figures of stationary chimeras, and of their tongues."""

from __future__ import annotations

from pathlib import Path
from typing import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from ... import sweeps
from ...files import Array, DataError
from ...folders import Run, Sweep, load
from ...page import Panel, Rows, wrap
from .ring import mark_verdicts, verdict_of

AMPLITUDE, FREQUENCY = "physics.force_amplitude", "physics.force_frequency"
STABLE, UNSTABLE = "#56b4e9", "#f4b6a0"


def profile(run: Run) -> Panel:
    """A stationary chimera's local order parameter Z, and the field H that drives it."""
    file = run.file("stationary.h5")
    order, field = file["local_order"].read(), file["field"].read()

    def draw(axes: Axes) -> None:
        axes.plot(order.axes["x"], order.values, label="|Z|")
        axes.plot(field.axes["x"], field.values, label="|H|")
        axes.axhline(abs(run.results["frequency"]), color="0.4", linestyle=":", label="|Ω|")
        axes.set(xlabel="x", ylim=(0, None), xlim=(0, run.case["physics.length"]))
        axes.legend()

    return Panel(draw)


def spectrum(run: Run) -> Panel:
    """A stationary chimera's discrete eigenvalues, and its essential spectrum."""
    file = run.file("stationary.h5")
    real, imaginary, parity = (file[name].read().values if name in file else np.empty(0)
                               for name in ["growth_rate", "growth_frequency", "parity"])
    decay, drift = file.attributes["fastest_decay"], file.attributes["fastest_drift"]

    def draw(axes: Axes) -> None:
        axes.plot([-decay, 0, 0, 0], [0, 0, drift, -drift], color="0.7", linewidth=3,
                  label="essential")
        for sign, name, marker in (1, "even", "o"), (-1, "odd", "s"):
            if sign in parity:
                axes.plot(real[parity == sign], imaginary[parity == sign], marker, markersize=4,
                          label=name)
        axes.set_xscale("symlog", linthresh=1e-3)  # What matters lies close to the imaginary axis.
        axes.set(xlabel="growth rate", ylabel="frequency", xlim=(-2, 1))
        axes.legend()

    return Panel(draw)


def pieces(run: Run) -> Iterator[tuple[Array, Array, bool]]:
    """Stretches of a tongue's curves: their frequencies, the force's phases, and if stable."""
    file = run.file("tongue.h5")
    frequency, phase, stable, curve = (file[name].read().values
                                       for name in ["frequency", "force_phase", "stable", "curve"])
    # Each step between two points is 1 if both are stable, 0 if not, and -1 if it is a jump.
    kinds = np.where(np.diff(curve), -1, stable[1:] * stable[:-1])
    starts = np.flatnonzero(np.diff(kinds, prepend=-2, append=-2))
    for first, last in zip(starts, starts[1:]):
        if kinds[first] >= 0:
            yield frequency[first:last + 1], phase[first:last + 1], bool(kinds[first])
    if len(frequency) == 1:
        yield frequency, phase, bool(stable[0])


def branch(run: Run) -> Panel:
    """The locked chimeras of one amplitude, by the frequency and phase of the force."""
    stretches = list(pieces(run))

    def draw(axes: Axes) -> None:
        names = {True: "stable", False: "unstable"}
        for frequency, phase, stable in stretches:
            axes.plot(frequency, phase, "C0.-" if stable else "C1.--", markersize=3,
                      label=names.pop(stable, ""))
        axes.set(xlabel="frequency of the force", ylabel="lead of the force (rad)")
        axes.legend()

    return Panel(draw, 4.8, 3.4)


def ranges_of(run: Run, only_stable: bool = True) -> list[tuple[float, float]]:
    """The separate ranges of frequency in which there are locked chimeras."""
    ranges: list[tuple[float, float]] = []
    for low, high in sorted((x.min(), x.max()) for x, _, stable in pieces(run)
                            if stable or not only_stable):
        if ranges and low <= ranges[-1][1] + 1e-7:  # A closed curve ends near its start.
            start, end = ranges.pop()
            low, high = start, max(end, high)
        ranges.append((low, high))
    return ranges


def tongue_of(runs: list[Run], title: str, simulations: list[Run]) -> Panel:
    runs = sorted(runs, key=lambda run: float(run.case[AMPLITUDE]))
    amplitudes = [run.case[AMPLITUDE] for run in runs]
    lows, highs = ([run.results[f"frequency_{end}"] for run in runs] for end in ["min", "max"])
    stable = [ranges_of(run) for run in runs]
    existing = [ranges_of(run, only_stable=False) for run in runs]
    marked = [run for run in simulations if verdict_of(run) and FREQUENCY in run.case
              and all(run.case[key] == runs[0].case[key]
                      for key in ["physics.length", "physics.phase_lag"])]

    def draw(axes: Axes) -> None:
        axes.fill_betweenx(amplitudes, lows, highs, color=UNSTABLE, linewidth=0)
        for k, ranges in enumerate(stable):
            for low, high in ranges:
                axes.plot([low, high], [amplitudes[k]] * 2, "C0", linewidth=0.8)
            for (_, low), (high, _) in zip(existing[k], existing[k][1:]):  # Gaps.
                axes.plot([low, high], [amplitudes[k]] * 2, "w", linewidth=4)
            # Neighbours are joined only if it is plain which of their ranges belong together.
            if k and len(ranges) == len(stable[k - 1]):
                for below, above in zip(stable[k - 1], ranges):
                    axes.fill_betweenx(amplitudes[k - 1:k + 1], *zip(below, above), color=STABLE,
                                       linewidth=0)
        for edge in lows, highs:
            axes.plot(edge, amplitudes, "k.-", markersize=3, linewidth=0.8)
        mark_verdicts(axes, marked, [run.case[FREQUENCY] for run in marked],
                      [run.case[AMPLITUDE] for run in marked])
        axes.set(xlabel="frequency of the force", ylabel="amplitude of the force", title=title,
                 ylim=(0, None))
        axes.legend(handles=[Patch(color=STABLE, label="stable"),
                             Patch(color=UNSTABLE, label="unstable"),
                             *axes.get_legend_handles_labels()[0]], loc="lower left")

    return Panel(draw, 4.8, 3.6)


def tongue(sweep: Sweep, also: Sequence[Path] = ()) -> Rows:
    """The Arnold tongue with its stable region, and the verdicts of any simulations."""
    runs = [run for run in sweep.runs if "frequency_min" in run.results]
    if not runs or AMPLITUDE not in sweep.keys:
        raise DataError(f"{sweep.folder} has no finished tongues in a sweep over {AMPLITUDE}")
    simulations = [run for source in map(load, also)
                   for run in (source.runs if isinstance(source, Sweep) else [source])]
    return wrap([tongue_of(line, title, simulations)
                 for title, line in sweeps.split_into_lines(runs, AMPLITUDE).items()])
