"""Surfaces through the shell: meridional sections, the equatorial plane, and maps."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from matplotlib.axes import Axes

from ...files import Array, DataError, Field, File, Slice
from ...folders import Run
from ...page import Colours, Limits, Panel
from ...words import when
from .names import SIGNED_UNITS, label_of, latitude_text

THINNEST_DRAWN = 0.6  # The radius ratio that a thinner shell is widened to.
VOLUME = ("r", "theta", "phi")


def colours_of(data: Slice, limits: Limits | None, wave: bool = False) -> Colours:
    signed, values = data.units in SIGNED_UNITS, data.values
    if wave:  # Every field of an eigenmode is signed, and may lie in a small part of the shell.
        return Colours.fit(label_of(data), True, values, limits or (0, abs(values).max()))
    # A section's means are noisy at the poles, and boundary layers hold most of the range of a
    # scalar or a curl. Either would leave the rest one colour.
    if tuple(data.axes) == ("r", "theta"):
        values = values[:, np.sin(data.axes["theta"]) > 0.2]
    if "r" in data.axes and (not signed or data.name.startswith(("vorticity", "helicity"))):
        height = data.axes["r"] - data.axes["r"][0]
        values = values[abs(height - 0.5) < 0.42]
    return Colours.fit(label_of(data), signed, values, limits)


def pole_to_pole(theta: Array, values: Array, axis: int) -> tuple[Array, Array]:
    """Latitudes, and values with each pole showing the ring next to it."""
    picks = np.arange(-1, len(theta) + 1)
    return np.pi / 2 - np.r_[0, theta, np.pi], values.take(picks, axis, mode="clip")


def all_round(file: File, values: Array) -> tuple[Array, Array]:
    """Longitudes from -π to π, and values with the stored sector repeated along the last axis."""
    count = values.shape[-1] * int(file.attributes["symmetry"])
    picks = np.arange(-count // 2, (count + 1) // 2 + 1)
    return np.clip(2 * np.pi * picks / count, -np.pi, np.pi), values.take(picks, -1, mode="wrap")


def mean_or_snapshot(run: Run, name: str, *mean_axes: str) -> File:
    """The mean, unless only the latest snapshot has such a field."""
    in_mean = run.has("mean.h5") and name in run.mean and tuple(run.mean[name].axes) == mean_axes
    if not in_mean and run.snapshot_paths and name in run.snapshot():
        return run.snapshot()
    return run.mean


def volumes(run: Run, time: float | None, mean_3d: bool) -> File:
    """The snapshot nearest to the time, or the three-dimensional mean."""
    if mean_3d and time is not None:
        raise DataError("--mean-3d is a mean over time: leave --time out")
    return run.mean_3d if mean_3d else run.snapshot(time)


def in_snapshot(run: Run, *names: str) -> list[str]:
    """Those of the fields that the latest snapshot has, if there is one."""
    return [name for name in names if run.snapshot_paths and name in run.snapshot()]


@dataclass(frozen=True)
class Annulus:
    """A cut between the walls, drawn with an outer radius of 1."""

    r: Array
    true_scale: bool

    @property
    def inner(self) -> float:
        ratio = float(self.r[0] / self.r[-1])
        return ratio if self.true_scale else min(ratio, THINNEST_DRAWN)

    def points(self, r: Array, angle: Array) -> tuple[Array, Array]:
        drawn = np.interp(r, self.r[[0, -1]], [self.inner, 1])
        return drawn * np.cos(angle), drawn * np.sin(angle)

    def draw(self, axes: Axes, angle: Array, values: Array, colours: Colours,
             ticks: dict[int, str], title: str) -> None:
        x, y = self.points(self.r[:, None], angle)
        colours.paint(axes, x, y, values, gap=0.02)
        axes.plot(x[[0, -1]].T, y[[0, -1]].T, color="black", linewidth=0.6)
        for degrees, text in ticks.items():
            c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
            axes.plot([c, 1.03 * c], [s, 1.03 * s], color="black", linewidth=0.6)
            axes.annotate(text, (1.03 * c, 1.03 * s), (2.6 * len(text) * c + 2 * c, 6 * s),
                          textcoords="offset points", ha="center", va="center", fontsize=7)
        widening = (1 - self.inner) / (1 - self.r[0] / self.r[-1])
        if widening > 1.05:
            axes.text(0, 0, f"gap\nwidened\n×{widening:.2g}", fontsize=7, color="0.35",
                      ha="center" if x.min() < -0.5 else "left", va="center")
        axes.update_datalim([(min(x.min() * 1.25, 0), -1.12), (1.25, 1.12)])
        axes.margins(0)
        axes.set_aspect("equal", adjustable="datalim")
        axes.set_axis_off()
        axes.set_title(title)


def meridional(data: Slice, title: str, limits: Limits | None, true_scale: bool,
               wave: bool = False) -> Panel:
    annulus, colours = Annulus(data.axes["r"], true_scale), colours_of(data, limits, wave)
    latitude, values = pole_to_pole(data.axes["theta"], data.values, 1)

    def draw(axes: Axes) -> None:
        ticks = {degrees: latitude_text(degrees) for degrees in range(-90, 91, 30)}
        annulus.draw(axes, latitude, values, colours, ticks, title)
        # The cylinder that touches the inner wall, which widening bends.
        reach = np.arccos(annulus.r[0] / annulus.r[-1])
        angle = np.linspace(-reach, reach, 61)
        axes.plot(*annulus.points(annulus.r[0] / np.cos(angle), angle), ":", color="0.4",
                  linewidth=0.7)

    return Panel(draw, 2.3, 4.0, limits=colours.limits)


def equatorial(data: Slice, longitude: Array, title: str, limits: Limits | None, true_scale: bool,
               wave: bool = False) -> Panel:
    annulus, colours = Annulus(data.axes["r"], true_scale), colours_of(data, limits, wave)
    ticks = {degrees: f"{degrees}°E" for degrees in range(0, 360, 90)}
    return Panel(lambda axes: annulus.draw(axes, longitude, data.values, colours, ticks, title),
                 4.0, 4.0, limits=colours.limits)


def at_longitude(field: Field, symmetry: float, degrees: float) -> Slice:
    phi = field.axes["phi"]
    nearest = round(degrees / 360 * symmetry * len(phi)) % len(phi)
    return field.read(phi=phi[nearest])


def section(run: Run, field: str | None = None, time: float | None = None,
            longitude: float | None = None, limits: Limits | None = None,
            true_scale: bool = False, mean_3d: bool = False) -> Panel:
    """The meridional plane: a mean over time and longitude, or one longitude of a snapshot."""
    instant = time is not None or longitude is not None or mean_3d
    name = field or ("u_phi" if instant else "zonal_flow")
    file = volumes(run, time, mean_3d) if instant else mean_or_snapshot(run, name, "r", "theta")
    if file.path.name == "mean.h5":
        return meridional(file.field(name, "r", "theta").read(), when(file), limits, true_scale)
    data = at_longitude(file.field(name, *VOLUME), file.attributes["symmetry"], longitude or 0)
    return meridional(data, f"{longitude or 0:g}°E, {when(file)}", limits, true_scale)


def zonal_mean(run: Run, field: str) -> Panel:
    """The latest snapshot's mean over longitude, for a run that has no mean.h5 yet."""
    file = run.snapshot()
    data = file.field(field, *VOLUME).average_last_axis()
    return meridional(data, f"zonal mean, {when(file)}", None, False)


def equator(run: Run, field: str = "temperature", time: float | None = None,
            limits: Limits | None = None, true_scale: bool = False, mean_3d: bool = False) -> Panel:
    """The equatorial plane of a snapshot, seen from the north."""
    file = volumes(run, time, mean_3d)
    data = file.field(field, *VOLUME).read(theta=np.pi / 2)
    longitude, values = all_round(file, data.values)
    return equatorial(replace(data, values=values), longitude, f"equator, {when(file)}", limits,
                      true_scale)


def surface_map(run: Run, field: str | None = None, time: float | None = None,
                height: float | None = None, limits: Limits | None = None,
                mean_3d: bool = False) -> Panel:
    """An equal-area map: of a mean wall flux, or of a snapshot at some height."""
    instant = time is not None or height is not None or mean_3d
    name = field or ("u_r" if instant else "heat_flux_outer")
    file = volumes(run, time, mean_3d) if instant else mean_or_snapshot(run, name, "theta", "phi")
    is_map = height is None and name in file and tuple(file[name].axes) == ("theta", "phi")
    if file.path.name == "mean.h5" or is_map:
        data, title = file.field(name, "theta", "phi").read(), when(file)
    else:
        height = 0.5 if height is None else height
        if not 0 <= height <= 1:
            raise DataError(f"--height {height:g} is outside 0 (inner wall) to 1 (outer wall)")
        volume = file.field(name, *VOLUME)
        data = volume.read(r=volume.axes["r"][0] + height)
        title = f"height {height:g}, {when(file)}"
    return world_map(file, data, title, limits)


def world_map(file: File, data: Slice, title: str, limits: Limits | None) -> Panel:
    colours = colours_of(data, limits)
    latitude, values = pole_to_pole(data.axes["theta"], data.values, 0)
    longitude, values = all_round(file, values)

    def draw(axes: Axes) -> None:
        axes.grid(False)
        colours.paint(axes, longitude, latitude, values, gap=0.12)
        parallels = range(-60, 61, 30)
        axes.set_yticks(np.radians(parallels), [latitude_text(k) for k in parallels], fontsize=7)
        axes.set_xticks(np.radians(range(-120, 121, 60)), [])
        axes.set_xlabel("longitude, from 180°W to 180°E", fontsize=7)
        axes.grid(color="0.5", linewidth=0.3)
        axes.set_title(title)

    return Panel(draw, 4.8, 3.3, "hammer", colours.limits)
