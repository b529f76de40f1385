"""Results do not depend on the ranks, nor on being stopped."""

import numpy as np
import pytest

CASE = ["physics.force_amplitude=0.025", "physics.force_frequency=-0.83", "physics.force_start=20",
        "grid.points=3001", "history.frames=16", "history.points=100"]


def assert_same_history(one, other):
    for name in "time", "phase", "local_order":
        ours, theirs = (run.file("history.h5")[name].read().values for run in (one, other))
        assert 8 < len(ours) <= 16 and np.array_equal(ours, theirs)


@pytest.mark.parametrize("variant", ["seed=2", "representation=field", "kernel.cosines=[1, 0.9]",
                                     "kernel={distances: [0, 2], weights: [0.5, 0]}"])
def test_one_two_and_five_ranks_agree_exactly(ring, assert_same_run, variant):
    one, *others = (ring(*CASE, variant, "time.end=60", out=str(ranks), ranks=ranks)
                    for ranks in (1, 2, 5))
    for other in others:
        assert_same_run(one.folder, other.folder)
        assert_same_history(one, other)


def test_a_killed_run_resumes_exactly_on_other_ranks(ring, nacre, assert_same_run):
    case = [*CASE, "time.end=1000"]
    unbroken = ring(*case, out="unbroken")
    process = nacre.start("run", "ring.yaml", *case, "output.checkpoint_every=1ms", "-o", "out")
    process.wait_until(lambda: (nacre.folder / "out/summary.json").exists()
                       and nacre.summary()["results"].get("steps", 0) > 100)
    process.kill_all()
    process.finish(-9)
    ring(*case, "time.wall_limit=1ms", ranks=3, status=75)
    resumed = ring(*case, "time.wall_limit=null", "output.checkpoint_every=1h")
    assert_same_run("out", "unbroken")
    assert_same_history(resumed, unbroken)


def test_an_extended_field_equals_a_longer_one(ring, assert_same_run):
    case = [*CASE, "representation=field", "time.dt=0.125", "time.average_from=50"]
    longer = ring(*case, "time.end=220", out="longer")
    ring(*case, "time.end=100", ranks=2)
    assert_same_history(ring(*case, "time.end=220"), longer)
    assert_same_run("out", "longer")


def test_a_steady_task_leaves_spare_ranks_idle(shipped):
    run = shipped("stationary", ranks=3)
    assert run.status == "finished" and "2 idle" in (run.folder / "log.txt").read_text()
