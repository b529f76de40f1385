"""Times the shell solver, beside MagIC if $MAGIC names it. doc/performance.md gives the method.

Run it on an idle machine: make bench BENCH_ARGS='shell steps --sizes 49x96 --ranks 1'
"""

import argparse
import os
from collections import defaultdict
from pathlib import Path
from statistics import median

import h5py
import magic
import numpy as np
from harness import BUILD, ROOT, in_scratch, launch, run_nacre
from scipy.integrate import trapezoid

INPUT = ROOT / "input" / "shell"
MAGIC = os.environ.get("MAGIC")
PAPER = "73x213"
# With AVX-512, SHTns takes only a multiple of 16 latitudes from MagIC.
SIZES = {"steps": ["33x32", "49x96", "45x106", "61x160", PAPER, "65x426"],
         "dynamo": ["33x32", "49x96", "41x170"]}
STAGES = "synthesis fourier analysis radial transpose".split()


def step_nacre(folder, nr, lmax, ranks, steps, precision, dynamo):
    wall, memory, summary = run_nacre(
        folder, ranks, INPUT / "speed.yaml", f"grid.nr={nr}", f"grid.lmax={lmax}",
        f"time.steps={steps}", "time.scheme=cnab2", f"precision={precision}",
        *["physics.magnetic_prandtl=1"] * dynamo)
    timing = summary["timing"]
    return {"step": timing["seconds_per_step"], "memory": memory,
            "startup": wall - steps * timing["seconds_per_step"] - timing["output_seconds"],
            **{stage: timing[f"{stage}_seconds"] / steps for stage in STAGES}}


def step_magic(folder, nr, lmax, ranks, steps, radial, dynamo):
    magic.write_input(folder, nr, lmax, 3.4e7, {"n_time_steps": steps, "dtmax": 1e-7,
                                                "time_scheme": "CNAB2", "radial_scheme": radial},
                      dynamo=dynamo)
    wall, memory = launch(folder, ranks, os.path.abspath(MAGIC), "input.nml")
    return {"step": magic.logged_seconds(folder, "one pure time step"), "memory": memory,
            "startup": wall - steps * magic.logged_seconds(folder, "one time step")}


def time_steps(size, ranks, repeats, dynamo):
    """The codes take turns, so that a machine's moods fall on all alike."""
    nr, lmax = map(int, size.split("x"))
    steps = int(np.clip(2e7 / (nr * lmax**2), 8, 400))
    repeats = repeats or (3 if lmax < 150 else 1)  # Beyond that, MagIC takes long to start.
    runners = {"double": step_nacre, "mixed": step_nacre}
    if MAGIC:
        runners.update({radial: step_magic for radial in ["CHEB", "FD"][:1 + (size == PAPER)]})
    samples = defaultdict(list)
    for _ in range(repeats):
        for name, runner in runners.items():
            count = steps if runner is step_magic else 2 * steps
            samples[name].append(in_scratch(runner, nr, lmax, ranks, count, name, dynamo))
    medians = {name: {key: median(run[key] for run in runs) for key in runs[0]}
               for name, runs in samples.items()}
    for name, row in medians.items():
        line = f"{size:>8} {ranks:5} {'Nacre' if name.islower() else 'MagIC'} {name:6}"
        line += f" {1e3 * row['step']:9.2f} {row['startup']:10.2f} {row['memory'] / 1e6:9.0f}"
        for peer in "CHEB", "FD":
            if name.islower() and peer in medians:
                line += f"  {medians[peer]['step'] / row['step']:.2f} x {peer}"
        if name.islower() and size == PAPER:
            line += "  (" + ", ".join(f"{stage} {1e3 * row[stage]:.0f}" for stage in STAGES) + ")"
        print(line, flush=True)


def report_turbulence(name, steps, step_seconds, times, nusselt, reynolds):
    span = times[-1] - times[0]
    seconds = steps * step_seconds / times[-1]
    nusselt, reynolds = (trapezoid(series, times) / span for series in (nusselt, reynolds))
    print(f"{name:13} {times[-1] / steps:9.2e} {seconds:9.0f} {nusselt:8.3f} {reynolds:9.1f}",
          flush=True)
    return seconds


def write_jets(folder):
    """The case without its times and expectations."""
    (folder / "jets.yaml").write_text((INPUT / "jets.yaml").read_text().split("\ntime:")[0] + "\n")
    return folder / "jets.yaml"


def turbulent_nacre(folder, ranks, state, span, name, *overrides):
    *_, summary = run_nacre(folder, ranks, write_jets(folder), f"initial.from={state}",
                            f"time.end={span}", *overrides)
    steps, timing = summary["results"]["steps"], summary["timing"]
    with h5py.File(folder / "out/series.h5") as file:
        series = [file[key][()] for key in ("time", "nusselt_outer", "reynolds")]
    seconds = timing["wall_seconds"] - timing["startup_seconds"]
    cost = report_turbulence(name, steps, seconds / steps, *series)
    share = (timing["diagnostics_seconds"] + timing["output_seconds"]) / seconds
    print(f"{'':13} of which diagnostics and output: {share:.1%}")
    return cost


def turbulent_magic(folder, ranks, state, span):
    magic.write_checkpoint(folder / "start", state, 213, 8, 3.3e-5)
    magic.write_input(folder, 49, 213, 2.4e6, {"n_time_steps": 10**6, "tEND": span, "dtmax": 1e-4,
                                               "time_scheme": "ARS343"}, 8, "start")
    launch(folder, ranks, os.path.abspath(MAGIC), "input.nml")
    return report_turbulence("MagIC ARS343", magic.steps_taken(folder),
                             magic.logged_seconds(folder, "one time step"), *magic.series(folder))


def time_turbulence(ranks, state, span):
    if not state:  # The spin-up is kept beside the program, and resumes.
        folder = BUILD / "bench"
        folder.mkdir(exist_ok=True)
        run_nacre(folder, ranks, write_jets(folder), "time.end=0.3", "precision=mixed")
        state = folder / "out/checkpoint.h5"
    arguments = ranks, state.resolve(), span
    print(f"\nTurbulent jets on {ranks} ranks, for a time of {span} from one state")
    print(f"{'':13} {'mean step':>9} {'s a unit':>9} {'Nusselt':>8} {'Reynolds':>9}")
    ours = in_scratch(turbulent_nacre, *arguments, "Nacre")
    if MAGIC:
        print(f"Nacre is {in_scratch(turbulent_magic, *arguments) / ours:.2f} times as fast.")
    in_scratch(turbulent_nacre, *arguments, "Nacre mixed", "precision=mixed")
    in_scratch(turbulent_nacre, *arguments, "Nacre cnab2", "time.scheme=cnab2")


def main(arguments):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["steps", "dynamo", "jets"],
                        help="by default, all")
    parser.add_argument("--sizes", nargs="+", metavar="NRxLMAX")
    parser.add_argument("--ranks", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--repeats", type=int, help="by default 3, or 1 from degree 150 up")
    parser.add_argument("--state", type=Path, help="a turbulent checkpoint of jets.yaml")
    parser.add_argument("--span", type=float, default=0.01, help="model time to run it for")
    options = parser.parse_args(arguments)
    if not MAGIC:
        print("Set MAGIC to its executable for a comparison.")
    for part, what in ("steps", "step"), ("dynamo", "step of a dynamo"):
        if options.part not in (None, part):
            continue
        print(f"\nOne cnab2 {what}, as the median of the runs")
        print(f"{'size':>8} ranks {'':12} {'step, ms':>9} {'startup, s':>10} {'MB a rank':>9}")
        for size in options.sizes or SIZES[part]:
            for ranks in options.ranks:
                time_steps(size, ranks, options.repeats, part == "dynamo")
    if options.part in (None, "jets"):
        time_turbulence(max(options.ranks), options.state, options.span)
