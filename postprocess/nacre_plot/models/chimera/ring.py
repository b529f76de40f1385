"""Figures of an evolving ring."""

from __future__ import annotations

from typing import Any, Sequence

import numpy as np
from matplotlib.axes import Axes

from ...files import DataError
from ...folders import Run
from ...page import Limits, Panel
from ...sheets import MOST_POINTS, edges
from ...words import when

VERDICTS = ["locked", "unlocked", "breathing", "turbulent", "synchronous", "incoherent",
            "undecided"]


def verdict_of(run: Run) -> str | None:
    return next((name for name in VERDICTS if run.results.get(name)), None)


def mark_verdicts(axes: Axes, runs: list[Run], x: Sequence[Any], y: Sequence[Any]) -> None:
    for k, (name, marker) in enumerate(zip(VERDICTS, "osD^vx.")):
        if points := [(a, b) for run, a, b in zip(runs, x, y) if verdict_of(run) == name]:
            axes.plot(*zip(*points), f"C{k}{marker}", label=name, markeredgecolor="k",
                      markeredgewidth=0.5, markersize=5)


def force_frequency(run: Run) -> float | None:
    return run.case["physics.force_frequency"] if run.case["physics.force_amplitude"] else None


def phase_label(run: Run) -> str:
    return "φ − Ωt" if "physics.force_frequency" in run.case else "φ"


def mark_force_start(axes: Axes, run: Run) -> None:
    if 0 < run.case.get("physics.force_start", 0) < axes.get_xlim()[1]:
        axes.axvline(run.case["physics.force_start"], color="tab:green", linestyle="--")


def space_time(run: Run, name: str, quantity: str, colours: str, limits: Limits) -> Panel:
    data = run.file("history.h5").field(name, "time", "x").read_coarsely(MOST_POINTS)
    extent = (*edges(data.axes["time"]), 0, run.case["physics.length"])

    def draw(axes: Axes) -> None:
        # Mixing neighbouring phases would invent values where they wrap.
        image = axes.imshow(data.values.T, origin="lower", extent=extent, aspect="auto",
                            cmap=colours, vmin=limits[0], vmax=limits[1], interpolation="nearest")
        axes.figure.colorbar(image, cax=axes.inset_axes([1.02, 0, 0.025, 1]), label=quantity)
        axes.set(xlabel="time", ylabel="x")
        mark_force_start(axes, run)

    return Panel(draw, 4.8)


def phases(run: Run) -> Panel:
    """Phases in space and time, in the frame of the force."""
    return space_time(run, "phase", phase_label(run), "twilight", (-np.pi, np.pi))


def local_order(run: Run, limits: Limits = (0, 1)) -> Panel:
    """The modulus of the local order parameter in space and time."""
    return space_time(run, "local_order", "|Z|", "inferno", limits)


def frequencies(run: Run) -> Panel:
    """The oscillators' mean frequencies, beside that of the force."""
    file = run.file("stationary.h5") if run.case["task"] == "stationary" else run.mean
    data = file["mean_frequency"].read()

    def draw(axes: Axes) -> None:
        axes.plot(*data.axes.values(), data.values, linewidth=0.8)
        if (frequency := force_frequency(run)) is not None:
            axes.axhline(frequency, color="0.4", linestyle=":", label="force")
            axes.legend()
        axes.set(xlabel="x", ylabel="mean frequency", xlim=(0, run.case["physics.length"]),
                 title=f"verdict: {verdict}" if (verdict := verdict_of(run)) else "")

    return Panel(draw)


def state(run: Run, time: float | None = None) -> Panel:
    """A snapshot's phases, and its local order parameter."""
    file = run.snapshot(time)
    if "phase" in file:
        data = file["phase"].read_coarsely(8192)
        points = np.exp(1j * data.values)
    else:
        data = file["z_real"].read_coarsely(8192)
        points = data.values + 1j * file["z_imaginary"].read_coarsely(8192).values
    order, middle = file["local_order"].read(), file["local_phase"].read().values
    x = data.axes["point"] * run.case["physics.length"] / run.case["grid.points"]
    turned = np.angle(points * np.exp(-1j * middle[order.values.argmax()]))

    def draw(axes: Axes) -> None:
        axes.plot(x, turned, ".", markersize=1 if len(x) > 512 else 3, rasterized=True)
        axes.set(xlabel="x", ylabel="phase, from the most coherent place", ylim=(-np.pi, np.pi),
                 xlim=(0, run.case["physics.length"]), title=when(file))
        twin = axes.twinx()
        twin.plot(order.axes["x"], order.values, color="C1")
        twin.set_ylim(0, 1.02)
        twin.set_ylabel("|Z|", color="C1")

    return Panel(draw)


def entrained_position(run: Run) -> float:
    """The middle one, on the ring's first half, of those nearest to the force in frequency."""
    data = run.mean["mean_frequency"].read()
    slip = np.abs(data.values - (force_frequency(run) or 0))
    span = run.mean.attributes["time"] - run.mean.attributes["average_from"]
    near = np.flatnonzero(slip <= slip.min() + 1 / span)
    return float(data.axes["position"][near[len(near) // 4]])


def oscillator(run: Run, position: float | None = None) -> Panel:
    """One oscillator's phase in the frame of the force: by default, one that it entrains."""
    field = run.file("history.h5").field("phase", "time", "x")
    if position is None:
        position = entrained_position(run)
    if not 0 <= position <= run.case["physics.length"]:
        raise DataError(f"--position must be from 0 to {run.case['physics.length']:g}")
    x = field.axes["x"][np.abs(field.axes["x"] - position).argmin()]
    data = field.read(x=x)
    # Frames this far apart could hide whole turns.
    follows = np.diff(data.axes["time"]).max(initial=0) < np.pi

    def draw(axes: Axes) -> None:
        axes.plot(data.axes["time"], np.unwrap(data.values) if follows else data.values,
                  "-" if follows else ".", markersize=2)
        axes.set(xlabel="time", ylabel=phase_label(run), title=f"x = {x:.3g}")
        axes.margins(x=0)
        mark_force_start(axes, run)

    return Panel(draw)
