"""The dynamos of Christensen et al. (2001), settled on finer and finer grids."""

import numpy as np
import pytest
from test_reference import on_the_equator

pytestmark = pytest.mark.verify(resumes=True)

LONG = ["expect=null", "time.dt_max=null", "precision=mixed"]
CASE_2 = ["physics.rayleigh=1.1e5", "inner.magnetic=conducting", "inner.inertia=0.005279919",
          "grid.core_modes=10"]


@pytest.fixture
def go_on(nacre, shell):
    """Runs on from the run before, on some grid. Returns the results and the last snapshot."""
    runs = []

    def run(nr, lmax, end, *overrides):
        start = [f"initial.from={runs[-1]}", "initial.temperature=null",
                 "initial.magnetic=null"] if runs else []
        runs.append(f"run{len(runs)}")
        results = nacre.run(shell.input / "dynamo.yaml", *LONG, f"grid.nr={nr}", *start, *overrides,
                            f"grid.lmax={lmax}", f"time.end={end}", out=runs[-1], ranks=2)
        return results, shell.snapshot(runs[-1])

    run(22, 28, 8)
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


def test_case_1(go_on):
    go_on(26, 43, 3.5)
    go_on(34, 51, 0.8)
    results, snapshot = go_on(26, 63, 0.6)
    assert results["kinetic_energy"] == pytest.approx(30.773, abs=0.02)
    assert results["magnetic_energy"] == pytest.approx(626.41, abs=0.4)
    values, wave = local_values(snapshot)
    assert (abs(np.array(values) - [0.37338, -7.6250, -4.9289]) < [0.0004, 0.006, 0.006]).all()
    turned = local_values(go_on(26, 63, 0.05)[1])[1] / wave
    assert -np.angle(turned) / 4 / 0.05 == pytest.approx(-3.1017, abs=0.004)


def test_case_2(go_on):
    go_on(18, 23, 3.3, *CASE_2, "time.courant=1.4")
    go_on(26, 43, 2.5, *CASE_2, "time.courant=1.4")
    go_on(34, 51, 2.2, *CASE_2)
    results, _ = go_on(50, 63, 0.95, *CASE_2)
    # The energies are held to case 1's published errors, and the spin to less than its drift's.
    assert results["kinetic_energy"] == pytest.approx(42.388, abs=0.02)
    assert results["magnetic_energy"] == pytest.approx(845.60, abs=0.4)
    assert results["spin_inner"] == pytest.approx(-2.6595, abs=0.0015)
