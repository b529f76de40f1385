"""The magnetic field's rows of the shell's overview."""

from __future__ import annotations

from dataclasses import replace

from ... import general
from ...folders import Run
from ...page import Rows
from .curves import spectrum
from .cuts import in_snapshot, section, surface_map, zonal_mean


def magnetic_rows(run: Run) -> Rows:
    """Its histories; then its zonal means, its map and its spectrum, if there are any yet."""
    names = run.series.names
    if "magnetic_energy" not in names:
        return []
    induced = "induced_energy" in names
    series = [general.history(run, "induced_energy" if induced else "magnetic_energy",
                              "magnetic_toroidal_energy", quantity="magnetic energy"),
              general.history(run, "ohmic_dissipation")]
    dipole = [name for name in ("gauss_g10", "gauss_g11", "gauss_h11") if name in names]
    if dipole:
        series.append(general.history(run, *dipole, quantity="dipole"))
    parts = [f"{'b' if induced else 'B'}_{axis}" for axis in ("r", "phi")]
    maps = [surface_map(run, "radial_field", time=float(run.snapshot().attributes["time"]))
            ] if dipole and run.snapshot_paths else []
    if run.has("mean.h5"):
        return [series, [*(section(run, name) for name in parts), *maps,
                         replace(spectrum(run, "magnetic"), width=3.2)]]
    if run.snapshot_paths:
        return [series, [*(zonal_mean(run, name) for name in in_snapshot(run, *parts)), *maps]]
    return [series]
