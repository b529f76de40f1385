"""Launchers, arrays, limits and the job scripts, with stand-ins for Slurm's commands."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).resolve().parents[2] / "jobscripts"
SWEEP = ["run", "ring.yaml", "sweep.zip.seed=[1, 2, 3, 4, 5]"]


@pytest.fixture
def command(tmp_path):
    """Makes a command out of a line of shell, and returns the environment that finds it."""
    def make(name, line):
        path = tmp_path / "bin" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{line}\n")
        path.chmod(0o755)
        return {"PATH": f"{path.parent}:{os.environ['PATH']}", "SLURM_JOB_ID": "77"}

    return make


def finished(heat):
    return sorted(int(path.parent.name[:4]) for path in heat.folder.glob("ring/*/summary.json"))


@pytest.mark.parametrize("name", ["PMI_SIZE", "SLURM_STEP_NUM_TASKS"])
def test_ranks_that_mpi_has_not_joined_are_refused(heat, name):
    assert "launcher started 4 ranks" in heat.error("run", "ring.yaml", env={name: "4"})
    assert not (heat.folder / "ring").exists()


def test_one_rank_may_run_within_a_larger_allocation(heat):
    for out, env in {"job": {"SLURM_NTASKS": "4"},
                     "shell": {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PTY_PORT": "1"}}.items():
        assert heat.run("ring.yaml", out=out, env=env)["time"] == 8
        assert heat.summary(out)["timing"]["ranks"] == 1


@pytest.mark.parametrize("answer, members", [("echo 77 N/A", [0, 1, 2, 3, 4]), ("echo 77 1", [1]),
                                             ("false", [1])])
def test_an_inherited_array_index_is_not_taken_for_the_jobs_own(heat, command, answer, members):
    heat(*SWEEP, env={**command("squeue", answer), "SLURM_ARRAY_TASK_ID": "1",
                      "SLURM_ARRAY_JOB_ID": "70"})
    assert finished(heat) == members


def test_a_task_of_an_array_may_run_several_members(heat):
    arguments = [*SWEEP, "--members-per-task=2"]
    for task in "12":
        heat(*arguments, env={"SLURM_ARRAY_TASK_ID": task})
    assert finished(heat) == [2, 3, 4]
    assert "--array=0-2" in heat.error(*arguments, env={"SLURM_ARRAY_TASK_ID": "3"})
    assert "only to a job array" in heat.error(*arguments)
    heat(*arguments, "time.wall_limit=1ms", env={"SLURM_ARRAY_TASK_ID": "0"}, status=75)
    assert "--array=0-999, with --members-per-task 2" in heat(
        "check", "ring.yaml", f"sweep.product.seed={list(range(50))}",
        f"sweep.product.physics.noise={list(range(40))}").stdout


@pytest.mark.parametrize("left, status", [("1:00:00", 0), ("UNLIMITED", 0), ("0:01", 75)])
def test_slurms_limit_is_read_again_before_stopping(heat, command, left, status):
    env = {**command("squeue", f"echo 77 {left}"), "SLURM_JOB_END_TIME": str(int(time.time()))}
    log = heat("run", "ring.yaml", env=env, status=status, ranks=2).stdout
    assert ("stopped by Slurm's time limit" in log) == (status == 75)


def start_script(heat, command, script, *arguments):
    # Open MPI 4 would wait for as long as the scripts allow, even once its ranks have ended.
    launcher = ["env", "OMPI_MCA_odls_base_sigkill_timeout=0", *heat.launcher(2)]
    env = {**command("squeue", "echo None"), **command("scontrol", 'echo "$@" >>requeued'),
           "NACRE": heat.path, "MPIEXEC": " ".join(launcher), "SLURM_ARRAY_TASK_ID": "0"}
    return subprocess.Popen([SCRIPTS / script, *arguments, "-o", "out"], cwd=heat.folder,
                            env={**heat.environment, **env}, stdin=subprocess.DEVNULL)


@pytest.mark.parametrize("script, number, requeued", [
    ("single.sh", signal.SIGTERM, False), ("array.sh", signal.SIGTERM, False),
    ("requeue.sh", signal.SIGTERM, False), ("requeue.sh", signal.SIGUSR1, True)])
def test_a_signal_to_the_script_alone_gives_a_checkpoint(heat, command, script, number, requeued):
    with start_script(heat, command, script, "ring.yaml", "output.pause=0.1s") as process:
        while not (heat.folder / "out/series.h5").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(number)
        assert process.wait() == 75
    assert "stopped by a signal" in (heat.folder / "out/log.txt").read_text()
    assert (heat.folder / "requeued").exists() == requeued


@pytest.mark.parametrize("sweep", [[], ["sweep.zip.seed=[1, 2, 3]"]])
def test_a_job_that_kept_nothing_is_not_requeued(heat, command, sweep):
    (heat.folder / "rates.yaml").write_text(
        "{model: heat, task: rates, physics.diffusivity: 2, rates.wavenumbers: [1]}")
    with start_script(heat, command, "requeue.sh", "rates.yaml", "time.wall_limit=1ms",
                      *sweep) as process:
        assert process.wait() == 1
    assert not (heat.folder / "requeued").exists()
