"""Figures of tasks lens and depth."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection
from matplotlib.patches import Circle, Rectangle

from ... import sheets
from ...files import Array, DataError, File
from ...folders import Run
from ...page import Limits, Panel, Rows, wrap

MOST_PANELS = 9
SIZE = 3.2, 3.5


def columns(file: File, axis: str, *names: str) -> list[Array]:
    return [file[f"{axis}_{name}"].read().values for name in names]


class Sky:
    """The field, and the string across it."""

    def __init__(self, run: Run) -> None:
        self.file = run.file("lens.h5")
        self.half = sheets.edges(self.file["x"].axes["x"])[1]
        self.string = np.array(columns(self.file, "corner", "x", "y"))
        if "string.from" not in run.case:  # A straight one reaches too far to draw.
            self.string *= 1.5 * self.half / np.abs(self.string).max()

    def frame(self, axes: Axes, title: str, half: float | None = None) -> None:
        ends = (-(half or self.half), half or self.half)
        axes.plot(*self.string, "--", color="#d55e00", linewidth=0.6, dashes=(4, 1.5))
        axes.set(xlim=ends, ylim=ends, xlabel="x (arcsec)", ylabel="y (arcsec)", title=title,
                 aspect="equal")


def images(run: Run) -> Rows:
    """Each point source, hatched, and its images, whose areas show their magnifications."""
    sky = Sky(run)
    points = np.transpose(columns(sky.file, "point", "x", "y"))[:MOST_PANELS]
    found = np.transpose(columns(sky.file, "image", "source", "x", "y", "magnification"))
    radius = sky.half / 22

    def panel(number: int) -> Panel:
        own = found[found[:, 0] == number, 1:]

        def draw(axes: Axes) -> None:
            sky.frame(axes, f"point {number}: {len(own)} image{'s' * (len(own) != 1)}",
                      max(sky.half, np.abs(own[:, :2]).max(initial=0) + radius))
            axes.add_patch(Circle(points[number], radius, fill=False, hatch="//////", color="0.4"))
            for x, y, magnification in own:
                axes.add_patch(Circle((x, y), radius * magnification**0.5, fill=False,
                                      color="#0072b2", zorder=3))

        return Panel(draw, *SIZE)

    if not len(points):
        raise DataError(f"{run.folder} has no source.points")
    return wrap([panel(number) for number in range(len(points))])


def sources(run: Run) -> Panel:
    """All of the string that deflects, the field as a box, and the sources with no lens."""
    sky = Sky(run)
    x, y, radii = columns(sky.file, "disc", "x", "y", "radius")
    points = columns(sky.file, "point", "x", "y")

    def draw(axes: Axes) -> None:
        sky.frame(axes, "sources", 1.05 * max(sky.half, np.abs(sky.string).max()))
        axes.add_patch(Rectangle((-sky.half, -sky.half), 2 * sky.half, 2 * sky.half, fill=False,
                                 linestyle="--", color="0.4"))
        axes.plot(*points, "+", color="#0072b2")
        axes.add_collection(EllipseCollection(2 * radii, 2 * radii, 0, units="xy", color="black",
                                              offsets=np.c_[x, y], offset_transform=axes.transData,
                                              linewidth=0))

    return Panel(draw, *SIZE)


def seen(run: Run) -> Panel:
    """The discs as they are seen through the lens, and where the points' images are."""
    sky = Sky(run)
    brightness = sky.file["brightness"].read_coarsely(sheets.MOST_POINTS).values
    points = columns(sky.file, "image", "x", "y")

    def draw(axes: Axes) -> None:
        axes.imshow(brightness, origin="lower", extent=(-sky.half, sky.half) * 2, cmap="Greys",
                    vmin=0, vmax=1)
        axes.plot(*points, "+", color="#0072b2", markersize=4)
        sky.frame(axes, "images")

    return Panel(draw, *SIZE)


def sky_map(run: Run, field: str = "deflection_x", limits: Limits | None = None) -> Panel:
    """A map of the field: deflection_x, deflection_y, magnification or brightness."""
    data = run.file("lens.h5").field(field, "y", "x").read_coarsely(sheets.MOST_POINTS)
    if field == "magnification":
        data = replace(data, name="log10 magnification", values=np.log10(data.values))
        limits = limits or (-1, 1)
    return sheets.sheet(data, signed=field != "brightness", limits=limits)


def depth(run: Run) -> Panel:
    """Optical depth against the source's redshift, with its spread, beside that of galaxies."""
    file = run.file("depth.h5")
    mean, spread, galaxies = (file[name].read().values for name in
                              ["optical_depth", "optical_depth_spread", "galaxy_depth"])
    redshift = file["redshift"].axes["redshift"]

    def draw(axes: Axes) -> None:
        axes.plot(redshift, mean, label="long strings")
        axes.fill_between(redshift, mean - spread, mean + spread, alpha=0.2, linewidth=0)
        axes.plot(redshift, galaxies, "--", label="galaxies")
        axes.set(yscale="log", xlabel="redshift of the source", ylabel="optical depth",
                 xlim=(0, redshift[-1]), ylim=(mean[len(mean) // 20], None))
        axes.legend(loc="lower right")

    return Panel(draw, 4.4, 3.2)
