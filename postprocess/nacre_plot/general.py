"""Figures that suit a run of any model."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes

from .files import DataError, Slice
from .folders import Run
from .page import Panel, Rows, shade, wrap
from .words import label, owned, plain

MOST_BINS = 5000  # More than a figure has pixels across.


def outline(curve: Slice) -> Slice:
    """A long series cut down to its ends and the extremes of each bin, which look the same."""
    count = len(curve.values)
    if count <= 4 * MOST_BINS:
        return curve
    size = -(-count // MOST_BINS)
    bins = np.pad(curve.values, (0, -count % size), "edge").reshape(-1, size)
    gaps, starts = np.isnan(bins), np.arange(0, count, size)
    kept = np.unique(np.r_[0, count - 1, starts + np.where(gaps, np.inf, bins).argmin(axis=1),
                           starts + np.where(gaps, -np.inf, bins).argmax(axis=1)])
    return Slice(curve.name, curve.units, curve.values[kept], {"time": curve.axes["time"][kept]})


def history(run: Run, *names: str, quantity: str = "") -> Panel:
    """Series with the same units on one pair of axes, and the window of the averages in grey."""
    curves = [outline(run.series.field(name, "time").read()) for name in names]
    start = run.results.get("average_from")
    if start is None and run.has("mean.h5"):
        start = run.mean.attributes["average_from"]

    def draw(axes: Axes) -> None:
        for curve in curves:
            axes.plot(curve.axes["time"], curve.values, label=label(curve.name),
                      marker="." if len(curve.values) < 20 else "")
        if start is not None:
            shade(axes, start, curves[0].axes["time"][-1])
        axes.set(xlabel="time", ylabel=label(quantity or names[0], curves[0].units))
        axes.margins(x=0)
        if len(curves) > 1:
            axes.legend()

    return Panel(draw, height=2.4)


def series(run: Run, field: str | None = None) -> Rows:
    """Time series: those named, between commas, or else all."""
    names = field.split(",") if field else [name for name in run.series.names if name != "step"]
    return wrap([history(run, name) for name in names], 4 if len(names) > 9 else 3)


def table(run: Run) -> Panel:
    """The results as text."""
    if not run.results:
        raise DataError(f"{run.folder} has no series or results to draw")

    def draw(axes: Axes) -> None:
        axes.set(xlim=(0, 1), ylim=(len(run.results), -1))
        axes.set_axis_off()
        for line, (name, value) in enumerate(run.results.items()):
            axes.text(0.05, line, plain(owned(name)), va="center")
            axes.text(0.95, line, f"{value:.6g}", va="center", ha="right")

    return Panel(draw, 3.6, 0.2 * len(run.results) + 0.4)


def overview(run: Run) -> Rows:
    """The run at a glance."""
    return series(run) if run.has("series.h5") else [[table(run)]]
