"""Site updates a second of the tdgl model, beside a plain C loop with libm's noise."""

import argparse
import statistics

from harness import ROOT, in_scratch, plain_figure, run_nacre

CASE = ROOT / "input/tdgl/ensemble.yaml"
UPDATES = 4e9  # In one of Nacre's runs.
PLAIN_SHARE = 20  # The plain loop does so many times fewer.


def plain_rate(size, paths, steps):
    if paths > 1:
        paths = -(-paths // PLAIN_SHARE)
    else:
        steps = -(-steps // PLAIN_SHARE)
    return plain_figure("tdgl", size, paths, steps)


def nacre_rates(folder, ranks, size, paths, steps):
    """Of the steps alone, and of the steps with the default series."""
    *_, summary = run_nacre(folder, ranks, CASE, f"grid.nx={size}", f"grid.ny={size}",
                            f"paths={paths}", "time.end=null", f"time.steps={steps}", "expect=null")
    timing = summary["timing"]
    step = timing["seconds_per_step"]
    return [size**2 * paths / seconds
            for seconds in (step, step + timing["diagnostics_seconds"] / steps)]


def compare(size, ranks, repeats):
    steps = max(200, min(5000, int(UPDATES / size**2)))
    paths = max(1, min(256, int(UPDATES / size**2 / steps)))
    rounds = [[plain_rate(size, paths, steps),
               *(rate for n in ranks for rate in in_scratch(nacre_rates, n, size, paths, steps))]
              for _ in range(repeats)]
    plain, *ours = map(statistics.median, zip(*rounds))
    for n, alone, with_series in zip(ranks, ours[::2], ours[1::2]):
        print(f"{size:5} {paths:5} {n:5} {plain:9.3g} {alone:9.3g} {alone / plain:10.1f} "
              f"{with_series / plain:11.1f} {alone / ours[0]:9.2f}", flush=True)


def main(arguments):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[40, 4096])
    parser.add_argument("--ranks", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args(arguments)
    print(f"Site updates a second, as medians of {options.repeats} runs")
    print(" size paths ranks   plain C     Nacre over plain with series rank gain")
    for size in options.sizes:
        compare(size, options.ranks, options.repeats)
