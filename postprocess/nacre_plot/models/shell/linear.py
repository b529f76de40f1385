"""What the linear tasks find: eigenmodes, neutral curves, resonances and shear layers."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ... import general
from ...files import DataError, Slice
from ...folders import Run
from ...page import Limits, Panel, Rows
from ...words import label
from .cuts import equatorial, meridional

SYMMETRIES = {"symmetric": "o", "antisymmetric": "s"}
POINTS_PER_WAVE = 16
LONGEST_TABLE = 30
DECADES_SHOWN = 5


def read_mode(run: Run, field: str, mode: int, **position: float) -> tuple[Slice, Slice, int]:
    """The real and imaginary parts of a field, and its order."""
    file = run.file("modes.h5")
    stored = file.field(field, "mode", "r", "theta", "part")
    if not 1 <= mode <= len(stored.axes["mode"]):
        raise DataError(f"--mode {mode} is outside 1 to {len(stored.axes['mode'])}")
    real, imaginary = (stored.read(mode=mode - 1, part=part, **position) for part in (0, 1))
    return real, imaginary, int(file.attributes["m"])


def mode_section(run: Run, field: str = "u_r", mode: int = 1, longitude: float = 0,
                 limits: Limits | None = None, true_scale: bool = False) -> Panel:
    """An eigenmode in a meridional plane."""
    real, imaginary, m = read_mode(run, field, mode)
    angle = m * np.radians(longitude)
    data = replace(real, values=real.values * np.cos(angle) - imaginary.values * np.sin(angle))
    return meridional(data, f"mode {mode}, {longitude:g}°E", limits, true_scale, wave=True)


def mode_equator(run: Run, field: str | None = None, mode: int = 1, limits: Limits | None = None,
                 true_scale: bool = False) -> Panel:
    """An eigenmode in the equatorial plane, seen from the north."""
    symmetric = run.results.get("symmetric" + f"_{mode}" * (mode > 1))
    even = "temperature" if "temperature" in run.file("modes.h5").names else "u_r"
    name = field or (even if symmetric else "u_theta")  # Which does not vanish there.
    real, imaginary, m = read_mode(run, name, mode, theta=np.pi / 2)
    longitude = np.linspace(-np.pi, np.pi, max(360, POINTS_PER_WAVE * m) + 1)
    values = np.outer(real.values + 1j * imaginary.values, np.exp(1j * m * longitude)).real
    return equatorial(replace(real, values=values), longitude, f"mode {mode}, equator, m = {m}",
                      limits, true_scale, wave=True)


def eigenvalues(run: Run) -> Panel:
    """The modes' growth rates against their frequencies."""
    file = run.file("modes.h5")
    x, y, symmetric = (file[name].read()
                       for name in ["angular_frequency", "growth_rate", "symmetric"])

    def draw(axes: Axes) -> None:
        axes.axhline(0, color="0.7", linewidth=0.6)
        for (name, marker), shown in zip(SYMMETRIES.items(), [1, 0]):
            chosen = symmetric.values == shown
            axes.plot(x.values[chosen], y.values[chosen], marker, markersize=4, label=name)
        axes.set(xlabel=label(x.name, x.units), ylabel=label(y.name, y.units),
                 title=f"m = {file.attributes['m']:g}")
        axes.legend()

    return Panel(draw, 4.4, 3.2)


def neutral(run: Run) -> Panel:
    """The Rayleigh number at which each order that was tried turns unstable."""
    file = run.file("neutral.h5")
    parameter = run.case["onset.parameter"]
    critical = run.results["m_critical"], run.results[f"{parameter}_critical"]

    def draw(axes: Axes) -> None:
        for name, marker in SYMMETRIES.items():
            curve = file[f"rayleigh_{name}"].read()
            if np.isfinite(curve.values).any():
                axes.plot(curve.axes["m"], curve.values, f"{marker}-", markersize=4, label=name)
        axes.plot(*critical, "k*", markersize=9, label="onset")
        axes.set(xlabel=file["m"].long_name, ylabel=f"neutral {label(parameter)}")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.legend()

    return Panel(draw, 4.4, 3.2)


def response_curve(run: Run, field: str = "kinetic_energy_mean") -> Panel:
    """A result of task response against the forcing's frequency, with the resonances marked."""
    file = run.file("response.h5")
    if "frequency" not in file:
        raise DataError("this response has one frequency: give response.frequencies for a curve")
    curve = file.field(field, "frequency").read()
    frequency = curve.axes["frequency"]
    peaks = file["resonance_frequency"].read().values if "resonance_frequency" in file \
        else np.zeros(0)

    def draw(axes: Axes) -> None:
        axes.plot(frequency, curve.values, ".-", markersize=2)
        axes.plot(peaks, np.interp(peaks, frequency, curve.values), "kv", markersize=4)
        spread = curve.values.min() > 0 and curve.values.max() > 20 * curve.values.min()
        axes.set(xlabel=label("frequency", file["frequency"].units),
                 ylabel=label(curve.name, curve.units), yscale="log" if spread else "linear")

    return Panel(draw, 4.4, 3.2)


def shear_layers(run: Run, field: str = "kinetic_energy", limits: Limits | None = None,
                 true_scale: bool = False) -> Panel:
    """The response in a meridional plane: its kinetic energy, or the amplitude of one field."""
    file = run.file("response.h5")
    names = ["u_r", "u_theta", "u_phi"] if field == "kinetic_energy" else [field]
    steady = (file["m"].read().values == 0) & (file["angular_frequency"].read().values == 0)
    parts = [file.field(name, "wave", "r", "theta", "part").read() for name in names]
    square = sum(np.einsum("w,wrtp->rt", 1 + steady, part.values**2) for part in parts)
    plane = {name: parts[0].axes[name] for name in ("r", "theta")}
    if field == "kinetic_energy":
        floor = np.max(square) * 10.0**-DECADES_SHOWN or 1
        data = Slice("log10 of kinetic energy", "1", np.log10(np.maximum(square, floor) / 4), plane)
        limits = limits or (float(np.percentile(data.values, 1)), float(data.values.max()))
    else:
        data = Slice(field, parts[0].units, np.sqrt(square), plane)
        limits = limits or (0, float(data.values.max()) or 1)
    kind = "mean" if field == "kinetic_energy" else "amplitude"
    frequency = run.results.get("frequency", run.results["angular_frequency"])
    return meridional(data, f"{kind}, f = {frequency:.4g}", limits, true_scale)


def response_overview(run: Run) -> Rows:
    names = run.file("response.h5").names
    curves = [response_curve(run, name) for name in ("kinetic_energy_mean", "dissipation_mean")
              if name in names]
    fields = ["kinetic_energy", "u_r", "u_phi"] if "u_r" in names else []
    fields += [name for name in ("temperature", "composition", "b_r", "B_r") if name in names]
    return [[*curves, general.table(run)], [shear_layers(run, name) for name in fields]]


def overview(run: Run) -> Rows:
    if run.case["task"] == "response":
        return response_overview(run)
    sections = [mode_section(run, name) for name in run.file("modes.h5").names
                if name in ("u_r", "u_phi", "temperature", "composition")]
    curves = neutral(run) if run.case["task"] == "onset" else eigenvalues(run)
    table = [general.table(run)] if len(run.results) <= LONGEST_TABLE else []
    return [[curves, *table], [*sections, mode_equator(run)]]
