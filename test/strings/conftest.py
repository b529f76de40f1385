"""Cases as text, and a small network that several tests share."""

import h5py
import numpy as np
import pytest

SMALL = ["initial.cells=12", "initial.links_per_segment=4", "time.steps=40",
         "long_strings.length=384"]


@pytest.fixture
def strings(nacre, tmp_path):
    """strings("lens", "string.speed=0.5", out="a") runs a task with those settings."""
    (tmp_path / "case.yaml").write_text("model: strings\n")

    def run(task, *settings, **options):
        return nacre.run("case.yaml", f"task={task}", *settings, **options)

    return run


@pytest.fixture
def arrays(nacre, tmp_path):
    """A file's arrays and attributes, by name."""
    def read(path):
        with h5py.File(tmp_path / path) as file:
            return {**nacre.arrays(path), **file.attrs}

    return read


@pytest.fixture
def small_case():
    return SMALL


@pytest.fixture
def network(strings, tmp_path_factory):
    """The folder of a finished run, with snapshots at steps 0, 20 and 40. Do not change it."""
    folder = tmp_path_factory.getbasetemp() / "strings-network"
    if not folder.exists():
        strings("evolve", *SMALL, "output.snapshot_every=20", out=folder)
    return folder


@pytest.fixture
def links_of():
    """A snapshot's strings, each as its links' spans and velocities."""
    def split(snapshot):
        side = snapshot["side"]
        for first, count in zip(snapshot["first_link"].astype(int), snapshot["links"].astype(int)):
            ends = snapshot["position"][first:first + count]
            spans = (ends - np.roll(ends, 1, axis=0) + side / 2) % side - side / 2
            yield spans, snapshot["velocity"][first:first + count]

    return split
