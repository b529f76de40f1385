"""Small shell cases, and the files that they leave."""

from pathlib import Path

import numpy as np
import pytest
import yaml

INPUT = Path(__file__).resolve().parents[2] / "input" / "shell"
SMALL = {
    "physics.radius_ratio": 0.5, "physics.ekman": 1e-2, "physics.rayleigh": 1e4,
    "grid.nr": 17, "grid.lmax": 12, "time.end": 0.02,
}


class Shell:
    """Runs SMALL with some dotted keys changed, or removed by None."""

    input = INPUT
    free = {"inner.velocity": "stress_free", "outer.velocity": "stress_free"}

    def __init__(self, nacre):
        self.nacre = nacre

    @staticmethod
    def terms(*triples):
        return [dict(zip(("l", "m", "amplitude"), triple)) for triple in triples]

    def case(self, changes):
        tree = {"model": "shell"}
        for key, value in {**SMALL, **changes}.items():
            if value is not None:
                *blocks, name = key.split(".")
                branch = tree
                for block in blocks:
                    branch = branch.setdefault(block, {})
                branch[name] = value
        path = self.nacre.folder / "case.yaml"
        path.write_text(yaml.safe_dump(tree))
        return path

    def run(self, changes, **options):
        return self.nacre.run(self.case(changes), **options)

    def assert_expectations_met(self, name, *overrides, **options):
        """Runs a shipped case, which must check and pass everything under its `expect`."""
        case = INPUT / f"{name}.yaml"
        log = self.nacre("run", case, *overrides, "-o", "out", **options).stdout
        assert log.count("pass: ") == case.read_text().count("tolerance:") > 0

    def error(self, changes, **options):
        return self.nacre.error("run", self.case(changes), "-o", "out", **options)

    def read(self, name, out="out"):
        """A file's arrays. Of a pattern, the last match."""
        return self.nacre.arrays(max((self.nacre.folder / out).glob(name)))

    def snapshot(self, out="out"):
        return self.read("snapshots/*.h5", out)

    @staticmethod
    def sphere_mean(field):
        """Over the last two axes, Gauss colatitude and longitude."""
        return field.mean(axis=-1) @ np.polynomial.legendre.leggauss(field.shape[-2])[1] / 2

    @staticmethod
    def radial_mean(r, profile):
        integral = np.polynomial.Chebyshev.fit(r, profile * r**2, len(r) - 1).integ()
        return 3 * (integral(r[-1]) - integral(r[0])) / (r[-1]**3 - r[0]**3)

    def volume_mean(self, r, field):
        return self.radial_mean(r, self.sphere_mean(field))


@pytest.fixture
def shell(nacre):
    return Shell(nacre)
