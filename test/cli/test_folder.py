"""A run's folder: other people's files, the inputs that it read, and what it started from."""

import json
import shutil
import tarfile
from pathlib import Path

import h5py
import numpy as np
import pytest


def write_profile(path, level):
    with h5py.File(path, "w") as file:
        file["u"] = np.full(24, float(level))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def plant(folder, name):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    if name.endswith(".h5"):
        write_profile(path, 1)
    else:
        path.write_text('{"mine": 1}\n')
    return path


@pytest.mark.parametrize("name, sweep", [
    *[(name, False) for name in ["summary.json", "mean.h5", "rates.h5", "mean.xdmf", "log.txt",
                                 "case.yaml", "checkpoint.h5", "snapshots/20240101120000.h5"]],
    ("sweep.json", True), ("0001_seed=2/series.h5", True)])
def test_a_folder_with_a_users_file_in_the_way_is_refused_untouched(heat, name, sweep):
    plant(heat.folder / "out", name)
    before = contents(heat.folder / "out")
    message = heat.error("run", "ring.yaml", *["sweep.zip.seed=[1, 2]"] * sweep, "-o", "out")
    assert f"{name} was not written by Nacre" in message
    assert contents(heat.folder / "out") == before


def test_a_run_may_share_its_folder_with_its_inputs_and_other_files(heat):
    plant(heat.folder, "profile.h5")
    plant(heat.folder, "notes.txt")
    before = contents(heat.folder)
    heat.run("ring.yaml", "initial.profile=profile.h5", out=".")
    assert before.items() <= contents(heat.folder).items()


def test_files_put_into_a_used_folder_outlive_its_jobs(heat):
    out = heat.folder / "out"
    heat.run("ring.yaml", "time.steps=10")
    (out / "mean.h5").unlink()
    shutil.copy(out / "snapshots/0000000010.h5", out / "snapshots/9000000000.h5")
    mine = [out / "snapshots/9000000000.h5", *[plant(out, name) for name in [
        "mean.h5", "mean.h5.partial", "snapshots/20240101120000.h5", "snapshots/0000000099.xdmf"]]]
    before = [path.read_bytes() for path in mine]
    assert "mean.h5 was not written by Nacre" in heat.error(
        "run", "ring.yaml", "time.steps=20", "-o", "out", status=1, ranks=2)
    assert [path.read_bytes() for path in mine] == before
    (out / "mean.h5").unlink()
    assert "and step 20" in heat("run", "ring.yaml", "time.steps=20", "-o", "out").stdout


def test_an_input_that_has_changed_is_named(heat):
    profile = heat.folder / "profile.h5"
    write_profile(profile, 1)
    original = profile.read_bytes()
    arguments = ["ring.yaml", "initial.profile=profile.h5", "-o", "out"]
    heat("run", *arguments, ranks=2)
    write_profile(profile, 2)
    for command in ["run"], ["check"]:
        assert "profile.h5 has changed" in heat.error(*command, *arguments)
    for name in "case.yaml", "summary.json":  # The checkpoint knows it too.
        (heat.folder / "out" / name).unlink()
    assert "profile.h5 has changed" in heat.error("run", *arguments, "time.end=9", ranks=2)
    profile.write_bytes(original)
    heat("run", *arguments, "time.end=9")
    profile.unlink()
    heat("run", *arguments, "time.end=10")
    write_profile(profile, 2)
    assert "profile.h5 has changed" in heat.error("run", *arguments, "time.end=10")


@pytest.mark.parametrize("axis", ["sweep.product.seed=[1, 2]", "sweep.product={seed: [1, 2], "
                                  "initial.profile: [other.h5, profile.h5]}"])
def test_members_that_run_apart_read_the_same_input(heat, axis):
    for name in "profile.h5", "other.h5":
        write_profile(heat.folder / name, 1)
    swept = "profile" in axis
    arguments = ["run", "ring.yaml", axis, *["initial.profile=profile.h5"] * (not swept)]
    for member in range(1 + swept):
        heat(*arguments, "--member", member)
    write_profile(heat.folder / "profile.h5", 2)
    assert "profile.h5 has changed" in heat.error(*arguments, "--member", 3 if swept else 1)


@pytest.mark.parametrize("override, status, cause", [
    ("fault={kind: nan, step: 5}", 1, "that run failed (blow-up"),
    ("time.wall_limit=1ms", 75, "still going, or was stopped")])
def test_an_unfinished_run_is_a_start_only_by_its_checkpoints_name(heat, override, status, cause):
    heat("run", "ring.yaml", override, "-o", "old", status=status)
    for command in "check", "run":
        assert cause in heat.error(command, "ring.yaml", "initial.from=old", "-o", "out")
    assert not (heat.folder / "out").exists()
    results = heat.run("ring.yaml", "initial.from=old/checkpoint.h5")
    assert results["started_from_step"] == (status == 75)


def test_a_run_that_only_missed_an_expect_is_a_start(heat):
    heat("run", "ring.yaml", "expect.origin={value: 9, tolerance: 0}", "-o", "old", status=1)
    assert heat.run("ring.yaml", "initial.from=old")["started_from_time"] == 8


def test_an_extended_chain_says_what_each_member_started_from(heat):
    chain = ["run", "ring.yaml", "sweep={chain: true, zip: {seed: [1, 2]}}"]
    heat(*chain)
    assert "at its time 8, step" in heat(*chain, "time.end=9").stdout
    results = heat.summary("ring/0001_seed=2")["results"]
    assert (results["time"], results["started_from_time"]) == (9, 8)
    assert "started_from_time" in heat("status", "ring").stdout


def test_a_finished_task_without_a_checkpoint_keeps_its_results_from_another_case(heat):
    (heat.folder / "rates.yaml").write_text(
        "{model: heat, task: rates, physics.diffusivity: 2, rates.wavenumbers: [1]}")
    heat("run", "rates.yaml")
    stored = heat.folder / "rates/case.yaml"
    stored.write_text(stored.read_text().replace("diffusivity: 2", "diffusivity: 3"))
    assert "physics.diffusivity" in heat.error("run", stored, "-o", "rates")
    stored.unlink()
    assert "physics.diffusivity" in heat.error("run", "rates.yaml", "physics.diffusivity=3")


def test_a_new_limit_on_its_jobs_leaves_a_finished_run_alone(heat):
    heat.run("ring.yaml")
    assert "finished already" in heat("run", "ring.yaml", "time.wall_limit=1h",
                                      "output.checkpoint_every=1m", "-o", "out").stdout


def test_folders_of_format_1_report_and_resume(heat):
    """The archive has a finished run, a stopped sweep of cooling_time 3, and a chain."""
    with tarfile.open(Path(__file__).with_name("folders-format1.tar.gz")) as archive:
        archive.extractall(heat.folder)
    stored = heat.summary("run")["results"]
    assert f"{stored['energy']:.9g}" in heat("status", "run").stdout
    assert "finished already" in heat("run", "ring.yaml", "time.steps=40", "-o", "run").stdout
    unbroken = heat.run("ring.yaml", "time.steps=60")
    assert heat.run("ring.yaml", "time.steps=60", out="run")["energy"] == pytest.approx(
        unbroken["energy"], 1e-13)

    assert [line.split()[1] for line in heat("status", "sweep").stdout.splitlines()[1:]] == [
        "stopped", "pending"]
    heat("run", "ring.yaml", "sweep.zip.seed=[1, 2]", "time.wall_limit=null", "-o", "sweep")
    for member in json.loads((heat.folder / "sweep/sweep.json").read_text())["members"]:
        seed = member["parameters"]["seed"]
        alone = heat.run("ring.yaml", "physics.cooling_time=3", f"seed={seed}", out=seed)
        assert heat.summary(f"sweep/{member['folder']}")["results"]["energy"] == pytest.approx(
            alone["energy"], 1e-13)

    log = heat("run", "ring.yaml", "sweep={chain: true, zip: {seed: [1, 2, 3]}}", "-o", "chain")
    assert "1 of 3 members to run" in log.stdout
    assert heat.summary("chain/0002_seed=3")["results"]["started_from_time"] == 8
