"""A step of the forced ring beside plain C, and the time that the steady tasks take."""

import argparse

from harness import PLAIN, ROOT, in_scratch, launch, run_nacre

CASES = ROOT / "input" / "chimera"
STEPS = {4096: 3000, 2**22: 12}
SAME_START = ["initial.state=hump", "time.end=null"]
OWN_KERNEL = ["kernel.cosines=[1, 0.66, 0.22]"]


def plain(folder, method, points, steps):
    launch(folder, 1, PLAIN / "plain_chimera", method, points, steps)
    return float((folder / "output.txt").read_text().split()[-2])


def ours(folder, ranks, points, *overrides):
    _, _, summary = run_nacre(folder, ranks, CASES / "figure2.yaml", f"grid.points={points}",
                              f"time.steps={STEPS[points]}", *SAME_START, *overrides)
    return summary["timing"]["seconds_per_step"]


def main(arguments):
    parser = argparse.ArgumentParser(prog="make bench BENCH_ARGS='chimera ...'")
    parser.add_argument("--ranks", type=int, default=2, help="for the parallel row")
    ranks = parser.parse_args(arguments).ranks
    for points, steps in STEPS.items():
        times = {
            "plain C, FFTW and libm": in_scratch(plain, "fftw", points, steps // 3),
            "plain C, recursions and libm": in_scratch(plain, "recursion", points, steps // 3),
            "nacre": in_scratch(ours, 1, points),
            f"nacre on {ranks} ranks": in_scratch(ours, ranks, points),
            "nacre, field": in_scratch(ours, 1, points, "representation=field"),
            "nacre, own kernel": in_scratch(ours, 1, points, *OWN_KERNEL)}
        print(f"\n{points} oscillators{'':16} ms a step   speed over the first row")
        for name, seconds in times.items():
            ratio = times["plain C, FFTW and libm"] / seconds
            print(f"  {name:30}{1e3 * seconds:12.4f}{ratio:10.1f}", flush=True)
    print()
    for task in "stationary", "tongue":
        _, _, summary = in_scratch(run_nacre, 1, CASES / f"{task}.yaml")
        print(f"{task}.yaml: {summary['timing']['wall_seconds']:.2f} s")
