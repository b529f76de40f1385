"""The dynamos of Christensen et al. (2001), settled on a coarse grid and then on a finer one."""

import numpy as np
import pytest
from test_reference import on_the_equator

pytestmark = pytest.mark.verify

LONG = ["expect=null", "time.dt_max=null", "precision=mixed"]
FINE = ["grid.nr=26", "grid.lmax=43"]
CASE_2 = ["physics.rayleigh=1.1e5", "inner.magnetic=conducting", "inner.inertia=0.005279919"]


@pytest.fixture
def dynamo(nacre, shell):
    def run(out, end, *overrides, start=None):
        carried = [f"initial.from={start}", "initial.temperature=null", "initial.magnetic=null"]
        return nacre.run(shell.input / "dynamo.yaml", *LONG, f"time.end={end}", *overrides,
                         *(carried if start else []), out=out, ranks=2)

    run("coarse", 8, "grid.nr=22", "grid.lmax=28")
    return run


def local_values(snapshot):
    """T, u_phi and B_theta at mid-depth on the equator, where u_r rises through 0."""
    r = snapshot["r"]
    weights = np.polynomial.chebyshev.chebval(
        0, np.linalg.inv(np.polynomial.chebyshev.chebvander(2 * r - r[0] - r[-1], len(r) - 1)))
    middle = {name: np.tensordot(weights, snapshot[name], 1)[None]
              for name in ("u_r", "temperature", "u_phi", "B_theta")}
    curves = [on_the_equator({**middle, "r": [0], "theta": snapshot["theta"]}, name)
              for name in middle]
    u_r, phi = curves[0][0], np.linspace(0, np.pi / 2, 2001)
    k = np.flatnonzero((u_r(phi)[:-1] < 0) & (u_r(phi)[1:] >= 0))[0]
    rising = np.interp(0, u_r(phi[k:k + 2]), phi[k:k + 2])
    return [curve(rising)[0] for curve, _ in curves[1:]], curves[0][1][1]


def test_case_1(dynamo, shell):
    results = dynamo("fine", 3.5, *FINE, start="coarse")
    assert results["kinetic_energy"] == pytest.approx(30.773, abs=0.02)
    assert results["magnetic_energy"] == pytest.approx(626.41, abs=0.4)
    values, wave = local_values(shell.snapshot("fine"))
    assert (abs(np.array(values) - [0.37338, -7.6250, -4.9289]) < [0.0004, 0.006, 0.006]).all()
    dynamo("later", 0.05, *FINE, start="fine")
    turned = local_values(shell.snapshot("later"))[1] / wave
    assert -np.angle(turned) / 4 / 0.05 == pytest.approx(-3.1017, abs=0.004)


def test_case_2(dynamo):
    dynamo("rough", 6, *CASE_2, "grid.nr=18", "grid.lmax=23", "grid.core_modes=10",
           "time.courant=1.4", start="coarse")
    results = dynamo("fine", 5, *CASE_2, *FINE, "grid.core_modes=10", "time.courant=1.4",
                     start="rough")
    assert results["kinetic_energy"] == pytest.approx(42.388, abs=0.05)
    assert results["magnetic_energy"] == pytest.approx(845.60, abs=0.4)
    assert results["spin_inner"] == pytest.approx(-2.6595, abs=0.0015)
