"""MagIC's settings: their defaults, what they imply, and those that Nacre has nothing for."""

from __future__ import annotations

import difflib
from pathlib import Path
from typing import Any

from . import Refusal
from .namelist import read_namelists

MOST_LMAX = 1920  # Beyond it, the harmonics of spectral.py would underflow.
GROUPS = ["grid", "control", "phys_param", "b_external", "start_field", "output_control", "mantle",
          "inner_core"]
DEFAULTS: dict[str, Any] = {
    "n_r_max": 33, "n_phi_tot": 192, "n_theta_axi": 0, "minc": 1, "nalias": 20, "l_axi": False,
    "l_max": 0, "m_min": 0, "m_max": 0, "radial_scheme": "CHEB", "l_newmap": False,
    "mode": 0, "n_time_steps": 100, "n_tscale": 0, "dtmax": 1e-4, "tend": 0.0, "l_non_rot": False,
    "time_scheme": "CNAB2", "anelastic_flavour": "None", "runhours": 0, "runminutes": 0,
    "runseconds": 0, "difnu": 0.0, "difeta": 0.0, "difkap": 0.0, "difchem": 0.0, "ldifexp": -1,
    "l_correct_amz": False, "l_correct_ame": False,
    "ra": 0.0, "raxi": 0.0, "pr": 1.0, "sc": 10.0, "prmag": 5.0, "ek": 1e-3, "radratio": 0.35,
    "epsc0": 0.0, "epscxi0": 0.0, "g0": 0.0, "g1": 1.0, "g2": 0.0, "po": 0.0, "prec_angle": 23.5,
    "ktops": 1, "kbots": 1, "ktopxi": 1, "kbotxi": 1, "ktopv": 2, "kbotv": 2, "ktopb": 1,
    "kbotb": 1, "ktopphi": 1, "kbotphi": 1, "s_top": [0.0] * 80, "s_bot": [0.0] * 80,
    "xi_top": [0.0] * 80, "xi_bot": [0.0] * 80, "stef": 0.0, "tmelt": 0.0, "phasedifffac": 1.0,
    "penaltyfac": 1.0, "epsphase": 0.01, "nvarcond": 0, "con_decrate": 9.0, "con_radratio": 0.75,
    "con_lambdamatch": 0.6, "con_lambdaout": 0.1, "con_funcwidth": 0.25, "r_lcr": 2.0,
    "nvardiff": 0, "nvarvisc": 0, "nvareps": 0, "rstrat": [1.3] + [0.0] * 9,
    "thickstrat": [0.1] + [0.0] * 9, "n_imp": 0, "l_imp": 1, "amp_imp": 0.0,
    "l_start_file": False, "start_file": "no_start_file", "l_reset_t": False, "tipdipole": 0.0,
    "scale_s": 1.0, "scale_xi": 1.0, "scale_b": 1.0, "scale_v": 1.0, "init_s1": 0, "init_s2": 0,
    "init_xi1": 0, "init_xi2": 0, "init_b1": 0, "init_v1": 0, "init_phi": 0, "amp_s1": 1.0,
    "amp_s2": 0.0, "amp_xi1": 0.0, "amp_xi2": 0.0, "amp_b1": 1.0, "amp_v1": 0.0,
    "r_surface": 2.8209, "sigma_ratio": 0.0, "amp_tide": 0.0, "omega_tide": 0.0, "nrotic": 0,
    "nrotma": 0, "rho_ratio_ic": 1.0, "rho_ratio_ma": 1.0,
    **{f"{name}_{wall}{k}": 0.0 for name in ("omega", "omegaosz", "tshift")
       for wall in ("ic", "ma") for k in (1, 2)}}
# Each must keep this value.
LACKING: dict[str, tuple[Any, str]] = {
    "strat": (0.0, "anelastic background"), "dissnb": (0.0, "anelastic background"),
    "interior_model": ("None", "anelastic background"),
    "nvarentropygrad": (0, "imposed background gradient"),
    "n_lscale": (0, "unit of length but the gap"), "dilution_fac": (0.0, "centrifugal buoyancy"),
    "imps": (0, "such spots: give outer.pattern a formula"),
    "impxi": (0, "such spots: give outer.composition_pattern a formula"),
    "ampforce": (0.0, "such force: give physics.body_force a formula"),
    "imagcon": (0, "field imposed on a wall"), "bic": (0.0, "magnetised core"),
    "le": (0.0, "current loop"), "conductance_ma": (0.0, "conducting mantle"),
    "gammatau_gravi": (0.0, "gravitational torque"),
    **{f"ellipticity_{wall}": (0.0, "elliptical wall") for wall in ("cmb", "icb")},
    **{f"amp_mode_{wall}": (0.0, "toroidal wave on a wall") for wall in ("ma", "ic")},
    **{f"l_update_{name}": (True, "switch to freeze one field")
       for name in ("v", "b", "s", "xi", "phi")}}
# Methods, and details of what is refused above. So is all of output_control.
IMMATERIAL = """
    n_cheb_max n_r_ic_max n_cheb_ic_max fd_order fd_order_bound fd_ratio fd_stretch l_var_l rcut_l
    tag n_cour_step alpha enscale courfac alffac intfac ldif alph1 alph2
    l_cour_alf_damp map_function cacheblock_size_in_b polo_flow_eq mpi_transp l_adv_curl mpi_packing
    bn scmb xicmb thexpnb grunnb polind r_cut_model epss slopestrat ampstrat difexp l_isothermal
    ktopp rrmp expo_imp bmax_imp loopradratio inform tmagcon omega_mode_ma m_mode_ma mode_symm_ma
    omega_mode_ic m_mode_ic mode_symm_ic""".split()


def checked(name: str, value: Any, default: Any) -> Any:
    if type(value) is type(default) or (type(value), type(default)) == (int, float):
        return type(default)(value)
    kind = {bool: ".true. or .false.", int: "a whole number", float: "a number", str: "quoted text"}
    raise Refusal(f"{name} = {value!r}: must be {kind[type(default)]}")


def read_values(path: Path) -> dict[str, Any]:
    groups = read_namelists(path)
    if "phys_param" not in groups:
        raise Refusal(f"{path} is not MagIC's input: it has no &phys_param group")
    values = {**DEFAULTS, **{name: value for name, (value, _) in LACKING.items()}}
    for title, group in groups.items():
        if title not in GROUPS:
            raise Refusal(f"&{title} is none of MagIC's groups: {', '.join(GROUPS)}")
        for name, given in group.items():
            default = values.get(name)
            if isinstance(default, list) and max(given, default=0) < len(default):
                values[name] = [checked(name, given.get(k, old), old)
                                for k, old in enumerate(default)]
            elif default is not None and given.keys() - {0}:
                raise Refusal(f"{name} has too many values")
            elif default is not None:
                values[name] = checked(name, given.get(0, default), default)
            elif name not in IMMATERIAL and title != "output_control":
                likely = difflib.get_close_matches(name, [*values, *IMMATERIAL], 1)
                raise Refusal(f"{name} in &{title} is not a setting of MagIC 6"
                              + "".join(f": did you mean {other}?" for other in likely))
    return values


class Settings:
    """The namelist's values as attributes, in lower case, and the switches that they imply."""

    def __init__(self, path: Path) -> None:
        self.values = read_values(path)
        self.notes: list[str] = []  # Where the case differs from MagIC's run.
        self.rotates: bool = self.ek >= 0 and not self.l_non_rot
        self.flows: bool = self.mode not in (2, 3)
        self.heated: bool = self.mode in (0, 1, 5, 6) and self.ra != 0
        self.magnetic: bool = self.mode in (0, 2, 3, 6, 8, 9) and self.prmag != 0
        if lacking := self.lacking():
            raise Refusal("; ".join(f"{name} = {self.values[name]}: Nacre has no {what}"
                                    for name, what in lacking.items()))
        for name in ["n_r_max", "minc", "nalias", "pr", "sc", "dtmax", "con_funcwidth", "epsphase",
                     *["ek"] * self.rotates, *["prmag"] * self.magnetic]:
            if not self.values[name] > 0:
                raise Refusal(f"{name} = {self.values[name]}: must be positive")
        latitudes = self.n_theta_axi if self.l_axi else self.n_phi_tot // 2
        self.lmax: int = self.l_max or self.nalias * latitudes // 30
        if not (1 <= self.lmax <= MOST_LMAX and 5 <= self.n_r_max <= 4097 and self.radratio < 1):
            raise Refusal(f"l_max must be from 1 to {MOST_LMAX}, n_r_max from 5 to 4097, and "
                          "radratio < 1")
        if not 0 <= self.m_min <= self.lmax:
            raise Refusal(f"m_min = {self.m_min}: must be from 0 to l_max")
        self.symmetry: int = self.lmax + 1 if self.l_axi else self.minc
        self.plain_chebyshev: bool = "FD" not in self.radial_scheme.upper() and not self.l_newmap
        self.inner: float = self.radratio / (1 - self.radratio)
        self.outer = self.inner + 1

    def __getattr__(self, name: str) -> Any:
        return self.values[name]

    def inertia(self, body: str) -> float:
        """Of the core, "ic", or the mantle, "ma", over the fluid's."""
        solid = self.inner**5 if body == "ic" else self.r_surface**5 - self.outer**5
        return float(self.values[f"rho_ratio_{body}"] * solid / (self.outer**5 - self.inner**5))

    def lacking(self) -> dict[str, str]:
        found = {name: what for name, (neutral, what) in LACKING.items()
                 if str(self.values[name]).lower() != str(neutral).lower()
                 and self.values[name] != neutral}
        flavour = self.anelastic_flavour.upper()
        rules = [
            ("anelastic_flavour", any(word in flavour for word in ("ALA", "LIQ", "TEMP", "TDIFF")),
             "anelastic background"),
            ("radratio", self.radratio < 1e-12, "full sphere"),
            ("mode", self.mode not in (0, 1, 2, 3, 5, 6, 7, 8, 9), "such mode"),
            ("n_tscale", self.n_tscale not in range(4), "such unit of time"),
            ("nvarvisc", self.nvarvisc > 2, "viscosity that varies with radius"),
            ("nvardiff", self.heated and self.nvardiff in (3, 5), "anelastic background"),
            ("nvareps", self.epsc0 and self.nvareps > 2, "anelastic background"),
            ("r_lcr", self.magnetic and self.r_lcr < 1, "insulating layer of fluid"),
            ("n_imp", self.magnetic and self.n_imp and (self.n_imp, self.l_imp, self.ktopb) != (
                2, 1, 1), "outer field but a uniform one through an insulator, as with n_imp = 2"),
            ("kbotb", self.magnetic and self.n_imp and self.kbotb in (2, 4),
             "such wall in an external field"),
            ("ktopb", self.magnetic and self.ktopb not in (1, 2, 4), "such wall"),
            ("kbotb", self.magnetic and self.kbotb not in (1, 2, 3, 4), "such wall"),
            ("amp_tide", self.amp_tide and self.heated and self.ktops == 2,
             "heat flux that oscillates, which MagIC's tide has with ktops = 2"),
            ("init_v1", self.init_v1 not in (-1, 0, 1, 2), "random flow to start from"),
            ("tipdipole", self.tipdipole > 0, "such kick: use initial.noise"),
            *((name, self.values[name] not in (1, 2), "such wall")
              for name in ("ktops", "kbots", "ktopxi", "kbotxi", "ktopv", "kbotv")),
            *((name, self.ldifexp > 0 and self.values[name],
               "hyperdiffusion by a power of the degree: see physics.hyperviscosity")
              for name in ("difnu", "difeta", "difkap", "difchem"))]
        return {**found, **{name: what for name, broken, what in rules if broken}}
