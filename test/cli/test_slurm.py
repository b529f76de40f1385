"""The job scripts, on a real Slurm that test/cli/slurm.sh starts."""

import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import h5py
import pytest

HERE = Path(__file__).resolve().parent
SCRIPTS = HERE.parent.parent / "jobscripts"
SLOW = ["ring.yaml", "time.end=800", "output.pause=0.1s", "-o", "out"]
UNWARNED_MINUTE = ["--time=1", f"--signal=B:{signal.SIGWINCH.value}@1"]  # Nothing heeds that one.

pytestmark = [pytest.mark.verify, pytest.mark.skipif(os.geteuid() != 0, reason="Slurm needs root")]


@pytest.fixture(scope="module")
def cluster():
    """The words that run a command inside the cluster's namespaces."""
    with tempfile.TemporaryDirectory() as folder:  # Short enough for a socket's name.
        with subprocess.Popen([HERE / "slurm.sh", folder], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout.readline() == "ready\n"
            yield ["nsenter", "-t", str(process.pid), "-n", "-u", "env",
                   f"SLURM_CONF={folder}/slurm.conf", "OMPI_MCA_oob_tcp_if_include=lo",
                   "OMPI_MCA_btl=self,vader"]


class Slurm:
    def __init__(self, prefix, program):
        self.prefix, self.program = prefix, program

    def __call__(self, *command, **env):
        return subprocess.run(
            [*self.prefix, *command], cwd=self.program.folder, check=True, text=True,
            env={**self.program.environment, "NACRE": self.program.path, "MPIEXEC": "", **env},
            stdout=subprocess.PIPE).stdout.strip()

    def submit(self, script, options, arguments, **env):
        return self("sbatch", "--parsable", "--ntasks=2", "--output=job.log", "--open-mode=append",
                    *options, SCRIPTS / script, *arguments, **env)

    def wait_until(self, condition):
        deadline = time.monotonic() + 400
        while not condition():
            assert time.monotonic() < deadline, self.log()
            time.sleep(0.3)

    def wait_for_start(self):
        series = self.program.folder / "out/series.h5"
        self.wait_until(lambda: series.exists() or not self("squeue", "--noheader"))
        assert series.exists(), self.log()

    def wait_for_end(self, job):
        self.wait_until(lambda: not self("squeue", "--noheader"))
        return self("scontrol", "show", "job", job)

    def log(self):
        return (self.program.folder / "job.log").read_text()


@pytest.fixture
def slurm(cluster, heat):
    slurm = Slurm(cluster, heat)
    yield slurm
    slurm("scancel", "--partition=all")


def assert_stopped_with_a_checkpoint(heat):
    summary = heat.summary()
    with h5py.File(heat.folder / "out/checkpoint.h5") as file:
        assert summary["status"] == "stopped"
        assert file.attrs["step"] == summary["results"]["steps"] > 0


@pytest.mark.parametrize("launcher", ["mpirun", "srun --mpi=pmix"])
def test_the_warning_signal_reaches_the_ranks(slurm, heat, launcher):
    job = slurm.submit("single.sh", [], SLOW, MPIEXEC=launcher)
    slurm.wait_for_start()
    slurm("scancel", "--batch", "--signal=USR1", job)
    assert "ExitCode=75:0" in slurm.wait_for_end(job)
    assert_stopped_with_a_checkpoint(heat)
    assert heat.summary()["timing"]["ranks"] == 2


def test_a_run_finds_the_jobs_limit_without_a_signal(slurm, heat):
    job = slurm.submit("single.sh", UNWARNED_MINUTE, SLOW)
    assert "ExitCode=75:0" in slurm.wait_for_end(job)
    assert "stopped by Slurm's time limit" in slurm.log()
    assert_stopped_with_a_checkpoint(heat)


@pytest.mark.parametrize("script", ["single.sh", "requeue.sh"])
def test_scancel_leaves_time_for_a_long_step_and_a_checkpoint(slurm, heat, script):
    job = slurm.submit(script, [], ["ring.yaml", "output.pause=6s", "-o", "out"])
    slurm.wait_for_start()
    slurm("scancel", job)
    assert "JobState=CANCELLED" in slurm.wait_for_end(job)
    assert_stopped_with_a_checkpoint(heat)


def test_term_to_the_script_alone_as_under_cgroup_tracking(slurm, heat):
    job = slurm.submit("requeue.sh", [], SLOW)
    slurm.wait_for_start()
    slurm("scancel", "--batch", "--signal=TERM", job)
    report = slurm.wait_for_end(job)
    assert "ExitCode=75:0" in report and "Restarts=0" in report
    assert_stopped_with_a_checkpoint(heat)


def test_a_run_uses_a_limit_that_was_raised_after_it_began(slurm, heat):
    job = slurm.submit("single.sh", UNWARNED_MINUTE, [*SLOW, "time.steps=500"])
    slurm.wait_for_start()
    slurm("scontrol", "update", f"job={job}", "TimeLimit=10")
    assert "JobState=COMPLETED" in slurm.wait_for_end(job), slurm.log()


def test_srun_without_pmi_is_refused(slurm, heat):
    job = slurm.submit("single.sh", [], SLOW, MPIEXEC="srun --mpi=none")
    assert "JobState=FAILED" in slurm.wait_for_end(job)
    assert not (heat.folder / "out").exists()


def test_a_job_that_inherits_an_array_index_runs_the_whole_sweep(slurm, heat):
    job = slurm.submit("single.sh", [], ["ring.yaml", "sweep.zip.seed=[4, 5, 6]"],
                       SLURM_ARRAY_JOB_ID="1", SLURM_ARRAY_TASK_ID="1")
    assert "JobState=COMPLETED" in slurm.wait_for_end(job)
    assert heat("status", "ring").stdout.count("finished") == 3


def test_an_array_runs_a_member_a_task(slurm, heat):
    job = slurm.submit("array.sh", ["--array=0-2"], ["ring.yaml", "sweep.zip.seed=[4, 5, 6]"])
    assert slurm.wait_for_end(job).count("JobState=COMPLETED") == 3
    assert heat("status", "ring").stdout.count("finished") == 3


@pytest.mark.parametrize("array", [False, True])
def test_a_job_requeues_itself_until_it_has_finished(slurm, heat, assert_same_run, array):
    case = ["ring.yaml", "time.steps=100", "output.pause=0.1s", "time.wall_limit=5s", "-o", "out"]
    if array:
        job = slurm.submit("requeue.sh", ["--array=0-1"], [*case, "sweep.zip.seed=[2, 1]"])
    else:
        job = slurm.submit("requeue.sh", [], case)
        slurm.wait_for_start()
        slurm("scancel", "--batch", "--signal=USR1", job)
    report = slurm.wait_for_end(job)
    assert report.count("JobState=COMPLETED") == 1 + array and "Restarts=0" not in report
    assert array or "stopped by a signal" in slurm.log()
    heat.run("ring.yaml", "time.steps=100", out="unbroken", ranks=2)
    assert_same_run("out/0001_seed=1" if array else "out", "unbroken")


def test_a_job_that_overruns_its_limit_is_requeued_too(slurm, heat):
    job = slurm.submit("requeue.sh", UNWARNED_MINUTE, [*SLOW, "time.steps=950"],
                       MPIEXEC="srun --mpi=pmix", SLURM_JOB_END_TIME="9999999999")
    report = slurm.wait_for_end(job)
    assert "JobState=COMPLETED" in report and "Restarts=0" not in report, slurm.log()
    assert heat.summary()["results"]["steps"] == 950
