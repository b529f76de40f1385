"""The verdict against real errors, and what a grid that follows the flow saves."""

import argparse
import json
import math
import subprocess

from harness import NACRE, in_scratch, processor_time
from resolution_cases import CALIBRATION, FORMER_GRIDS, UNSEEN

AVERAGES = ["nusselt_inner", "nusselt_outer", "sherwood_inner", "sherwood_outer", "reynolds"]


def run(folder, out, keys):
    """Returns the results, or None after a blow-up, and the processor seconds."""
    text = json.dumps({"model": "shell", **keys}).replace("Infinity", ".inf")
    (folder / "case.yaml").write_text(text)
    seconds, ended = processor_time(subprocess.run, [NACRE, "run", "case.yaml", "-o", out],
                                    cwd=folder, capture_output=True)
    summary = json.loads((folder / out / "summary.json").read_text())
    return None if ended.returncode else summary["results"], seconds


def difference(results, reference):
    return max(abs(results[name] / reference[name] - 1)
               for name in (f"{name}_mean" for name in AVERAGES)
               if name in results and name in reference)


def ladder(folder, name, case, courants):
    """Goes on from one state on several grids. Yields each one's results and true error."""
    nr, lmax, end = case["nr"], case["lmax"], case["end"]
    keys = {**case["keys"], "precision": "mixed"}
    run(folder, name, {**keys, "grid.nr": 3 * nr // 4, "grid.lmax": 7 * lmax // 10,
                       "time.end": end, "time.steps": 4000})
    keys = {key: value for key, value in keys.items() if not key.startswith("initial")}
    keys.update({"initial.from": name, "time.end": 0.6 * end, "time.average_from": 0.15 * end})
    grids = [(1, 1), (0.8, 0.64), (0.8, 0.48), (0.8, 0.36), (0.48, 0.8), (0.34, 0.8)]
    trials = [(0.8, 0.8, courant) for courant in courants] or [(*grid, 1) for grid in grids]
    reference = None
    for radii, degrees, courant in trials:
        size = {"grid.nr": int(radii * nr), "grid.lmax": int(degrees * lmax)}
        results, _ = run(folder, f"{name}_{radii}_{degrees}_{courant}",
                         {**keys, **size, "time.courant": courant})
        if reference is not None or courants:
            yield size, courant, results, results and difference(results, reference or results)
        reference = reference or results


def calibrate(folder, names):
    errors = {1: [], 0: []}
    for name in names or CALIBRATION:
        for size, _, results, error in ladder(folder, name, CALIBRATION[name], []):
            print(f"{name:10} {size['grid.nr']:3} x {size['grid.lmax']:3} ", end="")
            if not results:
                print("blows up")
                continue
            errors[results["resolved"]].append(error)
            print(f"error {error:6.2%}, estimated {results['radial_truncation']:6.2%} in radius and"
                  f" {results['degree_truncation']:6.2%} in degree: resolved {results['resolved']}",
                  flush=True)
    for verdict, found in errors.items():
        print(f"resolved {verdict}: {len(found)} runs, {sum(e > 0.02 for e in found)} of them off "
              f"by over 2%, and the worst by {max(found, default=0):.2%}")


def steps(folder, names):
    for name in names or "cells metal salt jets plumes rolls flux libration".split():
        for _, courant, results, error in ladder(folder, name, CALIBRATION[name], [0.5, 1, 1.5, 2]):
            outcome = f"{results['steps']} steps, off by {error:.2%}" if results else "blows up"
            print(f"{name:10} time.courant {courant}: {outcome}", flush=True)


def cost(folder, names):
    cases = {**{name: {**CALIBRATION[name], "nr": nr, "lmax": lmax}
                for name, (nr, lmax) in FORMER_GRIDS.items()}, **UNSEEN}
    ratios = []
    for name in names or cases:
        case = cases[name]
        ours, our_seconds = run(folder, name, case["keys"])
        fixed, seconds = run(folder, f"{name}_fixed",
                             {**case["keys"], "grid.nr": case["nr"], "grid.lmax": case["lmax"]})
        ratios.append(our_seconds / seconds)
        print(f"{name:10} {ours['nr']} x {ours['lmax']} in {our_seconds:.1f} s, resolved "
              f"{ours['resolved']}; {case['nr']} x {case['lmax']} in {seconds:.1f} s, resolved "
              f"{fixed['resolved']}; averages differ by {difference(ours, fixed):.2%}", flush=True)
    print(f"cost, as a geometric mean: {math.prod(ratios)**(1 / len(ratios)):.2f}")


def main(arguments):
    parts = {"calibrate": calibrate, "steps": steps, "cost": cost}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("cases", nargs="*")
    options = parser.parse_args(arguments)
    for part in [options.part] if options.part else parts:
        in_scratch(parts[part], options.cases)
