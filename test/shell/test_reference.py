"""Cases whose answers come from other codes. A missed `expect` fails the run, and so the test."""

import numpy as np
import pytest

QUICK = {  # The same values and tolerances, with longer steps.
    "nonrotating": ["time.dt_max=1e-3"],
    "thin": ["time.dt_max=2e-4"],
    "composition": ["time.dt_max=2e-4"],
    "seafloor": ["time.dt_max=1e-2"],
    "libration": ["time.dt_max=1e-4"],
}


@pytest.mark.parametrize("name", QUICK)
def test_reference_cases_with_longer_steps(nacre, shell, name):
    shell.assert_expectations_met(name, *QUICK[name])
    assert nacre.summary()["results"]["resolved"] == 1


@pytest.mark.parametrize("name", ["nonrotating", "composition"])
def test_mixed_precision_meets_the_same_values(shell, name):
    shell.assert_expectations_met(name, *QUICK[name], "precision=mixed")


@pytest.mark.verify
@pytest.mark.parametrize("name", [*QUICK, "breuer"])
def test_reference_cases_as_written(shell, name):
    shell.assert_expectations_met(name, ranks=2)


@pytest.mark.verify(resumes=True)
@pytest.mark.parametrize("name", ["jets", "overturning"])
def test_the_two_regimes_of_an_ocean(shell, name):
    """Chaos swamps round-off in these, so the faster precision serves."""
    shell.assert_expectations_met(name, "precision=mixed", ranks=2)


def on_the_equator(snapshot, name):
    """A field at mid-depth on the equator, as a function of longitude, and its coefficients."""
    field = snapshot[name][len(snapshot["r"]) // 2]
    fit = np.polynomial.legendre.legfit(np.cos(snapshot["theta"]), field, len(field) - 1)
    modes = np.fft.rfft(np.polynomial.legendre.legval(0, fit)) / field.shape[1]
    orders = 4 * np.arange(len(modes))
    return lambda phi: 2 * (np.exp(1j * np.outer(phi, orders)) @ modes).real - modes[0].real, modes


@pytest.mark.parametrize("overrides", [
    pytest.param([], marks=pytest.mark.verify, id="as_written"),
    pytest.param(["grid.nr=25", "grid.lmax=40", "time.dt_max=1e-3"], id="coarser"),
])
def test_christensen_benchmark(nacre, shell, overrides):
    shell.assert_expectations_met("christensen0", *overrides, ranks=2)
    before = shell.snapshot()
    u_r, modes = on_the_equator(before, "u_r")
    phi = np.linspace(0, np.pi / 2, 2001)
    k = np.flatnonzero((u_r(phi)[:-1] < 0) & (u_r(phi)[1:] >= 0))[0]
    rising = np.interp(0, u_r(phi[k:k + 2]), phi[k:k + 2])
    assert on_the_equator(before, "temperature")[0](rising) == pytest.approx(0.42812, abs=0.00012)
    assert on_the_equator(before, "u_phi")[0](rising) == pytest.approx(-10.1571, abs=0.002)

    nacre.run(shell.input / "christensen0.yaml", *overrides, "time.end=1.55", ranks=2)
    turned = on_the_equator(shell.snapshot(), "u_r")[1][1] / modes[1]
    assert -np.angle(turned) / 4 / 0.05 == pytest.approx(0.1824, abs=0.005)
