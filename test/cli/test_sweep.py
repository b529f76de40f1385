"""Sweeps, chains, and `nacre status`."""

import csv
import io
import os
import shutil
import signal

import h5py
import pytest

SWEEP = """\
sweep:
  product:
    physics.diffusivity: [0.5, 0.25]
  zip:
    seed: [1, 2, 3]
    time: {scheme: [euler, Wobbly, euler]}
"""


@pytest.fixture
def sweep(heat):
    (heat.folder / "sweep.yaml").write_text((heat.folder / "ring.yaml").read_text() + SWEEP)
    return heat


def table(heat, folder="sweep"):
    return list(csv.DictReader(io.StringIO(heat("status", folder, "--csv").stdout)))


def states(heat):
    return [row["state"] for row in table(heat)]


def test_members_equal_single_runs_and_status_shows_them(sweep, assert_same_run):
    assert "6 of 6 members to run, 2 at a time, on 2 ranks" in sweep(
        "run", "sweep.yaml", "--ranks-per-member", 2, ranks=5).stdout
    rows = table(sweep)
    assert [(row["physics.diffusivity"], row["seed"], row["time.scheme"]) for row in rows] == [
        (kappa, *zipped) for kappa in ["0.5", "0.25"]
        for zipped in [("1", "euler"), ("2", "wobbly"), ("3", "euler")]]
    assert rows[4]["folder"] == "0004_diffusivity=0.25_seed=2_scheme=wobbly"
    single = sweep.run("ring.yaml", "physics.diffusivity=0.25", "seed=2", ranks=2)
    assert_same_run("out", f"sweep/{rows[4]['folder']}")
    assert {name: float(rows[4][name]) for name in single} == single
    assert float(table(sweep, "out")[0]["energy_mean"]) == single["energy_mean"]
    for folder in "sweep", "out":
        average = f"{single['energy_mean']:.6g}"
        assert average in sweep("status", folder).stdout
    assert "finished already" in sweep("run", "sweep/case.yaml", "-o", "sweep").stdout


def test_a_blow_up_stops_no_other_member_and_a_rerun_does_only_what_is_left(sweep):
    arguments = ["run", "sweep.yaml", "time.end=400", "sweep.zip.time.dt=[0.02, 4, 0.02]"]
    assert sweep(*arguments, ranks=3, status=1).stderr.count("blow-up") == 2
    assert states(sweep) == ["finished", "failed", "finished"] * 2
    assert "member 4: blow-up" in sweep("status", "sweep").stdout
    log = sweep(*arguments, status=1).stdout
    assert "2 of 6 members" in log and log.count("started") == 2


def test_array_tasks_run_one_member_each_side_by_side(sweep):
    tasks = [sweep.start("run", "sweep.yaml", env={"SLURM_ARRAY_TASK_ID": n}) for n in "024"]
    for task in tasks:
        task.finish()
    sweep("run", "sweep.yaml", "--member", 5, env={"SLURM_ARRAY_TASK_ID": "1"}, ranks=2)
    assert states(sweep) == ["finished", "pending"] * 2 + ["finished"] * 2
    assert "--array=0-5" in sweep.error("run", "sweep.yaml", env={"SLURM_ARRAY_TASK_ID": "6"})
    assert "0 to 5" in sweep.error("run", "sweep.yaml", "--member=6")
    assert "2 of 6 members to run, 2 at a time, on 2" in sweep("run", "sweep.yaml", ranks=4).stdout
    assert states(sweep) == ["finished"] * 6


def test_a_signal_to_one_rank_stops_every_group(sweep):
    process = sweep.start("run", "sweep.yaml", "output.pause=0.2s", "time.end=80", ranks=2)
    process.wait_until(lambda: len(list(sweep.folder.glob("sweep/*/series.h5"))) == 2)
    assert states(sweep) == ["running"] * 2 + ["pending"] * 4
    os.kill(process.ranks()[-1], signal.SIGTERM)
    process.finish(75)
    assert states(sweep) == ["stopped"] * 2 + ["pending"] * 4
    sweep("run", "sweep.yaml", "output.pause=0s", "time.wall_limit=1ms", status=75)
    assert states(sweep) == ["stopped"] * 2 + ["pending"] * 4
    sweep("run", "sweep.yaml", "output.pause=0s", "time.wall_limit=1h", ranks=2)
    assert states(sweep) == ["finished"] * 6


def test_a_used_sweep_may_grow_but_not_change(sweep):
    sweep("run", "sweep.yaml", ranks=2)
    key = "sweep.product.physics.diffusivity"
    assert "member 3" in sweep.error("run", "sweep.yaml", f"{key}=[0.5, 0.3]")
    assert "physics.noise" in sweep.error("run", "sweep.yaml", "physics.noise=1")
    assert "is swept" in sweep.error("run", "sweep.yaml", "seed=4")
    assert "holds a sweep" in sweep.error("run", "ring.yaml", "-o", "sweep")
    sweep.run("ring.yaml")
    assert "no sweep" in sweep.error("run", "sweep.yaml", "-o", "out")
    assert "3 of 9 members" in sweep("run", "sweep.yaml", f"{key}=[0.5, 0.25, 1]").stdout


@pytest.mark.parametrize("first", [["time.wall_limit=1ms"], ["--member=0"]])
def test_a_sweep_has_one_stored_case(heat, first):
    case = ["run", "ring.yaml", "sweep.zip.seed=[1, 2]"]
    heat(*case, "physics.cooling_time=5", *first, status=None)
    assert "physics.cooling_time" in heat.error(*case, "physics.cooling_time=1", "--member=1")
    assert "sweep.chain" in heat.error(*case, "sweep.chain=true")
    log = heat(*case, "time.wall_limit=null", "--member=1").stdout
    assert "from the stored sweep: physics.cooling_time = 5" in log
    heat("run", "ring.yaml", "sweep.zip.seed=[1, 2, 3]")
    for row in table(heat, "ring"):
        assert "cooling_time: 5" in heat.summary(f"ring/{row['folder']}")["case"]


def test_a_member_that_has_only_just_begun_binds_the_sweep_too(heat):
    (heat.folder / "rates.yaml").write_text(
        "{model: heat, task: rates, rates.wavenumbers: [1], sweep.zip.seed: [1, 2]}")
    first = heat.start("run", "rates.yaml", "physics.diffusivity=1", "output.pause=9m",
                       "--member=0")
    first.wait_until((heat.folder / "rates/0000_seed=1/log.txt").exists)
    assert "physics.diffusivity" in heat.error("run", "rates.yaml", "physics.diffusivity=2",
                                               "--member=1")


def test_a_sweep_that_only_fails_again_does_not_ask_for_another_job(heat):
    case = ["run", "ring.yaml", "sweep.zip.seed=[1, 2]", "fault.kind=fail"]
    heat(*case, status=1)
    assert "before any member got further" in heat(*case, "time.wall_limit=1ms", status=1).stderr


def test_every_member_is_checked_before_any_runs(sweep):
    for member in [], ["--member=0"]:
        assert "member 2" in sweep.error("run", "sweep.yaml", "sweep.zip.grid.points=[8, 8, 4]",
                                         *member)
    assert "memory" in sweep.error("run", "sweep.yaml", "sweep.zip.grid.points=[8, 8, 1e13]")
    assert not (sweep.folder / "sweep").exists()
    assert "# members: 6" in sweep("check", "sweep.yaml").stdout
    assert "seed: 3" in sweep("check", "sweep.yaml", "--member", 2).stdout


def test_groups_shrink_to_what_the_model_can_use(heat):
    log = heat("run", "ring.yaml", "sweep.zip.grid.points=[4]", "initial.modes=[]", ranks=5).stdout
    assert "on 4 ranks each" in log and table(heat, "ring")[0]["state"] == "finished"


def test_a_chain_starts_each_member_from_the_last(sweep):
    arguments = ["run", "sweep.yaml", "sweep.chain=true"]
    assert "cannot run as an array" in sweep.error(*arguments, env={"SLURM_ARRAY_TASK_ID": "0"})
    sweep(*arguments, "sweep.product.physics.diffusivity=[0.5]", ranks=2)
    shutil.move(sweep.folder / "sweep", sweep.folder / "moved")
    sweep(*arguments, "-o", "moved", ranks=2)
    rows = table(sweep, "moved")
    assert len(rows) == 6
    for before, after in zip(rows, rows[1:]):
        with h5py.File(sweep.folder / "moved" / after["folder"] / "series.h5") as file:
            assert (file["time"][0], file["energy"][0]) == (0, float(before["energy"]))


def test_a_chain_ends_at_a_blow_up(sweep):
    sweep("run", "sweep.yaml", "sweep.chain=true", "sweep.zip.fault.kind=[none, nan, none]",
          status=1)
    assert states(sweep) == ["finished", "failed"] + ["pending"] * 4


def test_users_text_stays_text_in_names_and_csv(heat):
    name = '=1+1, "a" $(b)'
    heat.run("ring.yaml", out=name)
    heat("run", "ring.yaml", f"sweep.zip.initial.from=['{name}']", "-o", "sweep")
    row, = table(heat)
    assert row["initial.from"] == str(heat.folder.resolve() / name)
    assert row["folder"] == "0000_from==1+1___a____b_"
    (heat.folder / "=x.yaml").write_text((heat.folder / "ring.yaml").read_text())
    heat("run", "=x.yaml", "time.end=9", "-o", name)
    (heat.folder / name / "mean.h5").unlink()
    (heat.folder / name / "mean.h5").mkdir()
    heat("run", "=x.yaml", "time.end=10", "-o", name, status=1)
    assert name in table(heat, name)[0]["message"]
    assert "not the folder of a run" in heat.error("status", ".")
