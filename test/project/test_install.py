"""The installed programs, and the tarball."""

import os
import subprocess
import tarfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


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


def test_installed_programs_run_and_draw(nacre, tmp_path):
    prefix = tmp_path / "my programs"
    make(ROOT, "--old-file=all", "install", f"BUILD={Path(nacre.path).parent}", f"PREFIX={prefix}")
    assert_works(nacre, prefix)


@pytest.mark.verify
def test_the_tarball_builds_and_installs(nacre, tmp_path):
    make(ROOT, "dist", "RELEASE=nacre-test")
    with tarfile.open(ROOT / "nacre-test.tar.gz") as tarball:
        tarball.extractall(tmp_path)
    (ROOT / "nacre-test.tar.gz").unlink()
    make(tmp_path / "nacre-test", f"-j{os.cpu_count()}", "install", f"PREFIX={tmp_path}/prefix")
    subprocess.run(["rm", "-r", tmp_path / "nacre-test"], check=True)
    assert_works(nacre, tmp_path / "prefix")
