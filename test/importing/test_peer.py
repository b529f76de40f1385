"""Imports against MagIC itself. MAGIC names its executable, with its samples in a folder above."""

import os
import re
import subprocess
from pathlib import Path

import nacre_plot
import numpy as np
import pytest

from nacre_import import Refusal
from nacre_import.case import Case
from nacre_import.checkpoint import Checkpoint
from nacre_import.namelist import read_namelists
from nacre_import.settings import Settings

MAGIC = Path(os.environ.get("MAGIC", "")).absolute()
SAMPLES = next((up / "samples" for up in MAGIC.parents if (up / "samples/onset").is_dir()), None)
pytestmark = [pytest.mark.verify, pytest.mark.skipif(not MAGIC.is_file(), reason="set MAGIC")]
needs_samples = pytest.mark.skipif(not SAMPLES, reason="no samples beside MAGIC")


def energies(results, namelist, kind=""):
    """As MagIC gives them: integrals of the poloidal and the toroidal energy."""
    s = Settings(namelist)
    return [4 * np.pi / 3 * (s.outer**3 - s.inner**3) * results[f"{kind}{part}_energy"]
            for part in ("poloidal", "toroidal")]


# With AVX-512, MagIC's transforms cannot take the 24 latitudes that degree 16 would have.
DEGREE_16 = "l_max=16, nalias=15"
# Each is added to BASE, as &control, &phys_param, &start_field and further groups.
BASE = "&grid " + DEGREE_16 + """, n_r_max=25, n_cheb_max=25, n_r_ic_max=13, n_cheb_ic_max=13 /
&control mode=1, tag='twin', n_time_steps=20, dtmax=1e-4, time_scheme='ARS343', {} /
&phys_param radratio=0.5, ek=1e-2, ra=2e4, pr=2, prmag=2, {} /
&start_field init_s1=0302, amp_s1=0.1, {} /
&output_control n_log_step=20, n_graphs=0, n_specs=0, n_stores=1 /
{}
"""
TWINS = {
    "sines": ("", "kbots=2, s_bot=0,0,-1,0, 2,1,0.1,0.2, s_top=3,2,0,0.3, g0=0.3, g2=0.5, epsc0=2,"
              "nVarDiff=4", "init_s2=0201, amp_s2=-0.2", ""),
    "fluxes": ("", "ktops=2, kbots=2, s_top=0,0,-1,0, raxi=1e4, sc=3, ktopxi=2, kbotxi=2, ktopv=1,"
               "epscxi0=-1", "init_xi1=0201, amp_xi1=0.3, init_v1=2, amp_v1=20", ""),
    "walls": ("", "", "", "&mantle nRotMa=-1, omega_ma1=30, omega_ma2=20, omegaOsz_ma2=100,"
              "tShift_ma2=0.015707963268 /\n&inner_core nRotIc=1, rho_ratio_ic=2, omega_ic1=50 /"),
    "tide": ("", "", "", "&mantle amp_tide=2, omega_tide=300 /"),
    "dipoles": ("mode=0", "nVarCond=1", "init_b1=11, amp_b1=2", ""),
    "unrotating": ("mode=0, l_non_rot=T", "ktopb=4, kbotb=4", "init_b1=2, amp_b1=10", ""),
    # With ARS343, MagIC's last stage does not keep the imposed field.
    "external": ("mode=0, time_scheme='BPR353'", "", "init_b1=6, amp_b1=1.0233267",
                 "&B_external n_imp=2, amp_imp=1 /"),
    "core": ("mode=0", "kbotb=3", "init_b1=3, amp_b1=3",
             "&inner_core sigma_ratio=1, nRotIc=-1, omega_ic1=0 /"),
    "slip": ("mode=0, l_correct_AMz=T, l_correct_AMe=T, time_scheme='BPR353'",
             "kbotb=3, kbotv=1, ktopv=1", "init_b1=3, amp_b1=3",
             "&inner_core sigma_ratio=1, nRotIc=1, omega_ic1=30 /"),
    "precession": ("", "po=0.1, s_top=2,2,0.2,0", "", ""),
    "mapped": ("l_newmap=T, alph1=0.9", "", "", ""),
    "differences": ("radial_scheme='FD', time_scheme='CNAB2'", "", "", "")}


def run_magic(nacre, name, text, start=None):
    (nacre.folder / name).mkdir()
    if start:  # MagIC cuts a long path short.
        (nacre.folder / name / "start").symlink_to(start)
    (nacre.folder / name / "input.nml").write_text(text)
    done = subprocess.run([MAGIC, "input.nml"], cwd=nacre.folder / name, capture_output=True,
                          text=True, env={**nacre.environment, "OMP_NUM_THREADS": "1"})
    assert done.returncode == 0, done.stdout[-400:]
    return nacre.folder / name


def assert_twins(nacre, folders, tolerance, weights=(1,)):
    results = nacre.run("case.yaml", "time.dt_max=null", "time.dt=1e-4", "grid.nr=25")
    for kind, name in ("", "e_kin"), ("magnetic_", "e_mag_oc"):
        if f"{kind}poloidal_energy" in results:
            theirs = np.dot(weights, [np.loadtxt(one / f"{name}.twin")[-1, 1:3] for one in folders])
            ours = energies(results, folders[0] / "input.nml", kind)
            assert ours == pytest.approx(list(theirs), abs=tolerance * sum(theirs))


@pytest.mark.parametrize("name", list(TWINS)[:8])
def test_a_namelist_runs_as_in_magic(convert, nacre, name):
    folder = run_magic(nacre, "first", BASE.format(*TWINS[name]))
    convert(folder / "input.nml")
    assert_twins(nacre, [folder], 1e-3 if name == "tide" else 1e-5)


def test_a_core_that_slips_runs_as_in_magic_at_a_vanishing_step(convert, nacre):
    """MagIC lags the emf at that wall, so it is first order: 19% off with Nacre's step."""
    text = BASE.format(*TWINS["slip"])
    folders = [run_magic(nacre, str(n), text.replace("=20,", f"={n},").replace(
        "dtmax=1e-4", f"dtmax={2e-3 / n}")) for n in (160, 320, 640)]
    (nacre.folder / "slip.nml").write_text(text)
    convert(nacre.folder / "slip.nml")
    assert_twins(nacre, folders, 1e-5, weights=(1 / 3, -2, 8 / 3))


@pytest.mark.parametrize("name", ["dipoles", "core", "precession", "mapped", "differences"])
def test_a_checkpoint_goes_on_as_in_magic(convert, nacre, name):
    text = BASE.format(*TWINS[name]).replace("n_r_max=25", "n_r_max=97") \
        if name == "differences" else BASE.format(*TWINS[name])
    first = run_magic(nacre, "first", text)
    second = run_magic(nacre, "second", re.sub(r"init_b1=\d+,", "", text).replace(
        "init_s1=0302", "l_start_file=T, start_file='../first/checkpoint_end.twin'"))
    convert(first / "input.nml", first / "checkpoint_end.twin")
    assert_twins(nacre, [second], 1e-2 if name == "differences" else 1e-5)


def refusal(path):
    try:
        Case(Settings(path), None)
    except Refusal as cause:
        return str(cause)
    return ""


REFUSALS = {path: refusal(path) for path in sorted(SAMPLES.glob("*/*.nml"))} if SAMPLES else {}
EVOLVED = [path for path, cause in REFUSALS.items()
           if not cause and path.parent.name not in ("onset", "tides_radial_velocity")]
STARTS = {}


def setting(path, group, name):
    return read_namelists(path)[group][name][0]


def changed(path, control=""):
    """A sample's namelist, to be run in another folder."""
    text = re.sub(r"(?i)(?<!l_)start_file *=.*", "start_file='start',", path.read_text())
    text = re.sub(r"n_phi_tot *= *48\b|l_max *= *16\b", DEGREE_16, re.sub("nalias *=20,", "", text))
    return re.sub(r"(?s)(&control.*?)/", rf"\1 tag='twin', {control} /", text, 1)


def start_of(nacre, path):
    """The checkpoint that comes with a sample, or that another of its namelists writes."""
    settings = Settings(path)
    start = path.parent / settings.start_file
    if not settings.l_start_file or start.is_file():
        return start if settings.l_start_file else None
    if start not in STARTS:
        earlier, = (other for other in path.parent.glob("*.nml")
                    if start.suffix == "." + setting(other, "control", "tag"))
        folder = run_magic(nacre, earlier.stem, changed(earlier), start_of(nacre, earlier))
        STARTS[start] = folder / "checkpoint_end.twin"
    return STARTS[start]


def logged(*paths):
    """Rows of the time, and of two energies from each file that exists."""
    first, *others = (np.loadtxt(path, usecols=range(3)) for path in paths if path.is_file())
    return np.hstack([first, *(other[:, 1:] for other in others)])


def logged_by_magic(folder):
    return logged(folder / "e_kin.twin", folder / "e_mag_oc.twin")


def reference_of(nacre, path, start, steps):
    """Some samples keep no energies of a namelist's run, so MagIC makes them here."""
    if re.search("Outputs|inputStart", str(path.relative_to(SAMPLES))):
        text = changed(path, f"n_time_steps={steps}")
        return logged_by_magic(run_magic(nacre, "own", text, start))
    return logged(path.with_name("reference.out"), path.with_name("referenceMag.out"))


def refined(path, steps, dt):
    text = changed(path, f"n_time_steps={steps}, dtmax={dt}, time_scheme='BPR353'")
    if (settings := Settings(path)).plain_chebyshev:
        return re.sub(r"n_cheb_max *= *\d+", f"n_cheb_max={settings.n_r_max}", text)
    text = re.sub(r"radial_scheme *= *'FD'", "radial_scheme='CHEB'", text)
    return re.sub(r"n_r_max *= *\d+", "n_r_max=65, n_cheb_max=65", text)


@pytest.mark.parametrize("path", EVOLVED,
                         ids=[f"{path.parent.name}/{path.stem}" for path in EVOLVED])
def test_a_sample_gives_its_reference_energies(convert, nacre, path):
    """At its first row after ten steps. MagIC's own error is what a third-order scheme, a third of
    the step and Chebyshev radii change."""
    start, settings = start_of(nacre, path), Settings(path)
    time = Checkpoint(start).time if start else 0
    every = setting(path, "output_control", "n_log_step")
    rows = max(min(-(-10 // every), settings.n_time_steps // every), 1)
    reference = reference_of(nacre, path, start, rows * every)
    end, *theirs = reference[reference[:, 0] > time * (1 + 1e-11)][rows - 1]
    steps = 3 * rows * every
    dt = (end - time) / steps
    convert(path, *[start] * bool(start))
    results = nacre.run("case.yaml", "time.scheme=ars343", "time.dt_max=null", f"time.dt={dt}",
                        f"time.steps={steps}")
    ours = [energy for kind in ["", "magnetic_"][:len(theirs) // 2]
            for energy in energies(results, path, kind)]

    def distance(one, other):
        pairs = np.reshape(one, (-1, 2)), np.reshape(other[:len(one)], (-1, 2))
        return (abs(pairs[0] - pairs[1]).max(1) / pairs[1].sum(1)).max()

    print(f"\n{path.parent.name}/{path.stem}: {distance(ours, theirs):.0e} from the reference")
    if distance(ours, theirs) < 2e-5:
        return
    finer = run_magic(nacre, "finer", refined(path, steps, dt), start)
    reached, *exact = logged_by_magic(finer)[-1]
    print(f"From the finer run: {distance(theirs, exact):.0e}, Nacre {distance(ours, exact):.0e}")
    assert reached - time == pytest.approx(end - time, rel=1e-6)
    assert distance(ours, exact) < distance(theirs, exact)


@needs_samples
def test_the_onset_sample_gives_its_growth_rates(convert, nacre):
    path = SAMPLES / "onset/input.nml"
    folder = run_magic(nacre, "own", changed(path))
    convert(path)
    nacre("run", "case.yaml", "-o", "out")
    ours = [run.results["growth_rate"] for run in nacre_plot.load(nacre.folder / "out").runs]
    theirs = np.loadtxt(folder / "growth_sym.twin")[-1, 1:]
    print(f"\nonset: {ours} against {theirs}")
    assert ours == pytest.approx(list(theirs), abs=0.01)


@needs_samples
def test_the_tidal_sample_gives_its_wall(convert, nacre):
    """It has no energies to compare, but checks the wall's temperature against its motion."""
    convert(SAMPLES / "tides_radial_velocity/input.nml")
    nacre.run("case.yaml")
    last = nacre.arrays(max((nacre.folder / "out/snapshots").glob("*.h5")))
    square, phi = np.sin(last["theta"][:, None])**2, last["phi"]
    np.testing.assert_allclose(last["u_r"][-1], (4 - 6 * square + 8 * square * np.cos(2 * phi)) / 7,
                               atol=1e-7)
    np.testing.assert_allclose(last["temperature"][-1], -0.3 * square * np.sin(2 * phi), atol=1e-7)


@needs_samples
def test_no_boussinesq_shell_among_the_samples_is_refused():
    assert all(re.search("anelastic|full sphere", cause) for cause in REFUSALS.values() if cause)
