"""The samplers on the paper's 64² example, the growth of their cost, and multigrid, on one core."""

import sys

import h5py
import numpy as np

from harness import ROOT, in_scratch, run_nacre
from plain_darcy import Chain

sys.path.insert(0, str(ROOT / "postprocess"))
from nacre_plot import load  # noqa: E402

INPUT = ROOT / "input/darcy"
# With these, the default's case is that of the paper's global sampler.
PAPERS = [INPUT / "synthetic.yaml", "sampler.block=2", "sampler.step=0.2", "sampler.coarse.nx=16",
          "time.until_psrf=never"]


def proposals(folder):
    """Returns Nacre's seconds a step."""
    _, _, summary = run_nacre(folder, 1, *PAPERS, "time.steps=6400")
    seconds = summary["timing"]["seconds_per_step"]
    with h5py.File(folder / "out/checkpoint.h5") as file:
        chain = Chain(load(folder / "out").case, file["pressure_well_value"][()])
        states, tallies = file["coefficients"][()], file["tallies"][()]
    np.testing.assert_allclose([chain.penalties(state) for state in states], tallies[:, :2], 1e-7)
    random = np.random.default_rng(1)
    spent, passed = np.mean([chain.run(state, 640, random) for state in states], axis=0)
    ours, theirs = len(states) / seconds, 640 / spent
    print(f"proposals a second: Nacre {ours:.0f}, NumPy {theirs:.0f}, ratio {ours / theirs:.1f}; "
          f"the filter passes {summary['results']['coarse_acceptance']:.2f} and {passed:.2f}")
    return seconds


def sampler(folder, name, *case):
    wall, _, summary = run_nacre(folder, 1, *case)
    r = summary["results"]
    print(f"{name}: {r['steps']:.0f} steps in {wall:.1f} s, PSRF {r['psrf']:.3g}, MPSRF "
          f"{r.get('mpsrf', np.inf):.3g}, {r['effective_samples']:.1f} effective samples")
    return wall, r["effective_samples"] / wall


def dense_data():
    small, large = (in_scratch(sampler, f"{side}² cells", INPUT / "synthetic.yaml",
                               f"grid.nx={side}", f"grid.ny={side}")[0] for side in (64, 200))
    print(f"ten times the cells and wells take {large / small:.1f} times as long")


def many_modes():
    for modes in 256, 1024, 4096:
        in_scratch(sampler, f"{modes} modes", INPUT / "valley.yaml", "grid.nx=54",
                   f"prior.modes={modes}", "time.steps=100")


def multigrid(folder, side):
    wall, memory, summary = run_nacre(folder, 1, INPUT / "solve.yaml", f"grid.nx={side}",
                                      f"grid.ny={side}")
    print(f"{side}²: {summary['results']['iterations']} iterations in "
          f"{summary['timing']['solver_seconds']:.2f} s; {wall:.2f} s and {memory / 1e6:.0f} MB "
          "in all")
    return summary["results"]["iterations"]


def main(arguments):
    """The arguments pick among `samplers`, `dense`, `modes` and `multigrid`."""
    if not arguments or "samplers" in arguments:
        seconds = in_scratch(proposals)
        wall, ours = in_scratch(sampler, "default", INPUT / "synthetic.yaml")
        _, theirs = in_scratch(sampler, "paper's global", *PAPERS,
                               f"time.steps={round(wall / seconds, -3):.0f}")
        print(f"effective samples a second: default {ours:.3g}, paper's global {theirs:.3g}, "
              f"ratio {ours / theirs:.0f}")
    if not arguments or "dense" in arguments:
        dense_data()
    if not arguments or "modes" in arguments:
        many_modes()
    if not arguments or "multigrid" in arguments:
        counts = [in_scratch(multigrid, side) for side in (256, 1024, 2048)]
        print(f"iterations at 2048² over those at 256²: {counts[-1] / counts[0]:.2f}")
