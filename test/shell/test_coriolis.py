"""time.coriolis: implicit."""

import re

import numpy as np
import pytest

IMPLICIT = {"time.coriolis": "implicit"}
SWING = {"outer.libration": {"amplitude": 0.05, "frequency": 0.7}}


@pytest.mark.parametrize("scheme, order, steps", [("cnab2", 2, 80), ("ars343", 3, 40)])
@pytest.mark.parametrize("walls", ["librating", "free"])
def test_both_treatments_converge_to_one_answer(shell, scheme, order, steps, walls):
    case = {"initial.temperature": shell.terms((3, 2, 0.2), (2, 1, 0.2), (1, 0, 0.1), (1, 1, 0.1)),
            "grid.lmax": 8, "grid.nr": 13, **(shell.free if walls == "free" else SWING)}
    shell.run({**case, "time.dt": 0.02 / 800})
    errors = []
    for count in steps, 2 * steps:
        shell.run({**case, **IMPLICIT, "time.scheme": scheme, "time.dt": 0.02 / count},
                  out=f"run{count}")
        ours, explicit = shell.snapshot(f"run{count}")["u_phi"], shell.snapshot()["u_phi"]
        errors.append(np.linalg.norm(ours - explicit) / np.linalg.norm(explicit))
    assert np.log2(errors[0] / errors[1]) == pytest.approx(order, abs=0.35)
    assert errors[1] < 1e-3


def test_long_steps_are_accurate_in_a_slow_flow(shell):
    case = {"physics.radius_ratio": 0.35, "physics.ekman": 1e-4, "physics.rayleigh": 8.4e5,
            "grid.nr": 25, "grid.lmax": 32, "grid.symmetry": 8, "time.end": 0.05,
            "initial.eigenmode": {"m": 8, "amplitude": 0.005}}
    explicit, implicit = shell.run(case, out="explicit"), shell.run({**case, **IMPLICIT})
    assert implicit["steps"] < explicit["steps"] / 7
    assert implicit["kinetic_energy"] == pytest.approx(explicit["kinetic_energy"], rel=0.005)


@pytest.mark.parametrize("seed", range(4))
def test_unforced_flows_decay_with_steps_of_many_rotations(shell, seed):
    draw = np.random.default_rng(seed)
    case = {"grid.nr": int(draw.integers(5, 40)), "grid.lmax": int(draw.integers(1, 16)),
            "physics.radius_ratio": float(draw.uniform(0.05, 0.95)), "initial.noise": 0.01,
            "inner.velocity": ["no_slip", "stress_free"][seed % 2],
            "outer.velocity": ["no_slip", "stress_free"][seed // 2], "time.end": 0.002}
    shell.run(case, out="stirred")
    shell.run({**case, **IMPLICIT, "physics.rayleigh": 0, "initial.noise": 0, "time.end": 0.05,
               "physics.ekman": 1e-5, "time.dt": 1e-3, "output.series_every": 1e-2,
               "initial.from": "stirred/checkpoint.h5"})
    assert (np.diff(shell.read("series.h5")["kinetic_energy"]) < 0).all()


@pytest.mark.parametrize("changes, ranks", [
    ({"physics.rayleigh_composition": 1e3, "physics.schmidt": 3, "time.scheme": "cnab2"}, 2),
    ({"grid.symmetry": 5}, 5)])  # More ranks than orders.
def test_resuming_is_exact_and_ranks_agree(shell, assert_same_run, changes, ranks):
    case = {**IMPLICIT, **changes, "initial.noise": 0.1, "time.steps": 8, "time.end": 1,
            "time.average_from": 0}
    shell.run(case, out="whole")
    for out, count in ("same", 1), ("other", ranks):
        shell.run({**case, "time.steps": 3}, out=out)
        shell.run(case, out=out, ranks=count)
    assert_same_run("same", "whole")
    assert_same_run("other", "whole", 1e-10)


@pytest.mark.parametrize("scheme", ["ars343", "cnab2"])
def test_the_treatment_may_change_on_resuming(shell, scheme):
    case = {"initial.temperature": shell.terms((3, 2, 0.2)), "time.scheme": scheme, "time.dt": 1e-4}
    shell.run({**case, "time.end": 0.01})
    assert shell.run({**case, **IMPLICIT})["kinetic_energy"] == pytest.approx(
        shell.run(case, out="whole")["kinetic_energy"], rel=1e-3)


def test_check_shows_the_memory(nacre, shell):
    case = {**IMPLICIT, "grid.nr": 37, "grid.lmax": 48, "time.steps": 1}
    text = nacre("check", shell.case(case)).stdout
    factors = 1e6 * float(re.search(r"implicit Coriolis: (\S+) MB", text)[1])
    planned = float(re.search(r"\((\d+) bytes", text)[1])
    shell.run(case)
    libraries = 80e6
    assert factors < nacre.summary()["timing"]["peak_memory_bytes"] < planned + libraries


@pytest.mark.verify
def test_saturation_at_a_low_ekman_number(nacre, shell):
    """The reference is the explicit run's, with 15069 steps."""
    results = nacre.run(shell.input / "near-onset.yaml", "time.end=0.21", ranks=2)
    assert results["kinetic_energy"] == pytest.approx(37.2266, rel=0.005)
    assert results["steps"] < 1100 and results["resolved"] == 1
