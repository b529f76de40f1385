"""Namelists and checkpoints that are written here, against closed forms."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from random import Random

import numpy as np
import pytest
from numpy.polynomial import Polynomial

from nacre_import import Refusal
from nacre_import.command import read
from nacre_import.namelist import read_namelists
from nacre_import.settings import DEFAULTS

ROOT = Path(__file__).resolve().parents[2]
INNER, OUTER = 1, 2
CLEAN = """&grid n_r_max=17, l_max={lmax}, minc=2 /
&control mode=1, n_time_steps=0, {control} /
&phys_param radratio=0.5, ek=1e-2, ra=1000, {physics} /
&start_field {start} /
{more}
"""


@pytest.fixture
def namelist(nacre):
    def write(control="", physics="", start="", more="", lmax=6):
        path = nacre.folder / "input.nml"
        path.write_text(CLEAN.format(control=control, physics=physics, start=start, more=more,
                                     lmax=lmax))
        return path

    return write


def first_snapshot(nacre, *overrides):
    nacre.run("case.yaml", *overrides)
    arrays = nacre.arrays(next((nacre.folder / "out/snapshots").glob("*.h5")))
    return arrays, np.meshgrid(arrays["r"], arrays["theta"], arrays["phi"], indexing="ij")


def test_the_script_gives_a_case_that_matches_magics_numbers(nacre):
    """The figures are those of doc/magic.md, which MagIC gave for this namelist."""
    (nacre.folder / "twin.nml").write_text("""
        &grid n_r_max=25, n_cheb_max=25, l_max=21 /
        &control mode=1, n_time_steps=200, dtmax=1e-4, time_scheme='ARS343' /
        &phys_param radratio=0.6, ek=1e-2, ra=3e4, pr=2, g1=0, g2=1, epsc0=0.25,
          ktopv=2, kbotv=2, ktops=1, kbots=2, s_bot=0,0,-1,0, 2,0,0.1,0, 3,1,0.1,0 /
        &start_field init_s1=0501, amp_s1=0.1 /
        &mantle nRotMa=-1, omega_ma1=20, omegaOsz_ma1=100, tShift_ma1=-0.015707963268 /""")
    done = subprocess.run([ROOT / "postprocess/nacre-import", "twin.nml", "-o", "case.yaml"],
                          cwd=nacre.folder, capture_output=True, text=True,
                          env={**os.environ, "PYTHON": sys.executable})
    assert (done.returncode, done.stdout, done.stderr) == (0, "case.yaml\n", "")
    results = nacre.run("case.yaml", "time.dt_max=null", "time.dt=1e-4")
    assert results["kinetic_energy"] == pytest.approx(100.020, abs=0.001)
    assert results["temperature_inner"] == pytest.approx(0.7815812, abs=1e-7)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_a_namelist_as_people_type_it(tmp_path, encoding):
    (tmp_path / "a").write_bytes("""Poincaré's run ! &grid n=1 /\r
$GRID\tN_r_max = 017 ! it's a/b\r
  tag = 'a/b!''c' , L_x=.TRUE. l_y=f\r
  ek=1.D-3 ra=1.5+3,, s_top=2*0, ,-1. s_top(9:10) = 1* .5\r
$END\r
&grid n_r_max=9 /""".encode(encoding))
    assert read_namelists(tmp_path / "a") == {"grid": {
        "n_r_max": {0: 17}, "tag": {0: "a/b!'c"}, "l_x": {0: True}, "l_y": {0: False},
        "ek": {0: 1e-3}, "ra": {0: 1500}, "s_top": {0: 0, 1: 0, 3: -1, 9: 0.5}}}


@pytest.mark.parametrize("settings, cause", [
    ({"physics": "strat=5, dilution_fac=1"}, "strat = 5.0: Nacre has no anelastic background; dil"),
    ({"physics": "radratio=0"}, "no full sphere"), ({"physics": "ktops=3"}, "ktops = 3"),
    ({"control": "difnu=2, ldifexp=3"}, "difnu = 2.0: Nacre has no hyperdiffusion"),
    ({"more": "&mantle conductance_ma=1 /"}, "no conducting mantle"),
    ({"physics": "prmg=1"}, "did you mean prmag"), ({"physics": "pr=1,5"}, "pr has too many"),
    ({"physics": "pr=1/3, sc=2"}, "input.nml:3: pr: a namelist cannot divide"),
    ({"physics": "pr=one"}, "one is not a number"), ({"physics": "pr=0"}, "must be positive"),
    ({"physics": "ktopv=1.5"}, "a whole number"), ({"more": "&mantle nRotMa=0"}, "closing /"),
    ({"more": "&mantel /"}, "none of MagIC's groups"), ({"start": "init_s1=0403"}, "m = 3"),
    ({"physics": "s_top=999999999*1"}, "no place"), ({"start": "l_start_file=T"}, "start_file"),
    ({"physics": "s_top=9999*1 " * 11}, "no place"), ({"lmax": 5000}, "from 1 to 1920"),
    ({"physics": "pr" + " " * 10**6 + "1"}, "pr is not a number"),
    ({"physics": "ktops=2, kbots=2, s_top=0,0,-1,0, epsc0=5"}, "do not balance")])
def test_what_cannot_be_imported_is_named(convert, namelist, nacre, settings, cause):
    assert cause in convert(namelist(**settings), status=2)
    assert not list(nacre.folder.glob("case*"))


def test_no_file_is_replaced(convert, namelist, nacre):
    (nacre.folder / "case-outer-pattern_map.h5").write_text("mine")
    assert "exists" in convert(namelist(physics="s_top=2,2,0,1"), status=2)
    assert [path.read_text() for path in nacre.folder.glob("case*")] == ["mine"]


def test_sine_parts_of_a_wall_and_of_a_start(convert, namelist, nacre):
    convert(namelist(physics="s_top=2,2,0.1,0.2", start="init_s1=100, amp_s1=0, init_s2=202, "
                     "amp_s2=-0.5"))
    arrays, (r, theta, phi) = first_snapshot(nacre)
    harmonic = 2 * np.sqrt(15 / 8) * np.sin(theta)**2 * np.exp(2j * phi)
    inside = 2 / r - 1 + (1 - (2 * r - 3)**2)**3 * (-0.5j * harmonic).real / np.sqrt(4 * np.pi)
    np.testing.assert_allclose(arrays["temperature"][1:-1], inside[1:-1], atol=1e-10)
    np.testing.assert_allclose(arrays["temperature"][-1], ((0.1 + 0.2j) * harmonic[-1]).real,
                               atol=1e-10)


def test_a_tide_moves_the_walls_isotherm(convert, namelist, nacre):
    """∂T/∂t = -u_r ∂T/∂r on the wall, where conduction has ∂T/∂r = -1/2."""
    convert(namelist(start="init_s1=100, amp_s1=0", more="&mantle amp_tide=3, omega_tide=50 /"))
    walls = []
    for steps in 1, 2, 3:
        nacre.run("case.yaml", f"time.steps={steps}", "time.dt_max=null", "time.dt=1e-4")
        arrays = nacre.arrays(max((nacre.folder / "out/snapshots").glob("*.h5")))
        walls.append((arrays["temperature"][-1], arrays["u_r"][-1]))
    assert abs(walls[1][1]).max() > 1
    np.testing.assert_allclose((walls[2][0] - walls[0][0]) / 2e-4, walls[1][1] / 2, atol=1e-4)
    for change, cause in [("outer.tide=null", "without a tide"), ("outer.biot=1", "fixed"),
                          ("outer.tide[0].angular_frequency=0", "grow for ever")]:
        assert cause in nacre.error("check", "case.yaml", change)


def test_two_fluxes_set_the_heating(namelist):
    keys = read(namelist(physics="pr=3, ktops=2, kbots=2, s_top=0,0,-1,0"), None).keys
    assert keys["physics.internal_heating"] == pytest.approx(3 * OUTER**2 / (OUTER**3 - INNER**3))
    assert (keys["inner.heat_flux"], keys["outer.heat_flux"]) == (0, 1)


BUMP = Polynomial.fromroots([INNER, INNER, OUTER, OUTER])
X = np.cos(np.linspace(0, np.pi, 41))
GRIDS = {"plain": (b"cheb", X), "mapped": (b"cheb", np.arcsin(0.8 * X) / np.arcsin(0.8)),
         "even": (b"fd", np.linspace(1, -1, 41))}


def write_checkpoint(path, grid, version, multistep, order):
    """To degree 4: W_22 = i BUMP, Z_10 = BUMP, T = conduction + BUMP (Y_22 + Y_31)."""
    def pack(kind, *values):
        return np.array(values, order + kind).tobytes()

    scheme, x = GRIDS[grid]
    r = 1.5 + x / 2
    modes = [(n, m) for m in range(5) for n in range(m, 5)]
    w, z, pressure, s = np.zeros((4, len(r), len(modes)), complex)
    w[:, modes.index((2, 2))], z[:, modes.index((1, 0))] = 1j * BUMP(r), BUMP(r)
    s[:, 0] = np.sqrt(4 * np.pi) * (2 / r - 1 - 0.2 * (version < 5))  # Older ones had another zero.
    s[:, modes.index((2, 2))] = s[:, modes.index((3, 1))] = BUMP(r)
    path.write_bytes(b"".join([
        pack("i4", version), pack("f8", 7), (b"MULTISTEP" if multistep else b"DIRK").ljust(10),
        pack("i4", 2, 1, 1), pack("f8", *[1e-4] * (1 + multistep)), pack("i4", 9),
        pack("f8", *[1] * (8 + (version > 2))), pack("i4", len(r), 6, 12, 1, 20, 17),
        pack("i4", 4, 0, 4) * (version > 3), scheme.ljust(72), pack("i4", 2, 2),
        pack("f8", 0, 0, *r, *[0] * (12 + multistep * (4 if version < 5 else 2))),
        pack("i4", 1, 0, *[0] * (version > 2), 0, 1, 0),
        *(pack("c16", field, *[field + 99] * multistep) for field in (w, z, pressure + 5, s))]))
    return path


@pytest.mark.parametrize("lmax, layout", [(5, ("plain", 5, True, "<")),
                                          (6, ("mapped", 2, True, ">")),
                                          (7, ("even", 4, False, "<"))])
def test_a_checkpoint_becomes_the_start(convert, namelist, nacre, lmax, layout):
    checkpoint = write_checkpoint(nacre.folder / "checkpoint", *layout)
    path = namelist(start="init_s1=404, scale_v=2", lmax=lmax)
    assert "time 0 is MagIC's 7" in convert(path, checkpoint)
    arrays, (r, theta, phi) = first_snapshot(nacre)
    size, sin = 2 * np.sqrt(15 / (32 * np.pi)), np.sin(theta)
    spreading = 2 * size * BUMP.deriv()(r) / r
    for name, exact in {
            "temperature": 2 / r - 1 + size * BUMP(r) * sin**2 * np.cos(2 * phi),
            "u_r": -12 * size * BUMP(r) / r**2 * sin**2 * np.sin(2 * phi),
            "u_theta": -spreading * np.sin(2 * theta) * np.sin(2 * phi),
            "u_phi": sin * (np.sqrt(3 / np.pi) * BUMP(r) / r - 2 * spreading * np.cos(2 * phi))
    }.items():
        np.testing.assert_allclose(arrays[name], exact, atol=1e-8, err_msg=name)


def test_a_damaged_checkpoint_is_refused(convert, namelist, nacre):
    path = write_checkpoint(nacre.folder / "checkpoint", "plain", 5, True, "<")
    whole = path.read_bytes()
    for content in b"", whole[:100], whole[:-16], whole + b"x", CLEAN.encode():
        path.write_bytes(content)
        assert str(path) in convert(namelist(), path, status=2)


def test_any_input_is_imported_or_refused(namelist, tmp_path):
    """Two wild settings, and a checkpoint with a wild byte in its header."""
    random = Random(1)
    wild = {int: [-1, 0, 1, 2, 3, 5, 7, 11, 404, 10**9, -10**17], bool: "TF",
            float: [0, -1, 0.5, 2, 1e-300, 1e300, -1e300]}
    names = [name for name, value in DEFAULTS.items() if type(value) in wild]
    path = write_checkpoint(tmp_path / "checkpoint", "plain", 5, True, "<")
    whole, imported = path.read_bytes(), 0
    for _ in range(150):
        at = random.randrange(760)
        path.write_bytes(whole[:at] + random.randbytes(1) + whole[at + 1:])
        settings = ", ".join(f"{name}={random.choice(wild[type(DEFAULTS[name])])}"
                             for name in random.sample(names, 2))
        with suppress(Refusal):
            case = read(namelist(f"mode={random.choice('015')}", settings),
                        random.choice([path, None]))
            assert "nan" not in str(case.keys), settings
            imported += 1
    assert 30 < imported < 140


def test_any_text_is_a_namelist_or_refused(tmp_path):
    pieces = [*b"&$/=,()*:!'\".+-\n\0\xff 019edT", b"&grid ", b"s_top(", b"99999999999", b"&end"]
    random, imported = Random(1), 0
    for _ in range(1000):
        text = bytearray(CLEAN.format(lmax=8, control="", physics="s_top=2, 0, 1.5, 0", start="",
                                      more="").encode())
        for piece in random.choices(pieces, k=random.randrange(1, 4)):
            at = random.randrange(len(text))
            text[at:at + random.randrange(3)] = [piece] if isinstance(piece, int) else piece
        (tmp_path / "input.nml").write_bytes(text)
        with suppress(Refusal):
            read(tmp_path / "input.nml", None)
            imported += 1
    assert imported > 10


def test_the_dynamo_benchmarks_field(convert, namelist, nacre):
    convert(namelist("mode=0", start="init_b1=3, amp_b1=5, init_s1=100"))
    arrays, (r, theta, _) = first_snapshot(nacre)
    radial = 5 / 8 * (6 * r - 8 * OUTER + 2 / r**3) * np.cos(theta)
    np.testing.assert_allclose(arrays["B_r"], radial, atol=1e-7)
    np.testing.assert_allclose(arrays["B_phi"], -5 * np.sin(np.pi * (r - 1)) * np.sin(2 * theta),
                               atol=1e-7)


@pytest.mark.parametrize("settings", [
    {"control": "mode=5"}, {"control": "mode=3"}, {"start": "init_s1=1"},
    {"control": "mode=2", "start": "init_v1=2, amp_v1=1, init_b1=-1"},
    {"control": "mode=6, tEND=1, runHours=1", "physics": "nVarCond=2, nVarDiff=6, kbotb=2"},
    {"control": "mode=8", "physics": "kbotb=3", "start": "init_v1=1",
     "more": "&inner_core sigma_ratio=2, nRotIc=-1, omega_ic1=9 /"},
    {"physics": "stef=1, tmelt=0.3, epsPhase=0.1", "start": "init_s1=202, init_phi=1"}])
def test_other_physics_gives_a_valid_case(convert, namelist, nacre, settings):
    convert(namelist(**settings))
    nacre("check", "case.yaml")


def test_a_conducting_core_starts_with_its_currents(convert, namelist, nacre):
    """init_b1 = 7 has P = a r² (1 - 0.6 r²/r_o²) everywhere, and so -ΔP = 6 a r²/r_o²."""
    convert(namelist("mode=3", "kbotb=3, prmag=1", start="init_b1=7, amp_b1=1",
                     more="&inner_core sigma_ratio=1 /"))
    nacre.run("case.yaml")
    series = nacre.arrays("out/series.h5")
    ratio = series["core_dissipation"][0] / series["ohmic_dissipation"][0]
    assert ratio == pytest.approx(1 / (OUTER**5 - 1), rel=1e-4)
