"""The front model beside Dedalus, if $DEDALUS names its Python, and beside the core's limit."""

import argparse
import os
import statistics
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np

from harness import ROOT, in_scratch, plain_figure, run_nacre

DEDALUS = os.environ.get("DEDALUS")
CASE = ROOT / "input/front/shear.yaml"
EXACT, TOLERANCE = 1.5068196, 2e-5  # The case's own.
# Each code climbs until it is within the tolerance. Nacre refuses a coarser grid than its first.
NACRE_LADDER = [48, 64, 96]
DEDALUS_LADDER = [(72, 500), (80, 500), (96, 600)]
# For a point and a step: 4 stages of 45, or 58 with a flow along y, and 5 to add them up.
FLOPS = {"shear": 185, "cellular": 237}
UPDATES = 5e8


def nacre_to_time_one(folder, points):
    wall, _, summary = run_nacre(folder, 1, CASE, f"grid.points_per_unit={points}", "expect=null")
    results = summary["results"]
    return (results["burning_rate"], results["steps"],
            results["steps"] * summary["timing"]["seconds_per_step"], wall)


def dedalus_to_time_one(points, steps):
    began = time.perf_counter()
    output = subprocess.run(
        [DEDALUS, Path(__file__).with_name("dedalus_front.py"), str(points), str(steps)],
        env={**os.environ, "OMP_NUM_THREADS": "1"}, check=True, stdout=subprocess.PIPE).stdout
    rate, seconds = map(float, output.split()[-2:])
    return rate, steps, seconds, time.perf_counter() - began


def climb(name, trials):
    """The seconds of steps and in all, for the first trial that is accurate enough."""
    for points, (rate, steps, *seconds) in trials:
        print(f"{name:8} {points:6} {steps:6.0f} {abs(rate - EXACT):8.1e} {seconds[0]:9.3f} "
              f"{seconds[1]:8.2f}", flush=True)
        if abs(rate - EXACT) <= TOLERANCE:
            return np.array(seconds)
    raise SystemExit(f"{name} did not come within {TOLERANCE}")


def race():
    print(f"The burning rate of {CASE.name} to {TOLERANCE}, on one core")
    print("code     points  steps    error  steps, s   all, s")
    ours = climb("Nacre", ((n, in_scratch(nacre_to_time_one, n)) for n in NACRE_LADDER))
    if not DEDALUS:
        print("Set DEDALUS to a Python that has Dedalus for a comparison.")
        return
    theirs = climb("Dedalus", ((n, dedalus_to_time_one(n, steps)) for n, steps in DEDALUS_LADDER))
    print("Nacre is {:.0f} times as fast in its steps, and {:.0f} times in all".format(
        *theirs / ours))


def point_seconds(folder, ranks, flow, points):
    """Of a whole step with its share of the window's upkeep, for each point."""
    length = 4096 / points
    steps = int(UPDATES / (4096 * points))
    *_, summary = run_nacre(
        folder, ranks, CASE, f"physics.flow={flow}", f"grid.points_per_unit={points}",
        "initial.width=0", f"initial.length={length}", "time.end=null", f"time.steps={steps}",
        "expect=null")
    with h5py.File(folder / "out/series.h5") as series:
        size = series["window_length"][1:].mean() * points**2
    return summary["timing"]["seconds_per_step"] / size


def stencil(sizes, repeats):
    peak = plain_figure("peak")
    print(f"\nSteps on about 4300 rows, as medians of {repeats}. The core's peak is "
          f"{peak / 1e9:.0f} Gflop/s")
    print("flow     points ns a point Gflop/s of peak gain from 2 ranks")
    for flow, flops in FLOPS.items():
        for points in sizes:
            rounds = [[in_scratch(point_seconds, ranks, flow, points) for ranks in (1, 2)]
                      for _ in range(repeats)]
            one, two = map(statistics.median, zip(*rounds))
            print(f"{flow:8} {points:6} {1e9 * one:10.2f} {flops / one / 1e9:7.0f} "
                  f"{flops / one / peak:7.0%} {one / two:17.2f}", flush=True)


def main(arguments):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["race", "stencil"])
    parser.add_argument("--sizes", nargs="+", type=int, default=[256, 1024])
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args(arguments)
    if options.only != "stencil":
        race()
    if options.only != "race":
        stencil(options.sizes, options.repeats)
