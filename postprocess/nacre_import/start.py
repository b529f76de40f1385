"""The state from which MagIC would start, as keys of a case and as arrays."""

from __future__ import annotations

import math
from typing import Any, Iterator

import numpy as np

from . import Refusal, seeds
from .checkpoint import Checkpoint
from .scalars import MEAN, Scalar
from .settings import Settings
from .spectral import DIPOLE, Array, Harmonics, Sphere, chebyshev_radii, radial_integral

ROOT_4PI = math.sqrt(4 * math.pi)


def schmidt_terms(modes: dict[tuple[int, int], complex]) -> list[dict[str, Any]]:
    """Cosine harmonics whose mean square is 1, as a list in a case."""
    return [{"l": n, "m": m, "amplitude": value.real * math.sqrt((2 * n + 1) * (2 if m else 1))}
            for (n, m), value in modes.items()]


def added(first: Harmonics, second: Harmonics) -> Harmonics:
    return {**first, **{mode: first.get(mode, 0) + profile for mode, profile in second.items()}}


class Start:
    """`keys` go under `initial`, and `fields` into its file, unless they are empty."""

    def __init__(self, s: Settings, checkpoint: Checkpoint | None, scalars: list[Scalar]) -> None:
        self.settings, self.checkpoint = s, checkpoint
        self.time: float = checkpoint.time if checkpoint and not s.l_reset_t else 0
        # Nacre's clock starts at 0, with the axis of precession at longitude 0.
        self.turn: float = self.time / s.ek % (2 * math.pi) if s.po and s.rotates else 0
        if self.turn:
            s.notes.append(f"longitudes are MagIC's plus {self.turn:.9g} rad, for the precession")
        self.r = chebyshev_radii(max(s.n_r_max, len(checkpoint.r) if checkpoint else 0), s.inner)
        # In the core, degree l lies within 1/l of the wall.
        self.core_r = s.inner * chebyshev_radii(33 + round(8 * s.lmax**0.5), 0)
        # MagIC's unit of B in Nacre's.
        self.field_unit = 1 if s.rotates else math.sqrt(abs(s.prmag))
        self.keys: dict[str, Any] = {"noise": 0}
        self.fields: dict[str, list[Harmonics]] = {}
        if s.mode != 3:
            self.fields["u"] = [self.stored("w", s.scale_v),
                                added(self.stored("z", s.scale_v), seeds.zonal_flow(s, self.r))]
            self.cancel_momentum(self.fields["u"][1])
        for scalar in scalars:
            self.add_scalar(scalar)
        if s.stef:
            self.add_phase()
        if s.magnetic:
            self.add_magnetic_field()
        self.fields = {name: parts for name, parts in self.fields.items() if any(parts)}

    def stored(self, name: str, scale: float) -> Harmonics:
        if not self.checkpoint:
            return {}
        field = (self.checkpoint.core_field(name, self.core_r) if name.endswith("_ic")
                 else self.checkpoint.field(name, self.r))
        return {(n, m): scale * profile for (n, m), profile in field.items()
                if n <= self.settings.lmax and m % self.settings.symmetry == 0}

    def stored_spin(self, body: str) -> float:
        return float(self.checkpoint.rotations[f"{body}1"][0]) if self.checkpoint else 0

    def cancel_momentum(self, toroidal: Harmonics) -> None:
        """MagIC's corrections make the angular momentum 0, by turning the fluid rigidly."""
        s, r = self.settings, self.r
        orders = [m for m, name in enumerate(["l_correct_amz", "l_correct_ame"]) if s.values[name]]
        if orders and (s.ktopv, s.kbotv) != (1, 1):
            s.notes.append("l_correct_AMz, l_correct_AMe: beside a no-slip wall, the angular "
                           "momentum follows the torques")
            return
        solids = sum(s.inertia(body) * (s.values[f"omega_{body}1"] or self.stored_spin(body))
                     for body in ("ic", "ma") if s.values[f"nrot{body}"])
        for m in orders:
            if (1, m) in toroidal or (m == 0 and solids):
                profile = toroidal.get((1, m), 0 * r)
                mean = radial_integral(r**2 * profile) / radial_integral(r**4)
                toroidal[1, m] = profile - r**2 * (mean + (m == 0) * solids / DIPOLE)

    def turned(self, m: int) -> complex:
        return complex(np.exp(-1j * m * self.turn))

    def perturbation(self, suffix: str) -> dict[tuple[int, int], complex]:
        s = self.settings
        modes: dict[tuple[int, int], complex] = {}
        for k in (1, 2) if s.values[f"init_{suffix}1"] >= 100 else ():
            code, amplitude = s.values[f"init_{suffix}{k}"], s.values[f"amp_{suffix}{k}"]
            n, m = divmod(code, 1000 if code >= 10000 and k == 1 else 100)
            if code >= 100 and (not m <= n <= s.lmax or m % s.symmetry):
                raise Refusal(f"init_{suffix}{k} = {code}: the grid has no l = {n}, m = {m}")
            if code >= 100:
                is_sine = k == 2 and amplitude < 0 and m > 0
                modes[n, m] = modes.get((n, m), 0) + amplitude * (1j if is_sine else 1)
        return modes

    def add_noise(self, suffix: str) -> None:
        s = self.settings
        power, amplitude = s.values[f"init_{suffix}1"] - 1, s.values[f"amp_{suffix}1"]
        variance = sum((1 + 4 * (n // s.symmetry)) / 3 * float(n)**(-2 * power)
                       for n in range(1, s.lmax + 1))
        self.keys["noise"] = max(self.keys["noise"], abs(amplitude) * variance**0.5 / ROOT_4PI)
        s.notes.append(f"init_{suffix}1: the noise has MagIC's rms, and Nacre's own spectrum")

    def add_scalar(self, scalar: Scalar) -> None:
        s, suffix = self.settings, scalar.suffix
        field, code = self.stored(suffix, s.values[f"scale_{suffix}"]), s.values[f"init_{suffix}1"]
        if MEAN in field and not any(scalar.is_flux.values()):
            # Older MagIC put the unit contrast about another zero, which today's shifts too.
            inner, outer = field[MEAN][[0, -1]].real
            if math.isclose(inner - outer, ROOT_4PI, rel_tol=1e-6):
                field[MEAN] = field[MEAN] - outer
        modes = self.perturbation(suffix)
        if 0 < code < 100:
            self.add_noise(suffix)
        masked = s.stef and s.init_phi == 1 and suffix == "s"
        if not field and (self.checkpoint or not code):  # MagIC skips conduction then.
            self.keys[f"base_{scalar.name}"] = 0
        if masked or self.turn or any(value.imag for value in modes.values()):
            if code and not self.checkpoint:
                field = {MEAN: ROOT_4PI * scalar.conduction(self.r)}
            shape = (1 - (2 * self.r - s.inner - s.outer)**2)**3
            field = added(field, {mode: value * shape for mode, value in modes.items()})
        elif modes:
            self.keys[scalar.name] = schmidt_terms({mode: value / ROOT_4PI
                                                    for mode, value in modes.items()})
        if field:
            self.keys.pop(f"base_{scalar.name}", None)
        self.fields[scalar.name] = [field]

    def add_phase(self) -> None:
        s = self.settings
        phase = self.stored("phi", 1)
        if s.init_phi == 1:
            temperature = self.fields.get("temperature", [{}])[0]
            liquid = temperature.get(MEAN, 0 * self.r).real / ROOT_4PI >= s.tmelt
            fronts = self.r[:-1][liquid[:-1] & ~liquid[1:]]
            if not len(fronts):
                raise Refusal(f"tmelt = {s.tmelt}: the starting temperature never falls through it")
            ice = (1 + np.tanh((self.r - fronts[0]) / (math.sqrt(8) * s.epsphase))) / 2
            phase[MEAN] = ROOT_4PI * ice
            for mode in temperature.keys() - {MEAN} if s.init_s1 or s.init_s2 else ():
                temperature[mode] = temperature[mode] * (1 - ice)
        elif s.init_phi == 2:
            phase = {}
            s.notes.append("init_phi = 2: the front starts on the isotherm of conduction")
        elif not phase:
            self.keys["phase"] = 0
        self.fields["phase"] = [phase]

    def add_potentials(self, prefix: str, r: Array, stored: tuple[str, str],
                       seed: tuple[Harmonics, Harmonics]) -> None:
        s = self.settings
        poloidal, toroidal = map(added, [self.stored(name, s.scale_b) for name in stored], seed)
        if s.n_imp:  # Nacre holds the induced field alone.
            poloidal = added(poloidal, {(1, 0): -s.amp_imp * r**2 / (2 * DIPOLE)})
        self.fields[prefix + ("b" if s.n_imp else "B")] = [
            {mode: self.field_unit * profile for mode, profile in part.items() if mode[0] <= s.lmax}
            for part in (poloidal, toroidal)]

    def add_magnetic_field(self) -> None:
        s = self.settings
        self.add_potentials("", self.r, ("b", "aj"), seeds.magnetic_field(s, self.r))
        if s.kbotb == 3:
            self.add_potentials("core_", self.core_r, ("b_ic", "aj_ic"),
                                seeds.core_field(s, self.core_r))
        self.keys["magnetic_noise"] = self.field_unit * abs(s.amp_b1) if s.init_b1 < 0 else 0
        if s.init_b1 < 0:
            s.notes.append("init_b1: the random field is Nacre's own, with an rms of amp_b1")

    def wall_spin(self, wall: str) -> float:
        row = 0 if wall == "inner" else -1
        toroidal = self.fields.get("u", [{}, {}])[1].get((1, 0), 0 * self.r)
        return float(DIPOLE * toroidal[row].real / self.r[row]**2)

    def radii(self, name: str) -> Array:
        return self.core_r if name.startswith("core_") else self.r

    def arrays(self, sphere: Sphere) -> Iterator[tuple[str, Array]]:
        for name, stored in self.fields.items():
            parts = [{(n, m): self.turned(m) * profile for (n, m), profile in part.items()}
                     for part in stored]
            if len(parts) == 1:
                yield name, sphere.synthesise(len(self.r), value=parts[0])
            else:
                for axis in "r", "theta", "phi":
                    yield f"{name}_{axis}", sphere.component(axis, self.radii(name), *parts)
