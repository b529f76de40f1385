"""Fixtures that run the program. `make test` says where it is, in $NACRE."""

import contextlib
import json
import os
import shlex
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import h5py
import numpy
import pytest

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = os.environ.get("NACRE", str(ROOT / "build" / "nacre"))
ENVIRONMENT = {
    # Tests may run inside a job, whose limit and array index are not theirs.
    **{name: value for name, value in os.environ.items() if not name.startswith("SLURM_")},
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",  # One node, so do not look for a network.
    "OMPI_MCA_btl": "^tcp,uct,ofi,openib",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",  # Do not linger after a non-zero exit.
    "OMPI_MCA_ess_singleton_isolated": "1",
    # Listing the machine's devices would take over a third of a short run.
    "HWLOC_COMPONENTS": "-linuxio,-pci,-opencl,-gl,-x86",
    "OPENBLAS_NUM_THREADS": "1",
}


class Process(subprocess.Popen):
    """The program or its mpiexec, running in a session of its own."""

    def ranks(self):
        """The process ids of the ranks."""
        children = Path(f"/proc/{self.pid}/task").glob("*/children")
        return [int(pid) for path in children for pid in path.read_text().split()] or [self.pid]

    def wait_until(self, condition, patience=120):
        deadline = time.monotonic() + patience
        while not condition():
            assert self.poll() is None or condition(), self.communicate()
            assert time.monotonic() < deadline
            time.sleep(0.002)

    def finish(self, status=0, timeout=3600):
        """Waits, checks the exit status unless that is None, and returns the output."""
        try:
            stdout, stderr = self.communicate(timeout=timeout)
        except KeyboardInterrupt:  # A long run keeps its work, for `make verify` to resume.
            self.signal_ranks(signal.SIGTERM)
            self.communicate(timeout=60)
            raise
        finally:
            self.kill_all()
        assert status in (None, self.returncode), f"exit {self.returncode}\n{stdout}\n{stderr}"
        return subprocess.CompletedProcess(self.args, self.returncode, stdout, stderr)

    def signal_ranks(self, number):
        for pid in self.ranks() if self.poll() is None else []:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)

    def kill_all(self):
        """SIGKILL for every rank and their launcher, as when a node dies."""
        self.signal_ranks(signal.SIGKILL)
        self.kill()


class Program:
    """Runs one build of nacre in a scratch folder, `self.folder`."""

    def __init__(self, path, folder, timeout):
        self.path, self.folder, self.timeout = path, folder, timeout
        self.environment = ENVIRONMENT
        self.started = []

    @staticmethod
    def launcher(ranks):
        mpiexec = shlex.split(os.environ.get("MPIEXEC", "mpiexec"))
        return [*mpiexec, "-n", str(ranks)] if ranks > 1 else []

    def start(self, *arguments, ranks=1, env=None, prefix=(), **options):
        self.started.append(Process(
            [*prefix, *self.launcher(ranks), self.path, *map(str, arguments)],
            cwd=self.folder, env={**self.environment, **(env or {})}, start_new_session=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            text=True, errors="replace", **options))
        return self.started[-1]

    def __call__(self, *arguments, status=0, **options):
        """nacre("run", case, "time.end=1", "-o", "out", ranks=3, status=0)"""
        return self.start(*arguments, **options).finish(status, self.timeout)

    def run(self, case, *overrides, out="out", **options):
        """Runs a case into `out`, and returns its results."""
        self("run", case, *overrides, "-o", out, **options)
        return self.summary(out)["results"]

    def run_in_short_jobs(self, case, *overrides, out="out", ranks=(1,), most=400):
        """Repeats a job that is told to stop at once, on those ranks in turn, and counts them."""
        for jobs in range(1, most):
            done = self("run", case, *overrides, "time.wall_limit=1ms", "-o", out,
                        ranks=ranks[jobs % len(ranks)], status=None)
            if done.returncode != 75:
                assert done.returncode == 0, done.stderr
                return jobs
        pytest.fail("the jobs do not finish")

    def summary(self, out="out"):
        return json.loads((self.folder / out / "summary.json").read_text())

    def arrays(self, path):
        """The arrays of an HDF5 file, by name."""
        with h5py.File(self.folder / path) as file:
            return {name: item[()] for name, item in file.items() if isinstance(item, h5py.Dataset)}

    def error(self, *arguments, status=2, **options):
        """Runs a command that must fail with exactly one message, and returns that."""
        stderr = self(*arguments, status=status, **options).stderr
        lines = stderr.replace("\0", "").splitlines()  # Open MPI 5 ends its own notices with a NUL.
        messages = [line for line in lines if line.startswith("nacre: ")]
        assert len(messages) == 1, stderr
        return messages[0]


@pytest.fixture(scope="session", autouse=True)
def mpi_scratch():
    """Killed ranks leave their shared memory behind, so it goes where it will be removed.

    So do Open MPI's session files: one job's clean-up can remove the folder that another is making.
    """
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        for name in "btl_vader_backing_directory", "btl_sm_backing_directory", "orte_tmpdir_base":
            ENVIRONMENT[f"OMPI_MCA_{name}"] = folder
        yield


def serve(path, request, tmp_path):
    long = request.node.get_closest_marker("verify")
    program = Program(path, tmp_path, timeout=6 * 3600 if long else 600)
    yield program
    for process in program.started:
        process.kill_all()


@pytest.fixture
def nacre(request, tmp_path):
    yield from serve(PROGRAM, request, tmp_path)


@pytest.fixture
def heat(request, tmp_path):
    """The same commands with the test model in test/heat, and its case as ring.yaml."""
    (tmp_path / "ring.yaml").write_text((ROOT / "test/heat/cases/ring.yaml").read_text())
    yield from serve(PROGRAM + "-heat", request, tmp_path)


@pytest.fixture
def shipped(request, nacre, tmp_path):
    """shipped("speed", "seed=2", ranks=2) runs that case of the test's model, and loads it."""
    import nacre_plot  # Here, since most tests can do without Matplotlib's start-up.

    def run(name, *overrides, out=None, **options):
        case = ROOT / "input" / request.path.parent.name / f"{name}.yaml"
        nacre("run", case, *overrides, "-o", out or name, **options)
        return nacre_plot.load(tmp_path / (out or name))

    return run


@pytest.fixture
def assert_same_run(tmp_path):
    """Compares two runs' results, series, means and last snapshots: exactly, or to `tolerance`."""

    def contents(folder):
        summary = json.loads((folder / "summary.json").read_text())
        arrays = {name: numpy.array(value) for name, value in summary["results"].items()}
        last = max((folder / "snapshots").glob("*.h5"))
        for path in [folder / "series.h5", *folder.glob("mean*.h5"), last]:
            if path.exists():
                with h5py.File(path) as file:
                    arrays.update({f"{path.name}/{name}": file[name][()] for name in file})
        return arrays

    def compare(one, other, tolerance=0):
        ours, theirs = contents(tmp_path / one), contents(tmp_path / other)
        assert ours.keys() == theirs.keys()
        for name, array in ours.items():
            scale = numpy.abs(numpy.nan_to_num(array)).max(initial=1)
            assert array.shape == theirs[name].shape, name
            numpy.testing.assert_allclose(array, theirs[name], 0, tolerance * scale, err_msg=name)

    return compare
