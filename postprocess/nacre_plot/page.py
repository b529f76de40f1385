"""Panels, and the page that holds rows of them."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass, replace
from typing import Any, Callable, ContextManager, Optional, Sequence, TypeVar, Union

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from .files import Array, DataError

Limits = tuple[float, float]

WARNING_COLOUR = "#c00000"
STYLE = {
    "font.size": 9, "axes.titlesize": 9, "legend.fontsize": 8, "legend.frameon": False,
    "lines.linewidth": 1.2, "axes.spines.top": False, "axes.spines.right": False,
    "axes.formatter.limits": (-3, 5), "axes.formatter.use_mathtext": True,
    "axes.formatter.min_exponent": 3,  # Within a decade, labels such as 3×10¹ would collide.
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
    "axes.prop_cycle": matplotlib.cycler(  # Told apart with any colour vision.
        color=["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]),
}


@dataclass(frozen=True)
class Panel:
    """Something that has been read, and can now be drawn. Sizes are in inches."""

    draw: Callable[[Axes], None]
    width: float = 4.0
    height: float = 2.8
    projection: Optional[str] = None
    limits: Optional[Limits] = None  # Of its colours, if it has a colour bar.
    times: Sequence[float] = ()  # At which it can be drawn, if they are not the snapshots'.

    def having(self, **properties: object) -> Panel:
        """The same, with some properties of its axes set afterwards."""
        def draw(axes: Axes) -> None:
            self.draw(axes)
            axes.set(**properties)

        return replace(self, draw=draw)


Item = TypeVar("Item")
Rows = list[list[Panel]]
# A figure is a function of a run or a sweep. Its keyword parameters are its command-line options.
Drawing = Callable[..., Union[Panel, Rows]]


@dataclass(frozen=True)
class Colours:
    """A scale that diverges about zero for a signed quantity, and otherwise rises evenly."""

    label: str
    signed: bool
    limits: Limits

    @staticmethod
    def fit(label: str, signed: bool, values: Array, limits: Limits | None) -> Colours:
        """Spans the limits, or else the values, less any few that lie far from the rest."""
        least, low, high, most = np.quantile(values, [0, 0.002, 0.998, 1]).tolist()
        has_outliers = 0 < high - low < 0.8 * (most - least)
        low, high = limits or ((low, high) if has_outliers else (least, most))
        largest = max(abs(low), abs(high))
        if signed:
            return Colours(label, signed, (-largest, largest))
        # A uniform field gets a range, or its round-off would look like a pattern.
        margin = 0.01 * largest if high - low < 1e-9 * largest else 0
        return Colours(label, signed, (low - margin, high + margin))

    @property
    def scale(self) -> dict[str, Any]:
        """As keywords of Matplotlib's images and meshes."""
        low, high = self.limits if any(self.limits) else (-1, 1)
        return {"vmin": low, "vmax": high, "cmap": "RdBu_r" if self.signed else "inferno"}

    def add_bar(self, axes: Axes, drawn: ScalarMappable, values: Array, gap: float,
                thickness: float = 0.04) -> None:
        """A colour bar `gap` axes heights below."""
        low, high = drawn.get_clim()
        ends = ["neither", "min", "max", "both"][(values.min() < low) + 2 * (values.max() > high)]
        axes.figure.colorbar(drawn, cax=axes.inset_axes([0.15, -gap - thickness, 0.7, thickness]),
                             orientation="horizontal", label=self.label, extend=ends,
                             ticks=MaxNLocator(3), format=StrMethodFormatter("{x:g}"))

    def paint(self, axes: Axes, x: Array, y: Array, values: Array, gap: float) -> None:
        """Draws values at the points (x, y), and their colour bar."""
        mesh = axes.pcolormesh(x, y, values, shading="gouraud", rasterized=True, **self.scale)
        self.add_bar(axes, mesh, values, gap)


def style() -> ContextManager[None]:
    """Pages are made and saved within this, so that they look the same for every user."""
    context: ContextManager[None] = matplotlib.style.context(["default", STYLE])
    return context


def blank(width: float) -> Panel:
    def draw(axes: Axes) -> None:
        axes.set_axis_off()

    return Panel(draw, width, 0)


def shade(axes: Axes, start: float, end: float) -> None:
    """Greys a range of x, behind the curves."""
    axes.axvspan(start, end, color="0.93", zorder=0)


def evenly_picked(items: Sequence[Item], most: int) -> list[Item]:
    """As many as fit, from the first to the last."""
    places = np.linspace(0, len(items) - 1, min(len(items), most))
    return [items[k] for k in places.round().astype(int)]


def wrap(panels: list[Panel], columns: int = 3) -> Rows:
    """Rows of equal length, padded with blanks."""
    if len(panels) > columns:
        panels = panels + [blank(panels[0].width)] * (-len(panels) % columns)
    return [panels[first:first + columns] for first in range(0, len(panels), columns)]


def width_of(row: list[Panel]) -> float:
    return sum(panel.width for panel in row)


def break_lines(text: str, width: float, points: float) -> list[str]:
    letters = int(width * 72 / (0.62 * points))
    tied = "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"  # Keeps a setting on one line.
    return [line.replace(tied, " = ") for part in text.replace(" = ", tied).splitlines()
            for line in textwrap.wrap(part, letters, break_long_words=False,
                                      break_on_hyphens=False)]


def fill(figure: Figure, content: Panel | Rows, title: str = "", note: str = "",
         warning: bool = False) -> Figure:
    """Sizes an empty figure and draws on it, with a title above and a note below."""
    rows = [[content]] if isinstance(content, Panel) else [row for row in content if row]
    if not rows:
        raise DataError("this run has nothing for that figure")
    heights = [max(panel.height for panel in row) for row in rows]
    width = max(map(width_of, rows))
    points = 11 if title else 8
    above, below = break_lines(title, width, points), break_lines(note, width, points)
    # Whole tenths of an inch give the even numbers of pixels that films need.
    figure.set_size_inches(np.round([width, sum(heights) + 0.2 * len(above + below)], 1))
    grid = figure.add_gridspec(len(rows), 1, height_ratios=heights)
    for cell, row in zip(grid, rows):
        if width_of(row) < 0.75 * width:  # Too short to stretch.
            margin = blank((width - width_of(row)) / 2)
            row = [margin, *row, margin]
        cells = cell.subgridspec(1, len(row), width_ratios=[panel.width for panel in row])
        for place, panel in zip(cells, row):
            panel.draw(figure.add_subplot(place, projection=panel.projection))
    if above:
        figure.suptitle("\n".join(above), fontsize=points)
    if below:
        figure.supxlabel("\n".join(below), fontsize=points,
                         color=WARNING_COLOUR if warning else "0.35",
                         fontweight="bold" if warning else "normal")
    return figure
