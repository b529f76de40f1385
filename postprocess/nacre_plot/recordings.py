"""Probes and slices, whose frames lie in a folder of files."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Callable

import numpy as np

from .files import Array, DataError, Field, File, Slice, files_by_step


class Recording:
    """The probes, or one slice. Files from before a change of its points are left out."""

    def __init__(self, folder: Path) -> None:
        paths = files_by_step(folder)
        if not paths:
            raise DataError(f"{folder} has no frames: see output.probes and output.slices")
        self.name = folder.name
        self.last = File(paths[-1])
        self.names = self.last.names
        self.places = self.places_of(self.last)
        self.paths = [path for path in paths if self.has_same_places(File(path))]

    @staticmethod
    def places_of(file: File) -> dict[str, Array]:
        """Heights, latitudes and longitudes: one number, or one for each point of an axis."""
        return {name: np.asarray(file[name].read().values)
                for name in ("height", "latitude", "longitude") if name in file}

    def has_same_places(self, file: File) -> bool:
        places = self.places_of(file)
        return places.keys() == self.places.keys() and all(
            mine.shape == places[name].shape and np.allclose(mine, places[name], 0, 1e-8)
            for name, mine in self.places.items())

    @property
    def axes(self) -> dict[str, Array]:
        """Those of a frame."""
        return {name: axis for name, axis in self.last[self.names[0]].axes.items()
                if name != "time"}

    def times(self, name: str) -> dict[Path, Array]:
        """Of the frames that have this field, by file."""
        times = {path: file[name].axes["time"] for path in self.paths
                 if name in (file := File(path)).names}
        if not times:
            raise DataError(f"{self.last.path.parent} has no {name}: "
                            f"it has {', '.join(self.names)}")
        return times

    def read(self, name: str, **position: float) -> Slice:
        """A field at all times, where the named axes have these values."""
        return self.gather(name, lambda field: field.read(**position))

    def gather(self, name: str, reader: Callable[[Field], Slice], most: int = 2**62) -> Slice:
        """Joins what `reader` makes of each file, keeping at most so many evenly chosen frames."""
        times = self.times(name)
        stride, passed = -(-sum(map(len, times.values())) // most), 0
        values, kept = [], []
        for path, own in times.items():
            part, picks = reader(File(path)[name]), slice(-passed % stride, None, stride)
            values.append(part.values[picks].copy())
            kept.append(own[picks])
            passed += len(own)
        return replace(part, values=np.concatenate(values),
                       axes={**part.axes, "time": np.concatenate(kept)})

    def frame(self, name: str, time: float | None = None) -> tuple[float, Slice]:
        """The frame nearest to `time`, or else the latest, and its own time."""
        frames = [(float(own), path) for path, times in self.times(name).items() for own in times]
        own, path = frames[-1] if time is None else min(
            frames, key=lambda frame: abs(frame[0] - (time or 0)))
        return own, File(path)[name].read(time=own)
