"""Stopping, resuming and extending: nothing is lost, and nothing changes."""

import os
import shutil
import signal
import time
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest
import yaml

SLOW = "output.pause=0.2s"  # Far too slow to finish by itself before it is told to stop.
FAST = "output.pause=0s"
WINDOW = ["time.end=80", "time.average_from=0"]


def begun(heat, out="out"):
    return (heat.folder / out / "series.h5").exists


def files(folder):
    return {path: (path.stat().st_mtime_ns, path.read_bytes())
            for path in folder.rglob("*") if path.is_file() and path.name != "log.txt"}


@pytest.mark.parametrize("number, ranks, target", [
    (signal.SIGTERM, 1, "rank"), (signal.SIGINT, 1, "rank"), (signal.SIGTERM, 3, "rank"),
    (signal.SIGUSR1, 2, "launcher")])
def test_a_signal_stops_all_ranks_and_the_run_resumes_exactly(heat, assert_same_run, number, ranks,
                                                              target):
    heat.run("ring.yaml", *WINDOW, out="unbroken", ranks=ranks)
    process = heat.start("run", "ring.yaml", *WINDOW, SLOW, "-o", "out", ranks=ranks)
    process.wait_until(begun(heat))
    os.kill(process.ranks()[-1] if target == "rank" else process.pid, number)
    assert "stopped by a signal" in process.finish(75).stdout
    assert heat.summary()["status"] == "stopped" and heat.summary()["results"]["steps"] > 0
    heat.run("ring.yaml", *WINDOW, FAST, ranks=ranks)
    assert_same_run("out", "unbroken")


def test_time_limits_stop_a_run_and_other_ranks_finish_it(heat, assert_same_run):
    heat.run("ring.yaml", *WINDOW, out="unbroken")
    arguments = ["run", "ring.yaml", *WINDOW, "-o", "out"]
    log = heat(*arguments, SLOW, env={"SLURM_JOB_END_TIME": str(int(time.time()) + 2)}, ranks=2,
               status=75).stdout
    assert "stopped by Slurm's time limit" in log
    before = heat.summary()["results"]["steps"]
    assert "stopped by time.wall_limit" in heat(*arguments, "time.wall_limit=1ms", status=75).stdout
    assert heat.summary()["results"]["steps"] == before + 1
    heat(*arguments, FAST, "time.wall_limit=null", ranks=5)
    assert_same_run("out", "unbroken", 1e-13)


@pytest.mark.parametrize("short, long", [
    (["time.steps=137"], ["time.steps=400"]),
    (["time.dt=0.01", "time.end=0.3"], ["time.dt=0.01", "time.end=2"]),
    (["time.dt=0.01", "time.end=0.37", "time.average_from=0.1"],
     ["time.dt=0.01", "time.end=2", "time.average_from=0.1"])])
def test_an_extended_run_equals_an_unbroken_one(heat, assert_same_run, short, long):
    heat.run("ring.yaml", *long, out="unbroken")
    heat.run("ring.yaml", *short)
    heat.run("ring.yaml", *long)
    assert_same_run("out", "unbroken")


@pytest.mark.parametrize("scheme", ["cnab2", "ars343"])
def test_a_shell_resumes_exactly_and_on_other_ranks_to_round_off(nacre, assert_same_run, scheme):
    case = [Path(__file__).with_name("shell.yaml"), f"time.scheme={scheme}", "time.average_from=0"]
    nacre.run(*case, "time.steps=60", out="unbroken", ranks=2)
    nacre.run(*case, "time.steps=27", ranks=2)
    shutil.copytree(nacre.folder / "out", nacre.folder / "other")
    nacre.run(*case, "time.steps=60", ranks=2)
    assert_same_run("out", "unbroken")
    nacre.run(*case, "time.steps=60", out="other", ranks=3)
    assert_same_run("other", "unbroken", 1e-10)


def test_moving_the_start_of_the_averages_reuses_the_stored_sums(heat):
    heat.run("ring.yaml", *WINDOW, ranks=2)
    results = heat.run("ring.yaml", "time.end=80", "time.average_from=30", ranks=3)
    with h5py.File(heat.folder / "out/series.h5") as file:
        t, u = file["time"][()], file["origin"][()]
    with h5py.File(heat.folder / "out/mean.h5") as file:
        since = file.attrs["average_from"]

    def mean(start):
        times, values = t[t >= start], u[t >= start]
        return np.diff(times) @ (values[1:] + values[:-1]) / 2 / np.ptp(times)

    assert results["origin_mean"] == pytest.approx(mean(30), 1e-12)
    assert 30 <= since < 50 and results["mean_at_origin"] == pytest.approx(mean(since), 1e-12)


def test_a_finished_run_is_left_alone_and_changes_are_refused_by_name(heat):
    heat.run("ring.yaml")
    before = files(heat.folder / "out")
    assert "finished already" in heat("run", "ring.yaml", "-o", "out", ranks=2).stdout
    for change in ["physics.noise=0.2", "seed=2", "grid.points=48", "initial.modes=[{k: 1}]",
                   "initial.profile=ring.yaml", "task=rates", "time.end=4", "time.steps=3"]:
        message = heat.error("run", "ring.yaml", change, "-o", "out")
        assert f"command line: {change.split('=')[0]}" in message
    assert "seed" in heat.error("check", "ring.yaml", "seed=2", "-o", "out")
    assert files(heat.folder / "out") == before


def test_omitted_keys_come_from_the_stored_case(heat):
    heat.run("ring.yaml", "seed=7", "physics.cooling_time=3", "output.series_every=0.5")
    assert "from the stored case: seed = 7\n" in heat("run", "ring.yaml", "-o", "out").stdout
    (heat.folder / "more.yaml").write_text("time: {end: 9}\n")
    assert heat.run("more.yaml")["time"] == 9
    case = yaml.safe_load((heat.folder / "out/case.yaml").read_text())
    assert (case["seed"], case["physics"]["cooling_time"]) == (7, 3)
    assert case["output"]["series_every"] == 0.5


def test_editing_the_stored_case_extends_the_run_but_cannot_change_it(heat):
    heat.run("ring.yaml")
    stored = heat.folder / "out/case.yaml"
    stored.write_text(stored.read_text().replace("end: 8", "end: 9"))
    assert heat.run(stored)["time"] == 9
    stored.write_text(stored.read_text().replace("noise: 0.1", "noise: 0.2"))
    assert "physics.noise" in heat.error("run", stored, "time.end=10", "-o", "out")


def flip_a_bit(data):
    return data[:len(data) // 2] + bytes([data[len(data) // 2] ^ 1]) + data[len(data) // 2 + 1:]


@pytest.mark.parametrize("damage", [flip_a_bit, lambda data: data[:-999], lambda data: b""])
def test_a_damaged_checkpoint_is_named_and_the_one_before_is_used(heat, assert_same_run, damage):
    heat.run("ring.yaml", "time.steps=300", out="unbroken")
    for steps in 50, 100:
        heat.run("ring.yaml", f"time.steps={steps}")
    newest = heat.folder / "out/checkpoint.h5"
    newest.write_bytes(damage(newest.read_bytes()))
    log = heat("run", "ring.yaml", "time.steps=300", "-o", "out").stdout
    assert "checkpoint.h5 is damaged" in log and "and step 50" in log
    assert_same_run("out", "unbroken")
    with h5py.File(heat.folder / "out/checkpoint.previous.h5") as file:
        assert file.attrs["step"] == 50


def test_without_a_good_checkpoint_nothing_is_replaced(heat):
    heat.run("ring.yaml", ranks=3)
    checkpoints = list((heat.folder / "out").glob("checkpoint*"))
    for path in checkpoints:
        data = path.read_bytes()
        assert data[-22:] == b"\nnacre crc32 %08x\n" % zlib.crc32(data[:-22])
        path.write_bytes(flip_a_bit(data))
    more = ["run", "ring.yaml", "time.end=9", "-o", "out"]
    before = files(heat.folder / "out")
    assert "checkpoint.previous.h5 is damaged" in heat.error(*more, status=1, ranks=2)
    assert files(heat.folder / "out") == before
    for path in checkpoints:
        path.unlink()
    assert "results but no checkpoint" in heat.error(*more, status=1)


def test_a_checkpoint_of_format_1_resumes_by_itself(heat, assert_same_run):
    (heat.folder / "out").mkdir()
    shutil.copy(Path(__file__).parent / "format1.h5", heat.folder / "out/checkpoint.h5")
    (heat.folder / "more.yaml").write_text("time: {steps: 90}\n")
    heat.run("more.yaml")
    heat.run("ring.yaml", "time.steps=90", "time.average_from=0.5", out="unbroken")
    assert_same_run("out", "unbroken", 1e-13)


def test_initial_from_starts_a_new_run_that_no_longer_needs_the_old(heat):
    old = heat.run("ring.yaml", out="old")
    new = ["ring.yaml", "initial.modes=[]", "grid.points=48", "physics.diffusivity=1"]
    results = heat.run(*new, "initial.from=old/checkpoint.h5", "time.steps=0", ranks=3)
    assert results["time"] == 0 and results["energy"] == pytest.approx(old["energy"], 1e-13)
    assert "no checkpoint" in heat.error("run", *new, "initial.from=old/mean.h5", "-o", "other")
    shutil.rmtree(heat.folder / "old")
    assert heat.run(*new, "initial.from=old/checkpoint.h5", "time.steps=5")["steps"] == 5


def test_two_jobs_cannot_write_one_folder_and_a_killed_one_does_not_block(heat):
    first = heat.start("run", "ring.yaml", *WINDOW, SLOW, "-o", "out", ranks=2)
    first.wait_until(begun(heat))
    assert "out: running" in heat("status", "out").stdout
    assert "another job" in heat.error("run", "ring.yaml", *WINDOW, "-o", "out", status=1)
    first.kill()  # The launcher alone: its ranks outlive it for a moment.
    assert heat.run("ring.yaml", *WINDOW, FAST)["time"] == 80


def test_a_later_end_that_the_steps_do_not_reach_is_pointed_out(heat):
    heat.run("ring.yaml", "time.steps=3")
    heat.run("ring.yaml", "time.steps=3", "time.end=50")
    log = (heat.folder / "out/log.txt").read_text()
    assert "time.steps = 3 came before time.end = 50" in log
