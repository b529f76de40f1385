"""Times an onset search beside MagIC's, if $MAGIC names it, and implicit Coriolis beside explicit.

doc/onset.md gives the method. Run it on an idle machine: make bench BENCH_ARGS='onset search'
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
        return wall, memory, summary, file["time"][()], file["kinetic_energy"][()]


def time_saturation(ranks, end):
    print(f"\nFrom the critical mode to saturation at E = 1e-5, on {ranks} ranks")
    if not end:
        *_, times, energy = in_scratch(run_near_onset, ranks, "time.end=0.8")
        end = 1.05 * times[abs(energy / energy[-1] - 1) > 0.01][-1]
        print(f"The energy saturates at {energy[-1]:.3f}, and is within 1% of it by t = {end:.3f}")
    print(f"{'':16} {'steps':>7} {'ms a step':>9} {'MB a rank':>9} {'energy':>8} {'wall, s':>8}")
    walls = []
    for name, *overrides in [["implicit"],
                             ["explicit", f"time.courant={LONGEST_COURANT}"]]:
        wall, memory, summary, _, energy = in_scratch(
            run_near_onset, ranks, f"time.end={end}", f"time.coriolis={name}", *overrides)
        print(f"{name + ' ars343':16} {summary['results']['steps']:7.0f} "
              f"{1e3 * summary['timing']['seconds_per_step']:9.1f} {memory / 1e6:9.0f} "
              f"{energy[-1]:8.3f} {wall:8.1f}", flush=True)
        walls.append(wall)
    *_, summary, _, _ = in_scratch(run_near_onset, ranks, "time.steps=400", "time.scheme=cnab2",
                                   "time.coriolis=explicit", f"time.courant={LONGEST_COURANT}")
    steps = 400 * end / summary["results"]["time"]
    seconds = summary["timing"]["seconds_per_step"]
    print(f"{'explicit cnab2':16} {steps:7.0f} {1e3 * seconds:9.1f} {'':18} "
          f"{steps * seconds:8.1f}, scaled from 400 steps")
    print(f"Implicit is {min(walls[1], steps * seconds) / walls[0]:.1f} times as fast as the best.")


def main(arguments):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["search", "coriolis"], help="by default, both")
    parser.add_argument("--ranks", type=int, default=1, help="for the Coriolis part")
    parser.add_argument("--end", type=float, help="its end, in place of the time of saturation")
    options = parser.parse_args(arguments)
    if options.part != "coriolis":
        time_search()
    if options.part != "search":
        time_saturation(options.ranks, options.end)
