"""What the figures show, read back from Matplotlib's objects."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

from nacre_plot import general, load, page, sweeps, words
from nacre_plot.files import Slice
from nacre_plot.models import shell
from nacre_plot.models.shell.regime import MOONS, boundaries

ROOT = Path(__file__).resolve().parents[2]


def drawn(content):
    return page.fill(Figure(), content).axes


def mesh_of(panel):
    """Its points' two coordinates, its values, and the mesh."""
    mesh = drawn(panel)[0].collections[0]
    return *mesh.get_coordinates().reshape(-1, 2).T, mesh.get_array().ravel(), mesh


def test_the_equator_is_seen_from_the_north_all_the_way_round(ocean, first_temperature):
    x, y, values, _ = mesh_of(shell.equator(load(ocean), time=0, true_scale=True))
    assert abs(values - first_temperature(5 * x, 5 * y, 0)).max() < 5e-4  # Between two rings.
    assert np.ptp(np.arctan2(y, x)) == pytest.approx(2 * np.pi)


def test_a_section_has_north_at_the_top(ocean, first_temperature):
    x, z, values, _ = mesh_of(shell.section(load(ocean), "temperature", 0, 180, true_scale=True))
    assert abs(values - first_temperature(-5 * x, 0, 5 * z)).max() < 1e-3  # At the poles.


def test_a_map_has_its_features_in_place(ocean, first_temperature):
    east, north, values, _ = mesh_of(shell.surface_map(load(ocean), "temperature", time=0))
    s = 4.5 * np.cos(north)
    exact = first_temperature(s * np.cos(east), s * np.sin(east), 4.5 * np.sin(north))
    assert abs(values - exact).max() < 1e-3
    assert (east.min(), east.max(), north.max()) == pytest.approx((-np.pi, np.pi, np.pi / 2))


def test_a_thin_shell_is_widened_and_says_so(ocean):
    panel = shell.section(load(ocean))
    assert np.hypot(*mesh_of(panel)[:2]).min() == pytest.approx(0.6)
    assert "gap\nwidened\n×2" in [text.get_text() for text in drawn(panel)[0].texts]


@pytest.mark.parametrize("field, limits, colours, label", [
    ("zonal_flow", None, "RdBu_r", "zonal flow (ν/D)"),
    ("radial_flow_si", (-1, 3), "RdBu_r", "model's radial flow (m/s)"),
    ("temperature", None, "inferno", "temperature (ΔT)")])
def test_signed_fields_alone_diverge_about_zero(ocean, field, limits, colours, label):
    mesh = mesh_of(shell.section(load(ocean), field, limits=limits))[-1]
    assert mesh.cmap.name == colours and mesh.colorbar.ax.get_xlabel() == label
    assert (mesh.norm(0) == 0.5) == (colours == "RdBu_r")


def test_flux_by_latitude_is_the_maps_zonal_mean(ocean):
    run = load(ocean)
    flux, latitude = drawn(shell.flux(run))[0].lines[0].get_data()
    assert np.allclose(flux, run.mean["heat_flux_outer"].read().values.mean(1))
    assert latitude[0] > 80 and flux[0] > flux[-1]  # The north starts warmer.


def test_a_sweep_has_a_line_for_each_other_key_with_error_bars(sweep, tmp_path):
    for path in Path(shutil.copytree(sweep, tmp_path / "copy")).glob("*/summary.json"):
        summary = json.loads(path.read_text())  # Of a run too short to settle and have errors.
        summary["results"]["reynolds_error"] = summary["results"]["reynolds_mean"] / 7
        path.write_text(json.dumps(summary))
    loaded = load(tmp_path / "copy")
    axes, = drawn(sweeps.results(loaded, "reynolds_mean", "physics.rayleigh"))
    assert axes.get_xscale() == "log"
    assert [line.get_label() for line in axes.containers] == ["prandtl = 1", "prandtl = 2"]
    for bar, member in zip(axes.containers[1][2][0].get_segments(), [3, 1]):
        run = loaded.members[member]
        results = json.loads((run.folder / "summary.json").read_text())["results"]
        x, y, error = run.case["physics.rayleigh"], results["reynolds_mean"], \
            results["reynolds_error"]
        assert error > 0 and np.allclose(bar, [[x, y - error], [x, y + error]])


def test_zipped_keys_make_one_line(sweep):
    members = load(sweep).members
    lines = sweeps.split_into_lines([members[0], members[3]], "physics.rayleigh")
    assert lines == {"": [members[0], members[3]]}


def test_sections_stand_side_by_side(sweep):
    axes = drawn(shell.sections(load(sweep), "zonal_flow,temperature", members=[3, 0]))
    assert len(axes) == 4
    assert axes[0].get_title().startswith("rayleigh = 1000\nprandtl = 2")
    assert axes[1].get_title().startswith("rayleigh = 2e4\nprandtl = 1")


def test_the_regime_diagram_has_the_moons_and_the_users_runs(sweep, ocean):
    axes = drawn(shell.regime(load(sweep), also=[ocean]))[0]
    lines = {line.get_label().strip(): line.get_xydata() for line in axes.lines}
    assert {"Enceladus", "Europa", "Titan", "Ganymede"} < set(lines)
    assert np.allclose(lines["sweep"][::2], [[0.01, 2e4], [0.01, 2e4], [0.01, 1e3], [0.01, 1e3]])
    assert np.allclose(lines["ocean"][0], [0.01, 1e4])


@pytest.mark.parametrize("moon", sorted(ROOT.glob("input/shell/moons/*.yaml")))
def test_the_regime_diagram_has_the_programs_numbers(nacre, moon):
    results = nacre.run(moon)
    shown = MOONS[moon.stem]
    assert shown == pytest.approx({name: results[name] for name in shown}, rel=1e-3, abs=0)
    for name, rayleigh in boundaries(results["ekman_2omega"], results["prandtl"]).items():
        assert rayleigh == pytest.approx(results[f"boundary_{name}"], rel=1e-12)


def test_a_long_series_keeps_its_ends_and_spikes():
    time = np.arange(1_000_003.0)
    values = np.sin(time / 1e5)
    values[[123_456, 123_457, 123_458]] = 9, np.nan, -7
    short = general.outline(Slice("energy", "1", values, {"time": time}))
    kept = short.axes["time"].astype(int)
    assert len(kept) <= 2 * general.MOST_BINS + 2 and (np.diff(kept) > 0).all()
    assert {0, 123_456, 123_458, 1_000_002} <= set(kept)
    assert np.array_equal(short.values, values[kept])


def test_whole_numbers_keep_their_digits():
    values = [40960, 4194304, 1234567891, 100000, 2500000, 3.16227766e6]
    assert [words.value_text(value) for value in values] == [
        "40960", "4194304", "1234567891", "1e5", "2.5e6", "3.16228e6"]
