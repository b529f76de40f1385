"""Figures that suit a sweep of any model."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter

from .files import DataError
from .folders import Run, Sweep, load
from .page import WARNING_COLOUR, Panel, Rows, evenly_picked, wrap
from .quantities import Measurement, Missing, Quantity, is_number as is_number
from .scaling import Scaling, given_target, moon_target
from .words import MODEL_SPEEDS, doubts, label, owned, plain, printable, settings_text, value_text

MOST_RESULTS = 6


def measured(sweep: Sweep, text: str) -> dict[Run, Measurement]:
    """A result or a formula, in each member that has all its parts."""
    found, lacking = {}, text
    for run in sweep.runs:
        try:
            found[run] = Quantity(text, sweep.model).of(run)
        except Missing as missing:
            lacking = str(missing)
    if not found:
        known = dict.fromkeys(name for run in sweep.runs for name in run.results)
        raise DataError(f"no member of {sweep.folder} has the result {lacking}: it sweeps "
                        f"{', '.join(sweep.keys)}, and they have {', '.join(known)}")
    return found


def choose_key(sweep: Sweep, against: str | None) -> str:
    """The key or formula that was asked for, or else the key with most values, numbers first."""
    if against and against not in sweep.keys \
            and len({each.value for each in measured(sweep, against).values()}) < 2:
        raise DataError(f"{against} does not vary in {sweep.folder}: it sweeps "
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


def axis_label(sweep: Sweep, text: str) -> str:
    if text in MODEL_SPEEDS:
        return label(text, "m/s")
    return label(text) if any(text in run.results for run in sweep.runs) else plain(owned(text))


def trend(sweep: Sweep, result: str, key: str, log: str | None = None) -> Panel:
    """`result` and `key` may be formulas. `log` names the logarithmic axes."""
    y = measured(sweep, result)
    x: dict[Run, Any] = {run: run.parameters[key] for run in y} if key in sweep.keys else {
        run: each.value for run, each in measured(sweep, key).items() if is_number(each.value)}
    runs = [run for run in y if run in x and is_number(y[run].value)]
    numeric = all(is_number(x[run]) for run in runs)
    if "x" in (log or "") and not numeric:
        raise DataError(f"{key} is not a number, so its axis cannot be logarithmic")
    runs = [run for run in runs if ("x" not in (log or "") or x[run] > 0)
            and ("y" not in (log or "") or y[run].value > 0)]
    if not runs:
        raise DataError(f"in no member of {sweep.folder} are {result} and {key} "
                        + ("positive" if log not in (None, "none") else "defined"))

    def points(some: list[Run]) -> tuple[list[Any], list[float]]:
        return ([x[run] if numeric else value_text(x[run]) for run in some],
                [y[run].value for run in some])

    def draw(axes: Axes) -> None:
        lines = split_into_lines(runs, key if key in sweep.keys else choose_key(sweep, None))
        for name, line in lines.items():
            if numeric:
                line.sort(key=lambda run: float(x[run]))
            errors = np.array([y[run].error if any(run.error_of(part) >= 0 for part in
                                                   y[run].shifts) else np.nan for run in line])
            axes.errorbar(*points(line), None if np.isnan(errors).all() else errors, label=name,
                          fmt="o-" if numeric else "o", markersize=4, capsize=3)
        mark_doubtful(axes, *points([run for run in runs if doubts(run)]))
        across, up = points(runs)
        if "x" in log if log else numeric and spans(across, 10):
            axes.set_xscale("log")
            if spans(across, 10):
                axes.xaxis.set_minor_formatter(NullFormatter())
        elif numeric:
            axes.locator_params("x", nbins=5)
        else:
            axes.margins(x=0.2)
        axes.set(xlabel=plain(owned(key)), ylabel=axis_label(sweep, result),
                 yscale="log" if ("y" in log if log else spans(up, 100)) else "linear")
        if len(runs) < len(y):
            axes.set_title(f"{len(y) - len(runs)} not shown: undefined, or not positive")
        if 0 < len(axes.get_legend_handles_labels()[1]) <= 10:
            axes.legend()

    return Panel(draw)


def pooled(sweep: Sweep, members: Sequence[int], also: Sequence[Path]) -> dict[str, Run]:
    """The members asked for, or else all, and the runs in other folders: each once, by name."""
    if members:
        members_with(sweep, "summary.json", members)
    runs = {f"member {number}": sweep.members[number] for number in members or sweep.members}
    for other in map(load, also):
        for run in [other] if isinstance(other, Run) else other.members.values():
            if not any(run.folder.samefile(known.folder) for known in runs.values()):
                runs[str(run.folder)] = run
    return runs


def results(sweep: Sweep, field: str | None = None, against: str | None = None,
            log: str | None = None, fit: bool = False, members: Sequence[int] = (),
            also: Sequence[Path] = (), at: Sequence[str] = (), moon: Path | None = None) -> Rows:
    """Results or formulas, between commas, with their standard errors and any power law."""
    known = list(dict.fromkeys(name for run in sweep.runs for name in run.results))
    means = [name for name in known if name.endswith("_mean")]
    varying = [name for name in means or known
               if len({run.results.get(name) for run in sweep.runs}) > 1]
    names = field.split(",") if field else (varying or means or known)[:MOST_RESULTS]
    if not names:
        raise DataError(f"no member of {sweep.folder} has results: see `nacre status`")
    if not (fit or at or moon):
        if members or also or "," in (against or ""):
            raise DataError("--members, --also and a list after --against go with --fit")
        key = choose_key(sweep, against)
        return wrap([trend(sweep, name.strip(), key, log) for name in names])

    if not field or log not in (None, "xy") or (at and moon):
        raise DataError("a fit needs --field, has logarithmic axes, and takes --at or --moon")
    if moon and owned(field) != field:
        raise DataError("speeds that end in _si are the model's: for the moon's, fit Ro")
    variables = (against or choose_key(sweep, None)).split(",")
    for text in [*names, *variables]:
        measured(sweep, text)
    target = moon_target(moon) if moon else given_target(at) if at else None
    fits = [Scaling(pooled(sweep, members, also), Quantity(name, sweep.model),
                    [Quantity(text, sweep.model) for text in variables]) for name in names]
    print(printable("\n".join(line for each in fits for line in each.report(target))))
    return wrap([each.panel(target) for each in fits])
