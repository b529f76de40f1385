"""One run from start to finish, against the heat equation's exact answers."""

import math
import os
import pty
import subprocess

import h5py
import numpy as np
import pytest
import xarray
import yaml

CLEAN = ["physics.noise=0", "time.scheme=euler"]
DX = 2 * math.pi / 24


def exact(x, steps, dt):
    """ring.yaml without noise, after `steps` equal steps."""
    return sum(amplitude * (1 - 2 * dt * math.sin(k * DX / 2) ** 2 / DX**2) ** steps * np.cos(k * x)
               for k, amplitude in [(1, 0.75), (3, 1)])


@pytest.mark.parametrize("ranks", [1, 5])
def test_every_output_is_the_exact_solution(heat, ranks):
    results = heat.run("ring.yaml", *CLEAN, "time.dt=0.01", "time.end=2.05", "output.pieces=true",
                       "output.snapshot_every=1", ranks=ranks)
    out, x = heat.folder / "out", np.arange(24) * DX
    steps = np.array([*range(0, 201, 10), 205])
    fields = np.array([exact(x, n, 0.01) for n in steps])
    late = steps >= 102.5
    weights = np.convolve(np.diff(steps[late]), [0.5, 0.5]) / 95

    sampled = xarray.load_dataset(out / "series.h5", engine="h5netcdf")
    assert list(sampled.step) == list(steps) and sampled.time[-1] == 2.05
    np.testing.assert_allclose(sampled.energy, (fields**2).mean(axis=1), 1e-12)
    assert sampled.energy.dims == ("time",) and sampled.energy.long_name == "mean of u^2"
    assert results["origin"] == pytest.approx(fields[-1, 0], 1e-12)
    assert results["origin_mean"] == pytest.approx(weights @ fields[late, 0], 1e-12)

    mean = xarray.load_dataset(out / "mean.h5", engine="h5netcdf")
    np.testing.assert_allclose(mean.u, weights @ fields[late], atol=1e-13)
    assert mean.average_from == pytest.approx(1.1)

    snapshots = sorted((out / "snapshots").iterdir())
    assert [int(path.stem) for path in snapshots] == [0, 100, 200, 205]
    for path in snapshots:
        snapshot = xarray.load_dataset(path, engine="h5netcdf")
        np.testing.assert_allclose(snapshot.u, exact(snapshot.x, int(path.stem), 0.01), atol=1e-13)
        assert (snapshot.u.units, snapshot.x.units, snapshot.format_version) == ("K", "m", 2)
        assert snapshot.case == (out / "case.yaml").read_text() and snapshot.nacre_version

    timing = heat.summary()["timing"]
    assert heat.summary()["status"] == "finished" and timing["ranks"] == ranks
    for name in "seconds_per_step", "startup_seconds", "output_seconds", "peak_memory_bytes":
        assert timing[name] > 0


def test_noise_depends_on_the_seed_and_not_on_the_ranks(heat, assert_same_run):
    one = heat.run("ring.yaml", out="1")
    heat.run("ring.yaml", out="3", ranks=3)
    assert_same_run("1", "3", 1e-13)
    assert heat.run("ring.yaml", "seed=2")["origin"] != one["origin"]


def test_output_does_not_change_the_steps(heat):
    plain = heat.run("ring.yaml", out="plain")
    busy = heat.run("ring.yaml", "output={series_every: 0.37, snapshot_every: 3.1}")
    assert (busy["steps"], busy["energy"], busy["time"]) == (plain["steps"], plain["energy"], 8)
    times = heat.arrays("out/series.h5")["time"]
    assert list(np.floor(times[:-1] / 0.37)) == list(range(22))


def test_steps_end_a_run_and_set_the_second_half(heat):
    results = heat.run("ring.yaml", "time.steps=40")
    sampled = heat.arrays("out/series.h5")
    assert list(sampled["step"]) == [0, 10, 20, 30, 40] and results["time"] < 8
    t, u = sampled["time"][2:], sampled["origin"][2:]
    assert results["origin_mean"] == pytest.approx(np.diff(t) @ (u[1:] + u[:-1]) / 2 / np.ptp(t))


def test_the_resolved_case_reruns_and_check_prints_it(heat, assert_same_run):
    heat("run", "ring.yaml", "grid.points=null", "physics.cooling_time=1e6")
    text = (heat.folder / "ring/case.yaml").read_text()
    case = yaml.safe_load(text)
    assert (case["grid"]["points"], case["physics"]["cooling_time"], case["seed"]) == (24, 1e6, 1)
    heat.run("ring/case.yaml")
    assert_same_run("ring", "out")
    printed = heat("check", "ring/case.yaml", "--ranks", 5, ranks=2).stdout
    assert printed.startswith(text) and printed.count("# points per rank: 5\n") == 1


def test_a_missed_expect_fails_the_run_until_it_is_mended(heat):
    arguments = ["run", "ring.yaml", *CLEAN, "time.dt=0.01", "-o", "out"]
    right = exact(0, 800, 0.01)
    message = heat.error(*arguments, f"expect.origin={{value: {right + 1e-6}, tolerance: 1e-7}}",
                         status=1, ranks=2)
    assert "origin" in message and heat.summary()["status"] == "failed"
    assert "pass: origin" in heat(*arguments, "expect.origin.tolerance=2e-6").stdout
    assert heat.summary()["status"] == "finished"
    assert heat.summary()["timing"]["seconds_per_step"] > 0


def test_a_task_that_does_not_evolve_leaves_spare_ranks_idle(heat):
    (heat.folder / "rates.yaml").write_text(
        "model: heat\ntask: rates\nphysics.diffusivity: 2\nrates: {wavenumbers: [1, 3, 2]}\n")
    assert "2 idle" in heat("run", "rates.yaml", ranks=3).stdout
    assert heat.summary("rates")["results"] == {"fastest_rate": 18}
    with h5py.File(heat.folder / "rates/rates.h5") as file:
        assert list(file["rate"]) == [2, 18, 8]
    assert "finished already" in heat("run", "rates.yaml").stdout
    assert "physics.diffusivity" in heat.error("run", "rates.yaml", "physics.diffusivity=3")
    assert "before any new work could be kept" in heat.error(
        "run", "rates.yaml", "time.wall_limit=1ms", "-o", "out", status=1)
    assert heat.summary()["status"] == "stopped"


def test_a_model_reads_a_users_file(heat):
    with h5py.File(heat.folder / "my profile.h5", "w") as file:
        file.create_dataset("u", data=np.arange(24, dtype=">i4") + 5, compression="gzip")
    with h5py.File(heat.folder / "words.h5", "w") as file:
        file["u"] = ["a", "b"]
    base = ["ring.yaml", "time.steps=0", "initial.modes=[]"]
    for path, cause in [("words.h5", "as numbers"), ("ring.yaml", "not an HDF5 file"),
                        ("absent.h5", "No such file")]:
        assert cause in heat.error("run", *base, f"initial.profile={path}", "-o", "out", ranks=2)
    assert heat.run(*base, "initial.profile=my profile.h5", ranks=2)["origin"] == 5


def test_petsc_options_pass_through(heat):
    log = heat("run", "-log_view", "ring.yaml", "time.end=1", "-ksp_misspelt", "3").stdout
    events = log[log.index("Event Stage 0"):]
    assert "\ndiagnostics " in events and "\noutput " in events and "-ksp_misspelt" in log


@pytest.mark.parametrize("ranks", [1, 2])
def test_progress_is_a_bar_on_a_terminal_and_lines_elsewhere(heat, ranks):
    log = heat("run", "ring.yaml", ranks=ranks).stdout
    assert "%  step 1 " in log and "\033" not in log
    assert (heat.folder / "ring/log.txt").read_text() == log
    reader, terminal = pty.openpty()
    subprocess.run([*heat.launcher(ranks), heat.path, "run", "ring.yaml", "-o", "out"], check=True,
                   cwd=heat.folder, env=heat.environment, stdin=subprocess.DEVNULL, stdout=terminal,
                   stderr=terminal)
    os.close(terminal)
    with open(reader, "rb") as screen:
        assert any(b"\r[" in line for line in screen)
    assert "\033" not in (heat.folder / "out/log.txt").read_text()


def test_help_and_version(heat):
    text = heat("help", "heat").stdout
    for part in ["physics.cooling_time", "(0, inf]; default .inf", "euler or wobbly", "amplitude",
                 "output.checkpoint_every", "sweep.chain", "for tasks: rates"]:
        assert part in text
    assert "nacre status" in heat("--help").stdout
    assert "give heat" in heat.error("help", "haet")
    assert "did you mean status" in heat.error("stauts")
    for part in "vector width", "Open MPI", "PETSc", "HDF5", "FFTW":
        assert part in heat("--version").stdout
