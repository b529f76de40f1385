"""Task depth against closed forms, and against plain sums over shells."""

from pathlib import Path

import numpy as np
import pytest

INPUT = Path(__file__).resolve().parents[2] / "input/strings"


def test_the_corrected_depth(nacre, arrays):
    results = nacre.run(INPUT / "depth.yaml")
    assert (round(results["lenses"], 1), round(results["lenses_spread"], 1)) == (2.6, 1.9)
    curve = arrays("out/depth.h5")
    w = np.sqrt(1 + curve["redshift"])
    exact = 16 * np.pi / 3 * 1e-6 * 31 * ((w + 1) * np.log(w) / (w - 1) - 2)
    assert curve["optical_depth"] == pytest.approx(exact, rel=1e-8)
    assert curve["galaxy_depth"] == pytest.approx(0.05 * 4 / 15 * (1 - 1 / w)**3)


def test_the_papers_formulas(nacre, arrays):
    nacre.run(INPUT / "paper-depth.yaml", ranks=2)
    curve = arrays("out/depth.h5")
    z, w = curve["redshift"], np.sqrt(1 + curve["redshift"])
    depth = 8 / 3 * np.pi * 31e-6 * (z**3 / 21 + 13 / 105 * z**2 + 3 / 35 * z + 2 / 35
                                     - w * (2 / 105 * z**2 + 2 / 35 * z + 2 / 35))
    variance = ((8 * np.pi * 31e-6)**2 * 0.1 / 31 / np.pi * 2 / 225
                * (z**3 + 3 * z**2 - 12 * z - 24 + 24 * w) / (w - 1)**2)
    assert curve["optical_depth"] == pytest.approx(depth, rel=1e-8)
    assert curve["optical_depth_spread"]**2 == pytest.approx(variance + (depth * 7 / 31)**2, 1e-7)


def test_a_survey_in_bins_with_vacuum_energy(strings):
    bins = {3: 2e5, 0.7: 5e5, 1.5: 4e5}
    listed = ", ".join(f"{{redshift: {z}, sources: {count}}}" for z, count in bins.items())
    results = strings("depth", f"survey.bins=[{listed}]", "physics.matter_density=0.3",
                      "physics.length_spread=0", "survey.sky_fraction=0.5")
    # Thin shells, with proper distances and volumes in units of c/H_0.
    s = np.linspace(0, 1, 4001)[1:] - 0.5 / 4000
    widths = 2 / np.sqrt(0.3 + 0.7 * s**6) / 4000
    eta, a = np.cumsum(widths) - widths / 2, s**2
    chi, horizon = widths.sum() - eta, a * eta
    ratios = sum(count * np.maximum(0, 1 - chi / np.interp((1 + z)**-0.5, s, chi))
                 for z, count in bins.items())
    pieces = (ratios > 0) * 31 / 0.1 / horizon**3 * 2 * np.pi * (a * chi)**2 * a * widths
    strips = 8 * np.pi * 1e-6 * ratios * 0.1 * horizon / (a * chi) / (2 * np.pi)
    assert results["lenses"] == pytest.approx(2 / 3 * pieces @ strips, rel=1e-5)
    assert results["optical_depth"] == pytest.approx(results["lenses"] / 11e5)
    variance = results["lenses"] + 8 / 15 * pieces @ strips**2
    assert results["lenses_spread"]**2 == pytest.approx(variance, rel=1e-5)


def test_one_redshift_conflicts_with_bins(strings, nacre):
    assert "conflicts with survey.bins" in nacre.error(
        "check", "case.yaml", "task=depth", "source.redshift=1",
        "survey.bins=[{redshift: 1, sources: 5}]")


def test_bins_without_sources_are_refused(strings, nacre):
    assert "no sources" in nacre.error(
        "check", "case.yaml", "task=depth",
        "survey.bins=[{redshift: 1, sources: 0}, {redshift: 2, sources: 0}]")
