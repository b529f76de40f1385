"""Animations: one figure for each snapshot or frame of a slice, on one colour scale."""

from __future__ import annotations

import inspect
from functools import partial
from pathlib import Path
from typing import Any, Callable, Iterable

from matplotlib.animation import writers
from matplotlib.figure import Figure

from .files import DataError
from .folders import Run
from .page import Limits, Panel

WRITERS = {".gif": "pillow", ".mp4": "ffmpeg"}
FRAMES_PER_SECOND = 10


def widest_limits(panels: Iterable[Panel]) -> Limits:
    ends = [end for panel in panels for end in panel.limits or ()]
    return min(ends), max(ends)


def animate(run: Run, frame: Callable[..., Any], show: Callable[[Figure, Any], Any],
            path: Path, dpi: int) -> None:
    """`frame` takes a time, and perhaps colour limits. `show` fills a figure with what it gives."""
    writer_name = WRITERS[path.suffix.lower()]
    if not writers.is_available(writer_name):
        raise DataError(f"{path} needs {writer_name}: install that, or write a .gif")
    times = getattr(frame(), "times", ()) or run.snapshot_times
    if len(times) < 2:
        raise DataError(f"an animation needs two snapshots, and {run.folder} has {len(times)}: "
                        "set output.snapshot_every")
    if "limits" in inspect.signature(frame).parameters:
        frame = partial(frame, limits=widest_limits(frame(time=time) for time in times))

    figure = Figure(layout="constrained")
    show(figure, frame(time=times[0]))  # The writer needs the size.
    writer = writers[writer_name](fps=FRAMES_PER_SECOND)
    with writer.saving(figure, str(path), dpi):
        for time in times:
            figure.clear()
            show(figure, frame(time=time))
            writer.grab_frame()
