"""The shell's balances: of forces and energy by degree, of zonal momentum, and of heat."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from ...files import DataError, Slice
from ...folders import Run
from ...page import Panel, Rows, wrap
from ...words import label, when
from .curves import draw_by_latitude
from .cuts import meridional

# A force has one look in every figure. Other terms take the colours that are left.
STYLES = {"pressure": "C6-", "coriolis": "C0-", "ageostrophic": "C0--", "buoyancy": "C1-",
          "inertia": "C2-", "viscous": "C3-", "lorentz": "C4-", "net": "C6:"}
ROUND_OFF = 1e-10
BESIDE = (1, 0.5)


def terms(run: Run, suffix: str, key: str) -> dict[str, Slice]:
    """The means whose names end so, without those that vanish."""
    found = {name.removesuffix(suffix): run.mean[name].read()
             for name in run.mean.names if name.endswith(suffix)}
    if not found:
        raise DataError(f"{run.folder} has no such means: run it with output.{key}=true")
    largest = max(abs(data.values).max() for data in found.values())
    return {name: data for name, data in found.items()
            if abs(data.values).max() >= ROUND_OFF * largest}


def draw_spectra(axes: Axes, spectra: dict[str, Slice]) -> None:
    others = [name for name in spectra if name not in STYLES]
    for name, data in spectra.items():
        axes.plot(data.axes["l"][1:], data.values[1:],
                  STYLES.get(name) or f"C{5 + others.index(name)}-.", label=label(name))
    axes.set(xscale="log", xlabel="degree l")
    axes.legend(loc="center left", bbox_to_anchor=BESIDE)


def skips_odd_degrees(pressure: Slice) -> bool:
    """So does a flow that is symmetric about the equator, and has even orders alone."""
    odd, even = pressure.values[1::2], pressure.values[2::2]
    return len(even) > 1 and bool(odd.sum() < 0.1 * even.sum())


def in_pairs(data: Slice) -> Slice:
    """Degrees 1 and 2 together, then 3 and 4, and so on. Degree 0 stays first."""
    even = data.values[::2]
    odd = np.append(0, data.values[1::2])[:len(even)]
    return replace(data, values=np.hypot(odd, even), axes={"l": data.axes["l"][::2]})


def forces(run: Run) -> Panel:
    """The rms of each force by degree."""
    spectra, title = terms(run, "_force_by_degree", "force_balance"), when(run.mean)
    paired = "pressure" in spectra and skips_odd_degrees(spectra["pressure"])
    if paired:
        spectra = {name: in_pairs(data) for name, data in spectra.items()}
    largest = max(data.values[1:].max() for data in spectra.values())

    def draw(axes: Axes) -> None:
        draw_spectra(axes, spectra)
        if largest > 0:
            least = min(data.values[1:].min() for data in spectra.values())
            axes.set(ylim=(max(least / 2, 1e-6 * largest), 2 * largest), yscale="log")
        axes.set(ylabel=label("rms force", "nu^2/D^3"), title=title)
        if paired:
            axes.set(xlabel="degrees l − 1 and l together")

    return Panel(draw, 5.0, 3.2)


def transfer(run: Run) -> Rows:
    """Each force's power by degree, and the flux of energy to higher degrees."""
    spectra, title = terms(run, "_power_by_degree", "energy_transfer"), when(run.mean)
    flux = run.mean["energy_flux_by_degree"].read()

    def draw_powers(axes: Axes) -> None:
        draw_spectra(axes, spectra)
        axes.set(ylabel=label("power", flux.units), title=title)

    def draw_flux(axes: Axes) -> None:
        axes.axhline(0, color="0.7", linewidth=0.6)
        axes.semilogx(flux.axes["l"][1:], flux.values[1:], STYLES["inertia"])
        axes.set(xlabel="degree l", ylabel=label("flux to higher degrees", flux.units), title=title)

    return [[Panel(draw_powers, 5.0, 3.2), Panel(draw_flux, 3.6, 3.2)]]


def zonal_budget(run: Run, limits: tuple[float, float] | None = None,
                 true_scale: bool = False) -> Rows:
    """Each mean eastward force in the meridional plane, on one scale."""
    planes = terms(run, "_zonal_force", "zonal_budget")
    # The Ekman layers would leave the rest white.
    interior = [abs(data.values[abs(data.axes["r"] - data.axes["r"].mean()) < 0.4])
                for data in planes.values()]
    largest = max(float(np.quantile(values, 0.98)) for values in interior)
    return wrap([meridional(data, when(run.mean), limits or (0, largest), true_scale, wave=True)
                 for data in planes.values()], 6)


def transport(run: Run, field: str = "heat") -> Panel:
    """The northward transport of heat, composition or a tracer, and what carries it."""
    terms(run, "_transport", "heat_transport")
    total, title = run.mean.field(f"{field}_transport", "theta").read(), when(run.mean)
    parts = {part: run.mean[f"{field}_transport_{part}"].read()
             for part in ("circulation", "eddies", "diffusion")}

    def draw(axes: Axes) -> None:
        for name, curve in {**parts, "total": total}.items():
            draw_by_latitude(axes, curve, name=name)
        axes.lines[-1].set_color("black")
        axes.set(xlabel=label(f"northward transport of {field}", total.units), title=title)
        axes.legend(loc="center left", bbox_to_anchor=BESIDE)

    return Panel(draw, 4.4, 4.0)


def balance_rows(run: Run) -> Rows:
    """The overview's rows, for the balances that the run has."""
    row = [forces(run)] if "net_force_by_degree" in run.mean else []
    row += transfer(run)[0] if "net_power_by_degree" in run.mean else []
    row += [transport(run)] if "heat_transport" in run.mean else []
    return ([row] if row else []) + (zonal_budget(run) if "net_zonal_force" in run.mean else [])
