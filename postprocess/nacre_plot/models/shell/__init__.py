"""The shell model's overviews, and the list of its figures."""

from __future__ import annotations

from dataclasses import replace
from typing import Sequence

from ... import general, sweeps
from ...folders import Run, Sweep
from ...page import Drawing, Panel, Rows, wrap
from . import balances, linear, slices
from .curves import flux, flux_of_members, profile, spectrum
from .cuts import equator, in_snapshot, section, surface_map, zonal_mean
from .ice import ice, ice_rows
from .magnetic import magnetic_rows
from .regime import regime

PLANES = ["zonal_flow", "radial_flow", "temperature", "composition"]
HEADLINES = ["nusselt_outer_mean", "reynolds_mean", "equatorial_jet", "flux_contrast"]
LINEAR_HEADLINES = ["rayleigh_critical", "rayleigh_composition_critical", "m_critical",
                    "growth_rate", "angular_frequency", "kinetic_energy_mean", "dissipation_mean"]


def in_best_units(run: Run, name: str) -> str:
    return f"{name}_si" if f"{name}_si" in run.mean else name


def scalar_rows(run: Run) -> Rows:
    """Each further scalar's history, mean section and flux through the outer wall."""
    names = [name.removesuffix("_volume") for name in run.series.names if name.endswith("_volume")
             and name not in ("temperature_volume", "composition_volume")]
    return [[general.history(run, f"{name}_volume", f"{name}_inner", f"{name}_outer",
                             quantity=name),
             section(run, name), flux(run, f"{name}_flux_outer"), equator(run, name)]
            for name in in_snapshot(run, *names)[:4]]


def overview(run: Run) -> Rows:
    """Series, sections, heat flux, maps, an equatorial slice and spectra: those there are yet."""
    if run.case["task"] == "regime" and run.results:
        return [[*regime(run)[0], general.table(run)]]
    if (run.has("modes.h5") or run.has("response.h5")) and run.results:
        return linear.overview(run)
    if not run.has("series.h5"):
        return general.overview(run)
    return [*flow_rows(run), *slices.overview_rows(run)]


def flow_rows(run: Run) -> Rows:
    transports = [name for name in run.series.names if name.startswith(("nusselt", "sherwood"))]
    jet = "equatorial_flow" if "equatorial_flow" in run.series.names else "equatorial_velocity"
    series = [general.history(run, "kinetic_energy", "zonal_energy"),
              general.history(run, *transports, quantity="Nusselt number"),
              general.history(run, jet),
              general.history(run, "heat_flux_polar", "heat_flux_equatorial",
                              quantity="outer heat flux")]
    across = [equator(run, name) for name in in_snapshot(run, "temperature")]
    around = [surface_map(run, name) for name in in_snapshot(run, "u_r")]
    if run.has("mean.h5"):
        planes = [section(run, in_best_units(run, name)) for name in PLANES if name in run.mean]
        heat = in_best_units(run, "heat_flux_outer")
        spectra = [replace(spectrum(run, name), width=3.2)
                   for name in ["kinetic_energy", "temperature"]]
        return [series, [*planes, flux(run, heat), *across],
                [surface_map(run, heat), *around, *spectra], *ice_rows(run),
                *magnetic_rows(run), *scalar_rows(run), *balances.balance_rows(run)]
    if run.snapshot_paths:
        planes = [zonal_mean(run, name) for name in in_snapshot(run, "u_phi", "u_r", "temperature")]
        return [series, [*planes, *across, *around], *magnetic_rows(run)]
    power = general.history(run, *(name for name in run.series.names if name.endswith("_power")),
                            "dissipation", quantity="power")
    return [*wrap([*series, power, general.history(run, "dt")]), *magnetic_rows(run)]


def sections(sweep: Sweep, field: str = "zonal_flow,radial_flow,temperature",
             members: Sequence[int] = (), limits: tuple[float, float] | None = None,
             true_scale: bool = False) -> Rows:
    """The members' mean sections side by side, with a row for each field."""
    runs = sweeps.members_with(sweep, "mean.h5", members)
    top, *others = ([section(run, name, limits=limits, true_scale=true_scale) for run in runs]
                    for name in field.split(","))
    return [[sweeps.headed_by_member(panel, run) for panel, run in zip(top, runs)], *others]


def fluxes(sweep: Sweep, field: str = "heat_flux_outer", members: Sequence[int] = ()) -> Panel:
    """The members' mean wall flux by latitude, each over its own mean."""
    return flux_of_members(sweeps.members_with(sweep, "mean.h5", members), field)


def sweep_overview(sweep: Sweep) -> Rows:
    """Results, sections, heat flux and the regime diagram: those there are yet."""
    if sweep.has("modes.h5") or sweep.has("response.h5"):
        known = {name for run in sweep.runs for name in run.results}
        return sweeps.results(sweep, ",".join(name for name in LINEAR_HEADLINES if name in known))
    names = [name for name in HEADLINES if any(name in run.results for run in sweep.runs)]
    if any("rayleigh_rotating" in run.results for run in sweep.runs):
        names = ["delta_t_rotating", "rayleigh_rotating", "rotating_over_gastine"]
    key = sweeps.choose_key(sweep, None)
    rows = [[sweeps.trend(sweep, name, key) for name in names]] if names else sweeps.results(sweep)
    if not sweep.has("mean.h5"):
        return [*rows, *regime(sweep)]
    return [*rows, *sections(sweep), [fluxes(sweep), *regime(sweep)[0]]]


RUN_FIGURES: dict[str, Drawing] = {
    "overview": overview, "section": section, "equator": equator, "map": surface_map,
    "flux": flux, "spectrum": spectrum, "profile": profile, "regime": regime, "ice": ice,
    "forces": balances.forces, "transfer": balances.transfer,
    "zonal-budget": balances.zonal_budget, "transport": balances.transport,
    "probes": slices.probes, "slice": slices.frame, "longitude-time": slices.longitude_time,
    "latitude-time": slices.latitude_time,
    "mode": linear.mode_section, "waves": linear.mode_equator,
    "eigenvalues": linear.eigenvalues, "neutral": linear.neutral,
    "response": linear.response_curve, "shear": linear.shear_layers}
SWEEP_FIGURES: dict[str, Drawing] = {
    "overview": sweep_overview, "sections": sections, "flux": fluxes, "regime": regime}
