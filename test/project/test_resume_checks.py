"""`make verify` and `make bench` go on where they stopped."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

SUITE = """
from pathlib import Path
import pytest

def test_first():
    print("ran first")

@pytest.mark.verify(resumes=True)
def test_long(tmp_path):
    print("ran long")
    if not (tmp_path / "checkpoint").exists():
        (tmp_path / "checkpoint").touch()
        raise KeyboardInterrupt

def test_failing():
    print("ran failing")
    assert False
"""


def test_only_unfinished_failed_and_changed_tests_run_again(tmp_path):
    def ran():
        environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[1]),
                       "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        output = subprocess.run(
            [sys.executable, "-m", "pytest", "-s", "--tb=no", "-p", "resume", "--resume", "done"],
            cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
        return [name for name in ("first", "long", "failing") if f"ran {name}" in output]

    (tmp_path / "done").mkdir()
    (tmp_path / "test_suite.py").write_text(SUITE)
    assert ran() == ["first", "long"]
    assert ran() == ["long", "failing"]
    assert ran() == ["failing"]
    (tmp_path / "test_suite.py").write_text(SUITE + "# Changed.\n")
    assert ran() == ["first", "long"]


def test_benchmarks_that_finished_are_recalled_until_all_have(tmp_path):
    def bench():
        done = subprocess.run([sys.executable, "run.py"], cwd=tmp_path, capture_output=True,
                              text=True)
        return done.returncode, re.findall(r"==== (.*)\n(.*)", done.stdout)

    shutil.copy(Path(__file__).parents[1] / "bench/run.py", tmp_path)
    (tmp_path / "resume").mkdir()
    (tmp_path / "harness.py").write_text("import pathlib\nBUILD = pathlib.Path()")
    (tmp_path / "bench_a.py").write_text("def main(_): print('1 s')")
    (tmp_path / "bench_b.py").write_text("def main(_): print('2 s'); open('peer')")
    assert bench() == (1, [("a", "1 s"), ("b", "2 s")])
    (tmp_path / "peer").touch()
    assert bench() == (0, [("a, as measured earlier", "1 s"), ("b", "2 s")])
    assert bench() == (0, [("a", "1 s"), ("b", "2 s")])
