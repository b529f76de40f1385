"""Figures that suit a sweep of any model."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter

from .files import DataError
from .folders import Run, Sweep
from .page import WARNING_COLOUR, Panel, Rows, evenly_picked, wrap
from .words import doubts, label, plain, settings_text, value_text

MOST_RESULTS = 6


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)


def choose_key(sweep: Sweep, against: str | None) -> str:
    """The key that was asked for, or else the one with the most values, numbers first."""
    if against and against not in sweep.keys:
        raise DataError(f"{sweep.folder} does not sweep {against}: it sweeps "
                        + ", ".join(sweep.keys))
    return against or max(sweep.keys, key=lambda key: (
        all(is_number(run.parameters[key]) for run in sweep.runs),
        len({str(run.parameters[key]) for run in sweep.runs})))


def split_into_lines(runs: list[Run], key: str) -> dict[str, list[Run]]:
    """Groups runs by their other keys, except those that only follow `key`, as in a zip."""
    def count(*keys: str) -> int:
        return len({str([run.parameters[name] for name in keys]) for run in runs})

    others = [other for other in runs[0].parameters if count(key, other) > count(key)]
    lines: dict[str, list[Run]] = {}
    for run in runs:
        name = settings_text({other: run.parameters[other] for other in others})
        lines.setdefault(name, []).append(run)
    return lines


def members_with(sweep: Sweep, file: str, members: Sequence[int] = (), most: int = 7) -> list[Run]:
    """Those asked for, or else as many as fit, evenly spread over those that have the file."""
    if absent := [number for number in members if number not in sweep.members]:
        raise DataError(f"{sweep.folder} has no member {absent[0]} that has started")
    runs = [run for run in sweep.runs if run.has(file)]
    if not members and not runs:
        raise DataError(f"no member of {sweep.folder} has a {file} yet")
    return [sweep.members[number] for number in members] or evenly_picked(runs, most)


def headed_by_member(panel: Panel, run: Run) -> Panel:
    def draw(axes: Axes) -> None:
        panel.draw(axes)
        axes.set_title("\n".join([settings_text(run.parameters, "\n"), *doubts(run)]),
                       color=WARNING_COLOUR if doubts(run) else "black")

    return replace(panel, draw=draw, height=panel.height + 0.15 * len(run.parameters))


def spans(values: Sequence[float], factor: float) -> bool:
    return min(values) > 0 and max(values) >= factor * min(values)


def mark_doubtful(axes: Axes, x: Sequence[Any], y: Sequence[float]) -> None:
    if x:
        axes.plot(x, y, "kx", markersize=8, zorder=5, label="not to be relied on")


def trend(sweep: Sweep, result: str, key: str) -> Panel:
    runs = [run for run in sweep.runs if result in run.results]
    if not runs:
        known = dict.fromkeys(name for run in sweep.runs for name in run.results)
        raise DataError(f"no member of {sweep.folder} has the result {result}: they have "
                        + ", ".join(known))
    numeric = all(is_number(run.parameters[key]) for run in runs)
    if numeric:
        runs.sort(key=lambda run: float(run.parameters[key]))

    def points(some: list[Run]) -> tuple[list[Any], list[float]]:
        return ([run.parameters[key] if numeric else value_text(run.parameters[key])
                 for run in some], [run.results[result] for run in some])

    def draw(axes: Axes) -> None:
        for name, line in split_into_lines(runs, key).items():
            errors = np.array([run.error_of(result) for run in line])
            axes.errorbar(*points(line), None if np.isnan(errors).all() else errors, label=name,
                          fmt="o-" if numeric else "o", markersize=4, capsize=3)
        mark_doubtful(axes, *points([run for run in runs if doubts(run)]))
        x, y = points(runs)
        if numeric and spans(x, 10):
            axes.set_xscale("log")
            axes.xaxis.set_minor_formatter(NullFormatter())
        elif numeric:
            axes.locator_params("x", nbins=5)
        else:
            axes.margins(x=0.2)
        axes.set(xlabel=plain(key), ylabel=label(result),
                 yscale="log" if spans(y, 100) else "linear")
        if 0 < len(axes.get_legend_handles_labels()[1]) <= 10:
            axes.legend()

    return Panel(draw)


def results(sweep: Sweep, field: str | None = None, against: str | None = None) -> Rows:
    """Results, between commas, against a swept key, with their standard errors."""
    known = list(dict.fromkeys(name for run in sweep.runs for name in run.results))
    means = [name for name in known if name.endswith("_mean")]
    varying = [name for name in means or known
               if len({run.results.get(name) for run in sweep.runs}) > 1]
    names = field.split(",") if field else (varying or means or known)[:MOST_RESULTS]
    if not names:
        raise DataError(f"no member of {sweep.folder} has results: see `nacre status`")
    key = choose_key(sweep, against)
    return wrap([trend(sweep, name, key) for name in names])
