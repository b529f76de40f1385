"""Times an onset search beside MagIC's, if $MAGIC names it, and implicit Coriolis beside explicit.

doc/onset.md and doc/coriolis.md give the methods. Run it on an idle machine:
make bench BENCH_ARGS='onset search'
"""

import argparse
import os

import h5py
import magic
import numpy as np
from harness import ROOT, in_scratch, launch, run_nacre

MAGIC = os.environ.get("MAGIC")
NEAR_ONSET = ROOT / "input" / "shell" / "near-onset.yaml"
RATIO, EKMAN = 0.8, 1e-4
# What MagIC is told, and Nacre is not: a guess within 5%, the orders to scan, and a grid and steps
# that just do. Low orders need the shorter step, and the scan need not settle as far.
GUESS, SCANNED, RADII, LONGITUDES = 4e5, range(30, 81, 10), 33, 320
STEPS, SCAN_STEP, STEP = 1000, 5e-5, 8e-5
LONGEST_COURANT = 1.5  # It puts 2 Omega dt at 2.79, and ars343 is stable to 2.83.


def search_nacre(folder):
    case = folder / "onset.yaml"
    case.write_text("model: shell\ntask: onset\n"
                    f"physics: {{radius_ratio: {RATIO}, ekman: {EKMAN}}}\n")
    wall, _, summary = run_nacre(folder, 1, case)
    return wall, summary["results"]["rayleigh_critical"], summary["results"]["m_critical"]


def rates_magic(folder, rayleigh, orders):
    """The wall time, and the growth rate of each order's symmetric mode."""
    (folder / "input.nml").write_text(magic.namelist({
        "grid": {"n_r_max": RADII, "n_cheb_max": RADII, "n_phi_tot": LONGITUDES,
                 "minc": orders.step, "m_min": orders[0], "m_max": orders[-1]},
        "control": {"mode": 5, "tag": "bench", "n_time_steps": STEPS + 1,
                    "dtmax": SCAN_STEP if orders == SCANNED else STEP,
                    "time_scheme": "ARS343", "intfac": 10.0},
        "phys_param": {"ra": float(rayleigh), "ek": EKMAN, "pr": 1.0, "radratio": RATIO,
                       "ktops": 1, "kbots": 1, "ktopv": 2, "kbotv": 2},
        "start_field": {"l_start_file": False, "init_s1": 1, "amp_s1": 1e-3},
        "output_control": {"n_log_step": STEPS // 4, "n_graphs": 0, "n_rsts": 0, "n_specs": 0,
                           "n_stores": 0},
        "mantle": {"nRotMa": 0},
        "inner_core": {"nRotIC": 0}}))
    wall, _ = launch(folder, 1, os.path.abspath(MAGIC), "input.nml")
    last = (folder / "growth_sym.bench").read_text().splitlines()[-1]
    return wall, np.array(last.split()[1:], float)


def search_magic():
    """A scan of every tenth order, the orders around its peak, and two secant steps on the best."""
    walls = []

    def rates(rayleigh, orders):
        wall, values = in_scratch(rates_magic, rayleigh, orders)
        print(f"  MagIC at Ra = {rayleigh:.0f}, in {wall:.1f} s: growth rates",
              dict(zip(orders, values.round(3).tolist())), flush=True)
        walls.append(wall)
        return values

    def around(m, reach):
        return range(int(m) - reach, int(m) + reach + 1)

    scan = rates(GUESS, SCANNED)
    top = slice(scan.argmax() - 1, scan.argmax() + 2)
    curvature, slope, _ = np.polyfit(SCANNED[top], scan[top], 2)
    orders = around(round(-slope / curvature / 2), 2)
    high, low = rates(GUESS, orders), rates(0.95 * GUESS, orders)
    slopes = (high - low) / (0.05 * GUESS)
    neutral = GUESS - high / slopes
    best = neutral.argmin()
    left, = rates(neutral[best], around(orders[best], 0))
    return sum(walls), neutral[best] - left / slopes[best], orders[best]


def time_search():
    print(f"\nThe onset at radius ratio {RATIO} and E = {EKMAN}, on one rank")
    searches = {"Nacre": sorted(in_scratch(search_nacre) for _ in range(3))[1]}
    if MAGIC:
        searches["MagIC"] = search_magic()
    for name, (wall, rayleigh, m) in searches.items():
        print(f"{name}: Ra = {rayleigh:.1f} at m = {m:.0f}, in {wall:.2f} s")
    if MAGIC:
        print(f"Nacre takes {searches['Nacre'][0] / searches['MagIC'][0]:.3f} of MagIC's time.")
    else:
        print("Set MAGIC to its executable for a comparison.")


def run_near_onset(folder, ranks, *overrides):
    wall, memory, summary = run_nacre(folder, ranks, NEAR_ONSET, *overrides)
    with h5py.File(folder / "out/series.h5") as file:
        series = {name: file[name][()] for name in ("time", "step", "kinetic_energy")}
    return {"wall": wall, "memory": memory, **summary["timing"], **series}


def run_implicit(folder, ranks, *overrides):
    """The run, and the saturated energy, for which it goes on with steps of half the length."""
    run = run_near_onset(folder, ranks, *overrides)
    more = run_near_onset(folder, ranks, *overrides, f"time.end={1.1 * run['time'][-1]}",
                          "time.courant=0.5")
    return run, more["kinetic_energy"][-1]


def report_arrival(name, run, saturated):
    """Returns the wall time and model time after which the energy stays within 1%."""
    sample = np.flatnonzero(abs(run["kinetic_energy"] / saturated - 1) > 0.01)[-1] + 1
    time, steps = run["time"][sample], run["step"][sample]
    wall = run["wall"] - (run["step"][-1] - steps) * run["seconds_per_step"]
    print(f"{name:16} {time:6.3f} {steps:7.0f} {1e3 * run['seconds_per_step']:9.1f} "
          f"{run['memory'] / 1e6:9.0f} {wall:8.1f}", flush=True)
    return wall, time


def time_saturation(ranks, overrides):
    implicit, saturated = in_scratch(run_implicit, ranks, *overrides)
    print(f"\nFrom the critical mode to within 1% of the saturated energy, {saturated:.3f}")
    print(f"{'':16} {'time':>6} {'steps':>7} {'ms a step':>9} {'MB a rank':>9} {'wall, s':>8}")
    ours, end = report_arrival("implicit ars343", implicit, saturated)
    explicit = [ranks, *overrides, "time.coriolis=explicit", f"time.courant={LONGEST_COURANT}"]
    run = in_scratch(run_near_onset, *explicit, f"time.end={1.05 * end}")
    ars343, end = report_arrival("explicit ars343", run, saturated)
    usual = ars343 + (LONGEST_COURANT - 1) * (ars343 - run["startup_seconds"])
    print(f"{'explicit ars343':16} {'scaled to the default step':>34} {usual:8.1f}")
    run = in_scratch(run_near_onset, *explicit, "time.steps=400", "time.scheme=cnab2")
    cnab2 = 400 * end / run["time"][-1] * run["seconds_per_step"]
    print(f"{'explicit cnab2':16} {'scaled from 400 steps':>34} {cnab2:8.1f}")
    print(f"Implicit is {usual / ours:.1f} times as fast as the default, and "
          f"{min(ars343, cnab2) / ours:.1f} times as fast as the best at the edge of stability.")


def main(arguments):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["search", "coriolis"], help="by default, both")
    parser.add_argument("--ranks", type=int, default=1, help="for the Coriolis part")
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE", help="likewise")
    options = parser.parse_args(arguments)
    if options.part != "coriolis":
        time_search()
    if options.part != "search":
        time_saturation(options.ranks, options.set)
