"""Builds on other libraries: those that Nacre cannot use, those from modules, and MPICH."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
# The settings of the make that runs the tests are not those of the builds here.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}


def probe(folder, *settings, **environment):
    """The first step of any build."""
    return subprocess.run(["make", "-s", "-C", ROOT, f"BUILD={folder}", *settings,
                           f"{folder}/check-libraries"], capture_output=True, text=True,
                          env={**ENVIRONMENT, **environment})


def library(folder, name, source, *options):
    """Builds a stand-in, and returns the linker's options for it."""
    subprocess.run(["mpicc", "-shared", "-fPIC", "-x", "c", "-", "-o", folder / f"lib{name}.so",
                    *options], input=source, text=True, check=True)
    return [f"-L{folder}", f"-Wl,-rpath,{folder}", "-Wl,--no-as-needed", f"-l{name}"]


def assert_stops(done, words):
    assert done.returncode != 0 and words in done.stderr, done.stderr
    assert "Nacre cannot use these libraries" in done.stdout


@pytest.mark.parametrize("header, change, words", [
    ("petscconf.h", "#define PETSC_USE_COMPLEX 1", "complex scalars"),
    ("petscconf.h", "#undef PETSC_USE_REAL_DOUBLE", "not in double precision"),
    ("petscconf.h", "#define PETSC_HAVE_64BIT_BLAS_INDICES 1", "64-bit integers"),
    ("H5pubconf.h", "#undef H5_HAVE_PARALLEL", "HDF5 is serial")])
def test_a_wrong_configuration_stops_the_build(tmp_path, header, change, words):
    (tmp_path / header).write_text(f"#include_next <{header}>\n{change}\n")
    assert_stops(probe(tmp_path, f"CPPFLAGS=-I{tmp_path}"), words)


def test_a_blas_with_wide_integers_stops_the_build(tmp_path):
    options = library(tmp_path, "wide", "double ddot_(long *n, double *x, long *i, double *y) {"
                      "  return *n > 0 ? *x * *y : 0; }")
    assert_stops(probe(tmp_path, f"LDFLAGS={' '.join(options)}"), "64-bit integers")


@pytest.mark.parametrize("kind, function", [("HDF5", "H5open"), ("MPI", "PMPI_Comm_rank")])
def test_a_second_copy_stops_the_build(tmp_path, kind, function):
    options = library(tmp_path, "other", f"int {function}(void) {{ return 0; }}")
    assert_stops(probe(tmp_path, f"LDLIBS={' '.join(options)}"), f"libother.so was built on "
                 f"another {kind}")


def test_the_program_runs_without_its_modules(tmp_path):
    """One module has a pkg-config file, and what its library needs comes from one without."""
    for name in "inner", "outer":
        (tmp_path / name).mkdir()
    library(tmp_path / "inner", "inner", "int inner(void) { return 0; }")
    library(tmp_path / "outer", "outer", "int inner(void); int outer(void) { return inner(); }",
            f"-L{tmp_path}/inner", "-linner")
    (tmp_path / "outer.pc").write_text("Name: outer\nDescription:\nVersion: 1\nRequires: openblas\n"
                                       f"Libs: -L{tmp_path}/outer -louter\n")
    modules = f"{tmp_path}/outer:{tmp_path}/inner"
    done = probe(tmp_path, "BLAS=outer", "LDFLAGS=-Wl,--no-as-needed", LIBRARY_PATH=modules,
                 LD_LIBRARY_PATH=modules,
                 PKG_CONFIG_PATH=f"{tmp_path}:{os.environ.get('PKG_CONFIG_PATH', '')}")
    assert done.returncode == 0, done.stderr
    found = subprocess.check_output(["ldd", tmp_path / "check-libraries"], text=True)
    assert f"{tmp_path}/inner/libinner.so" in found and "not found" not in found


@pytest.mark.verify
def test_mpich_gives_the_same_results(nacre, tmp_path):
    """It makes a conda environment, unless MPICH_ENVIRONMENT names one from an earlier run."""
    conda = next(filter(shutil.which, ["micromamba", "mamba", "conda"]), None)
    if not conda:
        pytest.skip("MPICH's libraries come from conda-forge: install micromamba")
    prefix = Path(os.environ.get("MPICH_ENVIRONMENT", tmp_path / "mpich"))
    if not prefix.exists():
        listing = (ROOT / "environment.yml").read_text().partition("  - cmocka")[0]
        packages = re.findall(r"^  - (.*)", listing.replace("openmpi", "mpich"), re.M)
        subprocess.run([conda, "create", "-qy", "-p", prefix, "--override-channels", "-c",
                        "conda-forge", *packages], check=True)
    subprocess.run([conda, "run", "-p", prefix, "make", "-s", "-C", ROOT, f"-j{os.cpu_count()}",
                    f"BUILD={tmp_path}", "CFLAGS=-O1", f"{tmp_path}/nacre"], env=ENVIRONMENT,
                   check=True)
    cases = [("shell/demo.yaml", "time.steps=6"), ("front/speed.yaml",), ("darcy/solve.yaml",),
             ("tdgl/quench.yaml", "time.steps=6"), ("chimera/cosine.yaml", "time.steps=6"),
             ("strings/network.yaml", "time.steps=6")]
    wanted = [nacre.run(ROOT / "input" / case, *rest, "expect=null", out=f"ours{number}", ranks=2)
              for number, (case, *rest) in enumerate(cases)]
    nacre.path = tmp_path / "nacre"
    nacre.launcher = lambda ranks: [prefix / "bin/mpiexec", "-n", f"{ranks}"]
    assert "MPICH" in nacre("--version").stdout
    for number, (case, *rest) in enumerate(cases):
        arguments = ROOT / "input" / case, "expect=null"
        if rest:
            nacre.run(*arguments, "time.steps=3", out=f"{number}", ranks=3)
        results = nacre.run(*arguments, *rest, out=f"{number}", ranks=2)
        finals = [name for name in results if not name.endswith(("_mean", "_error"))]
        assert {name: results[name] for name in finals} == pytest.approx(
            {name: wanted[number][name] for name in finals}, rel=1e-4, abs=1e-8), case
