"""The long form of test_coverage.c, whose table is in doc/averages.md."""

import math
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("NACRE", ROOT / "build/nacre")).parent
PROGRAM = BUILD / "test/statistics/test_coverage"
TRIALS = 600


@pytest.mark.verify
def test_synthetic_series():
    table = subprocess.check_output([PROGRAM, str(TRIALS)], text=True)
    print(table)
    rows = re.findall(r"^(.*?) +time +(\d+) +settled +(\S+)% +covered +(\S+)%", table, re.M)
    assert len(rows) == table.count("\n") > 30
    for name, time, settled, covered in rows:
        if name.startswith("cut"):
            assert float(settled) <= 5, name
            continue
        runs = TRIALS * float(settled) / 100
        assert runs > 0.7 * TRIALS, name
        # Each bound allows for two standard deviations of the count.
        assert float(covered) >= 90 - 200 * math.sqrt(0.9 * 0.1 / runs), name
        if (name, time) != ("smooth waves", "100"):  # A few cycles get too wide an interval.
            assert float(covered) <= 98 + 200 * math.sqrt(0.98 * 0.02 / runs), name
