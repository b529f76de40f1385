"""The cmocka programs, which `make unit` builds from test/*/test_*.c."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
UNITS = [str(source.relative_to(ROOT).with_suffix(""))
         for source in sorted(ROOT.glob("test/*/test_*.c"))]


@pytest.mark.parametrize("unit, ranks", [
    (unit, ranks) for unit in UNITS for ranks in ([1, 2, 3, 5, 6] if "_mpi" in unit else [1])])
def test_unit(nacre, unit, ranks):
    nacre.path = Path(nacre.path).parent / unit
    # Or the other ranks would wait for one whose test has failed.
    done = nacre(ranks=ranks, env={"CMOCKA_TEST_ABORT": "1"})
    assert "PASSED" in done.stdout + done.stderr
