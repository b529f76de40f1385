"""Stationary chimeras and tongues, against reference values and the equations themselves."""

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import curve_fit


@pytest.mark.parametrize("length, frequency, eigenvalue", [
    (4.409537, -0.8, -0.011818 + 0.068922j), (6.853231, -0.69, 0.000101 + 0.176169j),
    (7.330697, -0.68, 0.005891 + 0.177581j)])
def test_free_chimeras_have_the_reference_eigenvalues(ring, length, frequency, eigenvalue):
    results = ring("task=stationary", f"physics.length={length}").results
    assert results["frequency"] == approx(frequency, abs=1e-6)
    assert results["growth_rate"] + 1j * results["growth_frequency"] == approx(eigenvalue, abs=1e-6)
    assert results["stable"] == (eigenvalue.real < 0)


@pytest.mark.parametrize("length, amplitude, edges", [
    (4.41, 0.01, [-0.817754, -0.782649]), (4.41, 0.025, [-0.846274, -0.757143]),
    (6.854, 0.06, [-0.782305, -0.582952])])
def test_tongues_have_the_reference_edges(ring, length, amplitude, edges):
    results = ring("task=tongue", f"physics.length={length}",
                   f"physics.force_amplitude={amplitude}").results
    assert [results["frequency_min"], results["frequency_max"]] == approx(edges, abs=1e-6)
    assert results["stable_frequency_min"] == approx(edges[0], abs=2e-5)
    assert (results["stable_frequency_max"] > edges[1] - 2e-5) == (length < 5)


def assert_solves_the_integral_equation(run):
    file, case = run.file("stationary.h5"), run.case
    z = file["local_order"].read().values * np.exp(1j * file["phase"].read().values)
    waves = 2 * np.pi * np.fft.fftfreq(len(z), case["physics.length"] / len(z))
    w = (np.exp(-1j * case["physics.phase_lag"]) * np.fft.ifft(np.fft.fft(z) / (1 + waves**2))
         + case["physics.force_amplitude"])
    # The error is that of this quadrature, across z's square-root corners.
    assert np.abs((w - w.conj() * z**2) / 2 - 1j * run.results["frequency"] * z).max() < 2e-4
    assert np.mean(np.abs(z) > 1 - 1e-9) == approx(run.results["coherent_fraction"], abs=1e-3)
    assert 0 < run.results["coherent_fraction"] < 1


def test_chimeras_are_found_without_a_guess(ring):
    random = np.random.default_rng(11)
    for k in range(4):
        length, lag = random.uniform(4, 16), random.uniform(1.44, 1.55) * (-1)**k
        assert_solves_the_integral_equation(ring(
            "task=stationary", f"physics.length={length}", f"physics.phase_lag={lag}", out=str(k)))


def test_a_locked_chimera_is_the_stable_one_of_its_pair(ring, force):
    run = ring("task=stationary", *force(0.025, -0.83))
    assert_solves_the_integral_equation(run)
    assert (run.results["solutions"], run.results["stable"]) == (2, 1)


def test_a_tongue_is_followed_through_folds(ring, force):
    run = ring("task=tongue", "physics.force_amplitude=0.05")
    assert (run.results["folds"], run.results["closed"]) == (2, 1)
    phase = run.file("tongue.h5")["force_phase"].read().values
    assert np.diff(phase).min() < 0 < np.diff(phase).max()
    beyond_folds = run.results["frequency_min"] + 1e-4
    assert beyond_folds < -1
    assert_solves_the_integral_equation(
        ring("task=stationary", *force(0.05, beyond_folds), out="beyond"))


@pytest.mark.parametrize("length, frequency", [(7.332, None), (6.854, -0.64)])
def test_a_disturbed_field_grows_at_the_leading_eigenvalue(ring, force, length, frequency):
    physics = [f"physics.length={length}", *(force(0.06, frequency) if frequency else [])]
    expected = ring("task=stationary", *physics, out="steady").results
    field = [*physics, "representation=field", "grid.points=8192"]
    ring(*field, "physics.phase_lag=1.4571", "time.end=0",
         f"initial.state={'locked' if frequency else 'stationary'}", out="neighbour")
    order = ring(*field, "initial.from=neighbour", "time.end=800").series["order"].read()
    time = order.axes["time"][400:] - 400

    def mode(t, growth, speed, cosine, sine, mean):
        return mean + np.exp(growth * t) * (cosine * np.cos(speed * t) + sine * np.sin(speed * t))

    fit, _ = curve_fit(mode, time, order.values[400:], [0, 0.18, 1e-4, 1e-4, order.values[0]])
    assert fit[:2] == approx([expected["growth_rate"], expected["growth_frequency"]], abs=5e-5)


@pytest.mark.parametrize("settings, words", [
    (["physics.length=3"], "the lag must lie between 1.4778"),
    (["physics.phase_lag=1.6"], "no chimera exists at phase_lag 1.6"),
    (["physics.force_amplitude=0.025", "physics.force_frequency=-0.9"], "-0.846274 to -0.757143")])
def test_a_chimera_that_does_not_exist_is_explained(ring, nacre, settings, words):
    assert words in nacre.error("run", "ring.yaml", "task=stationary", *settings, status=1)


@pytest.mark.parametrize("settings", [
    ["task=tongue"], ["task=stationary", "physics.force_frequency=-0.8"],
    ["initial.state=locked", "physics.force_frequency=-0.8", "time.end=1"]])
def test_a_long_search_heeds_the_wall_limit(ring, settings):
    """Left alone, it tries this force for some seconds and then fails."""
    run = ring(*settings, "physics.force_amplitude=100", "time.wall_limit=0.2s", status=75)
    assert run.status == "stopped"


@pytest.mark.parametrize("settings, file", [
    (["task=tongue"], "tongue.h5"),
    (["task=stationary", "physics.force_frequency=-0.7"], "stationary.h5"),
    (["initial.state=locked", "physics.force_frequency=-0.7", "time.steps=2"], "history.h5")])
def test_short_jobs_find_the_same_chimeras(ring, nacre, settings, file):
    case = "ring.yaml", *settings, "physics.length=7.3", "physics.force_amplitude=0.06"
    whole = nacre.run(*case, out="whole")
    assert nacre.run_in_short_jobs(*case, ranks=(1, 2)) > 1
    assert nacre.summary()["results"] == whole
    np.testing.assert_equal(nacre.arrays(f"out/{file}"), nacre.arrays(f"whole/{file}"))
