"""Times task response beside stepping to the same periodic flow, and at low Ekman numbers.

doc/forcing.md gives the method: make bench BENCH_ARGS='response stepping'
"""

import argparse

import h5py
import numpy as np
from harness import ROOT, in_scratch, processor_time, run_nacre

CASES = ROOT / "input" / "shell"
EKMAN, STEPS_A_PERIOD, ACCURACY = 1e-5, 32, 1e-2


def timed(folder, case, *overrides):
    """The processor time, and the summary."""
    seconds, (_, _, summary) = processor_time(run_nacre, folder, 1, CASES / f"{case}.yaml",
                                              "expect=null", *overrides)
    return seconds, summary


def step(folder, periods):
    """The axisymmetric flow alone, on the response's first grid. Gives each period's energy."""
    dt = 2 * np.pi * EKMAN / STEPS_A_PERIOD
    seconds, _ = timed(folder, "libration-response", f"physics.ekman={EKMAN}", "task=evolve",
                       "outer.libration.amplitude=1e-6", "initial.noise=0", "grid.nr=67",
                       "grid.lmax=217", "grid.symmetry=218", f"time.dt={dt}",
                       f"time.steps={periods * STEPS_A_PERIOD}", f"output.series_every={4 * dt}")
    with h5py.File(folder / "out/series.h5") as file:
        return seconds, file["kinetic_energy"][1:].reshape(periods, -1).mean(axis=1)


def stepping(periods):
    seconds, summary = in_scratch(timed, "libration-response", f"physics.ekman={EKMAN}",
                                  "outer.libration.amplitude=1e-6")
    stepped, energies = in_scratch(step, periods)
    errors = abs(energies / summary["results"]["kinetic_energy_mean"] - 1)
    needed = np.flatnonzero(errors > ACCURACY).max() + 2
    print(f"response: {seconds:.2f} s. Stepping: {stepped:.0f} s for {periods} periods, with a "
          f"last error of {errors[-1]:.1e}; within {ACCURACY:.0%} from period {needed} on")


def reach():
    for ekman in 1e-5, 1e-6, 1e-7:
        seconds, summary = in_scratch(timed, "tide", f"physics.ekman={ekman}",
                                      "physics.radius_ratio=0.9")
        results = summary["results"]
        print(f"E = {ekman:g}: {results['nr']:.0f} x {results['lmax']:.0f}, {seconds:.1f} s, "
              f"{summary['timing']['peak_memory_bytes'] / 1e9:.2f} GB", flush=True)


def main(arguments):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["stepping", "reach"], help="by default, both")
    parser.add_argument("--periods", type=int, default=60)
    options = parser.parse_args(arguments)
    if options.part != "reach":
        stepping(options.periods)
    if options.part != "stepping":
        reach()
