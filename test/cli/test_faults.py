"""Blow-ups, full disks and kills."""

import json
import os
import random
import resource
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

EVERY_STEP = "output.checkpoint_every=0.001ms"


def checkpoint_step(folder):
    with h5py.File(folder / "checkpoint.h5") as file:
        assert all(np.isfinite(file[name][()]).all() for name in file if "core_" not in name)
        return file.attrs["step"]


@pytest.mark.parametrize("kind, cause", [
    ("nan", "blow-up at step 6, "), ("hidden_nan", "state is not finite"),
    ("fail", "a fault on one rank"), ("abort", "rank 2: a fault on one rank")])
def test_a_fault_on_one_rank_ends_all_and_keeps_the_last_good_checkpoint(heat, kind, cause):
    message = heat.error("run", "ring.yaml", f"fault={{kind: {kind}, step: 5}}", EVERY_STEP,
                         ranks=3, status=1)
    assert cause in message
    assert checkpoint_step(heat.folder / "ring") == 5
    assert heat.summary("ring")["status"] == ("stopped" if kind == "abort" else "failed")
    assert not list(heat.folder.rglob("*.partial"))


def test_a_step_that_is_too_long_is_named_and_a_shorter_one_goes_on(heat):
    message = heat.error("run", "ring.yaml", "time.dt=1", "time.end=500", status=1, ranks=2)
    assert "time.dt = 1 is above the stable step" in message
    assert "energy" not in heat.summary("ring")["results"]
    assert heat.run("ring.yaml", "time.dt=0.02", out="ring")["energy"] < 1


def test_a_folder_that_cannot_be_written(heat):
    assert "ring.yaml" in heat.error("run", "ring.yaml", "-o", "ring.yaml/out", status=1, ranks=3)
    (heat.folder / "closed").mkdir(mode=0o555)
    # Root writes anywhere until it gives that up.
    prefix = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    assert "Permission denied" in heat.error("run", "ring.yaml", "-o", "closed", status=1, ranks=3,
                                             prefix=prefix)


def test_a_file_size_limit_met_during_a_run_loses_nothing(heat, assert_same_run):
    case = ["ring.yaml", "grid.points=2e5", "time.steps=30", "time.average_from=0"]
    limit = 9 * 2**20  # Room for the first checkpoint, but not for the last.
    message = heat.error("run", *case, "-o", "out", status=1, preexec_fn=lambda: (
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))))
    assert "checkpoint.h5: File too large" in message
    heat.run(*case)
    heat.run(*case, out="unbroken")
    assert_same_run("out", "unbroken")


def preloading(folder, source):
    """The environment in which the functions in `source` replace the C library's."""
    head = "#define _GNU_SOURCE\n" + "".join(f"#include <{name}.h>\n" for name in [
        "dlfcn", "errno", "fcntl", "stdio", "string", "unistd"])
    subprocess.run(["cc", "-shared", "-fPIC", "-o", "stub.so", "-x", "c", "-"], cwd=folder,
                   input=head + source, text=True, check=True)
    return {"LD_PRELOAD": str(folder / "stub.so")}


@pytest.fixture
def without_fallocate(tmp_path):
    """The environment in which no disk space can be reserved, as on NFS 3."""
    return preloading(tmp_path, "int fallocate(int file, int mode, off_t at, off_t size) {"
                                "errno = EOPNOTSUPP; return -1; }")


@pytest.mark.parametrize("fault, cause", [("errno = EIO; return -1;", "Input/output error"),
                                          ("*(char *)bytes ^= 1;", "does not read the same")])
def test_one_bad_read_does_not_condemn_a_checkpoint(heat, fault, cause):
    heat.run("ring.yaml", "time.steps=50")
    env = preloading(heat.folder, """
        ssize_t pread(int file, void *bytes, size_t size, off_t at) {
          static int faults;
          char link[64], path[4096] = "";
          sprintf(link, "/proc/self/fd/%%d", file);
          readlink(link, path, sizeof path - 1);
          ssize_t got = ((__typeof__(pread) *)dlsym(RTLD_NEXT, "pread"))(file, bytes, size, at);
          if (strstr(path, "/checkpoint.h5") && !faults++) { %s }
          return got;
        }""" % fault)
    more = ["run", "ring.yaml", "time.steps=60", "-o", "out"]
    assert cause in heat.error(*more, env=env, status=1)
    assert "and step 50" in heat(*more).stdout
    assert not (heat.folder / "out/checkpoint.damaged.h5").exists()


def test_no_temporary_name_is_used_twice(heat):
    env = preloading(heat.folder, """
        int rename(const char *from, const char *to) {
          fprintf(stderr, "renamed %s\\n", from);
          return renameat(AT_FDCWD, from, AT_FDCWD, to);
        }""")
    lines = [line for steps in (3, 6) for line in heat(
        "run", "ring.yaml", f"time.steps={steps}", EVERY_STEP, env=env).stderr.splitlines()]
    names = [line for line in lines if line.startswith("renamed ring/")]
    assert sum("checkpoint" in name for name in names) == 7 and len(set(names)) == len(names)


def test_no_lock_needs_no_locks_under_romio_either(nacre, assert_same_run):
    env = preloading(nacre.folder, """
        int without_locks(int file, int command, void *argument) {
          if (command != F_SETLK && command != F_SETLKW && command != F_OFD_SETLK)
            return ((__typeof__(fcntl) *)dlsym(RTLD_NEXT, "fcntl"))(file, command, argument);
          errno = ENOLCK;
          return -1;
        }
        __asm__(".globl fcntl, fcntl64; .set fcntl, without_locks; .set fcntl64, without_locks");
        """) | {"OMPI_MCA_io": "^ompio"}
    case = [Path(__file__).with_name("shell.yaml"), "time.average_from=0"]
    assert "--no-lock" in nacre.error("run", *case, "time.steps=2", env=env, status=1)
    for steps in 2, 4:
        nacre.run(*case, f"time.steps={steps}", "--no-lock", env=env, ranks=3)
    nacre.run(*case, "time.steps=4", out="unbroken", ranks=3)
    assert_same_run("out", "unbroken")


@pytest.mark.parametrize("kilobytes, reserving", [
    (8, True), (400, True), (1400, True), (2300, True), (400, False), (1400, False), (2300, False)])
def test_a_full_disk_ends_all_ranks_with_one_message_and_loses_nothing(
        heat, assert_same_run, without_fallocate, kilobytes, reserving):
    (heat.folder / "disk").mkdir()
    mount = f"mount -t tmpfs -o size={kilobytes}k none disk"
    private = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else []), "sh", "-c"]
    if subprocess.run([*private, mount], cwd=heat.folder).returncode:
        pytest.skip("this system does not let a test mount a small disk")
    case = ["ring.yaml", "grid.points=1e4", "time.steps=60", "time.average_from=0",
            "output.snapshot_every=1e-6"]
    prefix = [*private, f'{mount}; "$@"; status=$?; cp -a disk/out .; exit $status', "sh"]
    message = heat.error("run", *case, EVERY_STEP, "-o", "disk/out", status=1, ranks=3,
                         prefix=prefix, env={} if reserving else without_fallocate)
    assert "No space left on device" in message or "disk full" in message
    heat.run(*case, "output.checkpoint_every=1h", ranks=3)
    heat.run(*case, ranks=3, out="unbroken")
    assert_same_run("out", "unbroken")


def kill_and_resume(program, case, kills, ranks):
    """Kills a run at random moments, nearly all of which fall during a write."""
    rng, out = random.Random(kills), program.folder / "out"
    reached = during_writes = 0
    for kill in range(kills):
        process = program.start("run", *case, EVERY_STEP, "-o", "out", ranks=ranks)
        if kill % 5:  # The others come at any moment of the start-up.
            process.wait_until(lambda: (out / "series.h5").exists() and latest(out) > reached)
        time.sleep(rng.uniform(0, 0.05 if kill % 5 else 0.5))
        process.kill_all()
        assert "damaged" not in process.finish(-9).stdout
        during_writes += any(out.rglob("*.partial"))
        if (out / "series.h5").exists():
            assert checkpoint_step(out) >= reached
            reached = checkpoint_step(out)
            with h5py.File(out / "series.h5") as file:
                assert list(file["step"]) == list(range(0, int(file["step"][-1]) + 1, 10))
            for path in out.glob("snapshots/*.h5"):
                with h5py.File(path) as file:
                    assert file.attrs["step"] == int(path.stem)
    assert during_writes > 0
    program.run(*case, "output.checkpoint_every=1h", ranks=ranks)
    program.run(*case, ranks=ranks, out="unbroken")
    assert not list(out.rglob("*.partial"))
    assert (sorted(os.listdir(out / "snapshots"))
            == sorted(os.listdir(program.folder / "unbroken/snapshots")))


def latest(folder):
    return json.loads((folder / "summary.json").read_text())["results"].get("steps", 0)


few_and_many_kills = pytest.mark.parametrize(
    "kills", [10, pytest.param(100, marks=pytest.mark.verify)])


@few_and_many_kills
def test_kills_lose_nothing(heat, assert_same_run, kills):
    case = ["ring.yaml", f"time.end={8 * kills}", "time.average_from=0", "output.snapshot_every=4"]
    kill_and_resume(heat, case, kills, ranks=2)
    assert_same_run("out", "unbroken")


@few_and_many_kills
def test_kills_lose_nothing_of_a_shell(nacre, assert_same_run, kills):
    case = [Path(__file__).with_name("shell.yaml"), f"time.steps={40 * kills}",
            "time.average_from=0", "output.snapshot_every=0.02"]
    kill_and_resume(nacre, case, kills, ranks=2)
    assert_same_run("out", "unbroken")
