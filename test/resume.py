"""A pytest plug-in that lets `make verify` go on where it stopped.

`--resume FOLDER` keeps a file there for each test that has passed, and leaves such tests out. The
Makefile empties the folder when the program changes. A test whose own file has changed runs again.
"""

import hashlib
import shutil

import pytest


def pytest_addoption(parser):
    parser.addoption("--resume", metavar="FOLDER", help="where passed tests are remembered")


def record_of(item):
    digest = hashlib.sha256(item.nodeid.encode() + item.path.read_bytes()).hexdigest()
    return item.config.rootpath / item.config.getoption("resume") / f"{digest[:16]}.passed"


def pytest_runtest_setup(item):
    if record_of(item).exists():
        pytest.skip("passed earlier with this program")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    if call.when == "call":
        if report.passed:
            record_of(item).write_text(f"{report.duration:8.1f} s  {item.nodeid}\n")
        shutil.rmtree(record_of(item).with_suffix(""), ignore_errors=True)


@pytest.fixture
def tmp_path(request, tmp_path):
    """With `verify(resumes=True)`, an interrupted test finds its runs' checkpoints again."""
    marker = request.node.get_closest_marker("verify")
    if not (marker and marker.kwargs.get("resumes")):
        return tmp_path
    folder = record_of(request.node).with_suffix("")
    folder.mkdir(exist_ok=True)
    return folder
