"""The strings model's overviews, and the list of its figures."""

from __future__ import annotations

from ... import general
from ...folders import Run
from ...page import Drawing, Rows, wrap
from .lensing import depth, discs, images, sky_map, sources
from .networks import fractal, loops, network


def overview(run: Run) -> Rows:
    """The network and its statistics, the lens and its images, or the optical depth."""
    if run.has("depth.h5"):
        return [[depth(run), general.table(run)]]
    if run.has("lens.h5"):
        return wrap([sources(run), discs(run), sky_map(run),
                     *(panel for row in images(run) for panel in row)])
    if not run.has("series.h5"):
        return general.overview(run)
    series = [general.history(run, name)
              for name in ["long_string_density", "loops", "mean_squared_speed"]]
    return [[network(run), fractal(run), loops(run)], series] if run.snapshot_paths else [series]


RUN_FIGURES: dict[str, Drawing] = {
    "overview": overview, "network": network, "fractal": fractal, "loops": loops,
    "images": images, "sources": sources, "discs": discs, "map": sky_map, "depth": depth}
SWEEP_FIGURES: dict[str, Drawing] = {}
