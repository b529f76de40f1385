"""What the shell's arrays are called on a figure."""

from ...files import Slice
from ...words import label

# Of velocities, the stream function, vorticity, helicity, pressure, magnetic fields and currents.
SIGNED_UNITS = ["nu/D", "m/s", "nu D", "nu/D^2", "nu^2/D^3", "rho nu^2/D^2", "nT",
                "sqrt(rho mu eta Omega)", "sqrt(rho mu eta nu)/D",
                "(sqrt(rho mu eta Omega))/D", "(sqrt(rho mu eta nu)/D)/D"]
# The files give "1" for these. The first name that fits counts.
SCALES = {"heat_flux": "k Delta T/D", "composition_flux": "Delta C/D",
          "temperature": "Delta T", "composition": "Delta C"}


def label_of(data: Slice, name: str = "") -> str:
    scales = [scale for start, scale in SCALES.items() if data.name.startswith(start)]
    return label(name or data.name, scales[0] if data.units == "1" and scales else data.units)


def latitude_text(degrees: float) -> str:
    return f"{abs(degrees):g}°" + ("N" if degrees > 0 else "S" if degrees < 0 else "")
