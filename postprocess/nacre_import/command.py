"""The nacre-import command."""

from __future__ import annotations

import argparse
import json
import re
import sys
from pathlib import Path
from typing import Any, Iterable, Iterator

import h5py
import numpy as np

from . import Refusal
from .case import Case
from .checkpoint import Checkpoint
from .settings import Settings
from .spectral import Array

FAILED, BAD_INPUT = 1, 2


def yaml_value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {yaml_value(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(yaml_value, value)) + "]"
    if isinstance(value, float):  # YAML 1.1 takes 1e-05 for text.
        return re.sub(r"^(-?\d)e", r"\1.0e", repr(float(value) + 0)).replace("inf", ".inf")
    plain = isinstance(value, str) and re.fullmatch(r"[a-z0-9_]+", value)
    return str(value) if plain else json.dumps(value, ensure_ascii=False)


def yaml_lines(keys: dict[str, Any], indent: str = "") -> Iterator[str]:
    for block in dict.fromkeys(key.partition(".")[0] for key in keys):
        if block in keys:
            yield f"{indent}{block}: {yaml_value(keys[block])}"
        else:
            yield f"{indent}{block}:"
            yield from yaml_lines({key.partition(".")[2]: value for key, value in keys.items()
                                   if key.startswith(block + ".")}, indent + "  ")


def write_gridded(path: Path, case: Case, arrays: Iterable[tuple[str, Array]]) -> None:
    angles = {"latitude": 90 - np.degrees(case.sphere.theta),
              "longitude": np.degrees(case.sphere.phi)}
    with h5py.File(path, "w") as file:
        for name, values in arrays:
            file[name] = values
            axes = {"radius" if name.startswith("core_") else "r": case.start.radii(name), **angles}
            for dimension, axis in zip(file[name].dims, list(axes)[-values.ndim:]):
                if axis not in file:
                    file[axis] = axes[axis]
                    file[axis].make_scale(axis)
                dimension.attach_scale(file[axis])


def write(case: Case, output: Path) -> list[Path]:
    """Writes all the files or none. A run may depend on an existing one, so none is replaced."""
    paths = {key: output.with_name(f"{output.stem}-{key.replace('.', '-')}.h5")
             for key in case.files}
    lines = ["# Imported from MagIC.", *(f"# Note: {note}." for note in case.settings.notes),
             *yaml_lines({**case.keys, **{key: f"./{path.name}" for key, path in paths.items()}})]
    made = []
    try:
        for path in [output, *paths.values()]:
            path.touch(exist_ok=False)
            made.append(path)
        for key, path in paths.items():
            write_gridded(path, case, case.files[key])
        output.write_text("\n".join(lines) + "\n", "utf-8", "surrogateescape")
    except BaseException:
        for path in made:
            path.unlink()
        raise
    return made


def read(namelist: Path, checkpoint: Path | None) -> Case:
    try:
        settings = Settings(namelist)
        if settings.l_start_file and not checkpoint:
            checkpoint = namelist.parent / str(settings.start_file)
            if not checkpoint.is_file():
                raise Refusal(f"start_file: there is no {checkpoint}: give the checkpoint too")
        if checkpoint and not settings.l_start_file:
            # The namelist is that of the run that wrote it, whose seeds are in it already.
            settings.values.update({key: 0 for key in settings.values if key.startswith("init_")})
        return Case(settings, Checkpoint(checkpoint) if checkpoint else None)
    except OSError as error:
        raise Refusal(f"cannot read {error.filename}: {error.strerror}") from None
    except ArithmeticError as error:
        raise Refusal(f"{namelist} has a number that is out of range: {error}") from None


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="nacre-import",
                                     description="Turns a run of MagIC into a case.")
    parser.add_argument("namelist", type=Path, metavar="NAMELIST")
    parser.add_argument("checkpoint", type=Path, metavar="CHECKPOINT", nargs="?",
                        help="the state to start from; by default, the namelist's start_file")
    parser.add_argument("-o", "--output", type=Path, metavar="CASE.yaml", required=True,
                        help="a new file. Any start and maps are written beside it")
    options = parser.parse_intermixed_args(arguments)
    try:
        case = read(options.namelist, options.checkpoint)
        made = write(case, options.output)
    except FileExistsError as error:
        print(f"nacre-import: {error.filename} exists: remove it, or give another -o",
              file=sys.stderr)
        return BAD_INPUT
    except (Refusal, OSError) as error:
        print(f"nacre-import: {error}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, Refusal) else FAILED
    for note in case.settings.notes:
        print(f"Note: {note}.", file=sys.stderr)
    print("\n".join(str(path).encode(errors="replace").decode() for path in made))
    return 0
