"""The shell's files on many ranks, and its estimated step beside the real one on several links."""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from statistics import median

from harness import NACRE, PLAIN, ROOT, in_scratch, launch, run_nacre

sys.path.append(str(ROOT / "test" / "hosts"))
from namespaces import Cluster  # noqa: E402

CASE = [ROOT / "input/shell/speed.yaml", "time.scheme=cnab2"]
SLOW_LINK = 200e6  # Bytes a second: one rank's share of a node's link.


def output_seconds(folder, ranks):
    # A virtual machine keeps freed pages for a few seconds, which would favour some runs fourfold.
    time.sleep(5)
    return run_nacre(folder, ranks, *CASE, "time.steps=1")[2]["timing"]["output_seconds"]


def time_files(all_ranks, repeats):
    print(f"Two checkpoints, a snapshot and the means at 73 x 213, as medians of {repeats} runs")
    print("ranks  seconds")
    for ranks in all_ranks:
        seconds = median(in_scratch(output_seconds, ranks) for _ in range(repeats))
        print(f"{ranks:5} {seconds:8.2f}", flush=True)


def on_two_ranks(folder, cluster, *command):
    """Returns the output. Without a cluster, the ranks share memory."""
    if cluster:
        return subprocess.check_output([*cluster.launcher(2, folder), *map(str, command)],
                                       stdin=subprocess.DEVNULL, text=True)
    launch(folder, 2, *command)
    return (folder / "output.txt").read_text()


def step_seconds(folder, cluster, case):
    on_two_ranks(folder, cluster, NACRE, "run", *case, "-o", "out")
    return json.loads((folder / "out/summary.json").read_text())["timing"]["seconds_per_step"]


def compare_steps(name, cluster, sizes, repeats):
    """The model gets the link's measured figures in place of those that it assumes."""
    link = in_scratch(on_two_ranks, cluster, PLAIN / "plain_link")
    latency, bandwidth = map(float, link.split())
    print(f"{name}: {1e6 * latency:.1f} us a message, and {bandwidth / 1e9:.2f} GB/s each way")
    for size in sizes:
        nr, lmax = map(int, size.split("x"))
        case = [*CASE, f"grid.nr={nr}", f"grid.lmax={lmax}",
                f"time.steps={max(6, int(4e6 / (nr * lmax**2)))}"]
        plan = subprocess.check_output([NACRE, "check", *case, "--ranks", "2"], text=True)
        radial, computing, sent, messages = (float(re.search(pattern, plan)[1]) for pattern in (
            r"rank grid: (\d+)", r"computing (\S+),", r"bytes per step: .* most (\d+)",
            r"messages per step: .* most (\d+)"))
        model = computing + sent / bandwidth + messages * latency
        step = median(in_scratch(step_seconds, cluster, case) for _ in range(repeats))
        print(f"{size:>10} {'radii' if radial > 1 else 'orders':>7} {1e3 * step:9.2f} "
              f"{1e3 * model:9.2f} {model / step:6.2f}", flush=True)


def compare_links(folder, sizes, repeats):
    print(f"\nOne cnab2 step on 2 ranks, as medians of {repeats} runs")
    print(f"{'size':>10} {'split':>7} {'step, ms':>9} {'model':>9} {'ratio':>6}")
    compare_steps("Shared memory", None, sizes, repeats)
    if os.geteuid():
        print("Only root can make the two hosts for the rest.")
        return
    with Cluster(folder) as cluster:
        compare_steps("TCP between two hosts", cluster, sizes, repeats)
        cluster.throttle(SLOW_LINK)
        compare_steps("The same, throttled", cluster, sizes, repeats)


def main(arguments):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["files", "links"], help="by default, both")
    parser.add_argument("--ranks", nargs="+", type=int, default=[1, 2, 8, 64], help="for files")
    parser.add_argument("--sizes", nargs="+", metavar="NRxLMAX",
                        default=["33x32", "49x96", "6x160"])
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args(arguments)
    if options.part != "links":
        time_files(options.ranks, options.repeats)
    if options.part != "files":
        in_scratch(compare_links, options.sizes, options.repeats)
