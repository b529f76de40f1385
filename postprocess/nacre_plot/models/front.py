"""The front model's figures: the front itself, its speed, the tail's mode and curves of gain."""

from __future__ import annotations

from copy import copy
from dataclasses import replace
from typing import Sequence

import numpy as np
from matplotlib.axes import Axes

from .. import general, sweeps
from ..files import DataError, Field
from ..folders import Run, Sweep
from ..page import Drawing, Limits, Panel, Rows, wrap
from ..sheets import MOST_POINTS, sheet
from ..words import settings_text, when

FAINT = 1e-3  # A picture leaves out the rows where theta is this near its limits.
WIDE = 10.0


def active_span(theta: Field) -> tuple[float, float]:
    coarse = theta.read_coarsely(MOST_POINTS)
    x = coarse.axes["x"]
    active = x[(coarse.values * (1 - coarse.values)).max(axis=1) > FAINT]
    low, high = (active[0], active[-1]) if len(active) else (x[0], x[-1])
    margin = max(0.05 * (high - low), (2 - high + low) / 2)
    return float(low - margin), float(high + margin)


def front(run: Run, field: str = "theta", time: float | None = None,
          limits: Limits | None = None) -> Panel:
    """The front in a snapshot: theta, or its activity 4 theta (1 - theta)."""
    if field not in ("theta", "activity"):
        raise DataError(f"a front has no field {field}: give theta or activity")
    snapshot = run.snapshot(time)
    theta = snapshot["theta"]
    data = theta.read_coarsely(MOST_POINTS, x=active_span(theta))
    data = replace(data, values=np.clip(data.values, 0, 1))
    if field == "activity":
        data = replace(data, name=field, values=4 * data.values * (1 - data.values))
    return sheet(data, when(snapshot), limits=limits or (0, 1), width=WIDE, ratio=0.16)


def approach(run: Run) -> Panel:
    """The front's running speed, and the asymptotic one."""
    position = run.series.field("position", "time").read()
    times, places = position.axes["time"], position.values

    def draw(axes: Axes) -> None:
        later = times[1:]
        axes.plot(later, (places[1:] - np.interp(later / 2, times, places)) / (later / 2),
                  label="mean over the last half")
        if "speed" in run.results:
            speed, error = run.results["speed"], run.results["speed_error"]
            axes.axhline(speed, color="k", linestyle="--",
                         label=f"asymptotic: {speed:.6g} ± {error:.1g}")
        axes.set(xlabel="time", ylabel="speed")
        axes.legend(loc="lower right")

    return Panel(draw, height=2.4)


def mode(run: Run, field: str = "mode", limits: Limits | None = None) -> Panel:
    """One period of the tail's mode, or of the density, flux_x or flux_y."""
    data = run.file("mode.h5")[field].read_coarsely(MOST_POINTS)
    data = replace(data, axes=dict(zip("xy", data.axes.values())))
    panel = sheet(data, signed=field.startswith("flux"), limits=limits, ratio=1)
    return replace(panel, height=panel.height + 0.3)


def overview(run: Run) -> Rows:
    """The front, its burning rate, speed and thickness; or the mode and its speed."""
    if run.has("mode.h5"):
        return [[mode(run), mode(run, "density"), general.table(run)]]
    if not run.has("series.h5"):
        return general.overview(run)
    curves = [general.history(run, "burning_rate"), approach(run),
              general.history(run, "front_thickness", "front_extent", quantity="length")]
    fields = [[front(run, name)] for name in ("theta", "activity") if run.snapshot_paths]
    return [*fields, [replace(curve, width=WIDE / 3) for curve in curves]]


def gain(sweep: Sweep) -> Rows:
    """The gain in per cent, or else the speed, against each swept number."""
    result = "gain" if any("gain" in run.results for run in sweep.runs) else "speed"
    runs = [run for run in sweep.runs if result in run.results]
    numbers = [key for key in sweep.keys
               if all(sweeps.is_number(run.parameters[key]) for run in runs)]
    if not runs or not numbers:
        return sweeps.results(sweep, result)
    rows = []
    kinds = [settings_text({key: value for key, value in run.parameters.items()
                            if key not in numbers}) for run in runs]
    for kind in dict.fromkeys(kinds):
        alike = copy(sweep)
        alike.members = {n: run for n, run in enumerate(runs) if kinds[n] == kind}
        trends = [sweeps.trend(alike, result, key).having(title=kind) for key in numbers]
        rows += wrap([replace(trend, width=WIDE / 2, height=3.4) for trend in trends])
    return rows


def fronts(sweep: Sweep, field: str = "activity", members: Sequence[int] = ()) -> Rows:
    """The members' last snapshots, one above another."""
    return [[sweeps.headed_by_member(front(run, field), run)]
            for run in sweeps.members_with(sweep, "snapshots", members, most=4)]


def sweep_overview(sweep: Sweep) -> Rows:
    """Curves of gain or speed, and the members' fronts: those there are yet."""
    has_speed = any("speed" in run.results for run in sweep.runs)
    rows = gain(sweep) if has_speed else sweeps.results(sweep)
    return rows + fronts(sweep) if any(run.snapshot_paths for run in sweep.runs) else rows


RUN_FIGURES: dict[str, Drawing] = {
    "overview": overview, "front": front, "speed": approach, "mode": mode}
SWEEP_FIGURES: dict[str, Drawing] = {"overview": sweep_overview, "gain": gain, "fronts": fronts}
