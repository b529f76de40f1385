"""One network on any ranks, stopped or not."""

import numpy as np
import pytest


def assert_same_links(arrays, one, other):
    ours, theirs = arrays(f"{one}/checkpoint.h5"), arrays(f"{other}/checkpoint.h5")
    for name in "end", "kind", "next":
        assert np.array_equal(ours[name], theirs[name])


@pytest.mark.parametrize("ranks", [2, 3, 8])
def test_the_network_is_identical(strings, small_case, network, assert_same_run, arrays, ranks):
    strings("evolve", *small_case, ranks=ranks)
    assert_same_run(network, "out")
    assert_same_links(arrays, network, "out")


@pytest.mark.parametrize("ranks, cells, links, steps", [
    (6, 25, 1, 60), (5, 3, 14, 150), (3, 4, 2, 30), (2, 6, 24, 200),
    pytest.param(27, 14, 2, 100, marks=pytest.mark.verify),
    pytest.param(8, 32, 16, 512, marks=pytest.mark.verify)])
def test_odd_boxes_and_blocks(strings, assert_same_run, arrays, ranks, cells, links, steps):
    case = [f"initial.cells={cells}", f"initial.links_per_segment={links}", f"time.steps={steps}",
            "initial.phases=continuous", f"seed={ranks}", "output.series_every=7"]
    assert strings("evolve", *case)["reconnections"] > 0
    strings("evolve", *case, ranks=ranks, out="many")
    assert_same_run("out", "many")
    assert_same_links(arrays, "out", "many")


def test_a_run_resumes_on_other_ranks(strings, small_case, network, assert_same_run, arrays):
    case = [setting for setting in small_case if "steps" not in setting]
    for ranks, steps in (3, 13), (1, 27), (2, 40):
        strings("evolve", *case, f"time.steps={steps}", ranks=ranks)
    assert_same_run(network, "out")
    assert_same_links(arrays, network, "out")


def test_a_run_starts_from_another(nacre, strings, small_case, network, arrays):
    case = [setting for setting in small_case if "steps" not in setting]
    strings("evolve", *case, "time.steps=45", out="whole")
    strings("evolve", *case, "time.steps=5", f"initial.from={network}")
    assert_same_links(arrays, "whole", "out")
    assert "must be 12" in nacre.error("run", "case.yaml", f"initial.from={network}", "-o", "bad")


@pytest.mark.verify
def test_memory_follows_a_ranks_share_of_the_length(nacre, strings):
    def peak(out, ranks, cells, links):
        strings("evolve", f"initial.cells={cells}", f"initial.links_per_segment={links}",
                "time.steps=1", "output.strings=long", ranks=ranks, out=out)
        return nacre.summary(out)["timing"]["peak_memory_bytes"]

    libraries = peak("libraries", 2, 8, 2)
    dense, sparse = peak("dense", 2, 50, 8) - libraries, peak("sparse", 2, 10, 1000) - libraries
    assert sparse < 1.5 * dense  # The same length, in 15,625 times the volume.
    # A difference of two large runs leaves out MPI-IO's buffers, which only such runs fill.
    growth = peak("large", 2, 80, 8) - libraries - dense
    assert peak("shared_large", 6, 80, 8) - peak("shared", 6, 50, 8) < 0.5 * growth
