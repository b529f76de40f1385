"""The task response, and the modes nearest to a frequency."""

import galerkin
import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.special import hankel1, hankel2

from nacre_plot import load, page
from nacre_plot.models import shell as figures

LINEAR = {"grid.nr": None, "grid.lmax": None, "time.end": None, "physics.rayleigh": 0}
RESPONSE = {**LINEAR, "task": "response"}
STILL = {"physics.ekman": float("inf")}
FREE = {"inner.velocity": "stress_free", "outer.velocity": "stress_free"}
TIDE = {"outer.tide": [{"l": 2, "m": 2, "amplitude": 1e-5, "frequency": 1}]}


@pytest.mark.parametrize("name", ["tide", "libration-response", "spin-over"])
def test_reference_cases(shell, name):
    shell.assert_expectations_met(name)


@pytest.mark.parametrize("inner, outer", [("no_slip", "stress_free"), ("stress_free", "no_slip")])
def test_a_tide_without_rotation_is_a_sum_of_bessel_functions(shell, inner, outer):
    n, L, frequency = 3, 12, 150
    tides = {f"{wall}.tide": [{"l": n, "m": 0, "amplitude": size, "angular_frequency": frequency}]
             for wall, size in [("inner", 0.5), ("outer", 1)]}
    results = shell.run({**RESPONSE, **STILL, **tides, "inner.velocity": inner,
                         "outer.velocity": outer, "response.tolerance": 1e-7})
    r, k = 1.5 - np.cos(np.linspace(0, np.pi, 61)) / 2, np.sqrt(1j * frequency)
    shapes = [np.polynomial.Chebyshev.fit(r, each, 40) for each in
              (r**(n + 1), r**-n, *(r**0.5 * h(n + 0.5, k * r) for h in (hankel1, hankel2)))]

    def second_condition(w, at, wall):
        return w.deriv()(at) if wall == "no_slip" else \
            w.deriv(2)(at) - 2 * w.deriv()(at) / at + L * w(at) / at**2

    weights = np.linalg.solve(
        np.transpose([[w(1), w(2), second_condition(w, 1, inner), second_condition(w, 2, outer)]
                      for w in shapes]), np.array([0.5, 4, 0, 0]) / L / np.sqrt(2 * n + 1))
    w, w1, w2 = (sum(a * shape.deriv(d)(r) for a, shape in zip(weights, shapes)) for d in range(3))
    strain = (3 * L * abs(w1 - 2 * w / r)**2 + (L - 2) * abs(w1)**2) / r**2 \
        + abs(w2 - 2 * w1 / r + L * w / r**2)**2
    assert results["kinetic_energy_mean"] == pytest.approx(
        shell.radial_mean(r, L * (L * abs(w / r)**2 + abs(w1)**2) / r**2) / 4, rel=1e-6)
    assert results["dissipation_mean"] == pytest.approx(
        shell.radial_mean(r, L * strain / r**2) / 2, rel=1e-6)


def test_slow_couette_flow_and_a_wall_that_follows_it(shell):
    results, volume = shell.run({**RESPONSE, **STILL, "inner.spin": 2}), 4 * np.pi * 7 / 3
    assert results["torque_outer_mean"] == pytest.approx(8 * np.pi * 2 * 8 / 7)
    assert results["dissipation_mean"] == pytest.approx(2 * results["torque_outer_mean"] / volume)
    results = shell.run({**RESPONSE, "inner.spin": 2, "outer.inertia": 1}, out="free")
    assert results["spin_outer_mean"] == pytest.approx(2)


def test_precession_between_free_walls_is_a_rigid_rotation(shell):
    precession = {"poincare": -0.3, "angle": 0.1}
    results = shell.run({**RESPONSE, **FREE, "physics.precession": precession})
    assert results["kinetic_energy_mean"] == pytest.approx((100 * np.tan(0.1))**2 * 0.2 * 31 / 7)


def fields_at(waves, time, phi):
    turn = np.exp(1j * (np.outer(waves["m"], phi) - time * waves["angular_frequency"][:, None]))
    return {name: np.einsum("wrt,wp->rtp", waves[name] @ [1, 1j], turn).real
            for name in ("u_r", "u_theta", "u_phi")}


@pytest.mark.parametrize("forcing", [
    {"outer.eccentricity_tide": 1e-7, "inner.obliquity_tide": 2e-7, "physics.rayleigh": -3e3},
    {"inner.eccentricity_tide": 1e-7, "inner.velocity": "stress_free", "time.coriolis": "implicit"},
    {"outer.libration": {"amplitude": 1e-6, "frequency": 1}, "inner.inertia": 0.01},
    {"physics.precession": {"poincare": -0.3, "angle": 1e-6}},
    {"physics.latitudinal_libration": {"amplitude": 1e-6, "frequency": 1}},
    {"physics.body_force": {"r": "1e-4 * r * sin(theta)^2 * sin(2 * phi)", "frequency": 1,
                            "phi": "1e-4 * sin(theta) * cos(theta) * x", "phase": 1}}])
def test_stepping_gives_the_response(shell, forcing):
    case = {"physics.ekman": 0.04, "physics.rayleigh": 0, "physics.radius_ratio": 0.4, **forcing}
    linear = shell.run({**RESPONSE, **case, "time.coriolis": None}, out="linear")
    period, waves = 2 * np.pi * 0.04, shell.read("response.h5", "linear")
    steps = 120 if any(key.startswith(("inner", "outer")) for key in forcing) else 50
    shell.run({**case, "initial.noise": 0, "grid.nr": 17, "grid.lmax": 8, "time.dt": period / steps,
               "time.end": 5 * period, "output.series_every": period / steps})
    series = {name: values[-steps:] for name, values in shell.read("series.h5").items()}
    for name in "kinetic_energy", "dissipation":
        assert series[name].mean() == pytest.approx(linear[f"{name}_mean"], rel=2e-3)
    assert sum(values.mean() for name, values in series.items() if name.endswith("_power")) == \
        pytest.approx(linear["dissipation_mean"], rel=3e-3)

    for name in "torque_outer", "spin_inner":
        if linear.get(f"{name}_amplitude", 0) > 1e-10:
            assert series[name] / linear[f"{name}_amplitude"] == pytest.approx(
                np.cos(25 * series["time"] - linear[f"{name}_phase"]), abs=5e-3)
    if "torque_outer_x" in series:
        assert np.mean(series["torque_outer_x"]**2 + series["torque_outer_y"]**2)**0.5 == \
            pytest.approx(linear["torque_outer_equatorial"], rel=3e-3, abs=1e-10)

    stepped = shell.snapshot()
    fields = fields_at(waves, series["time"][-1], stepped["phi"])
    size = max(abs(field).max() for field in fields.values())
    for name, field in fields.items():
        for axis, along in enumerate(["r", "theta"]):
            fit = np.polynomial.chebyshev.chebvander
            low, high, degree = waves[along][0], waves[along][-1], 14
            given, wanted = (fit((2 * x[along] - low - high) / (high - low), degree)
                             for x in (waves, stepped))
            matrix = wanted @ np.linalg.pinv(given)
            field = np.moveaxis(np.tensordot(matrix, field, (1, axis)), 0, axis)
        assert abs(field - stepped[name]).max() < 5e-3 * size, name


def test_the_grid_is_fine_enough(shell):
    case = {**RESPONSE, **TIDE, "physics.ekman": 1e-4, "inner.velocity": "stress_free"}
    own = shell.run(case)
    finer = shell.run({**case, "grid.nr": int(own["nr"]) + 8, "grid.lmax": int(own["lmax"]) + 30},
                      out="finer")
    for name in "kinetic_energy_mean", "dissipation_mean":
        assert own[name] == pytest.approx(finer[name], rel=1e-4)


GRAVITY_WAVES = {**STILL, "physics.rayleigh": -1e7, **FREE}
SCAN = {**RESPONSE, **GRAVITY_WAVES, "response.frequencies": [560, 2000],
        "physics.body_force": {"r": "exp(2 * r) * cos(theta)^2", "angular_frequency": 1}}


def test_a_scan_finds_the_modes(shell):
    """Only degree 2 is forced, and its gravity modes are far narrower than the first samples."""
    results, curve = shell.run(SCAN), shell.read("response.h5")
    case = {"physics.radius_ratio": 0.5, **GRAVITY_WAVES}
    modes = galerkin.spectrum(case, 2, True, radial=24, degrees=1)
    modes = modes[(modes.imag > 560) & (modes.imag < 2000)]
    assert len(modes) == results["resonance_count"] > 1
    assert curve["resonance_frequency"] == pytest.approx(modes.imag, rel=5e-3)
    assert curve["resonance_width"] == pytest.approx(-2 * modes.real, rel=0.1)
    assert results["angular_frequency"] == curve["resonance_frequency"][0]
    assert results["kinetic_energy_mean"] == curve["kinetic_energy_mean"].max()


def test_a_scan_is_the_single_runs_on_any_ranks_and_after_stops(nacre, shell):
    case = {**RESPONSE, "physics.latitudinal_libration": {"amplitude": 0.01, "frequency": 3},
            "inner.libration": {"amplitude": 0.01, "frequency": 3}}
    scan = {**case, "response.frequencies": [0.5, 1.5]}
    whole = shell.run(scan, out="whole")
    nacre("run", shell.case(scan), "time.wall_limit=1e-6s", "-o", "out", ranks=3, status=75)
    assert nacre.run(shell.case(scan), "time.wall_limit=null", ranks=2) == whole
    np.testing.assert_equal(shell.read("response.h5"), shell.read("response.h5", "whole"))
    single = shell.run({**case, **{key: {"amplitude": 0.01, "frequency": whole["frequency"]}
                                   for key in case if key.endswith("libration")}}, out="single")
    for name in "kinetic_energy_mean", "torque_inner_amplitude", "torque_outer_equatorial":
        assert single[name] == pytest.approx(whole[name], rel=1e-9)

    axes = page.fill(Figure(), figures.overview(load(nacre.folder / "whole"))).axes
    drawn = next(each for each in axes if each.lines).lines[0].get_xydata()
    assert [whole["frequency"], whole["kinetic_energy_mean"]] in drawn.tolist()
    assert any(each.collections for each in axes)


def test_a_scan_through_zero_has_both_directions(shell):
    case = {**RESPONSE, "physics.radius_ratio": 0.8, "response.frequencies": [-1, 1],
            "outer.tide": [{"l": 2, "m": 2, "amplitude": 1, "frequency": -0.5}]}
    shell.run(case)
    assert shell.read("response.h5")["kinetic_energy_mean"][[0, -1]] == pytest.approx(
        [1.0745789, 0.7250244], rel=1e-5)


@pytest.mark.parametrize("scan", [{}, {"response.frequencies": [-1.2, -0.73]}])
def test_an_undamped_resonance_has_no_response(shell, scan):
    tide = {"outer.tide": [{"l": 2, "m": 1, "amplitude": 1, "frequency": -1}]}
    assert "without bound" in shell.error({**RESPONSE, **FREE, **tide, **scan}, status=1)


@pytest.mark.parametrize("seed", [2, 4, 5, 6])
def test_the_modes_nearest_to_a_frequency(shell, seed):
    case = {**galerkin.random_case(seed), "physics.rayleigh": -2e5}
    m, target = seed % 3, -90 if seed % 2 == 0 else 70
    shell.run({**LINEAR, **case, "task": "growth", "growth.m": m, "growth.modes": 3,
               "growth.angular_frequency": target})
    modes = shell.read("modes.h5")
    theirs = np.concatenate([galerkin.spectrum(case, m, symmetric, 13, 18) for symmetric in (0, 1)])
    theirs = theirs[np.argsort(abs(theirs + 1j * target))[:3]]
    assert modes["growth_rate"] == pytest.approx(theirs.real, rel=1e-4)
    assert modes["angular_frequency"] == pytest.approx(-theirs.imag if m else abs(theirs.imag),
                                                       rel=1e-4, abs=1e-6)


@pytest.mark.parametrize("changes, cause", [
    (RESPONSE, "needs a forcing"),
    ({**RESPONSE, **TIDE, "response.frequencies": [2, 1]}, "two ends of a range"),
    ({**RESPONSE, **TIDE, "inner.libration": {"amplitude": 1, "frequency": 3},
      "response.frequencies": [1, 2]}, "different periods"),
    ({**RESPONSE, "inner.spin": 1, "response.frequencies": [1, 2]}, "nothing oscillates"),
    ({**RESPONSE, **TIDE, "physics.ekman": 1e-13}, "the limit"),
    ({**LINEAR, **STILL, "task": "growth", "growth.m": 1, "growth.frequency": 1}, "no rotation")])
def test_bad_input(shell, changes, cause):
    assert cause in shell.error(changes)
