"""Runs the peer, MagIC, on the physics of the paper's cases."""

import re

import h5py
import numpy as np


def fortran(value):
    return f".{value}." if isinstance(value, bool) else repr(value)


def namelist(groups):
    return "".join(f"&{group}\n" + "".join(f" {k}={fortran(v)},\n" for k, v in values.items())
                   + "/\n" for group, values in groups.items())


def write_input(folder, nr, lmax, rayleigh, control, symmetry=1, start=None, dynamo=False):
    """Stress-free, isothermal walls at radius ratio 0.9, with no output but the series.

    A dynamo has Pm = 1 and insulating walls, and starts from a weak dipole.
    """
    (folder / "input.nml").write_text(namelist({
        "grid": {"n_r_max": nr, "n_cheb_max": nr, "l_max": lmax, "minc": symmetry},
        "control": {"mode": 0 if dynamo else 1, "tag": "bench", **control},
        "phys_param": {"ra": rayleigh, "ek": 3e-4, "pr": 1.0, "radratio": 0.9,
                       "ktops": 1, "kbots": 1, "ktopv": 1, "kbotv": 1,
                       **({"prmag": 1.0, "ktopb": 1, "kbotb": 1} if dynamo else {})},
        "start_field": ({"l_start_file": True, "start_file": start} if start else
                        {"l_start_file": False, "init_s1": 1, "amp_s1": 1e-3,
                         "init_b1": 3 if dynamo else 0, "amp_b1": 1e-3}),
        "output_control": {"n_log_step": 10 if start else 10**6, "n_graphs": 0, "n_rsts": 0,
                           "n_specs": 0, "n_stores": 0},
        "mantle": {"nRotMa": 0},
        "inner_core": {"nRotIC": 0},
    }))


def logged_seconds(folder, what):
    log = (folder / "log.bench").read_text()
    return float(re.search(rf"Mean wall time for {what} *: *(\S+) seconds", log)[1])


def steps_taken(folder):
    return int(re.search(r"steps gone= *(\d+)", (folder / "log.bench").read_text())[1])


def series(folder):
    """Time, the outer Nusselt number and the Reynolds number."""
    heat, energy = (np.loadtxt(folder / f"{name}.bench") for name in ("heat", "e_kin"))
    volume = 4 * np.pi / 3 * (10**3 - 9**3)
    return heat[:, 0], heat[:, 2], np.sqrt(2 * (energy[:, 1] + energy[:, 2]) / volume)


def write_checkpoint(path, ours, lmax, symmetry, dt):
    """A checkpoint of Nacre's as one of MagIC's (its version 5), so that both go on from one state.

    MagIC lists radii from the outside and modes by order, and its harmonics are √(4π) smaller.
    """
    modes = [(n, m) for n in range(lmax + 1) for m in range(0, n + 1, symmetry)]
    by_order = sorted(range(len(modes)), key=lambda k: modes[k][::-1])
    with h5py.File(ours) as file:
        r = file["r"][()][::-1]
        fields = [np.sqrt(4 * np.pi) * file[name][()][by_order, ::-1].transpose(1, 0, 2)
                  for name in ("poloidal", "toroidal", "temperature")]

    def integers(*values):
        return np.array(values, np.int32).tobytes()

    def reals(*values):
        return np.array(values, np.float64).tobytes()

    latitudes = (3 * lmax + 1) // 2
    path.write_bytes(b"".join([
        integers(5), reals(0), b"DIRK".ljust(10), integers(1, 1, 1), reals(dt), integers(1),
        reals(0, 1, 0, 1, 1, 3e-4, 0, 0.9, 0),  # Parameters, which the namelist replaces.
        integers(len(r), latitudes, 2 * latitudes, symmetry, 20, 17, lmax, 0, modes[-1][1]),
        b"cheb".ljust(72), integers(len(r), 0), reals(0, 0), reals(*r),
        reals(*[0] * 12), integers(1, 0, 0, 0, 0, 0),  # The walls' rotation; temperature alone.
        *(field.tobytes() for field in fields)]))
