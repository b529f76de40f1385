"""Runs every bench_NAME.py, or the one named first, which gets the other arguments."""

import importlib
import subprocess
import sys
from pathlib import Path

from harness import NACRE

names = sorted(path.stem[len("bench_"):] for path in Path(__file__).parent.glob("bench_*.py"))
if sys.argv[1:] and sys.argv[1] not in names:
    sys.exit(f"{sys.argv[1]} is not a benchmark: give one of {', '.join(names)}")
subprocess.run([NACRE, "--version"], check=True)
for name in sys.argv[1:2] or names:
    print(f"\n==== {name}", flush=True)
    importlib.import_module(f"bench_{name}").main(sys.argv[2:])
