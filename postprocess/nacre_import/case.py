"""MagIC's settings as the keys of a case."""

from __future__ import annotations

import math
from typing import Any, Iterable

import numpy as np

from . import Refusal
from .checkpoint import Checkpoint
from .scalars import MEAN, WALLS, Scalar
from .settings import Settings
from .spectral import Array, Sphere, chebyshev_radii
from .start import ROOT_4PI, Start, schmidt_terms

MAGNETIC_WALLS = {1: "insulating", 2: "perfect_conductor", 3: "conducting", 4: "pseudo_vacuum"}
MULTISTEP_SCHEMES = ("CNAB", "CNLF", "SBDF", "TVB")


def gravity(s: Settings) -> str:
    named = {(1, 0, 0): "uniform", (0, 1, 0): "linear", (0, 0, 1): "inverse_square"}
    return named.get((s.g0, s.g1, s.g2),
                     f"{s.g0!r} + ({s.g1!r})*r/r_outer + ({s.g2!r})*(r_outer/r)^2")


def conductivity(s: Settings) -> str:
    middle = s.con_radratio * s.outer
    if s.nvarcond == 1:  # A step from 1 on the inner wall to con_LambdaOut on the outer.
        at = f"tanh({math.log(3) / s.con_funcwidth!r}*({middle!r} - {{}}))".format
        return (f"1 + ({s.con_lambdaout - 1!r})*({at('r')} - {at('r_inner')})"
                f"/({at('r_outer')} - {at('r_inner')})")
    if s.plain_chebyshev:  # MagIC moves the joint of its two laws to the nearest radius.
        radii = chebyshev_radii(s.n_r_max, s.inner)
        middle = float(radii[np.argmin(abs(radii - middle))])
    x, drop = f"abs(r - r_inner)/{middle - s.inner!r}", s.con_lambdamatch - 1
    return (f"if(r < {middle!r}, 1 + ({drop!r})*({x})^{s.con_decrate!r}, {s.con_lambdamatch!r}"
            f"*exp(({drop * s.con_decrate!r})/{s.con_lambdamatch!r}*({x} - 1)))")


class Case:
    """`keys` are dotted. `files` has the arrays of the gridded file that each further key names."""

    def __init__(self, s: Settings, checkpoint: Checkpoint | None) -> None:
        self.settings, self.sphere = s, Sphere(s.lmax, s.symmetry)
        scalars = [Scalar(s, suffix) for suffix, on in [("s", s.heated), ("xi", s.raxi)] if on]
        self.start = Start(s, checkpoint, scalars)
        self.files: dict[str, Iterable[tuple[str, Array]]] = {}
        self.keys: dict[str, Any] = {
            "model": "shell", "task": "growth" if s.mode == 5 else "evolve",
            "physics.radius_ratio": s.radratio, "physics.ekman": s.ek if s.rotates else math.inf,
            "physics.rayleigh": s.ra if s.heated else 0, "physics.prandtl": s.pr,
            "physics.gravity": gravity(s)}
        for wall, end in WALLS.items():
            self.keys[f"{wall}.velocity"] = ["stress_free", "no_slip"][s.values[f"k{end}v"] - 1]
        for scalar in scalars:
            self.add_scalar(scalar)
        self.add_options()
        if s.magnetic:
            self.add_magnetism()
        if s.mode == 5:
            self.add_onset()
            return
        for wall, body in ("inner", "ic"), ("outer", "ma"):
            if s.values[f"nrot{body}"] and (self.keys[f"{wall}.velocity"] == "no_slip"
                                            or self.keys.get(f"{wall}.magnetic") == "conducting"):
                self.add_rotation(wall, body)
        self.keys.update({f"initial.{key}": value for key, value in self.start.keys.items()})
        if self.start.fields:
            self.files["initial.file"] = self.start.arrays(self.sphere)
        self.add_grid()
        self.add_time()

    def put(self, block: str, **values: Any) -> None:
        self.keys.update({f"{block}.{key}": value for key, value in values.items()})

    def add_scalar(self, scalar: Scalar) -> None:
        s = self.settings
        flux, source, pattern = ("heat_flux", "internal_heating", "pattern") \
            if scalar.suffix == "s" else ("composition_flux", "composition_source",
                                          "composition_pattern")
        if scalar.suffix == "xi":
            self.put("physics", rayleigh_composition=s.raxi, schmidt=s.sc)
        if scalar.source:
            self.keys[f"physics.{source}"] = scalar.source
        if scalar.diffusivity:
            self.keys["physics.thermal_diffusivity"] = scalar.diffusivity
        for wall, given in scalar.walls.items():
            self.keys[f"{wall}.{flux if scalar.is_flux[wall] else scalar.name}"] = given[MEAN].real
            modes = {(n, m): value * self.start.turned(m) for (n, m), value in given.items() if n}
            if any(value.imag for value in modes.values()):
                values = self.sphere.synthesise(1, value={mode: np.array([ROOT_4PI * value])
                                                          for mode, value in modes.items()})
                self.files[f"{wall}.{pattern}_map"] = [("pattern", values[0])]
            elif modes:
                self.keys[f"{wall}.{pattern}"] = schmidt_terms(modes)

    def add_options(self) -> None:
        s = self.settings
        if not s.flows:
            self.put("physics", flow="fixed")
        if s.po and s.rotates:
            self.put("physics.precession", poincare=s.po, angle=math.radians(s.prec_angle))
        if s.stef:
            self.put("physics.melting", stefan=s.stef, temperature=s.tmelt, width=s.epsphase,
                     surface_tension=s.phasedifffac, penalty=s.penaltyfac)
            if 1 in (s.ktopphi, s.kbotphi):
                s.notes.append("ktopphi, kbotphi: the phase has no gradient at the walls, which "
                               "differs only if the front comes near one")
        if s.amp_tide:
            self.keys["outer.tide"] = [
                {"l": 2, "m": m, "amplitude": share * s.amp_tide, "angular_frequency": rate,
                 "phase": -rate * self.start.time - m * self.start.turn}
                for m, share, rate in [(0, 4 / 7, s.omega_tide), (2, 2 / 3**0.5, s.omega_tide),
                                       (2, 2 / 3**0.5 / 7, -s.omega_tide)]]
            if s.heated:  # That of plain conduction, whatever the case's own is.
                self.put("outer", tide_gradient=-s.radratio)

    def add_magnetism(self) -> None:
        s = self.settings
        self.put("physics", magnetic_prandtl=s.prmag)
        if s.mode in (6, 9):
            self.put("physics", kinematic=True)
        if s.nvarcond in (1, 2):
            self.put("physics", conductivity=conductivity(s))
        if s.n_imp:
            self.put("physics", external_field=[{"z": self.start.field_unit * s.amp_imp}])
        self.put("inner", magnetic=MAGNETIC_WALLS[s.kbotb])
        self.put("outer", magnetic=MAGNETIC_WALLS[s.ktopb])
        if (s.kbotb == 3) != (s.sigma_ratio > 0):
            raise Refusal("kbotb = 3 and a positive sigma_ratio go together")
        if s.kbotb == 3:
            self.put("inner", conductivity=s.sigma_ratio)

    def add_rotation(self, wall: str, body: str) -> None:
        """MagIC's wall turns at the sum of two cosines of time, or freely from that rate on."""
        s, checkpoint = self.settings, self.start.checkpoint
        waves = []
        for name in f"{body}1", f"{body}2":
            shift = s.values[f"tshift_{name}"]
            if checkpoint and not shift:
                shift = checkpoint.rotations[name][2] - checkpoint.time
            frequency = abs(s.values[f"omegaosz_{name}"])
            waves.append((s.values[f"omega_{name}"], frequency,
                          frequency * (self.start.time + shift)))
        drags = self.keys[f"{wall}.velocity"] == "no_slip"
        if s.values[f"nrot{body}"] > 0:
            if drags or s.mode in (0, 8):  # Else no torque acts.
                self.put(wall, inertia=s.inertia(body))
            self.put(wall, spin=sum(rate * math.cos(phase) for rate, _, phase in waves)
                     if waves[0][0] else self.start.wall_spin(wall) if drags
                     else self.start.stored_spin(body))
            return
        if spin := sum(rate for rate, frequency, _ in waves if not frequency):
            self.put(wall, spin=spin)
        swings = [wave for wave in waves if wave[0] and wave[1]]
        if len(swings) > (s.rotates and drags):
            raise Refusal(f"omegaOsz_{body}1, omegaOsz_{body}2: Nacre has no wall that librates at "
                          "two frequencies, without rotation, or stress-free")
        for rate, frequency, phase in swings:
            self.put(f"{wall}.libration", frequency=frequency * s.ek,
                     amplitude=rate / frequency * (-1 if math.sin(phase) > 0 else 1))
            if abs(math.cos(phase)) > 1e-6:
                s.notes.append(f"tShift_{body}: the {wall} wall's libration starts from rest, "
                               "which shifts its phase")

    def add_onset(self) -> None:
        s = self.settings
        last = 0 if s.l_axi else min(s.m_max or s.lmax, s.lmax)
        self.keys["sweep.product.growth.m"] = list(range(s.m_min, last + 1, s.minc))
        s.notes.append("mode = 5: each order is an eigenproblem, on a grid that Nacre chooses")

    def add_grid(self) -> None:
        s = self.settings
        self.put("grid", lmax=s.lmax, symmetry=s.symmetry)
        if s.plain_chebyshev:
            self.put("grid", nr=s.n_r_max)
        else:
            s.notes.append("n_r_max: the radii are Chebyshev's, as many as the flow needs")
        if 0 < s.m_max <= s.lmax - s.symmetry:
            s.notes.append(f"m_max = {s.m_max}: Nacre keeps every order up to l_max")

    def add_time(self) -> None:
        s = self.settings
        multistep = any(word in s.time_scheme.upper() for word in MULTISTEP_SCHEMES)
        self.put("time", scheme="cnab2" if multistep else "ars343", steps=s.n_time_steps,
                 dt_max=s.dtmax * [1, s.prmag, s.pr, s.ek][s.n_tscale])
        if s.tend:
            self.put("time", end=max(s.tend - self.start.time, 0))
        if seconds := 3600 * s.runhours + 60 * s.runminutes + s.runseconds:
            self.put("time", wall_limit=f"{seconds}s")
        if self.start.time:
            s.notes.append(f"time 0 is MagIC's {self.start.time:.12g}")
