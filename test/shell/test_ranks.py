"""The same answer on any rank grid, and plans that match real runs."""

import re

import pytest

LIVELY = {"physics.rayleigh": 1e5, "initial.noise": 0.1, "time.end": 0.01,
          "physics.rayleigh_composition": 2e4, "physics.schmidt": 2,
          "inner.velocity": "stress_free", "outer.velocity": "stress_free"}


def planned(nacre, case, ranks):
    text = nacre("check", case, "--ranks", ranks).stdout
    numbers = {"memory": r"memory per rank: .*\((\d+) bytes", "radial": r"grid: (\d+) in radius",
               "orders": r"x (\d+) in order", "bytes": r"bytes per step: (\d+)",
               "messages": r"messages per step: (\d+)", "balance": r"load balance: ([\d.]+)"}
    return {name: float(re.search(pattern, text)[1]) for name, pattern in numbers.items()}


def assert_traffic_as_planned(nacre, plan, out):
    timing = nacre.summary(out)["timing"]
    assert timing["bytes_per_step"] == plan["bytes"] > 0
    assert timing["messages_per_step"] == plan["messages"]


@pytest.mark.parametrize("scheme", ["ars343", "cnab2"])
def test_a_noisy_start_gives_one_answer(nacre, shell, assert_same_run, scheme):
    case = {**LIVELY, "time.scheme": scheme, "grid.lmax": 13}
    assert shell.run(case)["reynolds"] > 10
    for ranks in 2, 3, 5:
        shell.run(case, ranks=ranks, out=f"on{ranks}")
        assert_same_run("out", f"on{ranks}", 1e-10)
        assert_traffic_as_planned(nacre, planned(nacre, shell.case(case), ranks), f"on{ranks}")


@pytest.mark.parametrize("nr, lmax, symmetry, ranks", [
    (7, 14, 1, 11), (9, 24, 3, 12), pytest.param(17, 21, 1, 64, marks=pytest.mark.verify)])
def test_more_ranks_than_radii(nacre, shell, assert_same_run, nr, lmax, symmetry, ranks):
    case = {**LIVELY, "grid.nr": nr, "grid.lmax": lmax, "grid.symmetry": symmetry, "time.steps": 4}
    plan = planned(nacre, shell.case(case), ranks)
    assert plan["orders"] > 1 and plan["radial"] * plan["orders"] >= 0.9 * ranks
    shell.run(case)
    shell.run(case, ranks=ranks, out="many")
    assert_same_run("out", "many", 1e-10)
    assert_traffic_as_planned(nacre, plan, "many")


def test_too_many_ranks_are_told_what_works(nacre, shell):
    message = nacre.error("check", shell.case({}), "--ranks", 5000)
    most = int(re.search(r"from 1 to (\d+)", message)[1])
    assert most >= 17 * 12 / 4
    assert planned(nacre, shell.case({}), most)["radial"] > 1


def test_memory_is_as_planned_and_falls_with_ranks(nacre, shell):
    case = {"grid.nr": 65, "grid.lmax": 128, "time.steps": 1, "time.scheme": "cnab2"}
    peaks, used = {}, {}
    for ranks in 2, 4:  # Under mpiexec, since a direct child inherits this process's peak.
        for name, changes in ("libraries", {"time.steps": 1}), ("all", case):
            shell.run(changes, ranks=ranks, out=f"{name}{ranks}")
            peaks[name] = nacre.summary(f"{name}{ranks}")["timing"]["peak_memory_bytes"]
        plan = planned(nacre, shell.case(case), ranks)
        used[ranks] = peaks["all"] - peaks["libraries"]
        assert used[ranks] == pytest.approx(plan["memory"], rel=0.15)
    assert used[4] < 0.8 * used[2]


def test_a_huge_grid_is_planned_without_allocating(nacre, shell):
    plan = planned(nacre, shell.case({"grid.nr": 257, "grid.lmax": 1023}), 4096)
    assert plan["memory"] < 3e8 and plan["balance"] > 0.8 and plan["bytes"] > 2**31
