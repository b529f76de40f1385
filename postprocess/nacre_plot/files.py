"""A run's HDF5 files, read one slice at a time."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from h5py.h5ds import is_scale
from numpy.typing import NDArray

Array = NDArray[np.float64]

FORMAT_VERSION = 2  # The newest. Every earlier one is read too.


class DataError(Exception):
    """What was asked for is not there. The message says why."""


@dataclass(frozen=True)
class Slice:
    """Numbers in memory, with the coordinates of each dimension in order."""

    name: str
    units: str
    values: Array
    axes: dict[str, Array]


class Field:
    """An array that stays on disk until part of it is read."""

    def __init__(self, dataset: h5py.Dataset) -> None:
        self._dataset = dataset
        self.name: str = dataset.name[1:]
        self.long_name: str = dataset.attrs.get("long_name", self.name)
        self.units: str = dataset.attrs.get("units", "1")
        scales = [dataset] if is_scale(dataset.id) else [dimension[0] for dimension in dataset.dims]
        self.axes: dict[str, Array] = {scale.name[1:]: scale[()] for scale in scales}

    def read(self, **position: float) -> Slice:
        """The field where the named axes have these values, interpolated linearly.

        Only the two planes around each value are read.
        """
        index = {name: slice(None) for name in self.axes}
        weights = {}
        for name, value in position.items():
            index[name], weights[name] = self._bracket(name, value)
        values = self._dataset[tuple(index.values())]
        for dimension, name in reversed(list(enumerate(self.axes))):
            if name in weights:
                values = np.tensordot(values, weights[name], (dimension, 0))
        return self._slice(values, *position)

    def read_coarsely(self, most: int, **spans: tuple[float, float]) -> Slice:
        """Evenly spaced points, `most` or fewer along each axis, within any spans of named axes."""
        index = {}
        for name, axis in self.axes.items():
            low, high = spans.get(name, (-np.inf, np.inf))
            first, end = int(np.sum(axis < low)), int(np.sum(axis <= high))
            index[name] = slice(first, end, max(1, -((first - end) // most)))
        return Slice(self.name, self.units, self._dataset[tuple(index.values())],
                     {name: axis[index[name]] for name, axis in self.axes.items()})

    def average_last_axis(self) -> Slice:
        """The plain mean along the last axis, holding one plane in memory at a time."""
        rows = [plane.mean(axis=-1) for plane in self._dataset]
        return self._slice(np.array(rows), list(self.axes)[-1])

    def _slice(self, values: Array, *without: str) -> Slice:
        axes = {name: axis for name, axis in self.axes.items() if name not in without}
        return Slice(self.name, self.units, values, axes)

    def _bracket(self, name: str, value: float) -> tuple[slice, list[float]]:
        if name not in self.axes:
            raise DataError(f"{self.name} has no axis {name}: its axes are {', '.join(self.axes)}")
        axis = self.axes[name]
        slack = 1e-12 * np.abs(axis).max()
        if not axis[0] - slack <= value <= axis[-1] + slack:
            raise DataError(f"{name} = {value:g} is outside {axis[0]:g} to {axis[-1]:g}")
        below, share = divmod(float(np.interp(value, axis, np.arange(len(axis)))), 1)
        weights = [1 - share, share] if share else [1.0]
        return slice(int(below), int(below) + len(weights)), weights


class File:
    """Fields by name. The file stays open, so a run that replaces it does not change this copy."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._file = h5py.File(path, "r", locking=False)
        except OSError as error:
            raise DataError(f"cannot read {path}: {error}") from error
        self.attributes: dict[str, Any] = dict(self._file.attrs)
        if self.attributes.get("format_version") not in range(1, FORMAT_VERSION + 1):
            raise DataError(f"{path} is not in Nacre's format, up to version {FORMAT_VERSION}")

    @property
    def names(self) -> list[str]:
        """Of the fields, without the coordinates."""
        labels = self.attributes.get("coordinates", "").split()
        return [name for name, item in self._file.items()
                if isinstance(item, h5py.Dataset) and not is_scale(item.id) and name not in labels]

    def __contains__(self, name: str) -> bool:
        return isinstance(self._file.get(name), h5py.Dataset)

    def __getitem__(self, name: str) -> Field:
        if name not in self:
            raise DataError(f"{self.path} has no {name}: it has {', '.join(self.names)}")
        return Field(self._file[name])

    def field(self, name: str, *axes: str) -> Field:
        """A field that must have exactly these axes."""
        if name not in self or tuple(self[name].axes) != axes:
            fitting = [other for other in self.names if tuple(self[other].axes) == axes]
            raise DataError(f"{self.path} has no {name} on {', '.join(axes)}: "
                            f"it has {', '.join(fitting) or 'none'}")
        return self[name]


def files_by_step(folder: Path) -> list[Path]:
    """Those that Nacre has named by their step, in order. A user's own may lie among them."""
    def is_own(path: Path) -> bool:
        try:
            return path.stem.isdigit() and File(path).attributes.get("step") == int(path.stem)
        except DataError:
            return False

    return sorted(filter(is_own, folder.glob("[0-9]*.h5")), key=lambda path: int(path.stem))
