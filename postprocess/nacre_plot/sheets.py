"""Flat fields on even grids, as images with a colour bar."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes

from .files import Array, Slice
from .page import Colours, Limits, Panel
from .words import label

MOST_POINTS = 1200  # Along an axis: pass it to Field.read_coarsely.


def edges(centres: Array) -> Limits:
    half = (centres[-1] - centres[0]) / (2 * len(centres) - 2) if len(centres) > 1 else 0.5
    return float(centres[0] - half), float(centres[-1] + half)


def sheet(data: Slice, title: str = "", signed: bool = False, limits: Limits | None = None,
          width: float = 3.2, ratio: float | None = None) -> Panel:
    """An array with two axes. The one named x runs across, or else the last.

    `ratio` is the height of the image over its width. By default both axes have the same scale.
    """
    turned = next(iter(data.axes)) == "x"
    up, across = reversed(data.axes) if turned else data.axes
    values = data.values.T if turned else data.values
    extent = (*edges(data.axes[across]), *edges(data.axes[up]))
    shape = ratio or float(np.clip((extent[3] - extent[2]) / (extent[1] - extent[0]), 0.05, 3))
    colours = Colours.fit(label(data.name, data.units), signed, values, limits)
    inches = shape * (width - 0.7)

    def draw(axes: Axes) -> None:
        image = axes.imshow(values, origin="lower", extent=extent, aspect="auto", **colours.scale)
        axes.set(xlabel=label(across), ylabel=label(up), title=title, box_aspect=shape)
        colours.add_bar(axes, image, values, gap=0.5 / inches, thickness=0.09 / inches)

    return Panel(draw, width, inches + 1.45, limits=colours.limits)
