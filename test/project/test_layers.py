"""Includes point one way: cli, models, sphere or lattice, core. Only cli sees into core."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.+?)[">]', re.M)
HEIGHTS = {"simd": -1, "core": 0, "sphere": 1, "lattice": 1, "models": 2, "cli": 3}


def layer_of(path):
    """The layer of a path as an #include spells it. Each model is a layer of its own."""
    parts = Path(path).parts
    if parts[0] == "nacre":
        return parts[1:2] if len(parts) > 2 else ("core",)
    return parts[:2] if parts[0] == "models" else parts[:1]


def is_allowed(path, header):
    ours, theirs = layer_of(path), layer_of(header)
    if header.lower().startswith(("hdf5", "h5")):
        return ours == ("core",) or path == "cli/help.c"  # Which prints the library's version.
    if theirs[0] not in HEIGHTS:
        return ".." not in header
    insider = not path.startswith("nacre/") and (ours == theirs or ours == ("cli",))
    shared = header.startswith(("nacre/", "sphere/", "simd/"))
    if path.startswith("nacre/"):  # Installed headers need only each other.
        shared = header.startswith("nacre/")
    below = ours == theirs or HEIGHTS[theirs[0]] < HEIGHTS[ours[0]]
    return below and ".." not in header and (shared or insider)


def test_the_tree_obeys_the_rule():
    includes = [(str(path.relative_to(top)), header)
                for top in (ROOT / "src", ROOT / "include") for path in top.rglob("*.[ch]")
                for header in INCLUDE.findall(path.read_text())]
    assert {layer_of(path)[0] for path, _ in includes} == set(HEIGHTS)
    assert [pair for pair in includes if not is_allowed(*pair)] == []


@pytest.mark.parametrize("path, header", [
    ("core/run/run.c", "sphere/layout.h"),
    ("sphere/layout.c", "nacre/lattice/lattice.h"),
    ("lattice/halo.c", "models/front/front.h"),
    ("models/front/model.c", "models/tdgl/tdgl.h"),
    ("models/front/model.c", "../tdgl/tdgl.h"),
    ("models/front/model.c", "cli/cli.h"),
    ("models/front/model.c", "hdf5.h"),
    ("models/front/model.c", "core/run/run.h"),
    ("models/front/model.c", "lattice/halo.h"),
    ("nacre/model.h", "core/run/run.h"),
    ("nacre/model.h", "simd/vector.h"),
])
def test_the_rule_forbids(path, header):
    assert not is_allowed(path, header)
