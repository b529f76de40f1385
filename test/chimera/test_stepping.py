"""Steps against the equations written out with a dense kernel, and the ways to start."""

import h5py
import numpy as np
import pytest
from pytest import approx
from scipy.integrate import solve_ivp

LENGTH, LAG = 4.41, 1.457
DRIVEN = ["physics.force_amplitude=0.3", "physics.force_frequency=-0.7", "physics.force_start=0.77",
          "initial.state=hump", "initial.noise=0.5", "time.end=2", "output.snapshot_every=2"]
AMPLITUDES = 1, 0.5, -0.3, 0.2, 0.1, -0.1, 0.3, 0.2, -0.2
KERNELS = {
    "kernel.cosines=[1, 0.9, -0.2]": lambda x: (
        1 + 0.9 * np.cos(2 * np.pi * x / LENGTH) - 0.2 * np.cos(4 * np.pi * x / LENGTH)) / LENGTH,
    "kernel={distances: [0, 0.5, 2], weights: [1, 0.3, 0]}": lambda x: np.interp(
        np.abs(x), [0, 0.5, 2], [1, 0.3, 0]),
    "kernel={distances: [-1, 0, 2], weights: [0, 0.8, 0]}": lambda x: np.interp(
        x, [-1, 0, 2], [0, 0.8, 0]),
    **{f"kernel.cosines={list(AMPLITUDES[:count])}": lambda x, count=count: sum(
        a * np.cos(2 * np.pi * k * x / LENGTH) for k, a in enumerate(AMPLITUDES[:count])) / LENGTH
       for count in (1, 7, 9)}}


def state_of(file):
    if "phase" in file:
        return np.exp(1j * file["phase"].read().values)
    return file["z_real"].read().values + 1j * file["z_imaginary"].read().values


def error_of(run, kernel=None):
    """Oscillators obey the field's equation too, with |z| = 1."""
    start, length = state_of(run.snapshot(0)), run.case["physics.length"]
    x = np.arange(len(start)) * length / len(start)
    apart = (x[:, None] - x + length / 2) % length - length / 2
    if kernel:
        weights = kernel(apart) * x[1]
    else:
        weights = np.cosh(np.abs(apart) - length / 2)
        weights /= weights[0].sum()

    def slope(time, z, amplitude):
        w = np.exp(-1j * LAG) * (weights @ z.real + 1j * (weights @ z.imag))
        w += amplitude * np.exp(-0.7j * time)
        return (w - w.conj() * z**2) / 2

    for span, amplitude in ((0, 0.77), 0), ((0.77, 2), 0.3):
        start = solve_ivp(slope, span, start, "DOP853", args=[amplitude], rtol=1e-12,
                          atol=1e-12).y[:, -1]
    return np.abs(state_of(run.snapshot()) - start).max()


@pytest.mark.parametrize("points, length, representation, ranks", [
    (8, LENGTH, "oscillators", 1), (1024, LENGTH, "oscillators", 1), (601, LENGTH, "field", 2),
    (997, 0.01, "oscillators", 1), (333, 300, "oscillators", 3), (700, 25, "field", 1)])
def test_recursions_equal_the_dense_kernel(ring, points, length, representation, ranks):
    assert error_of(ring(*DRIVEN, f"grid.points={points}", f"physics.length={length}",
                         f"representation={representation}", "time.dt=0.01", ranks=ranks)) < 1e-9


@pytest.mark.parametrize("kernel, points, representation, ranks", [
    (0, 256, "oscillators", 1), (0, 101, "field", 2), (1, 11, "oscillators", 3),
    (1, 300, "field", 1), (2, 211, "oscillators", 1), (2, 360, "oscillators", 5),
    (3, 50, "field", 1), (4, 13, "oscillators", 2), (5, 256, "oscillators", 1)])
def test_transforms_equal_the_dense_kernel(ring, kernel, points, representation, ranks):
    setting, function = list(KERNELS.items())[kernel]
    run = ring(*DRIVEN, setting, f"grid.points={points}", f"representation={representation}",
               "time.dt=0.01", ranks=ranks)
    assert error_of(run, function) < 1e-9


@pytest.mark.parametrize("points, ranks", [(16411, 1), (35 * 1029, 3)])
def test_a_large_ring_s_speeds_equal_those_from_numpy_s_transforms(ring, points, ranks):
    setting, function = list(KERNELS.items())[2]
    snapshot = ring(setting, f"grid.points={points}", "initial.state=random", "time.end=0",
                    ranks=ranks).snapshot()
    z, weights = state_of(snapshot), function(LENGTH * np.fft.fftfreq(points)) * LENGTH / points
    w = np.exp(-1j * LAG) * np.fft.ifft(np.fft.fft(weights) * np.fft.fft(z))
    assert snapshot["frequency"].read().values == approx((w / z).imag, abs=1e-14)


def test_steps_are_of_fourth_order_across_the_force_s_start(ring):
    coarse, fine = (error_of(ring(*DRIVEN, "grid.points=64", f"time.dt={dt}", out=str(dt)))
                    for dt in (0.2, 0.025))
    assert np.log(coarse / fine) / np.log(8) == approx(4, abs=0.2)


def test_a_kernel_file_is_read_once(ring, tmp_path):
    with h5py.File(tmp_path / "kernel.h5", "w") as file:
        file["distance"], file["weight"] = np.int32([-1, 0, 2]), [0, 0.8, 0]
    settings = [*DRIVEN, "kernel.file=kernel.h5", "grid.points=64", "time.dt=0.01"]
    ring(*settings, "time.wall_limit=1ms", status=75)
    (tmp_path / "kernel.h5").unlink()
    assert error_of(ring(*settings, "time.wall_limit=null"), list(KERNELS.values())[2]) < 1e-9


def test_a_kernel_file_may_be_packed_reversed_or_text(ring, nacre, tmp_path):
    with h5py.File(tmp_path / "packed.h5", "w") as file:
        file["distance"], file["weight"] = [2.0, 0, -1], np.int16([0, 80, 0])
        file["weight"].attrs["scale_factor"] = 0.01
    (tmp_path / "table.csv").write_text("distance,weight\n-1,0\n0,0.8\n2,0\n")
    for name in "packed.h5", "table.csv":
        run = ring(*DRIVEN, f"kernel.file={name}", "grid.points=64", "time.dt=0.01", out=name[:3])
        assert error_of(run, list(KERNELS.values())[2]) < 1e-9


def test_the_default_grid_resolves_a_narrow_kernel(ring):
    """Equal phases turn at minus the sine of the lag, times the kernel's integral."""
    results = ring("physics.length=400", "kernel={distances: [0, 0.25], weights: [4, 0]}",
                   "initial.state=uniform", "time.end=0.2").results
    assert results["phase_offset"] == approx(-0.2 * np.sin(LAG), rel=1e-4)


def test_equal_phases_turn_at_minus_the_sine_of_the_lag(ring):
    results = ring("initial.state=uniform", "grid.points=100", "time.end=250").results
    assert results["synchronous"] == 1
    assert results["coherent_frequency"] == approx(-np.sin(LAG), abs=1e-10)


@pytest.mark.parametrize("representation, tolerance", [("field", 0.002), ("oscillators", 0.02)])
def test_a_stationary_start_keeps_its_frequencies(ring, representation, tolerance):
    steady = ring("task=stationary", out="steady")
    run = ring(f"representation={representation}", "time.end=400")
    expected = steady.file("stationary.h5")["mean_frequency"].read().values
    assert np.abs(run.mean["mean_frequency"].read().values[::2] - expected).mean() < tolerance / 4
    assert run.results["order_mean"] == approx(steady.results["order"], abs=tolerance / 4)
    assert run.results["coherent_fraction"] == approx(steady.results["coherent_fraction"], abs=0.02)


def test_the_hump_grows_into_the_free_chimera(ring):
    results = ring("initial.state=hump", "time.end=1000").results
    assert results["coherent_frequency"] == approx(-0.799964, abs=0.001)


def test_a_start_from_another_run_keeps_its_lag_behind_the_force(ring, force):
    locked = force(0.025, -0.83)
    first = ring(*locked, "initial.state=locked", "time.end=33", out="first")
    same = ring(*locked, "initial.from=first", "time.end=0", out="same")
    assert state_of(same.snapshot()) == approx(state_of(first.snapshot()) * np.exp(0.83j * 33))
    other = ring(*locked, "initial.from=first", "representation=field", "grid.points=1000",
                 "time.end=0", out="other")
    for name in "order", "phase_offset":
        assert other.results[name] == approx(first.results[name], abs=0.01)


@pytest.mark.parametrize("settings, words", [
    (["physics.force_amplitude=0.1"], "needs a physics.force_frequency"),
    (["physics.force_frequency=-0.8"], "needs a physics.force_amplitude"),
    (["physics.force_start=3"], "no force to switch on"),
    (["time.dt=2"], "too long to follow the phases"),
    (["physics.length=100", "grid.points=50"], "give at least 100"),
    (["kernel.cosines=[1]", "kernel.file=ring.yaml"], "give one kernel"),
    (["kernel.cosines=[1]", "initial.state=stationary"], "only for the exponential kernel"),
    (["kernel.cosines=[0]"], "the integral of |G|"),
    (["kernel.distances=[0, 1]", "kernel.weights=[1]"], "give as many of each"),
    (["kernel.distances=[0, 1, 1]", "kernel.weights=[1, 1, 0]"], "distances must rise"),
    (["kernel.distances=[0, 3]", "kernel.weights=[1, 0]"], "half the ring"),
    (["kernel.file=ring.yaml"], "kernel.file"),
    (["kernel.file=absent.h5"], "absent.h5")])
def test_bad_input_is_refused(ring, nacre, settings, words):
    for command in "check", "run":
        assert words in nacre.error(command, "ring.yaml", "time.end=1", *settings)


def test_a_start_that_does_not_exist_is_refused(ring, nacre):
    assert "no chimera exists" in nacre.error("run", "ring.yaml", "time.end=1", "physics.length=3",
                                              "initial.state=stationary")
