"""The tdgl model's lattices, the spread of its paths, and what control variates gain."""

from __future__ import annotations

from typing import Sequence

import numpy as np
from matplotlib.axes import Axes

from .. import general, sheets, sweeps
from ..files import DataError, Slice
from ..folders import Run, Sweep
from ..page import Drawing, Limits, Panel, Rows
from ..words import label, plain, value_text, when

OBSERVABLES = "point_magnetization,magnetization,time_averaged_magnetization"
REDUCTION = "_variance_reduction"
MOST_DOTS = 2000


def lattice(run: Run, time: float | None = None, limits: Limits | None = None) -> Panel:
    """The first path's field in a snapshot."""
    snapshot = run.snapshot(time)
    phi = snapshot.field("phi", "path", "y", "x").read_coarsely(sheets.MOST_POINTS, path=(0, 0))
    plane = Slice("φ", phi.units, phi.values[0], {name: phi.axes[name] for name in "yx"})
    title = when(snapshot) + (", first path" if run.case["paths"] > 1 else "")
    return sheets.sheet(plane, title, signed=True, limits=limits, width=4)


def table_name(run: Run) -> str:
    return "database.h5" if run.case["task"] == "database" else "paths.h5"


def read_paths(run: Run, name: str) -> Slice:
    return run.file(table_name(run)).field(name, "path", "theta").read()


def histogram(run: Run, name: str) -> Panel:
    paths = read_paths(run, name)
    bins = np.histogram_bin_edges(paths.values, min(60, 2 + int(len(paths.values)**0.5)))

    def draw(axes: Axes) -> None:
        for theta, values in zip(paths.axes["theta"], paths.values.T):
            axes.stairs(*np.histogram(values, bins), label=f"θ = {theta:g}", linewidth=1.2)
        axes.set(xlabel=label(name), ylabel="paths")
        axes.legend(loc="upper left")

    return Panel(draw)


def histograms(run: Run, field: str = OBSERVABLES) -> Rows:
    """How observables, between commas, are spread over the paths at each theta."""
    return [[histogram(run, name) for name in field.split(",")]]


def scatter(run: Run, name: str) -> Panel:
    paths = read_paths(run, name)
    (theta, *controls), (ours, *theirs) = paths.axes["theta"], paths.values[:MOST_DOTS].T
    estimate, alone = (f"{run.results[key]:.4f} ± {run.error_of(key):.2g}"
                       for key in (name, f"plain_{name}"))

    def draw(axes: Axes) -> None:
        for control, values in zip(controls, theirs):
            axes.plot(values, ours, ".", markersize=3, label=f"θ = {control:g}")
        axes.set(xlabel="the same path at a control", ylabel=f"at θ = {theta:g}",
                 title=f"{label(name)}\n{estimate} (plain: {alone})")
        axes.legend()

    return Panel(draw, height=3.4)


def controls(run: Run, field: str = OBSERVABLES) -> Rows:
    """An estimate's paths against the same paths at each control."""
    if "database_paths" not in run.results:
        raise DataError(f"{run.folder} is not a finished run of task estimate")
    return [[scatter(run, name) for name in field.split(",")]]


def overview(run: Run) -> Rows:
    """Series, the lattice and the paths, or an estimate's controls: those there are yet."""
    if "database_paths" in run.results:
        return controls(run)
    spread = histograms(run) if run.has(table_name(run)) else []
    if run.case["task"] != "evolve":
        return spread or [[general.table(run)]]
    means = "magnetization", "time_averaged_magnetization"
    series = [general.history(run, *means), general.history(run, "mean_square")]
    return [series + ([lattice(run)] if run.snapshot_paths else []), *spread]


def finished_estimates(sweep: Sweep) -> list[Run]:
    return [run for run in sweep.runs if "database_paths" in run.results]


def reduction(runs: list[Run], name: str, key: str) -> Panel:
    """An infinite reduction, at a control's own theta, leaves a gap."""
    if all(sweeps.is_number(run.parameters[key]) for run in runs):
        runs = sorted(runs, key=lambda run: float(run.parameters[key]))
    curves: dict[str, list[tuple[float | str, float]]] = {}
    for line, members in sweeps.split_into_lines(runs, key).items():
        for run in members:
            singles = run.file("paths.h5").field(name + REDUCTION, "control").read()
            ratios = {f"control at {theta:g}": ratio
                      for theta, ratio in zip(singles.axes["control"], singles.values)}
            if len(ratios) > 1:
                ratios["all controls"] = run.results.get(name + REDUCTION, np.inf)
            x = run.parameters[key]
            for which, ratio in ratios.items():
                curves.setdefault(f"{which}, {line}".removesuffix(", "), []).append(
                    (x if sweeps.is_number(x) else value_text(x), ratio))

    def draw(axes: Axes) -> None:
        for which, points in curves.items():
            axes.plot(*zip(*points), "o-", markersize=4, label=which)
        axes.set(xlabel=plain(key), ylabel="variance reduction", yscale="log", title=label(name))
        axes.legend()

    return Panel(draw)


def reductions(sweep: Sweep, field: str = OBSERVABLES, against: str | None = None) -> Rows:
    """Variance reduction against a swept key, with each control alone and with all."""
    if not (runs := finished_estimates(sweep)):
        raise DataError(f"no member of {sweep.folder} is a finished run of task estimate")
    return [[reduction(runs, name, sweeps.choose_key(sweep, against)) for name in field.split(",")]]


def lattices(sweep: Sweep, members: Sequence[int] = (), limits: Limits | None = None) -> Rows:
    """The members' last fields side by side."""
    return [[sweeps.headed_by_member(lattice(run, limits=limits), run)
             for run in sweeps.members_with(sweep, "snapshots/", members, most=4)]]


def trend(sweep: Sweep, name: str) -> Panel:
    """An order parameter that falls to 0 is still wanted on a linear scale."""
    return sweeps.trend(sweep, name, sweeps.choose_key(sweep, None)).having(yscale="linear")


def sweep_overview(sweep: Sweep) -> Rows:
    """The observables, and then an estimate's variance reduction or the lattices."""
    if finished_estimates(sweep):
        return [[trend(sweep, name) for name in OBSERVABLES.split(",")], *reductions(sweep)]
    if any(run.snapshot_paths and run.results for run in sweep.runs):
        names = "magnetization", "time_averaged_magnetization", "mean_square"
        return [[trend(sweep, name) for name in names], *lattices(sweep)]
    return sweeps.results(sweep)


RUN_FIGURES: dict[str, Drawing] = {
    "overview": overview, "lattice": lattice, "paths": histograms, "controls": controls}
SWEEP_FIGURES: dict[str, Drawing] = {
    "overview": sweep_overview, "reduction": reductions, "lattices": lattices}
