"""Figures of task evolve."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes

from ...files import Array, File
from ...folders import Run
from ...page import Limits, Panel, evenly_picked, shade
from ...words import when

MOST_STRINGS, MOST_POINTS, MOST_DOTS, MOST_CURVES = 100, 200_000, 20_000, 5


def long_strings(file: File) -> list[Array]:
    """The longest, each as rows of x, y and z, with NaN where it crosses a face of the box."""
    firsts, links = file["first_link"].read().values, file["links"].read().values
    chosen = np.flatnonzero(2 * links >= file.attributes["long_length"])
    chosen = chosen[np.argsort(-links[chosen], kind="stable")][:MOST_STRINGS]
    share = min(1, MOST_POINTS / max(1, links[chosen].sum()))
    positions, paths = file["position"], []
    for k in chosen:
        span = (firsts[k], firsts[k] + links[k] - 1)
        path = positions.read_coarsely(max(3, int(share * links[k])), link=span).values
        path = np.vstack([path, path[:1]])
        jumps = np.abs(np.diff(path, axis=0)).max(axis=1) > file.attributes["side"] / 2
        paths.append(np.insert(path, np.flatnonzero(jumps) + 1, np.nan, axis=0))
    return paths


def network(run: Run, time: float | None = None, limits: Limits | None = None) -> Panel:
    """The box seen along z: long strings in colour, and a sample of all links in grey."""
    file = run.snapshot(time)
    paths, dots = long_strings(file), file["position"].read_coarsely(MOST_DOTS).values
    ends = limits or (0, file.attributes["side"])

    def draw(axes: Axes) -> None:
        axes.plot(dots[:, 0], dots[:, 1], ",", color="0.7", rasterized=True)
        for path in paths:
            axes.plot(path[:, 0], path[:, 1], linewidth=0.4, rasterized=True)
        axes.set(xlim=ends, ylim=ends, xlabel="x (δ)", ylabel="y (δ)", title=when(file),
                 aspect="equal")

    return Panel(draw, 4, 4, limits=ends)


def some_snapshots(run: Run) -> list[File]:
    """Spread evenly, and ending with the last."""
    last = run.snapshot()
    return [*map(File, evenly_picked(run.snapshot_paths, MOST_CURVES)[:-1]), last]


def fractal(run: Run) -> Panel:
    """Length along the long strings against distance, with the fit's range in grey."""
    files = some_snapshots(run)
    curves = [file["distance"].read() for file in files]

    def draw(axes: Axes) -> None:
        for file, curve in zip(files, curves):
            exponent = file.attributes["fractal_exponent"]
            axes.plot(curve.values, curve.axes["arc_length"], ".-", markersize=3,
                      label=when(file) + (f", n = {exponent:.2f}" if exponent > 0 else ""))
        shade(axes, run.case["output.fit_from"], run.case["output.fit_to"])
        axes.set(xlabel="rms distance D (δ)", ylabel="length L (δ)")
        if any((curve.values > 0).any() for curve in curves):
            axes.set(xscale="log", yscale="log")
        else:
            axes.text(0.5, 0.5, "no long strings", ha="center", transform=axes.transAxes)
        axes.legend()

    return Panel(draw, 4, 3.6)


def loops(run: Run) -> Panel:
    """The number of loops in a unit of volume and of length."""
    files = some_snapshots(run)
    counts = [file["loops"].read() for file in files]

    def draw(axes: Axes) -> None:
        for file, count in zip(files, counts):
            least, filled = count.axes["loop_size"], count.values > 0
            widths = np.minimum(2 * least, file.attributes["long_length"]) - least
            density = count.values / widths / file.attributes["side"]**3
            axes.plot(np.sqrt(least * (least + widths))[filled], density[filled], "o-",
                      markersize=3, label=when(file))
        axes.set(xlabel="length of loop (δ)", ylabel="loops (δ⁻⁴)")
        if any(count.values.any() for count in counts):
            axes.set(xscale="log", yscale="log")
        axes.legend()

    return Panel(draw, 4, 3.6)
