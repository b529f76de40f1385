"""Database Monte Carlo, through the commands. test_coverage.c checks the error bars."""

import re
from pathlib import Path

import h5py
import numpy as np
import pytest

INPUT = Path(__file__).parents[2] / "input/tdgl"
OBSERVABLES = ["point_magnetization", "magnetization", "time_averaged_magnetization", "mean_square"]
FRESH_STREAMS = 2**62


@pytest.fixture
def stored(tdgl):
    tdgl.run(*tdgl.database(), out="database")
    return tdgl.arrays("database/database.h5")


def assert_path(tdgl, arrays, row, column, stream, out):
    _, record = tdgl.plain_path(stream, out, arrays["theta"][column])
    assert {name: arrays[name][row, column] for name in record} == pytest.approx(record, abs=5e-6)


def test_a_database_holds_each_path_at_each_theta(tdgl, stored):
    results = tdgl.nacre.summary("database")["results"]
    for column in 0, 1:
        for path in 0, 59:
            assert_path(tdgl, stored, path, column, path, "database")
        for name in OBSERVABLES:
            values, prefix = stored[name][:, column], f"control_{column}_{name}"
            assert results[prefix] == pytest.approx(values.mean())
            assert results[f"{prefix}_standard_error"] == pytest.approx(values.std() / 59**0.5)


@pytest.mark.parametrize("sampling", ["resample", "fresh"])
@pytest.mark.parametrize("controls", [[1.5], [1.5, 0.5]])
def test_an_estimate_is_the_regression_on_the_same_noise(tdgl, stored, sampling, controls):
    results = tdgl.run(*tdgl.estimate(f"sampling={sampling}", f"controls={controls}"))
    samples = tdgl.arrays("out/paths.h5")
    assert len(set(samples["path"])) == 20 and list(samples["theta"]) == [0.9, *controls]
    stream = int(samples["path"][-1]) + FRESH_STREAMS * (sampling == "fresh")
    for column in range(1 + len(controls)):
        assert_path(tdgl, samples, -1, column, stream, "out")
    for name in OBSERVABLES:
        y, x = samples[name][:, 0], samples[name][:, 1:]
        known = stored[name][:, [[0.5, 1.5].index(theta) for theta in controls]]
        fit, (residual,), *_ = np.linalg.lstsq(np.c_[np.ones(20), x - known.mean(0)], y, rcond=None)
        assert results[name] == pytest.approx(fit[0], abs=1e-10)
        assert results[f"{name}_variance_reduction"] == pytest.approx(
            y.var(ddof=1) / residual * (19 - len(controls)))
        assert samples[f"{name}_variance_reduction"][0] == pytest.approx(
            18 / 19 / (1 - np.corrcoef(y, x[:, 0])[0, 1]**2))
        of_database = (known @ fit[1:]).std() / 59**0.5
        assert of_database < results[f"{name}_standard_error"] < 1.2 * of_database
        assert results[f"{name}_low"] < results[name] < results[f"{name}_high"]
        assert results[f"plain_{name}"] == pytest.approx(y.mean())


def test_at_a_control_the_estimate_is_the_database(tdgl, stored):
    results = tdgl.run(*tdgl.estimate("physics.theta=1.5", "seed=8"))
    known = tdgl.nacre.summary("database")["results"]
    for name in "magnetization", "magnetization_standard_error":
        assert results[name] == pytest.approx(known[f"control_1_{name}"], abs=1e-12)
    assert "magnetization_variance_reduction" not in results  # It is infinite.


@pytest.mark.parametrize("task, file", [
    (lambda tdgl: tdgl.database(), "database.h5"), (lambda tdgl: tdgl.estimate(), "paths.h5"),
    (lambda tdgl: tdgl.estimate("sampling=fresh"), "paths.h5")])
def test_no_bit_depends_on_batches_ranks_or_stops(tdgl, stored, task, file):
    case = task(tdgl)
    unbroken = tdgl.run(*case, out="unbroken")
    case.append("batch=7")
    tdgl.run(*case, "time.wall_limit=1ms", ranks=3, status=75)
    tdgl.kill(*case, after_step=40)  # In the second batch.
    results = tdgl.run(*case, "output.checkpoint_every=30m", ranks=2)
    for name in "time", "steps":  # Of all the batches.
        del results[name], unbroken[name]
    assert results == unbroken
    np.testing.assert_equal(tdgl.arrays(f"out/{file}"), tdgl.arrays(f"unbroken/{file}"))


def test_a_database_of_lattices_split_over_ranks(tdgl):
    case = tdgl.database("grid.nx=101", "grid.ny=200", "paths=18", "batch=1")
    tdgl.run(*case, out="one")
    tdgl.run(*case, ranks=2)
    np.testing.assert_equal(tdgl.arrays("out/database.h5"), tdgl.arrays("one/database.h5"))
    assert_path(tdgl, tdgl.arrays("out/database.h5"), 17, 1, 17, "out")


def test_a_database_grows_from_a_smaller_one(tdgl, stored):
    tdgl.run(*tdgl.database("paths=25"), out="small")
    assert tdgl.run(*tdgl.database("initial.from=small"))["paths_done"] == 60
    np.testing.assert_equal(tdgl.arrays("out/database.h5"), stored)
    assert "seed = 8: differs" in tdgl.refusal(*tdgl.database("initial.from=small", "seed=8"))


def test_an_estimate_must_match_its_database(tdgl, stored):
    for override, cause in [
            ("grid.nx=14", "where it is 13"), ("physics.chi=1", "where it is 0.7"),
            ("time.dt=0.01", "where it is 0.02"), ("time.end=1", "37 steps to time 0.74"),
            ("initial.value=1", "where it is 0.4"), ("paths=61", "more than the database's 60"),
            ("controls=[1]", "no theta 1, only [0.5, 1.5]"), ("controls=[0.5, 0.5]", "0.5 twice"),
            ("paths=5", "too few for an error bar"), ("time.end=0.75", "a whole number"),
            ("database=database/checkpoint.h5", "is a checkpoint"),
            ("database=.", "has no database.h5")]:
        assert cause in tdgl.refusal(*tdgl.estimate(override))
    missing = tdgl.nacre("run", INPUT / "estimate.yaml", "database=missing", status=2)
    assert missing.stderr.count("\n") == 1 and "No such file" in missing.stderr


def test_an_estimate_plans_for_its_database(tdgl, stored):
    tdgl.run(*tdgl.database("paths=5060"), out="large")
    plans = [tdgl.nacre("check", Path(__file__).with_name("small.yaml"), "task=estimate",
                        "controls=[0.5]", "paths=20", f"database={name}").stdout
             for name in ("database", "large")]
    small, large = (int(re.search(r"\((\d+) bytes", plan)[1]) for plan in plans)
    assert large - small >= 5000 * 2 * len(OBSERVABLES) * 8


def test_unfinished_damaged_and_swapped_databases_are_refused(tdgl, stored):
    folder = tdgl.nacre.folder
    tdgl.run(*tdgl.estimate("time.wall_limit=1ms"), status=75)
    (folder / "database").rename(folder / "first")
    tdgl.run(*tdgl.database("seed=8", "time.wall_limit=1ms"), out="database", status=75)
    assert "unfinished" in tdgl.error(*tdgl.estimate())
    tdgl.run(*tdgl.database("seed=8", "time.wall_limit=null"), out="database")
    assert "put it back" in tdgl.error(*tdgl.estimate(), out="out")
    with h5py.File(folder / "first/database.h5", "r+") as file:
        file["magnetization"][3, 0] += 1
    assert "damaged" in tdgl.error(*tdgl.estimate("database=first"))


@pytest.mark.verify
def test_the_reference_table(nacre):
    """The table is from 4000 other paths, and its reductions are good to 5%."""
    nacre.run(INPUT / "database.yaml", "paths=4000", out="database", ranks=2)
    for theta, final, average, reductions in [(1.0, 0.0145, 0.1651, [4.1, 1.9, 4.2]),
                                              (1.265, 0.5221, 0.5921, [9.8, 6.7, 22.4])]:
        results = nacre.run(INPUT / "estimate.yaml", "database=database", "paths=4000",
                            f"physics.theta={theta}", "expect=null", out=f"at{theta}", ranks=2)
        for name, value in ("magnetization", final), ("time_averaged_magnetization", average):
            assert abs(results[name] - value) < 3 * 2**0.5 * results[f"{name}_standard_error"]
        name = "time_averaged_magnetization_variance_reduction"
        with h5py.File(nacre.folder / f"at{theta}/paths.h5") as file:
            assert [*file[name], results[name]] == pytest.approx(reductions, rel=3 * 2**0.5 * 0.05)
