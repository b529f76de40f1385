"""The ice: its thickness, melting and salt, or its front."""

from __future__ import annotations

from ... import general
from ...files import DataError
from ...folders import Run
from ...page import Rows
from .curves import flux
from .cuts import surface_map

# Each quantity's names, the best first.
QUANTITIES = [["ice_thickness_km", "ice_thickness"], ["melt_rate_mm_per_year", "melt_rate"],
              ["salt_flux"], ["melting_front"]]
PLACES = ["north", "equator", "south"]


def ice_rows(run: Run) -> Rows:
    """A row for each quantity: its history, and its mean by latitude and mapped."""
    rows: Rows = []
    for wall in "", "inner_":
        for names in QUANTITIES:
            name = next((wall + name for name in names
                         if f"{wall}{name}_rms" in run.series.names), None)
            if name:
                history = general.history(run, *(f"{name}_{place}" for place in PLACES),
                                          quantity=name)
                means = [flux(run, name), surface_map(run, name)] if run.has("mean.h5") else []
                rows.append([history, *means])
    return rows


def ice(run: Run) -> Rows:
    """The ice's thickness, melt rate and salt flux, or its melting front."""
    rows = ice_rows(run)
    if not rows:
        raise DataError("this run has no ice: see outer.ice and physics.melting")
    return rows
