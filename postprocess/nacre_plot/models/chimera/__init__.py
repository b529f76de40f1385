"""The chimera model's overviews, and the list of its figures."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Sequence

from matplotlib.axes import Axes

from ... import general, sweeps
from ...files import DataError
from ...folders import Run, Sweep
from ...page import Drawing, Panel, Rows, wrap
from ...words import plain, value_text
from . import ring, steady


def has_frequencies(run: Run) -> bool:
    return run.has("mean.h5") and "mean_frequency" in run.mean


def overview(run: Run) -> Rows:
    """A ring in space and time, a stationary chimera, or a tongue's curve."""
    if run.has("stationary.h5"):
        return [[steady.profile(run), ring.frequencies(run)],
                [steady.spectrum(run), general.table(run)]]
    if run.has("tongue.h5"):
        return [[steady.branch(run), general.table(run)]]
    if not run.has("history.h5"):
        return general.overview(run)
    panels = [ring.phases(run), ring.local_order(run),
              general.history(run, "order"), general.history(run, "phase_offset"),
              *([ring.frequencies(run)] if has_frequencies(run) else []),
              *([ring.state(run)] if run.snapshot_paths else [])]
    return wrap([replace(panel, width=5.5) for panel in panels], 2)


def rings(sweep: Sweep, members: Sequence[int] = ()) -> Rows:
    """The members' phases, local order and mean frequencies side by side."""
    runs = sweeps.members_with(sweep, "history.h5", members, most=4)
    rows = [[sweeps.headed_by_member(ring.phases(run), run) for run in runs],
            [ring.local_order(run) for run in runs]]
    if all(map(has_frequencies, runs)):
        rows.append([ring.frequencies(run) for run in runs])
    return rows


def verdicts(sweep: Sweep, against: str | None = None) -> Panel:
    """The members' verdicts against one swept key, and any second."""
    runs = [run for run in sweep.runs if ring.verdict_of(run)]
    if not runs:
        raise DataError(f"no member of {sweep.folder} has a verdict")
    across = sweeps.choose_key(sweep, against)
    others = [key for key in sweep.keys if key != across]
    is_plane = len(others) == 1 and len(runs) > len(sweeps.split_into_lines(runs, across)) > 1

    def places(key: str) -> list[Any]:
        values = [run.parameters[key] for run in runs]
        return values if all(map(sweeps.is_number, values)) else list(map(value_text, values))

    heights = places(others[0]) if is_plane else [str(ring.verdict_of(run)) for run in runs]

    def draw(axes: Axes) -> None:
        ring.mark_verdicts(axes, runs, places(across), heights)
        axes.set(xlabel=plain(across), ylabel=plain(others[0]) if is_plane else "")
        axes.margins(0.1)
        if is_plane:
            axes.legend(loc="upper left", bbox_to_anchor=(1, 1))

    return Panel(draw, 4.8)


def sweep_overview(sweep: Sweep) -> Rows:
    """The tongue, or the members' rings and verdicts, or else their results."""
    if steady.AMPLITUDE in sweep.keys and sweep.has("tongue.h5"):
        return steady.tongue(sweep)
    if not sweep.has("history.h5"):
        return sweeps.results(sweep)
    rows = rings(sweep)
    if len(sweep.runs) > len(rows[0]) and any(map(ring.verdict_of, sweep.runs)):
        key = sweeps.choose_key(sweep, None)
        rows.insert(0, [verdicts(sweep), sweeps.trend(sweep, "collective_frequency", key),
                        sweeps.trend(sweep, "modulation", key)])
    return rows


RUN_FIGURES: dict[str, Drawing] = {
    "overview": overview, "phases": ring.phases, "order": ring.local_order,
    "frequencies": ring.frequencies, "state": ring.state, "oscillator": ring.oscillator,
    "profile": steady.profile, "spectrum": steady.spectrum, "branch": steady.branch}
SWEEP_FIGURES: dict[str, Drawing] = {
    "overview": sweep_overview, "rings": rings, "verdicts": verdicts, "tongue": steady.tongue}
