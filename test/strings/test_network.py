"""Task evolve against the paper's equations, its invariants and its reference values."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

INPUT = Path(__file__).resolve().parents[2] / "input/strings"
DIRECTIONS = np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]])
LAST = "snapshots/0000000040.h5"


def unpack(checkpoint):
    side, kind = int(checkpoint["side"]), checkpoint["kind"].astype(int)
    ends = np.transpose(np.unravel_index(checkpoint["end"].astype(int), (side,) * 3)[::-1])
    a, b = DIRECTIONS[kind % 8], DIRECTIONS[kind // 8]
    return ends, a + b, (b - a) / 2, checkpoint["next"].astype(int)


def reconnect(ends, spans, velocities, following):
    """The manual's rule, as plainly as it can be put."""
    def in_flight(link):
        return not spans[link].any() and (velocities[following[link]] == velocities[link]).all()

    sites, swaps = defaultdict(list), 0
    for link, end in enumerate(map(tuple, ends)):
        sites[end].append(link)
    for waiting in (links for links in sites.values() if len(links) > 1):
        flight = {link: tuple(velocities[link]) if in_flight(link) else link for link in waiting}
        while waiting:
            i = waiting.pop(0)
            for j in waiting:
                if following[i] != j and following[j] != i and flight[i] != flight[j]:
                    following[i], following[j] = following[j], following[i]
                    swaps += 1
                    break
    return swaps


@pytest.mark.parametrize("phases, cells, links, seed", [(3, 5, 3, 1), ("continuous", 7, 1, 2)])
def test_steps_follow_the_papers_difference_equations(strings, arrays, phases, cells, links, seed):
    case = [f"initial.phases={phases}", f"initial.cells={cells}", f"seed={seed}",
            f"initial.links_per_segment={links}"]
    steps, side = 70, 2 * cells * links
    results = strings("evolve", *case, f"time.steps={steps}")
    ends, spans, velocities, following = unpack(arrays("out/checkpoint.previous.h5"))
    swaps = 0
    for _ in range(steps):
        # Each link's middle moves on by its velocity. New links join those points, around old ends.
        new_spans = (spans + spans[following]) / 2 + velocities[following] - velocities
        ends = (ends + spans[following] / 2 + velocities[following]) % side
        velocities = (velocities + velocities[following]) / 2 + (spans[following] - spans) / 4
        spans = new_spans
        swaps += reconnect(ends, spans, velocities, following)
    for ours, theirs in zip(unpack(arrays("out/checkpoint.h5")),
                            [ends, spans, velocities, following]):
        assert np.array_equal(ours, theirs)
    assert results["reconnections"] == swaps > 100


def test_length_and_the_gauge_conditions_are_exact(network, arrays, links_of):
    series = arrays(network / "series.h5")
    assert np.ptp(series["length"]) == 0 and series["reconnections"][-1] > 1000
    for path in sorted(network.glob("snapshots/*.h5")):
        spans, velocities = map(np.concatenate, zip(*links_of(arrays(path))))
        assert 2 * len(spans) == series["length"][0]
        assert not (spans * velocities).sum(axis=1).any()
        assert ((spans**2 / 4 + velocities**2).sum(axis=1) == 1).all()
        assert not spans.sum(axis=0).any() and not velocities.sum(axis=0).any()  # Flux, momentum.


def test_the_statistics_are_those_of_the_snapshot(nacre, network, arrays, links_of):
    results, snapshot = nacre.summary(network)["results"], arrays(network / LAST)
    lengths = 2 * snapshot["links"]
    long = lengths >= 384
    assert results["long_strings"] == long.sum() > 0 and results["loops"] == (~long).sum()
    assert results["long_string_fraction"] == lengths[long].sum() / lengths.sum()
    assert results["long_string_density"] == lengths[long].sum() / 96**3
    assert results["mean_squared_speed"] == pytest.approx((snapshot["velocity"]**2).sum(1).mean())
    assert np.array_equal(snapshot["string_length"], lengths.repeat(snapshot["links"].astype(int)))
    edges = [*snapshot["loop_size"], 384]
    assert np.array_equal(snapshot["loops"], np.histogram(lengths[~long], edges)[0])
    assert snapshot["length_in_loops"].sum() == lengths[~long].sum()

    paths = [spans.cumsum(axis=0) for spans, _ in links_of(snapshot) if len(spans) >= 192]
    exact = [np.sqrt(np.concatenate([((path[lag:] - path[:-lag])**2).sum(1)
                                     for path in paths]).mean())
             for lag in (snapshot["arc_length"] / 2).astype(int)[:22]]
    assert snapshot["distance"][:9] == pytest.approx(exact[:9], rel=1e-12)  # From every pair.
    assert snapshot["distance"][:22] == pytest.approx(exact, rel=0.02)
    distance = snapshot["distance"]
    fitted = (distance >= results["fit_from"]) & (np.maximum.accumulate(distance) <= 48)
    slope = np.polyfit(np.log(distance[fitted]), np.log(snapshot["arc_length"][fitted]), 1)[0]
    assert results["fractal_exponent"] == pytest.approx(slope) and results["fit_to"] == 48


@pytest.mark.parametrize("phases, share", [(3, 8 / 27), ("continuous", 1 / 3)])
def test_the_share_of_faces_with_a_string(strings, phases, share):
    results = strings("evolve", f"initial.phases={phases}", "initial.cells=48", "time.steps=0",
                      "initial.links_per_segment=1", "output.strings=long")
    assert results["strings_per_face"] == pytest.approx(share, abs=0.004)


def test_the_papers_box(nacre, arrays):
    results = nacre.run(INPUT / "network.yaml", "output.snapshot_every=512", "output.strings=long",
                        "output.series_every=512")
    assert results["long_string_fraction"] == pytest.approx(0.10, abs=0.03)
    first = arrays("out/snapshots/0000000000.h5")
    assert first["fractal_exponent"] == pytest.approx(1.97, abs=0.09)


@pytest.mark.verify
def test_means_over_seeds_match_the_reference_values(strings):
    def runs(label, seeds, *settings):
        return [strings("evolve", f"seed={seed}", "output.strings=long", "output.series_every=512",
                        *settings, out=f"{label}{seed}") for seed in range(1, seeds + 1)]

    first = runs("first", 8, "time.steps=0")
    coarse = runs("coarse", 16, "time.steps=0", "initial.links_per_segment=1",
                  f"long_strings.length={2 * 32**2}")
    last = runs("last", 8)
    short = runs("last", 8, "output.fit_from=8", "output.fit_to=128")
    for group, name, value, tolerance in [
            (coarse, "long_string_fraction", 0.748, 0.015), (first, "fractal_exponent", 1.97, 0.03),
            (last, "fractal_exponent", 1.32, 0.04), (short, "fractal_exponent", 1.118, 0.01),
            (last, "long_string_fraction", 0.10, 0.01)]:
        values = [results[name] for results in group]
        print(f"{name} = {np.mean(values):.4f} +- {np.std(values, ddof=1):.4f}")
        assert np.mean(values) == pytest.approx(value, abs=tolerance)


def test_a_box_with_no_string_runs(strings, nacre):
    results = strings("evolve", "initial.cells=2", "initial.links_per_segment=1", "seed=4")
    assert results["length"] == 0 and "fractal_exponent" not in results
    assert "no long string" in nacre.error("run", "case.yaml", "task=lens", "string.from=out",
                                           "-o", "lens")


@pytest.mark.parametrize("settings, words", [
    (["time.dt=0.5"], "always lasts 1"), (["time.end=2.5"], "whole number of steps"),
    (["initial.phases=4"], "3 or continuous"), (["initial.cells=5000"], "over the limit of 131072"),
    (["initial.cells=1000"], "use more ranks"), (["output.fit_from=400"], "at most half"),
    (["physics.tension=1e-6"], "physics.tension")])
def test_bad_input_is_refused(strings, nacre, settings, words):
    assert words in nacre.error("check", "case.yaml", *settings)
