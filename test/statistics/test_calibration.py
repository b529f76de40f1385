"""The long form of test_coverage.c, whose table is in doc/averages.md."""

import math
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = "build/test/statistics/test_coverage"
TRIALS = 600


@pytest.mark.verify
def test_synthetic_series():
    subprocess.run(["make", PROGRAM], cwd=ROOT, check=True, capture_output=True)
    table = subprocess.check_output([ROOT / PROGRAM, str(TRIALS)], text=True)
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
