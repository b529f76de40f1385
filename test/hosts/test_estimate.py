"""The estimate of a step that `nacre check` gives."""

import re
from pathlib import Path

import pytest

SPEED = Path(__file__).resolve().parents[2] / "input/shell/speed.yaml"


def estimate(nacre, ranks, *overrides):
    text = nacre("check", SPEED, *overrides, "--ranks", ranks).stdout
    patterns = {"step": r"estimated step: (\S+) s", "efficiency": r"estimated efficiency: (\S+),",
                "computing": r"computing (\S+),", "transfer": r"transfer (\S+),",
                "latency": r"latency (\S+)\)", "bytes": r"bytes per step: .* most (\d+)",
                "messages": r"messages per step: .* most (\d+)"}
    return {name: float(re.search(pattern, text)[1]) for name, pattern in patterns.items()}


def test_the_estimate_follows_from_the_traffic_and_the_stated_cluster(nacre):
    alone, node, nodes = (estimate(nacre, ranks) for ranks in (1, 64, 1024))
    assert (alone["efficiency"], alone["transfer"], alone["latency"]) == (1, 0, 0)
    for ranks, plan in (64, node), (1024, nodes):
        parts = plan["computing"] + plan["transfer"] + plan["latency"]
        assert plan["step"] == pytest.approx(parts, rel=0.01)
        assert plan["computing"] >= alone["step"] / ranks
        assert plan["efficiency"] == pytest.approx(alone["step"] / ranks / parts, abs=0.015)
        assert plan["latency"] == pytest.approx(3e-6 * plan["messages"], rel=0.05)
    assert node["transfer"] == pytest.approx(node["bytes"] / 3e9, rel=0.05)
    assert 1.5 / 3e9 < nodes["transfer"] / nodes["bytes"] < 1 / 3e9 + 64 / 12.5e9


def test_the_estimate_counts_stages_fields_and_implicit_solves(nacre):
    plain = estimate(nacre, 1, "time.scheme=cnab2")["step"]
    assert estimate(nacre, 1, "time.scheme=ars343")["step"] == pytest.approx(4 * plain, rel=0.01)
    for change in "physics.magnetic_prandtl=1", "time.coriolis=implicit":
        assert estimate(nacre, 1, "time.scheme=cnab2", change)["step"] > 1.5 * plain
