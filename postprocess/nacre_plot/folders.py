"""The folder of a run or of a sweep."""

from __future__ import annotations

import json
import math
from functools import cached_property
from pathlib import Path
from typing import Any

from .files import DataError, File, files_by_step
from .recordings import Recording


def read_json(path: Path, *keys: str) -> list[Any]:
    try:
        content = json.loads(path.read_bytes())
        return [content] + [content[key] for key in keys]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise DataError(f"cannot read {path} as a file of Nacre's: {error!r}") from error


def parse_value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return {".inf": math.inf, "-.inf": -math.inf}.get(text, text)


def parse_case(text: str) -> dict[str, Any]:
    """A resolved case by dotted key. Nacre writes one key a line, indented by two a level."""
    case = {}
    path: list[str] = []
    for line in text.splitlines():
        key, colon, value = line.strip().partition(":")
        if colon and not key.startswith("#"):
            path[(len(line) - len(line.lstrip())) // 2:] = [key]
            if value:
                case[".".join(path)] = parse_value(value.strip())
    return case


class Run:
    """One run, finished or not.

    `status` is finished, failed, or stopped, which is also that of a run that is still going.
    `parameters` are the keys that its sweep, if any, has set.
    """

    def __init__(self, folder: Path, parameters: dict[str, Any] | None = None) -> None:
        summary, status, results, case = read_json(folder / "summary.json",
                                                   "status", "results", "case")
        self.folder = folder
        self.parameters = parameters or {}
        self.status: str = status
        self.message: str = summary.get("message", "see log.txt" if status == "failed" else "")
        self.results: dict[str, float] = results
        self.case = parse_case(case)
        self.model: str = self.case["model"]

    def has(self, name: str) -> bool:
        return (self.folder / name).exists()

    def file(self, name: str) -> File:
        if not self.has(name):
            raise DataError(f"{self.folder} has no {name}")
        return File(self.folder / name)

    @cached_property
    def series(self) -> File:
        return self.file("series.h5")

    @property
    def mean(self) -> File:
        if not self.has("mean.h5"):
            raise DataError(f"{self.folder} has no mean.h5, which a run writes when it ends or "
                            "stops, once its averages have begun")
        return File(self.folder / "mean.h5")

    @property
    def mean_3d(self) -> File:
        if not self.has("mean_3d.h5"):
            raise DataError(f"{self.folder} has no mean_3d.h5: set output.mean_3d")
        return self.file("mean_3d.h5")

    @property
    def has_probes(self) -> bool:
        return bool(files_by_step(self.folder / "probes"))

    @cached_property
    def probes(self) -> Recording:
        return Recording(self.folder / "probes")

    @cached_property
    def slice_names(self) -> list[str]:
        return sorted(folder.name for folder in self.folder.glob("slices/*")
                      if files_by_step(folder))

    def slice(self, name: str | None = None) -> Recording:
        """The slice with this name, or else the first."""
        if not self.slice_names:
            raise DataError(f"{self.folder} has no slices: set output.slices")
        if name is not None and name not in self.slice_names:
            raise DataError(f"{self.folder} has no slice {name}: "
                            f"it has {', '.join(self.slice_names)}")
        return Recording(self.folder / "slices" / (name or self.slice_names[0]))

    @cached_property
    def snapshot_paths(self) -> list[Path]:
        return files_by_step(self.folder / "snapshots")

    @cached_property
    def snapshot_times(self) -> list[float]:
        return [File(path).attributes["time"] for path in self.snapshot_paths]

    def snapshot(self, time: float | None = None) -> File:
        """The snapshot nearest to `time`, or else the latest."""
        if not self.snapshot_paths:
            raise DataError(f"{self.folder} has no snapshots: a run writes one at its end, and "
                            "others if output.snapshot_every is set")
        if time is None:
            return File(self.snapshot_paths[-1])
        distances = [abs(other - time) for other in self.snapshot_times]
        return File(self.snapshot_paths[distances.index(min(distances))])

    def error_of(self, result: str) -> float:
        """The standard error of a result, or NaN."""
        if f"{result}_standard_error" in self.results or f"{result}_mean" in self.results:
            # NAME_error would be the time average's.
            return self.results.get(f"{result}_standard_error", math.nan)
        return self.results.get(result.removesuffix("_mean") + "_error", math.nan)


class Sweep:
    """`members` has those of the sweep's `size` runs that have started, by number."""

    def __init__(self, folder: Path) -> None:
        _, index = read_json(folder / "sweep.json", "members")
        self.folder = folder
        self.size = len(index)
        self.keys: list[str] = list(index[0]["parameters"])
        self.members = {
            number: Run(folder / entry["folder"],
                        {key: parse_value(text) for key, text in entry["parameters"].items()})
            for number, entry in enumerate(index)
            if (folder / entry["folder"] / "summary.json").exists()}
        if not self.members:
            raise DataError(f"no member of the sweep {folder} has started")
        self.model: str = next(iter(self.members.values())).model

    @property
    def runs(self) -> list[Run]:
        """The members that have started and not failed."""
        return [run for run in self.members.values() if run.status != "failed"]

    def has(self, name: str) -> bool:
        """Whether any of those has the file."""
        return any(run.has(name) for run in self.runs)


def load(folder: str | Path) -> Run | Sweep:
    """Opens a folder that `nacre run` wrote. No field is read until it is asked for."""
    folder = Path(folder)
    if (folder / "sweep.json").exists():
        return Sweep(folder)
    if (folder / "summary.json").exists():
        return Run(folder)
    reason = "it has no summary.json" if folder.is_dir() else "there is no such folder"
    raise DataError(f"{folder} is not the folder of a run or a sweep: {reason}")
