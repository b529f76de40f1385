"""Runs the bench_NAME.py that is named first, which gets the other arguments, or else all of them.

A run of all keeps each one's figures as it ends, so after an interruption it goes on with the next.
"""

import importlib
import subprocess
import sys
from pathlib import Path

from harness import BUILD

NAMES = sorted(path.stem[len("bench_"):] for path in Path(__file__).parent.glob("bench_*.py"))
RECORDS = BUILD / "resume"  # The Makefile empties it when the program changes.


def run_or_recall(name: str) -> bool:
    record = RECORDS / f"{name}.bench"
    print(f"\n==== {name}{', as measured earlier' if record.exists() else ''}", flush=True)
    if record.exists():
        print(record.read_text(), end="", flush=True)
        return True
    figures = ""
    with subprocess.Popen([sys.executable, "-u", __file__, name], stdout=subprocess.PIPE,
                          text=True) as benchmark:
        for line in benchmark.stdout or ():
            print(line, end="", flush=True)
            figures += line
    if benchmark.returncode == 0:
        record.write_text(figures)
    return benchmark.returncode == 0


def run_all() -> None:
    failed = [name for name in NAMES if not run_or_recall(name)]
    if failed:
        sys.exit(f"These failed, and the same command tries them again: {', '.join(failed)}")
    for record in RECORDS.glob("*.bench"):
        record.unlink()


if not sys.argv[1:]:
    run_all()
elif sys.argv[1] in NAMES:
    importlib.import_module(f"bench_{sys.argv[1]}").main(sys.argv[2:])
else:
    sys.exit(f"{sys.argv[1]} is not a benchmark: give one of {', '.join(NAMES)}")
