"""Darcy flow: a solved field, or a posterior and the chains that sampled it."""

from __future__ import annotations

from dataclasses import replace
from statistics import NormalDist

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import ScalarFormatter

from .. import sweeps
from ..files import Array, DataError, File, Slice
from ..folders import Run, Sweep
from ..page import Colours, Drawing, Limits, Panel, Rows, shade, wrap
from ..sheets import MOST_POINTS, edges, sheet
from ..words import label, settings_text

MOST_WELLS = 400  # More would hide the field.
MOST_CHAINS = 6
LONGEST_NAME = 40
# By the name of a list of points: its marker, size and colour.
MARKERS = {"permeability_well": ("^", 7, "white"),
           "pressure_well": ("o", 3, "white"),
           "pump": ("X", 7, "#56b4e9"), "prediction": ("s", 5, "#009e73")}


def column(file: File, points: str, name: str) -> Array:
    """It is empty if the file has no such points."""
    return file[f"{points}_{name}"].read().values if f"{points}_{name}" in file else np.empty(0)


def site_map(file: File, data: Slice, title: str, limits: Limits | None = None,
             paths: bool = False) -> Panel:
    """A field in the user's coordinates, blank outside the aquifer, with the wells and pumps."""
    inside = data.values[np.isfinite(data.values)]
    limits = Colours.fit("", False, inside, limits).limits
    panel = sheet(data, title, limits=limits, width=3.8)

    def draw(axes: Axes) -> None:
        panel.draw(axes)
        axes.autoscale(False)
        axes.set(xlabel=label("x", file["x"].units), ylabel=label("y", file["y"].units))
        axes.ticklabel_format(style="plain", useOffset=False)
        axes.locator_params(nbins=3)
        if paths and "path_x" in file:
            x, y = (file[f"path_{axis}"].read().values for axis in "xy")
            axes.plot(x.reshape(-1, x.shape[-1]).T, y.reshape(-1, y.shape[-1]).T, color="#56b4e9",
                      linewidth=0.5)
        for points, (marker, size, colour) in MARKERS.items():
            x, y = (column(file, points, axis) for axis in "xy")
            if 0 < len(x) <= MOST_WELLS:
                axes.plot(x, y, marker, color=colour, markeredgecolor="black", markersize=size,
                          markeredgewidth=0.5, clip_on=False)

    return replace(panel, draw=draw, height=panel.height + 0.3 * title.count("\n"))


def field_map(file: File, name: str, title: str, limits: Limits | None = None) -> Panel:
    data = file[name].read_coarsely(MOST_POINTS)
    quantity = "ln k" if "permeability" in name else "head"
    return site_map(file, replace(data, name=quantity), title, limits, paths=name == "pressure")


def flow(run: Run) -> Rows:
    """The permeability, head and speed of a solve."""
    file = run.file("solution.h5")
    u, v = (file[f"velocity_{axis}"].read_coarsely(MOST_POINTS) for axis in "xy")
    speed = Slice("speed", "1", np.hypot(u.values, v.values), u.axes)
    return [[field_map(file, "ln_permeability", "Permeability"),
             field_map(file, "pressure", "Head"), site_map(file, speed, "Darcy speed")]]


def posterior(run: Run) -> Rows:
    """The posterior's means and deviations, beside the field that gave synthetic data."""
    file = run.file("mean.h5")
    truth = ([field_map(file, "reference_ln_permeability", "Reference")]
             if "reference_ln_permeability" in file else [])
    rows = [[*truth,
             field_map(file, "ln_permeability", "Posterior mean",
                       truth[0].limits if truth else None),
             field_map(file, "ln_permeability_deviation", "Posterior deviation")]]
    if "pressure" in file:
        rows.append([field_map(file, "pressure", "Posterior mean"),
                     field_map(file, "pressure_deviation", "Posterior deviation")])
    return rows


def fit(run: Run) -> Rows:
    """Each well's miss: of the posterior mean, and of what the other wells predict."""
    file = run.file("mean.h5")
    if "pressure" not in file:
        raise DataError(f"{file.path} has no residuals: raise time.steps, and run it again")
    x, y, value, error, fitted, left_out, deviation = (
        np.concatenate([column(file, points, name)
                        for points in ("pressure_well", "permeability_well")])
        for name in ("x", "y", "value", "error", "fitted", "left_out", "left_out_deviation"))
    residuals = (value - fitted) / np.where(error > 0, error, np.nan)
    misses = (value - left_out) / deviation
    head = file["pressure"].read_coarsely(MOST_POINTS)

    def draw_map(axes: Axes) -> None:
        axes.imshow(np.isfinite(head.values), "Greys", vmin=0, vmax=6, origin="lower",
                    extent=(*edges(head.axes["x"]), *edges(head.axes["y"])))
        order = np.argsort(abs(misses))
        dots = axes.scatter(x[order], y[order], 25 if len(x) <= MOST_WELLS else 4, misses[order],
                            cmap="RdBu_r", vmin=-4, vmax=4, edgecolors="0.3", linewidths=0.3)
        axes.figure.colorbar(dots, ax=axes, label="miss when left out, in deviations")
        axes.set(xlabel=label("x", file["x"].units), ylabel=label("y", file["y"].units),
                 aspect="equal")
        axes.ticklabel_format(style="plain", useOffset=False)
        axes.locator_params(nbins=3)

    def draw_quantiles(axes: Axes) -> None:
        for name, values in {"residual / error": residuals, "left out": misses}.items():
            ordered = np.sort(values[np.isfinite(values)])
            normal = [NormalDist().inv_cdf((k + 0.5) / len(ordered)) for k in range(len(ordered))]
            axes.plot(normal, ordered, ".", markersize=3, label=name)
        axes.axline((0, 0), slope=1, color="0.5", linestyle=":")
        axes.set(xlabel="normal quantile", ylabel="miss, in deviations")
        axes.legend()

    return [[Panel(draw_map, 4.8, 2.8), Panel(draw_quantiles, 3.2, 2.8)]]


def predictions(run: Run) -> Rows:
    """The posterior of each prediction and unknown parameter, with its 95% interval in grey."""
    file = run.file("draws.h5")

    def histogram(name: str) -> Panel:
        values = file[name].read().values.ravel()
        low, high = run.results[f"{name}_low"], run.results[f"{name}_high"]

        def draw(axes: Axes) -> None:
            axes.hist(values, 30, (max(values.min(), low - (high - low) / 2),
                                   min(values.max(), high + (high - low) / 2)))
            shade(axes, low, high)
            axes.set(xlabel=label(name), yticks=[])
            axes.locator_params("x", nbins=4)

        return Panel(draw, 2.4, 1.6)

    return wrap([histogram(name) for name in file.names if f"{name}_low" in run.results], 4)


def name_of(run: Run, number: int) -> str:
    text = settings_text(run.parameters)
    return text if len(text) <= LONGEST_NAME else f"member {number}"


def curves(lines: dict[str, Slice], quantity: str, goal: object = None) -> Panel:
    def draw(axes: Axes) -> None:
        for name, line in lines.items():
            axes.plot(line.axes["time"], line.values, label=name)
        if isinstance(goal, (int, float)) and goal > 0:
            axes.axhline(goal, color="0.5", linestyle=":")
        if any((line.values > 0).any() for line in lines.values()):
            axes.set_yscale("log")
            if axes.get_ylim()[1] < 10 * axes.get_ylim()[0]:
                axes.yaxis.set_major_formatter(ScalarFormatter())
                axes.yaxis.set_minor_formatter(ScalarFormatter())
        axes.set(xlabel="proposals in each chain", ylabel=quantity)
        axes.locator_params("x", nbins=4)
        if len(lines) > 1:
            axes.legend()

    return Panel(draw, 3.2, 2.5)


def convergence(run: Run) -> Rows:
    """PSRF and MPSRF, the effective sample size and the misfit as the chains go on."""
    def lines(*names: str) -> dict[str, Slice]:
        return {name.upper(): run.series[name].read() for name in names}

    return [[curves(lines("mpsrf", "psrf"), "scale reduction factor", run.case["time.until_psrf"]),
             curves(lines("effective_samples"), "least effective sample size",
                    run.case["time.until_effective_samples"]),
             curves(lines("pressure_misfit"), "rms pressure misfit")]]


def traces(run: Run) -> Rows:
    """Each chain's coefficient of the three modes that mix worst, with the burn-in in grey."""
    file = run.file("draws.h5")

    def trace(mode: int) -> Panel:
        data = file["coefficients"].read_coarsely(MOST_POINTS, mode=(mode, mode))

        def draw(axes: Axes) -> None:
            axes.plot(data.axes["proposal"], data.values[:MOST_CHAINS, :, 0].T, linewidth=0.5)
            shade(axes, 0, file.attributes["average_from"])
            axes.set(xlabel="proposals in each chain", ylabel=f"coefficient of mode {mode}")
            axes.locator_params("x", nbins=4)
            axes.margins(x=0)

        return Panel(draw, 3.2, 2.2)

    return [[trace(int(mode)) for mode in np.argsort(file["effective_samples"].read().values)[:3]]]


def chains(run: Run, time: float | None = None) -> Rows:
    """The field that each chain held at a snapshot."""
    file = run.snapshot(time)
    field = file["chain_ln_permeability"]
    fields = [replace(field.read(chain=chain), name="ln k")
              for chain in field.axes["chain"][:MOST_CHAINS]]
    values = [data.values for data in fields]
    limits = (float(np.nanmin(values)), float(np.nanmax(values)))
    return wrap([site_map(file, data, f"Chain {k}", limits) for k, data in enumerate(fields)], 4)


def overview(run: Run) -> Rows:
    """The run at a glance."""
    if run.case["task"] == "solve":
        return flow(run)
    has_maps = run.has("mean.h5")
    return ((posterior(run) if has_maps else [])
            + (fit(run) if has_maps and "misfit" in run.results else []) + convergence(run))


def comparison(sweep: Sweep) -> Rows:
    """How the members' chains converge, and their posterior means."""
    shown = sweeps.members_with(sweep, "series.h5")
    names = {name_of(run, number): run for number, run in sweep.members.items() if run in shown}
    top = [curves({name: run.series[quantity].read() for name, run in names.items()}, title)
           for quantity, title in {"psrf": "largest PSRF", "mpsrf": "MPSRF",
                                   "pressure_misfit": "rms pressure misfit"}.items()]
    return [top, *wrap([field_map(run.mean, "ln_permeability", f"Posterior mean\n{name}")
                        for name, run in names.items() if run.has("mean.h5")])]


def sweep_overview(sweep: Sweep) -> Rows:
    """The sweep at a glance."""
    if sweep.has("series.h5"):
        return comparison(sweep)
    if any("effective_permeability" in run.results for run in sweep.runs):
        return sweeps.results(sweep, "effective_permeability,iterations")
    return sweeps.results(sweep)


RUN_FIGURES: dict[str, Drawing] = {
    "overview": overview, "flow": flow, "posterior": posterior, "convergence": convergence,
    "fit": fit, "predictions": predictions, "traces": traces, "chains": chains}
SWEEP_FIGURES: dict[str, Drawing] = {"overview": sweep_overview, "convergence": comparison}
