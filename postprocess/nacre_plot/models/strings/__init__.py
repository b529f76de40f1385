"""The strings model's overviews, and the list of its figures."""

from __future__ import annotations

from typing import Sequence

from ... import general, sweeps
from ...folders import Run, Sweep
from ...page import Drawing, Rows, wrap
from .lensing import depth, images, seen, sky_map, sources
from .networks import fractal, loops, network


def overview(run: Run) -> Rows:
    """The network and its statistics, the lens and its images, or the optical depth."""
    if run.has("depth.h5"):
        return [[depth(run), general.table(run)]]
    if run.has("lens.h5"):
        return [[sources(run), seen(run), sky_map(run)],
                *(images(run) if "images" in run.results else [])]
    if not run.has("series.h5"):
        return general.overview(run)
    series = [general.history(run, name)
              for name in ["long_string_density", "loops", "mean_squared_speed"]]
    return [[network(run), fractal(run), loops(run)], series] if run.snapshot_paths else [series]


def networks(sweep: Sweep, members: Sequence[int] = ()) -> Rows:
    """The members' last networks side by side."""
    runs = [run for run in sweeps.members_with(sweep, "series.h5", members, most=3)
            if members or run.snapshot_paths]
    return wrap([sweeps.headed_by_member(network(run), run) for run in runs])


def lenses(sweep: Sweep, members: Sequence[int] = ()) -> Rows:
    """The members' strings and images side by side."""
    runs = sweeps.members_with(sweep, "lens.h5", members, most=3)
    return wrap([sweeps.headed_by_member(seen(run), run) for run in runs])


def sweep_overview(sweep: Sweep) -> Rows:
    """The main results against a swept key, and some members' networks or images."""
    if sweep.has("lens.h5"):
        return sweeps.results(sweep) + lenses(sweep)
    known = [name for name in ["long_string_fraction", "long_string_density", "fractal_exponent"]
             if any(name in run.results for run in sweep.runs)]
    return sweeps.results(sweep, ",".join(known)) + (networks(sweep) if known else [])


RUN_FIGURES: dict[str, Drawing] = {
    "overview": overview, "network": network, "fractal": fractal, "loops": loops,
    "images": images, "sources": sources, "seen": seen, "map": sky_map, "depth": depth}
SWEEP_FIGURES: dict[str, Drawing] = {
    "overview": sweep_overview, "networks": networks, "lenses": lenses}
