"""output.scales, against flows and temperatures whose scales are known."""

import numpy as np
import pytest

ON = {"output.scales": True}
# One step, which is too short to change anything.
INSTANT = {**ON, "time.end": 1e-10, "time.dt": 1e-10, "initial.noise": 0, "grid.nr": 41}


def test_layers(shell):
    """The rms of r u_φ or T goes as a sum of y exp(-y/δ) from both walls."""
    inner, outer = "(r - r_inner)", "(r_outer - r)"
    shape = f"{inner} * {outer} * (exp(-{inner} / 0.05) + exp(-{outer} / 0.1))"
    results = shell.run({
        **INSTANT, "initial.velocity.phi": f"{shape} * sin(theta)",
        "initial.base_temperature": f"0.6 - 0.2 * {inner} + 0.4 * exp(-{inner} / 0.02) "
                                    f"- 0.4 * exp(-{outer} / 0.03)",
        "initial.temperature": f"{shape} * cos(theta)"})
    y = np.linspace(0, 1, 1000001)
    rms = y * (1 - y) * (np.exp(-y / 0.05) + np.exp(-(1 - y) / 0.1))
    peaks = {"inner": y[rms[:200000].argmax()], "outer": y[rms[::-1].argmax()]}
    for wall, slope_layer in {"inner": 0.02, "outer": 0.03}.items():
        assert results[f"viscous_layer_{wall}"] == pytest.approx(peaks[wall], rel=1e-4)
        assert results[f"temperature_rms_layer_{wall}"] == pytest.approx(peaks[wall], rel=1e-4)
        assert results[f"temperature_layer_{wall}"] == pytest.approx(slope_layer, rel=1e-4)


def test_lengths_leave_out_the_jets(shell):
    """A rigid rotation, and Z = a r² sin⁴θ cos 4φ between stress-free walls."""
    wave = "8 * r * sin(theta)^3"
    results = shell.run({
        **INSTANT, **shell.free, "initial.temperature": shell.terms((5, 3, 0.1)),
        "initial.velocity.theta": f"-{wave} * sin(4 * phi)",
        "initial.velocity.phi": f"3 * r * sin(theta) - {wave} * cos(theta) * cos(4 * phi)"})
    r_squared = 3 / 5 * 31 / 7
    jet, waves = 9 * 2 / 3 * r_squared, 32 * (16 / 35 + 16 / 315) * r_squared  # Of u².
    degree = (jet + 4 * waves) / (jet + waves)
    expected = {"reynolds_nonzonal": np.sqrt(waves), "mean_degree": degree, "peak_degree": 4,
                "mean_order": 4 * waves / (jet + waves), "flow_length": 1.5 * np.pi / 4,
                "temperature_length": 1.5 * np.pi / 5,
                "rossby_local": 0.01 * np.sqrt(jet + waves) * degree / np.pi,
                "dissipation_length": np.sqrt((jet + waves) / (18 * waves / r_squared))}
    assert {name: results[name] for name in expected} == pytest.approx(expected, rel=1e-5)
    assert "viscous_layer_inner" not in results


def test_numbers_of_conduction_with_a_fixed_flux(shell):
    results = shell.run({**INSTANT, "inner.heat_flux": 2, "physics.prandtl": 4})
    assert results["rayleigh_flux"] == pytest.approx(1e4 * 2 / 4)
    assert results["rossby_convective"] == pytest.approx(0.01 * np.sqrt(1e4 * 1 / 4))
    assert results["rayleigh_flux_modified"] == pytest.approx(0, abs=1e-12)
    assert not {"flow_length", "temperature_rms_layer_outer", "viscous_layer_outer"} & {*results}


def test_a_finished_run_gains_them_with_errors(shell, nacre):
    case = shell.input.parents[1] / "test" / "shell" / "chaotic.yaml"
    before = nacre.run(case, "time.accuracy=0.1", "output.force_balance=true")
    results = nacre.run(case, "time.accuracy=0.1", "output.force_balance=true",
                        "output.scales=true")
    assert results["steps"] == before["steps"] and "flow_length" not in before
    for name in ["reynolds_nonzonal", "rayleigh_flux", "flow_length", "temperature_layer_inner",
                 "temperature_rms_layer_outer", "inertia_force", "ageostrophic_force"]:
        assert 0 < results[f"{name}_error"] < 0.2 * results[name], name
