"""Probes and slices: their histories, and single frames."""

from __future__ import annotations

from dataclasses import replace
from typing import Sequence

import numpy as np
from matplotlib.axes import Axes

from ... import general
from ...files import Array, DataError, Field, Slice
from ...folders import Run
from ...page import Limits, Panel, Rows, evenly_picked, wrap
from ...recordings import Recording
from .cuts import all_round, at_longitude, colours_of, equatorial, meridional, world_map
from .names import label_of, latitude_text

MOST_FRAMES, MOST_PROBES = 2000, 7
PLACES = {"r": "height", "theta": "latitude", "phi": "longitude"}


def place_text(places: dict[str, float]) -> str:
    return ", ".join({"height": f"height {place:.3g}", "longitude": f"{place:g}°E",
                      "latitude": latitude_text(place) if place else "equator"}[name]
                     for name, place in places.items())


def fixed_places(recording: Recording) -> dict[str, float]:
    return {name: float(place) for name, place in recording.places.items() if not place.ndim}


def title_of(recording: Recording, places: dict[str, float], *more: str) -> str:
    zonal = "longitude" not in places and "longitude" not in recording.places
    return ", ".join(filter(None, ["zonal mean" * zonal, place_text(places), *more]))


def field_of(recording: Recording, field: str | None, usual: str) -> str:
    return field or (usual if usual in recording.names else recording.names[0])


def probe_panel(recording: Recording, name: str, numbers: Sequence[int], legend: bool) -> Panel:
    data = recording.read(name)
    curves = [general.outline(replace(data, values=data.values[:, k])) for k in numbers]

    def draw(axes: Axes) -> None:
        for k, curve in zip(numbers, curves):
            where = place_text({key: places[k] for key, places in recording.places.items()})
            axes.plot(curve.axes["time"], curve.values, label=f"{k}: {where}",
                      marker="." if len(curve.values) < 20 else "")
        axes.set(xlabel="time", ylabel=label_of(data))
        axes.margins(x=0)
        if legend:
            low, high = axes.get_ylim()
            axes.set_ylim(low, high + 0.1 * len(numbers) * (high - low))
            axes.legend(fontsize=7, loc="upper left")

    return Panel(draw, height=2.6)


def probes(run: Run, field: str | None = None, probes: Sequence[int] = ()) -> Rows:
    """The probes' histories: of the fields named, between commas, or else of all."""
    recording = run.probes
    known = range(len(recording.axes["probe"]))
    if stray := [number for number in probes if number not in known]:
        raise DataError(f"there is no probe {stray[0]}: they run from 0 to {known[-1]}")
    numbers = probes or evenly_picked(known, MOST_PROBES)
    names = field.split(",") if field else recording.names
    return wrap([probe_panel(recording, name, numbers, name == names[0]) for name in names])


def slices_along(run: Run, axis: str) -> list[Recording]:
    """The narrowest first, and a zonal mean before others as narrow."""
    found = [recording for recording in map(run.slice, run.slice_names) if axis in recording.axes]
    return sorted(found, key=lambda one: (len(one.axes), "longitude" in one.places))


def choose_slice(run: Run, name: str | None, axis: str, field: str | None) -> Recording:
    fitting = slices_along(run, axis)
    if name is not None:
        run.slice(name)  # So that a wrong name is told the right ones.
    for recording in sorted(fitting, key=lambda one: field not in one.names):
        if name in (None, recording.name):
            return recording
    cure = ("choose " + " or ".join(one.name for one in fitting) if fitting
            else "add one to output.slices")
    raise DataError(f"this figure needs a slice that runs along the {PLACES[axis]}: {cure}")


def choose_places(recording: Recording, axis: str,
                  given: dict[str, float | None]) -> dict[str, float]:
    """Where the line along `axis` lies in the slice. Without a longitude it is their mean."""
    free = [PLACES[name] for name in recording.axes if name != axis]
    places = fixed_places(recording)
    for name, place in given.items():
        if place is not None and name not in free and places.get(name) != place:
            raise DataError(f"the slice {recording.name} has no choice of {name}: "
                            f"leave --{name} out")
        place = {"height": 0.5, "latitude": 0.0}.get(name) if place is None else place
        if name in free and place is not None:
            span = recording.places[name]
            if name != "longitude" and not span.min() <= place <= span.max():
                raise DataError(f"--{name} {place:g} is outside {span.min():g} to {span.max():g}")
            places[name] = place
    return places


def line_in_time(recording: Recording, name: str, axis: str, places: dict[str, float]) -> Slice:
    def read(field: Field) -> Slice:
        other, = [*field.axes.keys() - {"time", axis}] or [""]
        if other == "r":
            return field.read(r=field.axes["r"][0] + places["height"])
        if other == "theta":
            return field.read(theta=np.radians(90 - places["latitude"]))
        if other == "phi" and "longitude" in places:
            return at_longitude(field, recording.last.attributes["symmetry"], places["longitude"])
        return field.average_last_axis() if other else field.read()

    data = recording.gather(name, read, MOST_FRAMES)
    if len(data.values) < 2:
        raise DataError(f"the slice {recording.name} has only one frame so far")
    return data


def time_panel(data: Slice, x: Array, y: Array, values: Array, limits: Limits | None,
               **properties: object) -> Panel:
    colours = colours_of(data, limits)

    def draw(axes: Axes) -> None:
        mesh = axes.pcolormesh(x, y, values, shading="nearest", rasterized=True, **colours.scale)
        colours.add_bar(axes, mesh, values, gap=0.24)
        axes.set(**properties)

    return Panel(draw, 4.8, 3.6, limits=colours.limits)


def longitude_time(run: Run, slice: str | None = None, field: str | None = None,
                   height: float | None = None, latitude: float | None = None,
                   limits: Limits | None = None) -> Panel:
    """A circle of a slice against time, in which a drifting wave is a slanted stripe."""
    recording = choose_slice(run, slice, "phi", field)
    places = choose_places(recording, "phi", {"height": height, "latitude": latitude})
    data = line_in_time(recording, field_of(recording, field, "u_r"), "phi", places)
    sector, time = 360 / recording.last.attributes["symmetry"], data.axes["time"]
    return time_panel(data, np.r_[recording.places["longitude"], sector], time,
                      np.c_[data.values, data.values[:, 0]], limits, xlabel="longitude (°E)",
                      ylabel="time", xlim=(0, sector), ylim=(time[0], time[-1]),
                      title=place_text(places))


def latitude_time(run: Run, slice: str | None = None, field: str | None = None,
                  height: float | None = None, longitude: float | None = None,
                  limits: Limits | None = None) -> Panel:
    """A slice from pole to pole against time: at one longitude, or else the zonal mean."""
    recording = choose_slice(run, slice, "theta", field)
    places = choose_places(recording, "theta", {"height": height, "longitude": longitude})
    data = line_in_time(recording, field_of(recording, field, "u_phi"), "theta", places)
    parallels, time = range(-90, 91, 30), data.axes["time"]
    title = ", ".join(["zonal mean"] * ("longitude" not in places) + [place_text(places)])
    return time_panel(data, time, recording.places["latitude"], data.values.T, limits,
                      xlabel="time", ylabel="latitude", yticks=parallels,
                      yticklabels=[latitude_text(k) for k in parallels],
                      xlim=(time[0], time[-1]), ylim=(-90, 90), title=title)


def curve(recording: Recording, data: Slice, title: str, limits: Limits | None) -> Panel:
    along = PLACES[next(iter(data.axes))]

    def draw(axes: Axes) -> None:
        axes.plot(recording.places[along], data.values)
        axes.set(xlabel=along, ylabel=label_of(data), ylim=limits, title=title)
        axes.margins(x=0)

    return Panel(draw, limits=(float(data.values.min()), float(data.values.max())))


def frame(run: Run, slice: str | None = None, field: str | None = None, time: float | None = None,
          limits: Limits | None = None, true_scale: bool = False) -> Panel:
    """One frame of a slice."""
    recording = run.slice(slice)
    name = field_of(recording, field, "temperature")
    own_time, data = recording.frame(name, time)
    title = title_of(recording, fixed_places(recording), f"t = {own_time:.4g}")
    if not data.axes:
        raise DataError(f"the slice {recording.name} is a single point: make it a probe")
    if len(data.axes) == 1:
        panel = curve(recording, data, title, limits)
    elif "phi" not in data.axes:
        panel = meridional(data, title, limits, true_scale)
    elif "theta" in data.axes:
        panel = world_map(recording.last, data, title, limits)
    else:
        longitude, values = all_round(recording.last, data.values)
        panel = equatorial(replace(data, values=values), longitude, title, limits, true_scale)
    return replace(panel, times=np.concatenate(list(recording.times(name).values())).tolist())


def overview_rows(run: Run) -> Rows:
    """For the overview: the probes, and the diagrams in time that the slices allow."""
    row = probes(run, field_of(run.probes, None, "u_r"))[0] if run.has_probes else []
    for axis, diagram in ("phi", longitude_time), ("theta", latitude_time):
        if any(len(np.concatenate(list(one.times(one.names[0]).values()))) > 1
               for one in slices_along(run, axis)[:1]):
            row.append(diagram(run))
    return [row] if row else []
