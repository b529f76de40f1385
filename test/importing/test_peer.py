"""Imports against MagIC itself. MAGIC names its executable, with its samples in a folder above."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from nacre_import import Refusal
from nacre_import.case import Case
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


# Each is added to BASE, as &control, &phys_param, &start_field and further groups.
BASE = """&grid n_r_max=25, n_cheb_max=25, l_max=16, n_r_ic_max=13, n_cheb_ic_max=13 /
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
    "tide": ("", "ra=0", "", "&mantle amp_tide=2, omega_tide=300 /"),
    "dipoles": ("mode=0", "nVarCond=1", "init_b1=11, amp_b1=2", ""),
    "unrotating": ("mode=0, l_non_rot=T", "ktopb=4, kbotb=4", "init_b1=2, amp_b1=10", ""),
    # With ARS343, MagIC's last stage does not keep the imposed field.
    "external": ("mode=0, time_scheme='BPR353'", "", "init_b1=6, amp_b1=1.0233267",
                 "&B_external n_imp=2, amp_imp=1 /"),
    "core": ("mode=0", "kbotb=3", "init_b1=3, amp_b1=3",
             "&inner_core sigma_ratio=1, nRotIc=-1, omega_ic1=0 /"),
    "precession": ("", "po=0.1, s_top=2,2,0.2,0", "", ""),
    "mapped": ("l_newmap=T, alph1=0.9", "", "", ""),
    "differences": ("radial_scheme='FD', time_scheme='CNAB2'", "", "", "")}


def run_magic(nacre, name, text, start=None):
    (nacre.folder / name).mkdir()
    if start:
        (nacre.folder / name / start.name).symlink_to(start)
    (nacre.folder / name / "input.nml").write_text(text)
    done = subprocess.run([MAGIC, "input.nml"], cwd=nacre.folder / name, capture_output=True,
                          text=True, env={**nacre.environment, "OMP_NUM_THREADS": "1"})
    assert done.returncode == 0, done.stdout[-400:]
    return nacre.folder / name


def assert_twins(nacre, folder, tolerance):
    results = nacre.run("case.yaml", "time.dt_max=null", "time.dt=1e-4", "grid.nr=25")
    for kind, name in ("", "e_kin"), ("magnetic_", "e_mag_oc"):
        if f"{kind}poloidal_energy" in results:
            theirs = np.loadtxt(folder / f"{name}.twin")[-1, 1:3]
            ours = energies(results, folder / "input.nml", kind)
            assert ours == pytest.approx(list(theirs), abs=tolerance * sum(theirs))


@pytest.mark.parametrize("name", list(TWINS)[:8])
def test_a_namelist_runs_as_in_magic(convert, nacre, name):
    folder = run_magic(nacre, "first", BASE.format(*TWINS[name]))
    convert(folder / "input.nml")
    assert_twins(nacre, folder, 1e-3 if name == "tide" else 1e-5)


@pytest.mark.parametrize("name", ["dipoles", "core", "precession", "mapped", "differences"])
def test_a_checkpoint_goes_on_as_in_magic(convert, nacre, name):
    text = BASE.format(*TWINS[name]).replace("n_r_max=25", "n_r_max=97") \
        if name == "differences" else BASE.format(*TWINS[name])
    first = run_magic(nacre, "first", text)
    second = run_magic(nacre, "second", re.sub(r"init_b1=\d+,", "", text).replace(
        "init_s1=0302", "l_start_file=T, start_file='../first/checkpoint_end.twin'"))
    convert(first / "input.nml", first / "checkpoint_end.twin")
    assert_twins(nacre, second, 1e-2 if name == "differences" else 1e-5)


@needs_samples
@pytest.mark.parametrize("namelist, row", [
    ("doubleDiffusion/input.nml", 1), ("dynamo_benchmark/input.nml", 50),
    ("precession/input.nml", 1), ("phase_field/input_cheb.nml", 1), ("boussBenchSat/input.nml", 1),
    ("dynamo_benchmark_condICrotIC/input.nml", 50)])
def test_a_sample_gives_its_reference_energies(convert, nacre, namelist, row):
    """MagIC's own error is what a third-order scheme with a third of the step changes."""
    path = SAMPLES / namelist
    reference = np.loadtxt(path.with_name("reference.out"))
    duration, theirs = reference[row, 0] - reference[0, 0], reference[row, 1:3]
    dt = Settings(path).dtmax / 3
    steps = round(duration / dt)
    finer = re.sub(r"(?s)(&control.*?)/", rf"\1 tag='twin', n_time_steps={steps}, dtmax={dt}, "
                   "time_scheme='BPR353' /", path.read_text(), 1)
    folder = run_magic(nacre, "finer", finer, path.with_name("checkpoint_end.start"))
    exact = np.loadtxt(folder / "e_kin.twin")[-1, 1:3]
    convert(path)
    ours = energies(nacre.run("case.yaml", "time.scheme=ars343", "time.dt_max=null",
                              f"time.dt={dt}", f"time.steps={steps}"), path)
    print(f"Against the finer run: the reference {theirs / exact - 1}, Nacre {ours / exact - 1}")
    assert np.all(abs(ours - theirs) < abs(exact - theirs) + 2e-5 * sum(theirs))


@needs_samples
def test_only_two_boussinesq_shells_among_the_samples_are_refused():
    refused = []
    for path in sorted(SAMPLES.glob("*/input*.nml")):
        try:
            Case(Settings(path), None)
        except Refusal as cause:
            if not re.search("anelastic|full sphere", str(cause)):
                refused.append(str(cause).split()[0])
    assert refused == ["kbotv", "amp_tide"]
