"""Processor time to carve the ice of input/shell/melting.yaml to a given error, beside MagIC if
$MAGIC names it. doc/ice.md gives the method.

Arguments such as `nacre 0.03 34 24 110 mixed` or `magic 0.03 41 26 100 BPR353 0.2` give the
errors of one choice of width, radii, degree and steps instead.
"""

import os

import numpy as np

from harness import ROOT, in_scratch, launch, processor_time, run_nacre
from magic import namelist

MAGIC = os.environ.get("MAGIC")
INNER, OUTER, FRONT = 0.35 / 0.65, 1 / 0.65, 1.27415991
NAMES = ["kinetic_energy", "nusselt_inner", "nusselt_outer"]
TOLERANCES = np.array([2.6e-4, 3.2e-4, 3.6e-4])  # The case's, as shares.
# By width: the end, and the converged results there.
CASES = {0.03: (0.05, [78.0442, 1.54210, 1.39498]), 0.01: (0.01, [16.6348, 1.02256, 1.11032])}
CHEAPEST = ["nacre 0.03 30 24 110", "nacre 0.03 34 24 110 mixed", "magic 0.03 41 26 100 BPR353",
            "magic 0.03 29 26 100 BPR353 0.2",
            "nacre 0.01 82 21 170", "nacre 0.01 42 21 170 double 0.05",
            "magic 0.01 121 21 170 BPR353", "magic 0.01 41 21 170 BPR353 0.05"]


def nacre(folder, width, nr, lmax, steps, dt, precision="double", front_range="0.2"):
    side = f"tanh((r - {FRONT}) / {8**0.5 * width})"
    results = run_nacre(
        folder, 1, ROOT / "input/shell/melting.yaml", f"grid.nr={nr}", f"grid.lmax={lmax}",
        f"physics.melting.width={width}", f"initial.phase=(1 + {side}) / 2",
        f"initial.temperature=0.04425325 * (1 - x^2)^3 * sin(theta)^4 * cos(4*phi) * (1 - {side})",
        "time.dt_max=null", f"time.dt={dt}", f"time.end={steps * dt}", f"precision={precision}",
        f"grid.front_range={front_range}", "expect=null")[2]["results"]
    return [results[name] for name in NAMES]


def write_start(path, width, r, lmax, dt, mapping):
    """The case's start, as a checkpoint of MagIC's version 5: its own start snaps to a radius."""
    modes = [(n, m) for m in range(0, lmax + 1, 4) for n in range(m, lmax + 1)]
    fields = np.zeros((4, len(r), len(modes)), complex)  # W, Z, T and the phase.
    phase = (1 + np.tanh((r - FRONT) / (8**0.5 * width))) / 2
    shape = 0.0885065 * (1 - (2 * r - INNER - OUTER)**2)**3 * (1 - phase)
    fields[2, :, 0], fields[3, :, 0] = INNER * (OUTER / r - 1), phase
    fields[2, :, modes.index((4, 4))] = shape * np.sqrt(32 / 315)
    latitudes = (3 * lmax + 1) // 2
    parts = [("i4", [5]), ("f8", [0]), ("S10", ["DIRK".ljust(10)]), ("i4", [1, 1, 1]), ("f8", [dt]),
             ("i4", [1]), ("f8", [0, 1, 0, 1, 1, 1e-3, 1, 0.35, 0]),
             ("i4", [len(r), latitudes, 2 * latitudes, 4, 20, 17, lmax, 0, modes[-1][1]]),
             ("S72", ["cheb".ljust(72)]), ("i4", [len(r), any(mapping)]),
             ("f8", [*mapping, *r, *[0] * 12]), ("i4", [1, 0, 1, 0, 0, 0]),
             ("c16", np.sqrt(4 * np.pi) * fields)]
    path.write_bytes(b"".join(np.array(values, kind).tobytes() for kind, values in parts))


def magic(folder, width, nr, lmax, steps, dt, scheme="ARS343", front_range=None):
    """With a range it takes its own sinh map, which is the same as Nacre's."""
    x, mapping = np.cos(np.linspace(0, np.pi, nr)), (0.0, 0.0)
    if front_range:
        scale, centre = mapping = 0.5 / float(front_range), 2 * FRONT - INNER - OUTER
        top, bottom = np.arcsinh(scale * (np.array([1, -1]) - centre))
        x = centre + np.sinh(top + (top - bottom) * (x - 1) / 2) / scale
    write_start(folder / "start", width, (INNER + OUTER + x) / 2, lmax, dt, mapping)
    (folder / "input.nml").write_text(namelist({
        "grid": {"n_r_max": nr, "n_cheb_max": nr, "l_max": lmax, "minc": 4},
        "control": {"mode": 1, "tag": "bench", "n_time_steps": steps, "dtmax": dt, "alpha": 0.5,
                    "time_scheme": scheme, "courfac": 0.01, "intfac": 10.0,
                    "l_newmap": any(mapping), "map_function": "TT", "alph1": mapping[0],
                    "alph2": mapping[1]},
        "phys_param": {"ra": 2e5, "ek": 1e-3, "pr": 1.0, "radratio": 0.35, "stef": 1.0,
                       "tmelt": 0.11, "phaseDiffFac": 1.0, "penaltyFac": 0.5, "epsPhase": width,
                       "ktops": 1, "kbots": 1, "ktopv": 2, "kbotv": 2, "ktopphi": 2, "kbotphi": 2},
        "start_field": {"l_start_file": True, "start_file": "start"},
        "output_control": {"n_log_step": steps, "n_graphs": 0, "n_rsts": 0, "n_stores": 0},
        "mantle": {"nRotMa": 0},
        "inner_core": {"nRotIC": 0},
    }))
    launch(folder, 1, os.path.abspath(MAGIC), "input.nml")
    heat, energy = (np.loadtxt(folder / f"{name}.bench")[-1] for name in ("heat", "e_kin"))
    assert abs(heat[0] - steps * dt) < 1e-9, "MagIC changed its step"
    return [(energy[1] + energy[2]) / (4 * np.pi / 3 * (OUTER**3 - INNER**3)), heat[1], heat[2]]


def timed(code, width, nr, lmax, steps, *options, repeats=1):
    return processor_time(in_scratch, globals()[code], float(width), int(nr), int(lmax),
                          repeats * int(steps), CASES[float(width)][0] / int(steps), *options)


def report(choice, with_time):
    """A run three times as long, less the run itself, leaves out the start and the files."""
    seconds, values = timed(*choice)
    shares = (np.divide(values, CASES[float(choice[1])][1]) - 1) / TOLERANCES
    errors = " ".join(f"{share:6.2f}" for share in shares)
    stepping = ""
    if with_time:
        stepping = f", {(timed(*choice, repeats=3)[0] - seconds) / 2:.3f} s stepping"
    print(f"{' '.join(choice):36} errors over tolerances {errors}; {seconds:.2f} s{stepping}",
          flush=True)


def main(arguments):
    for choice in [arguments] if arguments else map(str.split, CHEAPEST):
        if MAGIC or choice[0] == "nacre":
            report(choice, not arguments)
