"""Speeds from the eigenproblem and from runs, against each other and independent values."""

import signal

import numpy as np
import pytest
from matplotlib.figure import Figure
from pytest import approx
from scipy.linalg import eigvals
from scipy.optimize import minimize_scalar

from nacre_plot import page
from nacre_plot.models import figures_of

TURN = 2 * np.pi
CELLS = {"flow": "cellular", "peclet": 1 / 0.003}


def draw(source, *names):
    for name in names:
        page.fill(Figure(), figures_of(source)[name](source))


def test_the_shear_table_and_its_gains(front):
    sweep = front("task=speed", "speed.gain=true", "sweep.product.physics.damkohler=[1,10,1000]",
                  peclet=100, compressibility=0.5)
    table = [(1.048377, 1.072036), (1.553016, 1.608929), (7.299637, 7.709694)]
    for run, (plain, compressed) in zip(sweep.runs, table, strict=True):
        assert run.results["incompressible_speed"] == approx(plain, abs=1e-6)
        assert run.results["speed"] == approx(compressed, abs=1e-6)
        assert run.results["gain"] == approx(100 * (compressed / plain - 1), abs=2e-4)
    draw(sweep, "overview")


@pytest.mark.parametrize("compressibility, dense, speed", [
    (0, "center", 0.382962), (0.5, "center", 0.381431), (0.5, "rim", 0.381829)])
def test_the_cellular_table(front, compressibility, dense, speed):
    run = front("task=speed", damkohler=1, compressibility=compressibility, dense=dense, **CELLS)
    assert run.results["speed"] == approx(speed, abs=1e-6)


def test_the_shipped_speed_on_any_ranks(shipped):
    one = shipped("speed", "grid.points_per_unit=112")
    two = shipped("speed", "grid.points_per_unit=112", ranks=2, out="two")
    assert two.results["speed"] == approx(one.results["speed"], rel=1e-9)
    modes = [run.file("mode.h5")["mode"].read().values for run in (one, two)]
    assert modes[0].max() == approx(1) and np.abs(modes[0] - modes[1]).max() < 1e-5
    draw(one, "overview")


def test_a_given_grid_is_reached_by_way_of_coarser_ones(front, tmp_path):
    given = front("task=speed", "grid.points_per_unit=101", peclet=100, damkohler=10).results
    assert given["points_per_unit"] == 101 and given["speed"] == approx(1.553016, abs=1e-6)
    assert "48 points per unit" in (tmp_path / "out/log.txt").read_text()


def test_a_very_short_density_wave_acts_by_its_means(front):
    """The reaction then has the mean of rho squared. The operator is extremely stiff."""
    short = front("task=speed", compressibility=0.5, wavelength=0.005).results
    mean = front("task=speed", damkohler=4 * (1 + 0.5**2 / 2), out="mean").results
    assert short["speed"] == approx(mean["speed"], rel=1e-4)


def fourier_operator(density, flux_x, flux_y, period, peclet, damkohler, size):
    """The linearised equation as a dense matrix for each k, by Fourier collocation."""
    x, y = np.meshgrid(period * np.arange(size) / size, np.arange(size) / size, indexing="ij")
    waves = 1j * TURN * np.fft.fftfreq(size, 1 / size)[:, None]
    slope = np.fft.ifft(waves * np.fft.fft(np.eye(size), axis=0), axis=0).real
    along, across = np.kron(slope / period, np.eye(size)), np.kron(np.eye(size), slope)
    rho, mx, my = ((f(x, y) + 0 * x).reshape(-1, 1) for f in (density, flux_x, flux_y))

    def matrix(k):
        shifted = along - k * np.eye(size**2)
        return ((shifted @ shifted + across @ across) / peclet - mx * shifted - my * across
                + damkohler * rho**2 * np.eye(size**2)) / rho

    return matrix


def test_a_lopsided_flow_against_a_fourier_code(front, flow_file):
    def density(x, y):
        return 1.5 + 0.4 * np.sin(np.pi * x + 1) + 0.3 * np.cos(TURN * y + np.pi * x)

    flow_file(density, lambda x, y: (np.sin(TURN * y + np.pi * x) + np.cos(TURN * y)) / TURN,
              x=np.arange(12) / 6)
    matrix = fourier_operator(
        density, lambda x, y: np.cos(TURN * y + np.pi * x) - np.sin(TURN * y),
        lambda x, y: -np.cos(TURN * y + np.pi * x) / 2, 2, peclet=4, damkohler=1, size=15)
    best = minimize_scalar(lambda k: eigvals(matrix(k)).real.max() / k, bracket=(2, 3), tol=1e-4)
    physics = {"flow_file": "flow.h5", "wavelength": 2, "peclet": 4, "damkohler": 1}
    direct = front("task=speed", **physics)
    assert direct.results["speed"] == approx(best.fun, rel=2e-6)
    assert direct.results["decay_rate"] == approx(best.x, rel=1e-3)

    mode = direct.file("mode.h5")["mode"].read()
    rows = len(mode.axes["x"])
    values, vectors = np.linalg.eig(matrix(direct.results["decay_rate"]))
    waves = np.fft.fft(vectors[:, values.real.argmax()].real.reshape(15, 15)[:, 0])
    along_x = (np.exp(1j * TURN * np.outer(np.arange(rows) / rows, np.fft.fftfreq(15, 1 / 15)))
               @ waves).real
    assert mode.values[:, 0] / mode.values[0, 0] == approx(along_x / along_x[0], rel=1e-4)

    run = front("time.end=25", "grid.points_per_unit=16", out="run", **physics).results
    assert abs(run["speed"] - best.fun) < min(run["speed_error"], 1e-3 * best.fun)
    assert run["burning_rate_mean"] == approx(1.5 * best.fun, rel=0.03)


def test_still_fluid_has_fishers_speed(front, flow_file):
    flow_file(lambda x, y: 1, lambda x, y: 0)
    results = front("task=speed", flow_file="flow.h5").results
    assert results["speed"] == approx(2 * np.sqrt(4 / 20), rel=1e-7)
    assert results["decay_rate"] == approx(np.sqrt(4 * 20), rel=1e-3)


@pytest.mark.parametrize("physics", [
    {}, {"compressibility": 0.6, "wavelength": 0.7},
    {"flow": "cellular", "compressibility": 0.5, "dense": "rim"}])
def test_runs_agree_with_the_eigenvalue(front, physics):
    direct = front("task=speed", out="direct", **physics).results["speed"]
    for end in 6, 10, 20:
        run = front(f"time.end={end}", **physics)
        assert abs(run.results["speed"] - direct) < run.results["speed_error"]
    assert run.results["speed_error"] < 1e-3 * direct
    draw(run, "overview")


def test_the_mean_burning_rate_has_no_error_that_misses_its_limit(front):
    """It approaches the speed as 1/t, which soon looks level beside the pulsing."""
    physics = {"compressibility": 0.6, "wavelength": 0.7}
    direct = front("task=speed", out="direct", **physics).results["speed"]
    assert not front("time.end=8", "grid.points_per_unit=20", **physics).results["settled"]
    for end in 16, 32, 64:
        results = front(f"time.end={end}", "grid.points_per_unit=20", **physics).results
        if results["settled"]:
            assert abs(results["burning_rate_mean"] - direct) < 1.96 * results["burning_rate_error"]
    assert results["settled"] and results["burning_rate_error"] < 0.01 * direct


def test_a_wide_start_sets_its_own_speed(front, flow_file):
    flow_file(lambda x, y: 1, lambda x, y: 0)
    results = front("initial.width=0.5", "time.end=6", flow_file="flow.h5", damkohler=8).results
    decay = 2 / 0.5
    assert results["burning_rate"] == approx(decay / 20 + 8 / decay, rel=1e-6)


@pytest.mark.parametrize("end, physics", [
    (2, {}), (3, {"peclet": 300, "damkohler": 5}), (12, {"peclet": 1000, "damkohler": 1})])
def test_a_front_that_is_still_forming_gives_no_speed(front, end, physics):
    assert "speed" not in front(f"time.end={end}", **physics).results


def test_a_tail_from_a_slower_reaction_does_not_pass_for_the_speed(front):
    """It pulls the front faster than its own would, until it is used up."""
    direct = front("task=speed", out="direct").results["speed"]
    front("time.end=40", "grid.points_per_unit=16", damkohler=0.5, out="slow")
    start = "initial.from=slow", "grid.points_per_unit=16"
    early = front(*start, "time.end=6").results
    assert "speed" not in early and early["burning_rate"] > 1.1 * direct
    late = front(*start, "time.end=100").results
    assert abs(late["speed"] - direct) < late["speed_error"]


def test_strong_compression_over_a_long_wave(front):
    physics = {"peclet": 100, "damkohler": 1000, "compressibility": 0.9}
    speeds = [front("task=speed", out=f"{wavelength}", wavelength=wavelength, **physics)
              .results["speed"] for wavelength in (1, 3)]
    assert speeds[0] == approx(speeds[1], rel=1e-4)  # The tail is far shorter than either wave.


def test_the_gain_over_a_long_wave_on_two_ranks(front):
    results = front("task=speed", "speed.gain=true", compressibility=0.5, wavelength=12,
                    ranks=2).results
    plain = front("task=speed", out="plain").results["speed"]
    assert results["incompressible_speed"] == approx(plain, rel=2e-6)
    assert 1 < results["gain"] < 6


def test_a_signal_stops_the_search(nacre, front, tmp_path):
    process = nacre.start("run", "front.yaml", "task=speed", "physics.flow=cellular",
                          "physics.peclet=1e5", "-o", "out")
    process.wait_until((tmp_path / "out/log.txt").exists)
    process.send_signal(signal.SIGTERM)
    process.finish(75)
    assert nacre.summary()["results"] == {} and (tmp_path / "out/progress.h5").exists()


@pytest.mark.parametrize("ranks", [(1,), (1, 2)])
def test_short_jobs_find_the_same_speed(nacre, front, ranks):
    case = ["task=speed", "speed.gain=true", "grid.points_per_unit=160", "physics.flow=cellular",
            "physics.compressibility=0.5", "physics.peclet=300"]
    whole = nacre.run("front.yaml", *case, out="whole")
    assert nacre.run_in_short_jobs("front.yaml", *case, ranks=ranks) > 1
    exact = len(ranks) == 1  # Sums over other ranks round differently.
    for name in "speed", "incompressible_speed":
        assert nacre.summary()["results"][name] == approx(whole[name], rel=0 if exact else 1e-8)
    assert nacre.arrays("out/mode.h5")["mode"] == approx(nacre.arrays("whole/mode.h5")["mode"],
                                                         abs=0 if exact else 1e-5)


@pytest.mark.verify
@pytest.mark.parametrize("end, physics", [
    (100, {"peclet": 100, "damkohler": 1}),
    (12, {"peclet": 100, "damkohler": 10, "compressibility": 0.5}),
    (3.5, {"peclet": 100, "damkohler": 100, "compressibility": 0.5}),
    (100, {**CELLS, "damkohler": 1, "compressibility": 0.5})])
def test_the_papers_fronts_reach_the_eigenvalue_by_default(front, end, physics):
    direct = front("task=speed", out="direct", **physics).results["speed"]
    results = front(f"time.end={end}", **physics).results
    assert abs(results["speed"] - direct) < results["speed_error"] < 1e-3 * direct


@pytest.mark.verify
def test_a_speed_lies_within_its_error_wherever_a_run_ends(front):
    random, misses = np.random.default_rng(5), []
    for k in range(30):
        physics = {"peclet": 10**random.uniform(0.7, 2), "damkohler": 10**random.uniform(0, 1),
                   "compressibility": random.choice([0, 0.3, 0.6]),
                   "flow": random.choice(["shear", "cellular"])}
        direct = front("task=speed", out=f"direct{k}", **physics).results["speed"]
        for age in 12, 20, 30, 45, 70, 100:
            results = front(f"time.end={age / physics['damkohler']}", out=f"{k}", **physics).results
            if "speed" in results:
                misses.append(abs(results["speed"] - direct) / results["speed_error"])
    print(len(misses), np.percentile(misses, [50, 95, 100]))
    assert len(misses) >= 100 and np.percentile(misses, 95) < 1 and np.median(misses) > 0.03


@pytest.mark.verify
def test_the_papers_shear_gain_is_quadratic_and_under_six_per_cent(shipped):
    sweep = shipped("paper-shear")
    gains = np.reshape([run.results["gain"] for run in sweep.runs], (7, 5))
    assert (np.diff(gains, axis=0) > 0).all() and gains.max() < 6
    assert gains[:, 1] / gains[:, 0] == approx(4, rel=0.02)
