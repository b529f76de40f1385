"""Task evolve: the equation, its exact statistics, and the same bits however it is run."""

from pathlib import Path

import numpy as np
import pytest

INPUT = Path(__file__).parents[2] / "input/tdgl"
NOISE_ERROR = 5e-6  # Nacre's noise is in single precision.


@pytest.mark.parametrize("nx, ny", [(13, 9), (1, 1), (2, 7), (40, 40), (9, 1), (211, 333)])
def test_paths_follow_the_equation(tdgl, nx, ny):
    results = tdgl.run(f"grid.nx={nx}", f"grid.ny={ny}", "paths=2")
    fields, records = zip(*map(tdgl.plain_path, range(2)))
    np.testing.assert_allclose(tdgl.phi(), fields, 0, NOISE_ERROR)
    for name in records[0]:
        values = [record[name] for record in records]
        np.testing.assert_allclose(tdgl.arrays("out/paths.h5")[name][:, 0], values, 0, NOISE_ERROR)
        assert results[name] == pytest.approx(np.mean(values), abs=NOISE_ERROR)
        assert results[f"{name}_standard_error"] == pytest.approx(np.ptp(values) / 2,
                                                                  abs=NOISE_ERROR)


def test_short_last_steps_have_their_own_noise_and_weight(tdgl):
    results = tdgl.run("time.end=0.11")
    phi, record = tdgl.plain_path(0, steps=[0.02] * 4 + [0.015] * 2)
    np.testing.assert_allclose(tdgl.phi()[0], phi, 0, NOISE_ERROR)
    assert {name: results[name] for name in record} == pytest.approx(record, abs=NOISE_ERROR)


def test_each_linear_mode_has_its_exact_variance(tdgl):
    theta, dt, dx, paths, nx, ny = -1.5, 0.1, 0.8, 5000, 12, 8
    tdgl.run(f"physics.theta={theta}", "physics.chi=0", "initial.value=0", f"time.dt={dt}",
             "time.end=5", f"paths={paths}", f"grid.nx={nx}", f"grid.ny={ny}")
    variance = dx**2 * np.mean(np.abs(np.fft.fft2(tdgl.phi(), norm="ortho"))**2, axis=0)
    kx, ky = (2 / dx * np.sin(np.pi * np.arange(n) / n) for n in (nx, ny))
    rate = kx**2 + ky[:, None]**2 - theta
    ratio = variance * rate * (1 - rate * dt / 2)  # Without the last factor it would reach 3.3.
    assert np.abs(ratio - 1).max() < 4 * np.sqrt(2 / paths)
    assert abs(ratio.mean() - 1) < 4 * np.sqrt(2 / (paths * nx * ny))


def test_one_site_samples_the_boltzmann_weight(tdgl):
    results = tdgl.run("grid.nx=1", "grid.ny=1", "paths=1000", "time.dt=0.002", "time.end=30")
    phi = np.linspace(-8, 8, 2001)
    exact = np.average(phi**2, weights=np.exp(0.8**2 * (0.9 * phi**2 / 2 - 0.7 * phi**4 / 4)))
    assert results["mean_square_mean"] == pytest.approx(exact, rel=0.02)


@pytest.mark.parametrize("nx, ny, paths, ranks", [
    (211, 701, 1, [2, 3, 6]), (13, 9, 7, [2, 3, 6]), (150, 200, 2, [6]), (4, 4, 1, [3])])
def test_no_bit_depends_on_the_ranks(tdgl, assert_same_run, nx, ny, paths, ranks):
    case = f"grid.nx={nx}", f"grid.ny={ny}", f"paths={paths}"
    tdgl.run(*case)
    for count in ranks:
        tdgl.run(*case, ranks=count, out=f"on{count}")
        assert_same_run("out", f"on{count}")


@pytest.mark.parametrize("paths, slabs", [(1, 6), (2, 3), (60, 1)])
def test_ranks_share_the_paths_first_and_then_the_rows(nacre, paths, slabs):
    plan = nacre("check", INPUT / "quench.yaml", f"paths={paths}", "--ranks", 6).stdout
    assert f"ranks to a lattice: {slabs}\n" in plan


def test_a_run_that_is_killed_stopped_and_extended_equals_an_unbroken_one(tdgl, assert_same_run):
    case = "grid.nx=100", "grid.ny=403", "time.average_from=0"
    tdgl.run(*case, "time.end=6", out="unbroken")
    endless = *case, "time.end=1e6", "time.wall_limit=1ms"
    tdgl.run(*case, "time.end=0.26", ranks=2)
    assert tdgl.run(*endless, ranks=3, status=75)["steps"] == 14
    tdgl.kill(*case, "time.end=6", after_step=16)
    tdgl.run(*case, "time.end=6", "output.checkpoint_every=30m")
    assert_same_run("out", "unbroken")


def test_a_start_from_another_run_goes_on_with_new_noise(tdgl):
    tdgl.run("time.end=1.48", out="whole")
    tdgl.run(out="half")
    onward = "initial.from=half", "initial.value=null"
    tdgl.run(*onward, "paths=3", ranks=2)
    np.testing.assert_array_equal(tdgl.phi()[0], tdgl.phi("whole")[0])
    assert np.abs(np.diff(tdgl.phi(), axis=0)).min() > 0
    assert "has grid.nx = 13 and grid.ny = 9" in tdgl.refusal(*onward, "grid.nx=14")
    assert "has paths = 3" in tdgl.refusal(*onward[1:], "initial.from=out", "paths=2")


@pytest.mark.parametrize("case", [
    ["physics.theta=-300"], ["physics.theta=300"], ["physics.chi=1e5"], ["initial.value=100"],
    ["grid.dx=0.05"], ["grid.dx=30"]])
def test_the_default_step_is_stable(tdgl, case):
    assert tdgl.run(*case, "time.dt=null", "time.end=null", "time.steps=3000")["mean_square"] > 0


def test_unstable_steps_are_refused_and_blow_ups_explained(tdgl):
    assert "time.dt = 0.2: is unstable" in tdgl.error("time.dt=0.2")
    assert "past 0" in tdgl.refusal("initial.value=9")
    assert "too long for the cubic term" in tdgl.error("physics.chi=200", "initial.value=0",
                                                       "time.end=50", status=1)


@pytest.mark.parametrize("theta", [150, 1e4])
def test_the_default_step_follows_another_runs_strong_field(tdgl, assert_same_run, theta):
    lattice = "grid.nx=32", "grid.ny=32", "time.dt=null", "paths=4"
    tdgl.run(*lattice, f"physics.theta={theta}", f"time.end={20 / theta}", out="strong")
    case = *lattice, "initial.value=null", "initial.from=strong"
    exact = tdgl.run(*case, f"time.dt={0.01 / theta}", "time.end=0.1", "paths=4", out="fine")
    results = tdgl.run(*case, "time.end=0.1")
    assert results["magnetization"] == pytest.approx(exact["magnetization"], rel=0.1)
    assert results["steps"] < 50
    tdgl.run(*case, "time.end=0.1", "time.wall_limit=1ms", out="parts", status=75)
    tdgl.run(*case, "time.end=0.1", "time.wall_limit=null", out="parts", ranks=2)
    assert_same_run("out", "parts")
    assert "past 0" in tdgl.refusal(*case, "time.dt=0.02")


def test_a_running_mean_is_not_averaged_again(tdgl):
    results = tdgl.run("physics.theta=-1", "time.end=400")
    assert "magnetization_error" in results
    assert [name for name in results if "time_averaged" in name] == ["time_averaged_magnetization"]


def test_the_reference_ensemble(nacre):
    assert nacre.run(INPUT / "ensemble.yaml")["magnetization_standard_error"] < 0.004
