"""The figures of probes and slices, for a pattern that a rigid rotation carries east."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from nacre_plot import command, load, page
from nacre_plot.files import DataError
from nacre_plot.models import shell
from nacre_plot.models.shell import slices

RATE = 20
SETTINGS = [
    "physics.rayleigh=0", "physics.rayleigh_composition=0", "physics.prandtl=1e9",
    f"initial.velocity.phi={RATE}*r*sin(theta)", "output.fields=[u_phi, vorticity_z]",
    "output.mean_3d=true", "output.probe_fields=[temperature]", "output.probe_every=0.002",
    "output.probes=[{height: 0.5, latitude: 0, longitude: 10}]",
    "output.slices=[{kind: equator, fields: [temperature], every: 0.02}, {kind: zonal_mean}, "
    "{kind: sphere, fields: [evolved], every: 0.01}, {kind: meridian, latitude: 30}]"]


@pytest.fixture
def run(shared):
    return load(shared("turning", *SETTINGS))


def axes_of(content):
    return page.fill(Figure(), content).axes[0]


def cells_of(panel):
    """The centres of its cells, and their values."""
    mesh = axes_of(panel).collections[0]
    corners = mesh.get_coordinates()
    return *((corners[1:, 1:] + corners[:-1, :-1]) / 2).reshape(-1, 2).T, mesh.get_array().ravel()


@pytest.fixture
def turned(first_temperature):
    def temperature(degrees, time):
        angle = np.radians(degrees) - RATE * time
        return first_temperature(4.5 * np.cos(angle), 4.5 * np.sin(angle), 0)

    return temperature


@pytest.mark.parametrize("name", ["equator", "sphere"])
def test_longitude_against_time(run, turned, name):
    east, time, values = cells_of(slices.longitude_time(run, name, "temperature"))
    assert (east.max(), time.max()) == pytest.approx((120, 0.04))
    assert abs(values - turned(east, time)).max() < 5e-4  # A sphere has no ring on the equator.


@pytest.mark.parametrize("options, r", [
    ({"height": 0.8}, 4.8), ({"slice": "sphere"}, 4.5),
    ({"slice": "sphere", "longitude": 30}, 4.5)])
def test_latitude_against_time(run, options, r):
    _, north, values = cells_of(slices.latitude_time(run, **options))
    assert abs(values - RATE * r * np.cos(np.radians(north))).max() < 0.1


def test_a_probe(run, turned):
    line, = axes_of(slices.probes(run)).lines
    time, values = line.get_data()
    assert len(time) == 21 and abs(values - turned(10, time)).max() < 1e-5
    assert line.get_label() == "0: height 0.5, equator, 10°E"


@pytest.mark.parametrize("name, title", [
    ("equator", "equator, t = 0.02"), ("sphere", "height 0.5, t = 0.02"),
    ("zonal_mean", "zonal mean, t = 0"), ("meridian", "30°N, 0°E, t = 0.02")])
def test_each_kind_of_slice_has_its_frame(run, name, title):
    assert axes_of(slices.frame(run, name, time=0.018)).get_title() == title


def test_the_three_dimensional_mean(run):
    mesh = axes_of(shell.equator(run, "vorticity_z", mean_3d=True)).collections[0]
    assert np.allclose(mesh.get_array(), 2 * RATE)


def test_the_overview_and_a_film_need_no_snapshot_of_the_usual_fields(run, tmp_path):
    assert len(shell.overview(run)[-1]) == 3
    film = tmp_path / "a.gif"
    assert command.main([str(run.folder), "slice", "--dpi", "30", "-o", str(film)]) == 0
    assert Image.open(film).n_frames == 3


@pytest.mark.parametrize("figure, options, cause", [
    (slices.frame, {"slice": "none"}, "it has equator, meridian, sphere, zonal_mean"),
    (slices.frame, {"field": "u_r"}, "has no u_r: it has temperature"),
    (slices.longitude_time, {"slice": "zonal_mean"}, "choose equator or sphere"),
    (slices.longitude_time, {"slice": "equator", "latitude": 20}, "no choice of latitude"),
    (slices.latitude_time, {"height": 2}, "outside 0 to 1"),
    (slices.probes, {"probes": [1]}, "no probe 1")])
def test_refusals(run, figure, options, cause):
    with pytest.raises(DataError, match=cause):
        figure(run, **options)
