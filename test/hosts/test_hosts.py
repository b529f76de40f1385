"""Runs, sweeps, stops and resumes across two hosts, which must agree with one."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from namespaces import Cluster

ROOT = Path(__file__).resolve().parents[2]
SHELL = [ROOT / "test/shell/chaotic.yaml", "time.average_from=0"]
RING = ["ring.yaml", "time.steps=200", "time.average_from=0"]

pytestmark = [pytest.mark.verify,
              pytest.mark.skipif(os.geteuid() != 0, reason="namespaces need root")]


@pytest.fixture
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("hosts")) as hosts:
        yield hosts


def start_across(cluster, program, *arguments, ranks=4):
    return program.start(*arguments, prefix=cluster.launcher(ranks, program.folder))


def run_across(cluster, program, *arguments, ranks=4, status=0):
    """Returns the bytes that each host sent meanwhile."""
    before = [host.sent_bytes() for host in cluster.hosts]
    start_across(cluster, program, "run", *arguments, ranks=ranks).finish(status, 600)
    return [host.sent_bytes() - start for host, start in zip(cluster.hosts, before)]


def start_slow_ring(cluster, heat, *overrides):
    process = start_across(cluster, heat, "run", *RING, "output.pause=0.2s", *overrides,
                           "-o", "out")
    process.wait_until((heat.folder / "out/series.h5").exists)
    return process


def names_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


def shared_mappings(pid):
    """The devices and inodes of what a process can write to for others to see."""
    lines = map(str.split, Path(f"/proc/{pid}/maps").read_text().splitlines())
    return {(device, inode) for _, mode, _, device, inode, *_ in lines if mode == "rw-s"}


def test_ranks_share_memory_within_a_host_only(cluster, heat):
    start_slow_ring(cluster, heat)
    (a, b), (c, d) = (map(shared_mappings, host.processes(heat.path)) for host in cluster.hosts)
    assert a & b and c & d and not (a | b) & (c | d)


@pytest.mark.parametrize("nr, rank_grid", [(17, "2 in radius x 1"), (6, "1 in radius x 2")])
def test_each_transpose_crosses_the_cable_as_planned(cluster, nacre, assert_same_run, nr,
                                                     rank_grid):
    case = [*SHELL, f"grid.nr={nr}", "grid.lmax=47", "time.steps=100", "time.dt=1e-5"]
    assert rank_grid in nacre("check", *case, "--ranks", 2).stdout
    nacre.run(*case, out="one", ranks=2)
    sent = run_across(cluster, nacre, *case, "-o", "two", ranks=2)
    assert_same_run("one", "two")
    planned = 100 * nacre.summary("two")["timing"]["bytes_per_step"]
    assert planned < sum(sent) < 1.2 * planned and min(sent) > 0.4 * planned


def test_a_shell_stops_and_resumes_on_one_host_or_two(cluster, nacre, assert_same_run):
    case = [*SHELL, "grid.nr=10", "grid.lmax=47", "time.steps=30"]
    assert "2 in radius x 2" in nacre("check", *case, "--ranks", 4).stdout
    nacre.run(*case, out="unbroken", ranks=4)
    run_across(cluster, nacre, *case, "time.wall_limit=1ms", "-o", "out", status=75)
    nacre("run", *case, "time.wall_limit=1ms", "-o", "out", ranks=4, status=75)
    shutil.copytree(nacre.folder / "out", nacre.folder / "fewer")
    for out, ranks, tolerance in ("out", 4, 0), ("fewer", 3, 1e-10):
        sent = run_across(cluster, nacre, *case, "time.wall_limit=null", "-o", out, ranks=ranks)
        assert sum(sent) > 28 * nacre.summary(out)["timing"]["bytes_per_step"] / 10
        assert_same_run(out, "unbroken", tolerance)
        assert names_in(nacre.folder / out) == names_in(nacre.folder / "unbroken")


@pytest.mark.parametrize("model", ["chimera", "darcy", "front", "strings", "tdgl"])
def test_every_other_model_resumes_across_hosts(cluster, nacre, assert_same_run, model):
    stored = ROOT / "test/project/format1" / model
    for out in "one", "two":
        (nacre.folder / out).mkdir()
        shutil.copy(stored.with_suffix(".h5"), nacre.folder / out / "checkpoint.h5")
    nacre.run(stored.with_suffix(".yaml"), out="one", ranks=4)
    run_across(cluster, nacre, stored.with_suffix(".yaml"), "-o", "two")
    assert_same_run("one", "two")


@pytest.mark.parametrize("ranks_per_member", [1, 2])
def test_a_sweep_stops_and_resumes(cluster, nacre, assert_same_run, ranks_per_member):
    """With 6 ranks in pairs, the middle pair has a rank on each host."""
    sweep = [*SHELL, "time.steps=20", f"sweep.zip.seed={list(range(7))}",
             f"--ranks-per-member={ranks_per_member}"]
    nacre("run", *sweep, "-o", "one", ranks=2)
    run_across(cluster, nacre, *sweep, "time.wall_limit=1ms", "-o", "two", ranks=6, status=75)
    run_across(cluster, nacre, *sweep, "time.wall_limit=null", "-o", "two", ranks=6)
    assert nacre("status", "two").stdout.count("finished") == 7
    for k in range(7):
        assert_same_run(f"one/{k:04}_seed={k}", f"two/{k:04}_seed={k}")


@pytest.mark.parametrize("target", ["launcher", "far rank"])
def test_a_signal_stops_both_hosts(cluster, heat, assert_same_run, target):
    heat.run(*RING, out="unbroken", ranks=4)
    process = start_slow_ring(cluster, heat)
    if target == "launcher":
        os.kill(process.ranks()[0], signal.SIGUSR1)
    else:
        os.kill(cluster.hosts[1].processes(heat.path)[-1], signal.SIGTERM)
    assert "stopped by a signal" in process.finish(75, 600).stdout
    run_across(cluster, heat, *RING, "output.pause=0s", "-o", "out")
    assert_same_run("out", "unbroken")


def test_a_run_survives_the_death_of_a_host(cluster, heat, assert_same_run):
    heat.run(*RING, out="unbroken", ranks=4)
    process = start_slow_ring(cluster, heat, "output.checkpoint_every=1ms")
    process.wait_until((heat.folder / "out/checkpoint.previous.h5").exists)
    process.wait_until(lambda: any((heat.folder / "out").glob("*.partial*")))
    cluster.hosts[1].switch_off()
    assert process.finish(None, 600).returncode not in (0, 75)
    log = heat("run", *RING, "output.pause=0s", "output.checkpoint_every=1h", "-o", "out", ranks=4)
    assert "resum" in log.stdout
    assert_same_run("out", "unbroken")
    assert names_in(heat.folder / "out") == names_in(heat.folder / "unbroken")
