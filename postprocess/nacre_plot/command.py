"""The nacre-plot command."""

from __future__ import annotations

import argparse
import inspect
import math
import sys
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from . import film, page, words
from .files import DataError
from .folders import Run, Sweep, load
from .models import figures_of

MARK = "nacre-plot"
PICTURES = [".png", ".pdf", ".svg"]
FAILED, BAD_INPUT = 1, 2


def number(text: str) -> float:
    if not math.isfinite(float(text)):
        raise ValueError(text)
    return float(text)


def parser() -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(prog="nacre-plot", description="Draws a run or a sweep.")
    add = result.add_argument
    add("folder", type=Path, metavar="DIR")
    add("figure", nargs="?", default="overview", metavar="FIGURE", help="overview by default")
    add("-o", "--output", type=Path, metavar="FILE",
        help="DIR/FIGURE.png by default. End with .pdf or .svg, or .gif or .mp4 to animate")
    add("--list", action="store_true", help="list the figures for DIR, with their options")
    add("--dpi", type=int, help="300 for single figures, and 100 for overviews and animations")
    add("--bare", action="store_true", help="leave out the line on the state and the verdicts")
    add = result.add_argument_group("options of some figures",
                                    argument_default=argparse.SUPPRESS).add_argument
    add("--field", metavar="NAME", help="the array, series, result or formula to draw")
    add("--time", type=number, help="use the snapshot nearest to this time")
    add("--limits", type=number, nargs=2, metavar=("LOW", "HIGH"), help="of the colour scale")
    add("--height", type=number, help="of a map, from 0 at the inner wall to 1 at the outer")
    add("--longitude", type=number, help="of a section, in degrees")
    add("--latitude", type=number, help="of a circle in a slice, in degrees")
    add("--slice", metavar="NAME", help="the slice to draw")
    add("--probes", type=int, nargs="+", metavar="N", help="the probes to show, from 0")
    add("--mean-3d", action="store_true", help="draw the three-dimensional mean, not a snapshot")
    add("--position", type=number, help="of an oscillator on a ring")
    add("--mode", type=int, metavar="N", help="the eigenmode to draw, from 1 for the fastest")
    add("--true-scale", action="store_true", help="do not widen a thin shell")
    add("--against", metavar="KEY", help="the swept key or formula along the x axis")
    add("--log", choices=["x", "y", "xy", "none"], help="the logarithmic axes")
    add("--fit", action="store_true", help="fit a power law, and print it")
    add("--at", nargs="+", metavar="NAME=NUMBER", help="extrapolate the fit to these values")
    add("--moon", type=Path, metavar="DIR", help="extrapolate it to the ocean of a regime run")
    add("--members", type=int, nargs="+", metavar="N", help="the members to show")
    add("--also", type=Path, nargs="+", metavar="DIR", help="more runs or sweeps to show")
    return result


def options_of(drawing: page.Drawing) -> list[str]:
    return list(inspect.signature(drawing).parameters)[1:]


def flags(options: list[str]) -> str:
    return " ".join("--" + option.replace("_", "-") for option in options)


def title_of(source: Run | Sweep) -> str:
    """The folder's name, and the physics that all its runs share."""
    runs = [source] if isinstance(source, Run) else list(source.members.values())
    shared = {key: value for key, value in runs[0].case.items()
              if key.startswith(("physics.", "grid."))
              and all(run.case.get(key) == value for run in runs)}
    return f"{words.plain(source.folder.resolve().name)}\n{words.settings_text(shared)}".strip()


def draw(source: Run | Sweep, figure: str, output: Path, dpi: int | None, bare: bool,
         **options: Any) -> None:
    figures = figures_of(source)
    if figure not in figures:
        raise DataError(f"{source.folder} has no figure {figure}: choose from {', '.join(figures)}")
    known = options_of(figures[figure])
    if stray := [option for option in options if option not in known]:
        raise DataError(f"{figure} does not take {flags(stray)}: it takes {flags(known) or 'none'}")
    if "limits" in options and not options["limits"][0] < options["limits"][1]:
        raise DataError("--limits takes the lower value first")
    if dpi is not None and not 10 <= dpi <= 1200:
        raise DataError("--dpi must be from 10 to 1200")

    content: Any = partial(figures[figure], source, **options)
    note, warning = ("", False) if bare else words.verdict(source)
    title = title_of(source) if figure == "overview" else ""
    show = partial(page.fill, title=title, note=note, warning=warning)
    if output.suffix.lower() in PICTURES:
        show(Figure(layout="constrained"), content()).savefig(
            output, dpi=dpi or (100 if title else 300),
            metadata={"Software": MARK} if output.suffix.lower() == ".png" else None)
    elif output.suffix.lower() not in film.WRITERS:
        raise DataError(f"{output} must end with one of {' '.join([*PICTURES, *film.WRITERS])}")
    elif isinstance(source, Run) and "time" in known and "time" not in options:
        film.animate(source, content, show, output, dpi or 100)
    else:
        raise DataError("to animate, choose a figure that takes --time, and leave that option out")


def default_output(folder: Path, figure: str) -> Path:
    """FIGURE.png, or FIGURE-2.png and so on if that holds something that was not drawn here."""
    def is_free(path: Path) -> bool:
        if not path.is_file():
            return not path.exists()
        with path.open("rb") as file:
            return b"Software\0" + MARK.encode() in file.read(4096)

    names = chain([figure], (f"{figure}-{number}" for number in count(2)))
    return next(filter(is_free, (folder / f"{name}.png" for name in names)))


def complain(message: object, status: int) -> int:
    print(f"nacre-plot: {message}", file=sys.stderr)
    return status


def main(arguments: list[str] | None = None) -> int:
    options = vars(parser().parse_intermixed_args(arguments))
    failure = ""
    try:
        source = load(options.pop("folder"))
        if options.pop("list"):
            for name, drawing in figures_of(source).items():
                summary = (inspect.getdoc(drawing) or "").partition("\n")[0]
                print(f"{name:14} {summary} {flags(options_of(drawing))}".rstrip())
            return 0
        if isinstance(source, Run) and source.status == "failed":
            failure = f"the run in {source.folder} failed: {source.message}"
        options["output"] = options["output"] or default_output(source.folder, options["figure"])
        with page.style():
            draw(source, **options)
    except DataError as error:
        return complain(f"{error}; {failure}" if failure else error, BAD_INPUT)
    except OSError as error:
        return complain(error, FAILED)
    print(words.printable(options["output"]))
    # What a failed run left is drawn, since it may show the cause.
    return complain(failure, FAILED) if failure else 0
