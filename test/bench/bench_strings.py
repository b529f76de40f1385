"""Times the strings model beside plain_strings.c. doc/strings.md gives the method.

Run it on an idle machine: make bench BENCH_ARGS='strings network lens'
"""

import argparse
import shutil
from statistics import median

import h5py
import numpy as np
from harness import ROOT, in_scratch, plain_figure, run_nacre

INPUT = ROOT / "input" / "strings"
STEPS = 512
DIRECTIONS = np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]])
LINK = np.dtype([("end", "i4", 3), ("next", "i4"), ("span", "i1", 3), ("motion", "i1", 3)],
                align=True)


def run_plain(folder, method, array, *numbers):
    """Returns its seconds, and the file that holds its answer."""
    array.tofile(folder / "plain")
    return plain_figure("strings", method, folder / "plain", *numbers), folder / "plain"


def run_afresh(folder, ranks, case, *overrides):
    shutil.rmtree(folder / "out", ignore_errors=True)
    return run_nacre(folder, ranks, INPUT / case, *overrides)


def links_in(checkpoint):
    with h5py.File(checkpoint) as file:
        end, kind, following = (file[name][()].astype(int) for name in ("end", "kind", "next"))
        side = int(file.attrs["side"])
    links, a, b = np.zeros(len(end), LINK), DIRECTIONS[kind % 8], DIRECTIONS[kind // 8]
    links["end"] = np.transpose(np.unravel_index(end, (side,) * 3)[::-1])
    links["next"], links["span"], links["motion"] = following, a + b, b - a
    return links, side


def evolve(folder, ranks, cells, repeats, steps=STEPS):
    """Prints a row, and returns the median wall time of the run, and of a link's step and run."""
    runs = [run_afresh(folder, ranks, "paper-network.yaml", f"initial.cells={cells}",
                       f"time.steps={steps}", "output.snapshot_every=.inf")
            for _ in range(repeats)]
    links, wall = runs[0][2]["results"]["length"] / 2, median(run[0] for run in runs)
    step = median(run[2]["timing"]["seconds_per_step"] for run in runs) / links
    print(f"Nacre, {cells}^3 cells, {ranks} rank{'s' * (ranks > 1)}: {links:.3g} links, "
          f"{steps} steps, "
          f"{wall:.2f} s in all; {1e9 * step:.2f} ns a link and step, or "
          f"{1e9 * wall / steps / links:.2f} in all; {runs[0][1] / 1e6:.0f} MB a rank", flush=True)
    return wall, step, wall / links


def network(folder):
    evolve(folder, 2, 32, 3)
    wall, step, _ = evolve(folder, 1, 32, 3)
    first, side = links_in(folder / "out/checkpoint.previous.h5")
    for method in "quicksort", "radix":
        seconds, answer = run_plain(folder, method, first, side, STEPS)
        if not np.array_equal(np.fromfile(answer, LINK), links_in(folder / "out/checkpoint.h5")[0]):
            raise SystemExit(f"plain {method} ends with another network")
        print(f"plain {method}: the same network in {seconds:.2f} s of steps, which is "
              f"{seconds / (STEPS * step * len(first)):.1f} x Nacre's steps and "
              f"{seconds / wall:.1f} x its whole run", flush=True)


def large(folder):
    usual, big = evolve(folder, 1, 32, 3, STEPS // 4), evolve(folder, 1, 128, 1, STEPS // 4)
    print(f"64 times the volume costs {big[1] / usual[1]:.2f} times as much a link in its steps, "
          f"and {big[2] / usual[2]:.2f} in all")


def lens(folder):
    run_afresh(folder, 1, "paper-network.yaml", "output.snapshot_every=.inf")
    (folder / "out").rename(folder / "network")
    for points in 250, 1000:
        seconds = median(
            run_afresh(folder, 1, "paper-lens.yaml", "string.from=network", f"grid.points={points}")
            [2]["timing"]["deflection_seconds"] for _ in range(5))
        with h5py.File(folder / "out/lens.h5") as file:
            corners = np.transpose([file["corner_x"], file["corner_y"]])
            pieces = np.c_[corners[:-1], np.diff(corners, axis=0), file["piece_strength"]]
            ours = np.stack([file["deflection_x"], file["deflection_y"]], axis=1)
        # The paper's sum has a point for each link, and a link is the lightest piece.
        shares = np.round(pieces[:, 4] / pieces[:, 4].min()).astype(int)
        links = np.repeat(pieces, shares, axis=0)
        links[:, 2:] /= shares.repeat(shares)[:, None]
        links[:, :2] += np.concatenate([*map(np.arange, shares)])[:, None] * links[:, 2:4]
        print(f"Nacre, {points}^2 pixels: {1e3 * seconds:.2f} ms")
        for method, parts in ("pieces", pieces), ("points", links):
            plain, answer = run_plain(folder, method, parts, points, 25)
            error = np.abs(np.fromfile(answer) - ours.ravel()).max() / np.abs(ours).max()
            print(f"plain sum over {len(parts)} {method}: {1e3 * plain:.1f} ms, "
                  f"{plain / seconds:.0f} x Nacre; they differ by up to {error:.1e}", flush=True)


def main(arguments):
    parts = {"network": network, "lens": lens, "large": large}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[[], *parts])
    for name in parser.parse_args(arguments).parts or parts:
        in_scratch(parts[name])
