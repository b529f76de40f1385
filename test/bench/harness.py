"""What the benchmarks share: where things are, and a way to run and time them."""

import json
import os
import resource
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NACRE = os.environ["NACRE"]
BUILD = Path(NACRE).parent
PLAIN = BUILD / "test" / "bench"  # The programs built from plain_*.c.


def execute(folder, *command):
    """Returns the resources that it used. If it fails, the benchmark ends with its output."""
    with open(folder / "output.txt", "w") as output:
        process = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=output,
                                   stderr=output, stdin=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{shlex.join(process.args)} failed:\n"
                         f"{(folder / 'output.txt').read_text()[-2000:]}")
    return usage


def launch(folder, ranks, *command):
    """Returns the wall time, and the peak bytes of the largest process."""
    launcher = [*shlex.split(os.environ.get("MPIEXEC", "mpiexec")), "-n", ranks]
    began = time.perf_counter()
    usage = execute(folder, *launcher, *command)
    return time.perf_counter() - began, 1024 * usage.ru_maxrss


def run_nacre(folder, ranks, case, *overrides):
    wall, memory = launch(folder, ranks, NACRE, "run", case, *overrides, "-o", "out")
    return wall, memory, json.loads((folder / "out/summary.json").read_text())


def plain_figure(name, *arguments):
    """Runs plain_NAME, and returns the first number that it prints."""
    command = [PLAIN / f"plain_{name}", *map(str, arguments)]
    return float(subprocess.check_output(command).split()[0])


def processor_time(function, *arguments, **options):
    """Returns the processor seconds of the programs that it ran, and its own result."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = function(*arguments, **options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, result


def in_scratch(function, *arguments):
    with tempfile.TemporaryDirectory(prefix="nacre-bench-") as folder:
        return function(Path(folder), *arguments)
