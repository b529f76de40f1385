"""How often the lattice models' 95% intervals hold the truth, over many seeds."""

import numpy as np
import pytest

import nacre_plot

RING = """{model: chimera, grid: {points: 512}, history: {points: 32}, time: {end: 1500, dt: 0.25},
           physics: {length: 4.41, phase_lag: 1.457%s}}"""
NETWORK = """{model: strings, output: {strings: long, series_every: 1000%s}, time: {steps: %d},
              initial: {cells: %d, links_per_segment: %d}}"""


@pytest.mark.verify
@pytest.mark.parametrize("case, settles, truths", [
    ("{model: tdgl, physics: {theta: 0.5}, grid: {nx: 4}, time: {end: 1600}}", True,
     {"magnetization_mean": 0, "mean_square_mean": None}),
    (RING % "", True, {"order_mean": None, "coherent_frequency": None}),
    (RING % ", force_amplitude: 0.025, force_frequency: -0.81", True,
     {"coherent_frequency": -0.81, "phase_offset_mean": None}),
    (NETWORK % ("", 64, 16, 4), False, {"fractal_exponent": None}),
    (NETWORK % (", fit_from: 4, fit_to: 16", 30, 20, 3), False, {"fractal_exponent": None})],
    ids=["tdgl", "free ring", "locked ring", "network", "network at small scales"])
def test_intervals_cover_the_truth(nacre, tmp_path, case, settles, truths):
    """A truth of None is the mean over the seeds."""
    (tmp_path / "case.yaml").write_text(case)
    nacre("run", "case.yaml", f"sweep.product.seed={list(range(1001, 1201))}", "-o", "out")
    runs = [run.results for run in nacre_plot.load(tmp_path / "out").runs]
    settled = np.mean([run["settled"] for run in runs])
    coverages = {}
    for name, truth in truths.items():
        error = name.removesuffix("_mean") + "_error"
        values, errors = np.transpose([(run[name], run[error]) for run in runs if error in run])
        assert len(values) >= 100
        misses = np.abs(values - (values.mean() if truth is None else truth))
        coverages[name] = np.mean(misses < 1.96 * errors)
    print(settled, coverages)
    assert settled > 0.8 if settles else settled <= 0.05
    assert all(0.9 <= coverage <= 0.98 for coverage in coverages.values()), coverages
