"""Windows, verdicts and goals, against the heat equation's exact answers."""

import math
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

WARMING = [Path(__file__).with_name("warming.yaml")]
NOISY = [*WARMING, "physics.noise=0.5"]
COOLING = [*WARMING, "physics.source=0"]


def errors(results):
    return [name for name in results if name.endswith("_error")]


def log_of(heat, out="out"):
    return (heat.folder / out / "log.txt").read_text()


def test_a_run_cut_short_has_no_errors_and_is_told_how_long_it_needs(heat):
    short = heat.run(*WARMING, "time.end=5")
    assert short["settled"] == 0 and not errors(short)
    assert short["average_from"] == pytest.approx(2.6)
    assert "NOT settled" in log_of(heat) and "time.end=null" in log_of(heat)
    whole = heat.run(*WARMING, "time.end=null")
    assert whole["settled"] == 1 and "time_needed" not in whole
    assert 0.5 < short["time_needed"] / (whole["time"] - 5) < 2


def test_a_steady_state_stops_once_it_has_converged(heat):
    results = heat.run(*WARMING)
    assert results["settled"] == 1 and results["time"] < 20
    for name in "origin", "energy":
        assert abs(results[f"{name}_mean"] - 1) < 1.96 * results[f"{name}_error"] < 1e-3
    assert results["mean_at_origin"] == pytest.approx(results["origin_mean"], 1e-13)
    assert abs(results["mean_at_origin"] - 1) < 1.96 * results["mean_at_origin_error"] < 2e-3
    assert "finished already" in heat("run", *WARMING, "-o", "out").stdout


def test_a_flow_that_dies_away_stops(heat):
    results = heat.run(*COOLING, "initial.modes=[{k: 0}]", "time.accuracy_of=energy")
    assert results["settled"] == 1 and results["time"] < 25
    assert 0 < results["origin_mean"] <= results["origin_error"] < 1e-4


def test_a_store_that_hardly_changes_but_takes_the_whole_source_is_not_settled(heat):
    results = heat.run(*WARMING, "physics.cooling_time=.inf", "physics.noise=5", "time.end=60",
                       "initial.modes=[{k: 0, amplitude: 1e5}]", "time.average_from=0")
    assert results["settled"] == 0 and results["origin_mean"] == pytest.approx(1e5, 1e-3)


def test_a_model_can_deny_that_it_has_settled(heat):
    assert heat.run(*WARMING, "physics.quiet_until=40", "time.end=30")["settled"] == 0
    assert "it is too quiet" in log_of(heat)
    assert 40 <= heat.run(*WARMING, "physics.quiet_until=40", "time.end=null")["time"] < 43


def test_a_given_window_that_holds_the_transient_is_not_settled(heat):
    case = [*NOISY, "initial.modes=[{k: 0, amplitude: 30}]", "time.end=300"]
    assert heat.run(*case, "time.average_from=0")["settled"] == 0
    found = heat.run(*case, "time.average_from=auto")
    assert found["settled"] == 1 and 5 < found["average_from"] < 100
    half = heat.run(*case, "time.average_from=half")
    assert half["settled"] == 1 and half["average_from"] == pytest.approx(150)


def test_a_noisy_run_goes_on_to_the_accuracy_asked_for(heat, assert_same_run):
    usual = heat.run(*NOISY)
    assert 0.012 < 1.96 * usual["origin_error"] / usual["origin_mean"] <= 0.02
    finer = heat.run(*NOISY, "time.accuracy=0.007")
    assert 1.96 * finer["origin_error"] / finer["origin_mean"] <= 0.007
    assert abs(finer["origin_mean"] - 1) < 3 * finer["origin_error"]
    # The slowest mode, of rate 1 and noise s^2 = 0.25 / (2 pi), gives var(mean) = s^2 / T.
    exact = math.sqrt(0.25 / (2 * math.pi) / (finer["time"] - finer["average_from"]))
    assert finer["origin_error"] == pytest.approx(exact, 0.35)
    heat.run(*NOISY, "time.accuracy=0.007", out="unbroken")
    assert_same_run("out", "unbroken")


def test_an_end_caps_the_accuracy(heat):
    results = heat.run(*NOISY, "time.accuracy=0.002", "time.end=300")
    assert (results["time"], results["settled"]) == (300, 1) and results["time_needed"] > 1e4
    assert "the error of origin is" in log_of(heat)


@pytest.mark.parametrize("name, key, half_width", [
    ("energy_mean", "accuracy=0.02", 0.0206), ("variance", "tolerance=0.01", 0.01),
    ("mean_at_origin", "tolerance=0.012", 0.012)])
def test_a_named_result_sets_the_end(heat, name, key, half_width):
    results = heat.run(*NOISY, f"time.accuracy_of={name}", f"time.{key}", ranks=2)
    assert half_width / 2 < 1.96 * results[name.removesuffix("_mean") + "_error"] <= half_width


@pytest.mark.parametrize("overrides, words", [
    (["time.accuracy_of=orign"], "did you mean origin?"),
    (["time.tolerance=1"], "name it in time.accuracy_of"),
    (["physics.source=0", "time.end=1", "time.accuracy=0.1"], "name it in time.accuracy_of"),
    (["physics.source=0"], "time.end: is missing")])
def test_a_goal_that_cannot_be_met_is_refused(heat, overrides, words):
    assert words in heat.error("run", *WARMING, *overrides)


@pytest.mark.parametrize("extra", [[], ["physics.period=0.777"], ["grid.halve_at=1000"]])
def test_a_run_with_no_end_resumes_exactly_from_any_step(heat, assert_same_run, extra):
    last = int(heat.run(*NOISY, *extra, out="unbroken")["steps"])
    for steps in 7, 1000, last - 33, last:
        heat.run(*NOISY, *extra, f"time.steps={steps}")
    shutil.copytree(heat.folder / "out", heat.folder / "other")
    heat.run(*NOISY, *extra, "time.steps=null")
    assert_same_run("out", "unbroken")
    shutil.copy(heat.folder / "other/checkpoint.previous.h5", heat.folder / "other/checkpoint.h5")
    heat.run(*NOISY, *extra, "time.steps=null", out="other", ranks=3)
    assert_same_run("other", "unbroken", 1e-12)


def test_averages_do_not_depend_on_the_output(heat):
    results = [heat.run(*NOISY, f"output.series_every={every}", out=every)
               for every in ["auto", "0.03", "50"]]
    assert results[0] == results[1] == results[2]


@pytest.mark.parametrize("period, end", [(0.2, 30), (0.777, 30), (16, 31.9)])
def test_averages_cover_whole_periods(heat, period, end):
    """The first period is just the ten steps between rows of the series."""
    results = heat.run(*COOLING, f"physics.period={period}", f"time.end={end}")
    amplitude = 1 / abs((np.exp(2j * np.pi * 0.02 / period) - 1) / 0.02 + 1)
    assert results["energy_mean"] == pytest.approx(amplitude**2 / 2, 1e-4)
    assert max(abs(results["origin_mean"]), abs(results["mean_at_origin"])) < 1e-5 * amplitude
    periods = (end - results["average_from"]) / period
    assert periods == pytest.approx(round(periods)) and (periods > 4 or not results["settled"])


def test_a_periodic_flow_stops_once_it_has_converged(heat):
    results = heat.run(*WARMING, "physics.period=0.777")
    assert results["time"] < 30 and results["origin_mean"] == pytest.approx(1, 1e-3)


def test_a_model_can_reshape_its_averages_or_restart_them(heat):
    case = [*NOISY, "time.end=200", "time.average_from=20"]
    heat.run(*case, out="plain")
    heat.run(*case, "grid.halve_at=4000", out="kept", ranks=2)
    plain = heat.arrays("plain/mean.h5")["u"]
    np.testing.assert_allclose(heat.arrays("kept/mean.h5")["u"], plain[::2], 1e-13)
    restarted = heat.run(*case, "grid.halve_at=4000", "grid.keep_sums=false")
    later = heat.run(*case[:-1], "time.average_from=80", out="later")
    assert restarted["average_from"] == pytest.approx(80)
    assert restarted["origin_mean"] == pytest.approx(later["origin_mean"], 1e-13)
    with h5py.File(heat.folder / "out/mean.h5") as file:
        np.testing.assert_allclose(file["u"], heat.arrays("later/mean.h5")["u"][::2], 1e-13)


def test_the_members_of_a_chain_each_find_their_own_end(heat):
    heat("run", *WARMING, "sweep={chain: true, product: {physics.source: [1, 1, 3]}}", "-o", "out")
    members = [heat.summary(folder)["results"] for folder in sorted(heat.folder.glob("out/*/"))]
    assert [member["origin_mean"] for member in members] == pytest.approx([1, 1, 3], 1e-3)
    assert members[1]["time"] < members[0]["time"]
    assert "settled" in heat("status", "out").stdout


@pytest.mark.verify
def test_the_errors_of_derived_results_cover_their_truth(heat):
    seeds = 120
    heat("run", *NOISY, "time={end: 150, dt: 0.05}", f"sweep.product.seed={[*range(seeds)]}",
         "-o", "out")
    members = [heat.summary(folder)["results"] for folder in heat.folder.glob("out/*/")]
    settled = [member for member in members if member["settled"]]
    assert len(settled) > 0.8 * seeds
    dx = 2 * math.pi / 6
    rates = 1 + 20 * np.sin(np.arange(6) * dx / 2) ** 2 / dx**2
    variance = np.mean(0.25 / dx / (rates * (2 - 0.05 * rates)))
    for name, truth in ("mean_at_origin", 1), ("variance", variance):
        covered = np.mean([abs(m[name] - truth) < 1.96 * m[f"{name}_error"] for m in settled])
        assert 0.9 <= covered < 1
