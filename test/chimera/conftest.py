"""A ring of the paper's stable length, which tests change as they need."""

import pytest

import nacre_plot


@pytest.fixture
def ring(nacre, tmp_path):
    """ring("time.end=5", out="a", ranks=2) runs it, and returns the folder as a Run."""
    (tmp_path / "ring.yaml").write_text(
        "model: chimera\nphysics: {length: 4.41, phase_lag: 1.457}\n")

    def run(*settings, out="out", case="ring.yaml", **options):
        nacre("run", case, *settings, "-o", out, **options)
        return nacre_plot.load(tmp_path / out)

    return run


@pytest.fixture
def force():
    return lambda amplitude, frequency: [f"physics.force_amplitude={amplitude}",
                                         f"physics.force_frequency={frequency}"]
