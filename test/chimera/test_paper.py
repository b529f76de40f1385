"""Locking, and the paper's figures."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from pytest import approx

from nacre_plot import command, page
from nacre_plot.models import chimera as figures
from nacre_plot.models.chimera.ring import entrained_position, verdict_of
from nacre_plot.models.chimera.steady import ranges_of


def draw(source, *names):
    for name in names:
        page.fill(Figure(), figures.RUN_FIGURES.get(name, figures.SWEEP_FIGURES.get(name))(source))


def test_rings_lock_just_inside_the_tongue_and_not_just_outside(ring):
    edges = np.repeat([-0.846274, -0.757143], 2) + [-0.001, 0.001, -0.001, 0.001]
    sweep = ring("physics.force_amplitude=0.025", "time.end=2500", "time.average_from=1000",
                 f"sweep.product.physics.force_frequency={edges.tolist()}")
    assert list(map(verdict_of, sweep.runs)) == ["unlocked", "locked", "locked", "unlocked"]
    slips = np.abs([run.results["coherent_frequency"] for run in sweep.runs] - edges)
    assert slips[1:3].max() < 1e-4 and slips[[0, 3]].min() > 5e-3
    draw(sweep, "verdicts")


def test_a_weak_force_gets_no_verdict_until_the_ring_has_locked_or_slipped(ring, force):
    """The tongue of this force reaches 0.0035 to either side of -0.8."""
    for frequency, verdict in (-0.8, "locked"), (-0.806, "unlocked"):
        case = *force(0.002, frequency), "representation=field", "grid.points=1024"
        assert verdict_of(ring(*case, "time.end=400", out=verdict)) == "undecided"
        assert verdict_of(ring(*case, "time.end=4000", out=verdict)) == verdict
    assert verdict_of(ring(*force(0.002, -0.8), "time.end=1000")) in ("locked", "undecided")


def test_averages_start_after_the_force_does(ring, force):
    results = ring(*force(0.025, -0.82), "physics.force_start=700", "time.end=1200",
                   "grid.points=1024").results
    assert results["average_from"] >= 700 and results["locked"]
    assert results["coherent_frequency"] == approx(-0.82, abs=1e-3)


def test_figures_1_and_2(shipped):
    sweep = shipped("figure1")
    below, inside, above = sweep.runs
    assert list(map(verdict_of, sweep.runs)) == ["unlocked", "locked", "unlocked"]
    # Over such a window, the wobble of a slipping phase leaves its frequency open by 1e-3.
    assert below.results["coherent_frequency"] == approx(-0.8241, abs=1e-3)
    assert inside.results["coherent_frequency"] == approx(-0.83, abs=5e-5)
    assert above.results["coherent_frequency"] == approx(-0.7972, abs=1e-3)
    assert below.results["entrained_fraction"] == 0
    assert above.results["entrained_fraction"] == approx(0.07, abs=0.005)

    phase = above.file("history.h5")["phase"]
    x = phase.axes["x"][np.abs(phase.axes["x"] - entrained_position(above)).argmin()]
    assert np.pi < np.ptp(np.unwrap(phase.read(x=x).values)[500:]) < 2 * np.pi
    draw(above, "oscillator")
    assert command.main([str(sweep.folder), "--dpi", "30"]) == 0


def test_figure_3_has_stable_regions(shipped, force):
    sweep = shipped("figure3", "sweep.product.physics.force_amplitude=[0, 0.03]",
                    "sweep.product.physics.length=[7.332]")
    free, [(low, high)] = map(ranges_of, sweep.runs)
    assert free == []
    assert low < -0.72 < high < -0.68  # So figure 5's weak force fails.
    tip = shipped("figure3-states", "sweep=null", "physics.length=6.854", "time.end=2000",
                  *force(0.006, -0.683))
    assert verdict_of(tip) == "breathing"
    inside = shipped("figure3-states", "sweep=null", "physics.length=7.332", "time.end=600",
                     *force(0.03, -0.72), out="inside")
    assert verdict_of(inside) == "locked"
    drawn = page.fill(Figure(), figures.steady.tongue(sweep, also=[tip.folder, inside.folder]))
    assert drawn.axes[0].get_legend_handles_labels()[1] == ["locked"]
    draw(sweep.runs[1], "overview")


def test_a_field_does_not_rest_on_an_unstable_chimera(ring):
    run = ring("physics.length=7.332", "representation=field", "time.end=1500")
    assert run.results["modulation"] > 0.1 and not run.results["unlocked"]


def test_figure_4_the_force_steadies_a_breathing_chimera(shipped):
    free = shipped("figure4", "time.end=990", "time.average_from=500")
    assert verdict_of(free) == "breathing"
    forced = shipped("figure4")
    assert verdict_of(forced) == "locked"
    assert forced.results["modulation"] < 0.2 * free.results["modulation"]
    draw(forced, "overview")


@pytest.mark.verify
def test_figure_5_a_strong_force_captures_turbulence(shipped):
    sweep = shipped("figure5", f"sweep.product.seed={list(range(1, 13))}")
    weak, strong = ([run for run in sweep.runs if run.case["physics.force_amplitude"] == amplitude]
                    for amplitude in (0.03, 0.06))
    assert [verdict_of(run) for run in weak].count("turbulent") >= 3
    captured = [run for run in strong if verdict_of(run) == "locked"]
    assert len(captured) >= 3
    for run in captured:
        order = run.series["order"].read().values
        assert order[1000:1500].std() > 10 * order[-500:].std()


def test_other_states_are_named(ring):
    assert verdict_of(ring("time.end=300", "grid.points=1024", out="free")) == "unlocked"
    assert verdict_of(ring("time.end=600", "grid.points=2048", "physics.length=20",
                           out="long")) == "turbulent"
    assert verdict_of(ring("time.end=300", "physics.phase_lag=2.5", "initial.state=random",
                           "grid.points=1024")) == "incoherent"
    short = ring("time.end=5", "representation=field", out="short")
    assert verdict_of(short) == "undecided"
    draw(short, "overview")


def test_a_stationary_chimera_is_drawn(shipped):
    assert command.main([str(shipped("stationary").folder), "--dpi", "30"]) == 0
