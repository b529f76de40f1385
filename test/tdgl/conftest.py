"""A small case, and the model written plainly in NumPy."""

from contextlib import suppress
from pathlib import Path

import h5py
import numpy as np
import pytest
import yaml

SMALL = Path(__file__).with_name("small.yaml")
WORD = np.uint64(2**32 - 1)


def plain_noise(seed, stream, step, count):
    """nacre_random_normals, from NumPy's Philox4x64, which counts up before it draws."""
    counter = (step << 64) + (1 << 128) - 1
    words = np.random.Philox(counter=counter, key=seed + (stream << 64)).random_raw(4) & WORD
    site = np.arange(count, dtype=np.uint64)
    x, key = [site // 32 * 8 + site % 16 // 2, words[2] + 0 * site, words[3] + 0 * site,
              0 * site], words[:2]
    for _ in range(7):
        a, b = 0xD2511F53 * x[0], 0xCD9E8D57 * x[2]
        x = [b >> 32 ^ x[1] ^ key[0], b & WORD, a >> 32 ^ x[3] ^ key[1], a & WORD]
        key = key + np.uint64([0x9E3779B9, 0xBB67AE85]) & WORD
    radial, angular = np.where(site % 2, x[0], x[1]), np.where(site % 2, x[2], x[3])
    radius = np.sqrt(-2 * np.log((radial | 1).astype("f").astype("d") / 2**32))
    angle = np.pi / 2 * (1 - (angular % 2**23 | 1) / 2**23)
    return radius * np.where(site % 32 < 16, np.cos(angle) * (-1.0)**(angular >> 31),
                             np.sin(angle) * (-1.0)**(angular >> 30))


def latest(overrides):
    """The last one for each key."""
    return {override.partition("=")[0]: override for override in overrides}.values()


class Tdgl:
    def __init__(self, nacre):
        self.nacre, self.arrays = nacre, nacre.arrays

    def run(self, *overrides, **options):
        return self.nacre.run(SMALL, *latest(overrides), **options)

    def run_sweep(self, *overrides, **options):
        self.nacre("run", SMALL, *latest(overrides), "-o", "out", **options)

    def kill(self, *overrides, after_step):
        """Resumes `out` with a checkpoint at every step, and kills it."""
        def far_enough():
            with suppress(FileNotFoundError), h5py.File(checkpoint, locking=False) as file:
                return file.attrs["step"] > after_step

        checkpoint = self.nacre.folder / "out/checkpoint.h5"
        process = self.nacre.start("run", SMALL, *latest(overrides), "time.wall_limit=null",
                                   "output.checkpoint_every=0.001ms", "-o", "out")
        process.wait_until(far_enough)
        process.kill_all()
        process.finish(None)

    def error(self, *overrides, out="refused", **options):
        return self.nacre.error("run", SMALL, *latest(overrides), "-o", out, **options)

    def refusal(self, *overrides):
        """The message with which both `check` and `run` refuse a case."""
        message = self.error(*overrides)
        assert self.nacre.error("check", SMALL, *latest(overrides)) == message
        return message

    @staticmethod
    def database(*overrides):
        """The overrides for a database, and below for an estimate from one in `database`."""
        return ["task=database", "physics.theta=null", "controls=[0.5, 1.5]", "paths=60",
                *overrides]

    @staticmethod
    def estimate(*overrides):
        return ["task=estimate", "database=database", "controls=[0.5, 1.5]", "paths=20",
                *overrides]

    def phi(self, out="out"):
        return self.arrays(max((self.nacre.folder / out / "snapshots").glob("*.h5")))["phi"]

    def plain_path(self, stream, out="out", theta=None, steps=None):
        """The last field and the observables of one path of the case in `out`."""
        case = yaml.safe_load((self.nacre.folder / out / "case.yaml").read_text())
        theta = case["physics"]["theta"] if theta is None else theta
        chi, grid, time = case["physics"]["chi"], case["grid"], case["time"]
        steps = steps or [time["dt"]] * round(time["end"] / time["dt"])
        phi, means = np.full((grid["ny"], grid["nx"]), float(case["initial"]["value"])), []
        for step, dt in enumerate(steps):
            noise = plain_noise(case["seed"], stream, step, phi.size).reshape(phi.shape)
            around = sum(np.roll(phi, shift, axis) for shift in (-1, 1) for axis in (0, 1))
            phi = (phi + dt * ((around - 4 * phi) / grid["dx"]**2 + theta * phi - chi * phi**3)
                   + np.sqrt(2 * dt) / grid["dx"] * noise)
            means.append(phi.mean())
        return phi, {"magnetization": phi.mean(), "point_magnetization": phi[0, 0],
                     "time_averaged_magnetization": np.average(means, weights=steps),
                     "mean_square": np.mean(phi**2)}


@pytest.fixture
def tdgl(nacre):
    return Tdgl(nacre)
