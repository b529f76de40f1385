"""A step of the forced ring beside plain C, and the time that the steady tasks take."""

import argparse

from harness import PLAIN, ROOT, in_scratch, launch, run_nacre

CASES = ROOT / "input" / "chimera"
STEPS = {4096: 3000, 2**22: 11}
SAME_START = ["initial.state=hump", "time.end=null"]
COSINES = "kernel.cosines=[1, 0.66, 0.22]"
TABLE = "kernel={distances: [0, 1, 2], weights: [0.5, 0.2, 0]}"


def plain(folder, method, points):
    launch(folder, 1, PLAIN / "plain_chimera", method, points, STEPS[points])
    return tuple(map(float, (folder / "output.txt").read_text().split()[-2:]))


def ours(folder, ranks, points, *overrides):
    _, _, summary = run_nacre(folder, ranks, CASES / "figure2.yaml", f"grid.points={points}",
                              f"time.steps={STEPS[points]}", *SAME_START, *overrides)
    return summary["timing"]["seconds_per_step"], summary["results"]["order"]


def main(arguments):
    parser = argparse.ArgumentParser(prog="make bench BENCH_ARGS='chimera ...'")
    parser.add_argument("--ranks", type=int, default=2, help="for the parallel row")
    ranks = parser.parse_args(arguments).ranks
    for points in STEPS:
        times = {
            "plain C, FFTW and libm": in_scratch(plain, "fftw", points),
            "plain C, recursions and libm": in_scratch(plain, "recursion", points),
            "nacre": in_scratch(ours, 1, points),
            f"nacre on {ranks} ranks": in_scratch(ours, ranks, points),
            "nacre, field": in_scratch(ours, 1, points, "representation=field"),
            "nacre, three cosines": in_scratch(ours, 1, points, COSINES),
            "nacre, tabulated kernel": in_scratch(ours, 1, points, TABLE)}
        print(f"\n{f'{points} oscillators':32}{'ms a step':>12}{'speed':>8}{'final order':>14}")
        for name, (seconds, order) in times.items():
            ratio = times["plain C, FFTW and libm"][0] / seconds
            print(f"  {name:30}{1e3 * seconds:12.4f}{ratio:8.1f}{order:14.3f}", flush=True)
    print()
    for task in "stationary", "tongue":
        wall, _, _ = in_scratch(run_nacre, 1, CASES / f"{task}.yaml")
        print(f"{task}.yaml: {wall:.2f} s, with the launch")
