"""The installed programs and library, and the tarball."""

import os
import re
import shlex
import subprocess
import tarfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("NACRE", ROOT / "build/nacre")).parent


def make(folder, *arguments):
    subprocess.run(["make", "-s", "-C", folder, *arguments], check=True)


def assert_works(nacre, prefix):
    shared = prefix / "share/nacre"
    nacre.path = prefix / "bin/nacre"
    results = nacre.run(shared / "input/shell/demo.yaml", "time.steps=4", ranks=2)
    assert results["steps"] == 4
    subprocess.run([prefix / "bin/nacre-plot", "out"], cwd=nacre.folder, check=True)
    assert (nacre.folder / "out/overview.png").stat().st_size > 10**4
    assert os.access(shared / "jobscripts/requeue.sh", os.X_OK)


def install(prefix):
    make(ROOT, "--old-file=all", "install", f"BUILD={BUILD}", f"PREFIX={prefix}")
    return prefix


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return install(tmp_path_factory.mktemp("prefix"))


def compile_against(prefix, arguments, folder):
    """As the manual says to."""
    search = f"{prefix}/lib/pkgconfig:{os.environ.get('PKG_CONFIG_PATH', '')}"
    subprocess.run(f"mpicc {arguments} $(pkg-config --cflags --libs nacre)", shell=True, cwd=folder,
                   env={**os.environ, "PKG_CONFIG_PATH": search}, check=True)


@pytest.mark.parametrize("name", [path.stem for path in sorted(ROOT.glob("doc/examples/*.c"))])
def test_an_example_builds_and_has_every_command(nacre, installed, name):
    example = installed / "share/nacre/doc/examples" / name
    compile_against(installed, f"-Wall -Werror {shlex.quote(f'{example}.c')} -o mine", nacre.folder)
    nacre.path = nacre.folder / "mine"
    case = example.with_suffix(".yaml")
    assert "expect:" in nacre("check", case).stdout
    nacre.run(case, "time.steps=2", "expect=null", ranks=2)
    assert nacre.run(case, "time.steps=null")["steps"] > 2
    assert "finished" in nacre("status", "out").stdout
    assert "Tasks" in nacre("help", re.search(r"^model: (\w+)", case.read_text(), re.M)[1]).stdout
    nacre("check", ROOT / "input/front/speed.yaml")


def test_a_users_scalar_moves_as_a_tracer_does(nacre, installed):
    compile_against(installed, f"{shlex.quote(str(ROOT))}/test/project/own_scalar.c -o mine",
                    nacre.folder)
    nacre.path = nacre.folder / "mine"
    nacre.run(ROOT / "input/shell/christensen0.yaml", "grid={nr: 13, lmax: 12}", "time.steps=90",
              "expect=null", "tracers=[{name: ink, schmidt: 2, source: 2000 * r * cos(theta), "
              "initial: '1', inner: {value: 1}}]")
    fields = nacre.arrays(max(nacre.folder.glob("out/snapshots/*.h5")))
    assert fields["ink"].std() > 1 and fields["ink"].std(axis=2).max() > 0.01
    assert fields["dye"] == pytest.approx(fields["ink"], abs=1e-5)


def test_the_library_exports_only_prefixed_names(installed):
    listing = subprocess.check_output(["nm", "-gP", "--defined-only", installed / "lib/libnacre.a"])
    names = [line.split()[0] for line in listing.decode().splitlines() if not line.endswith(":")]
    assert "nacre_main" in names and [name for name in names if not name.startswith("nacre_")] == []


def declared_in(header):
    """Macros, enumerators, and the words outside all brackets, but for C's and the libraries'."""
    text = re.sub(r"//.*", "", header.read_text()).replace("\\\n", "")
    names = re.findall(r"^# *define (\w+)", text, re.M)
    text = re.sub(r"^#.*", "", text, flags=re.M)
    names += re.findall(r"^typedef [^{;]*?\(\*(\w+)\)", text, re.M)
    for body in re.findall(r"\benum\b[^{;]*\{(.*?)\}", text, re.S):
        names += re.findall(r"(?:^|,)\s*(\w+)", body)
    while (shorter := re.sub(r"\([^()]*\)|\{[^{}]*\}|\[[^][]*\]", " ", text)) != text:
        text = shorter
    known = (r"typedef|struct|union|enum|const|static|inline|extern|void|bool|char|int|long|float|"
             r"double|unsigned|complex|_\w+|\w*int\d+_t|size_t|ptrdiff_t|FILE|MPI_\w+|DM")
    return [name for name in names + re.findall(r"\w+", text) if not re.fullmatch(known, name)]


def test_installed_headers_stand_alone_and_have_only_prefixed_names(installed, tmp_path):
    headers = sorted(installed.glob("include/**/*.h"))
    names = {name for header in headers for name in declared_in(header)}
    assert {"NacreKey", "NACRE_REAL", "NACRE_COUNT", "nacre_main"} <= names
    assert [name for name in names if not name.startswith(("nacre_", "Nacre", "NACRE_"))] == []
    for number, header in enumerate(headers):
        (tmp_path / f"{number}.c").write_text(f'#include "{header}"\n')
    compile_against(installed, "-fsyntax-only -Wall -Werror *.c", tmp_path)


def test_installed_programs_run_and_draw(nacre, tmp_path):
    assert_works(nacre, install(tmp_path / "my programs"))


@pytest.mark.verify
def test_the_tarball_builds_and_installs(nacre, tmp_path):
    make(ROOT, "dist", "RELEASE=nacre-test")
    with tarfile.open(ROOT / "nacre-test.tar.gz") as tarball:
        tarball.extractall(tmp_path)
    (ROOT / "nacre-test.tar.gz").unlink()
    make(tmp_path / "nacre-test", f"-j{os.cpu_count()}", "install", f"PREFIX={tmp_path}/prefix",
         "CFLAGS=-O1")
    subprocess.run(["rm", "-r", tmp_path / "nacre-test"], check=True)
    assert_works(nacre, tmp_path / "prefix")
