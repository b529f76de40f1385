"""Darcy flow: a solved field, or a posterior and the chains that sampled it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import ScalarFormatter

from .. import sweeps
from ..files import File, Slice
from ..folders import Run, Sweep
from ..page import Drawing, Limits, Panel, Rows, shade, wrap
from ..sheets import MOST_POINTS, sheet
from ..words import settings_text

MOST_WELLS = 100  # More would hide the field.
MOST_CHAINS = 6
LONGEST_NAME = 40


def field_map(file: File, name: str, title: str, limits: Limits | None = None) -> Panel:
    """With circles for measured pressures, and triangles for measured permeabilities."""
    data = file[name].read_coarsely(MOST_POINTS)
    panel = sheet(replace(data, name="ln k" if "permeability" in name else name), title,
                  limits=limits)
    wells = {marker: [file[f"{kind}_well_{axis}"].read().values for axis in "xy"]
             for marker, kind in {"o": "pressure", "^": "permeability"}.items()
             if f"{kind}_well_x" in file}

    def draw(axes: Axes) -> None:
        panel.draw(axes)
        for marker, (x, y) in wells.items():
            if len(x) <= MOST_WELLS:
                axes.plot(x, y, marker, color="white", markeredgecolor="black",
                          markersize=4 if marker == "o" else 8, markeredgewidth=0.6,
                          scalex=False, scaley=False, clip_on=False)

    return replace(panel, draw=draw, height=panel.height + 0.3 * title.count("\n"))


def flow(run: Run) -> Rows:
    """The permeability, pressure and speed of a solve."""
    file = run.file("solution.h5")
    u, v = (file[f"velocity_{axis}"].read_coarsely(MOST_POINTS) for axis in "xy")
    speed = Slice("speed", "1", np.hypot(u.values, v.values), u.axes)
    return [[field_map(file, "ln_permeability", "Permeability"),
             field_map(file, "pressure", "Pressure"), sheet(speed, "Darcy speed")]]


def posterior(run: Run) -> Rows:
    """The posterior's mean and deviation, beside the field that gave synthetic data."""
    file = run.file("mean.h5")
    truth = ([field_map(file, "reference_ln_permeability", "Reference")]
             if "reference_ln_permeability" in file else [])
    return [[*truth,
             field_map(file, "ln_permeability", "Posterior mean",
                       truth[0].limits if truth else None),
             field_map(file, "ln_permeability_deviation", "Posterior deviation")]]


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
    field = run.snapshot(time)["chain_ln_permeability"]
    fields = [replace(field.read(chain=chain), name="ln k")
              for chain in field.axes["chain"][:MOST_CHAINS]]
    limits = (min(data.values.min() for data in fields), max(data.values.max() for data in fields))
    return wrap([sheet(data, f"Chain {k}", limits=limits) for k, data in enumerate(fields)], 4)


def overview(run: Run) -> Rows:
    """The run at a glance."""
    if run.case["task"] == "solve":
        return flow(run)
    return ((posterior(run) if run.has("mean.h5") else []) + convergence(run)
            + (traces(run) if run.has("draws.h5") else []))


def comparison(sweep: Sweep) -> Rows:
    """How the members' chains converge, and their posterior means."""
    names = {name_of(run, number): run for number, run in sweep.members.items()
             if run in sweeps.members_with(sweep, "series.h5")}
    top = [curves({name: run.series[quantity].read() for name, run in names.items()}, title)
           for quantity, title in {"psrf": "largest PSRF", "mpsrf": "MPSRF",
                                   "pressure_misfit": "rms pressure misfit"}.items()]
    return [top, *wrap([field_map(run.mean, "ln_permeability", f"Posterior mean\n{name}")
                        for name, run in names.items() if run.has("mean.h5")])]


def sweep_overview(sweep: Sweep) -> Rows:
    """The sweep at a glance."""
    if sweep.has("series.h5"):
        return comparison(sweep)
    return sweeps.results(sweep, "effective_permeability,iterations")


RUN_FIGURES: dict[str, Drawing] = {
    "overview": overview, "flow": flow, "posterior": posterior, "convergence": convergence,
    "traces": traces, "chains": chains}
SWEEP_FIGURES: dict[str, Drawing] = {"overview": sweep_overview, "convergence": comparison}
