"""Stepping: accuracy, starts, the window, ranks and resuming."""

import h5py
import numpy as np
import pytest
from pytest import approx
from scipy.special import erfc

TURN = 2 * np.pi
CELLS = {"flow": "cellular", "compressibility": 0.5}


def theta_at(run, x, columns):
    """The last snapshot at those x, which must be on its grid, and at evenly spaced y."""
    theta = run.snapshot()["theta"].read()
    rows = np.searchsorted(theta.axes["x"], x - 1e-9)
    assert theta.axes["x"][rows] == approx(x)
    return theta.values[rows, ::theta.values.shape[1] // columns]


def test_the_shipped_shear_case(shipped):
    assert shipped("shear").results["burning_rate"] == approx(1.5068196, abs=1e-7)


def test_eighth_order_in_space(front, flow_file):
    flow_file(lambda x, y: 1 + 0.3 * np.sin(TURN * x) * np.cos(TURN * y),
              lambda x, y: np.sin(TURN * x) * np.sin(TURN * y) / TURN)
    *fields, exact = [theta_at(front(f"grid.points_per_unit={points}", "initial.width=0.15",
                                     "time.dt=5e-5", "time.end=0.01", flow_file="flow.h5",
                                     out=f"{points}"), np.arange(-16, 16) / 16, 16)
                      for points in (48, 64, 96, 192)]
    errors = [np.linalg.norm(field - exact) for field in fields]
    assert -np.diff(np.log(errors)) / np.diff(np.log([48, 64, 96])) == approx(8, abs=0.3)


def test_fourth_order_in_time(front):
    *fields, exact = [theta_at(front("initial.width=0.2", f"time.dt={dt}", "time.end=0.2",
                                     out=f"{dt}", **CELLS), np.arange(-16, 16) / 16, 16)
                      for dt in (0.002, 0.001, 0.000125)]
    errors = [np.linalg.norm(field - exact) for field in fields]
    assert np.log2(errors[0] / errors[1]) == approx(4, abs=0.2)


@pytest.mark.parametrize("length", [None, 0.37, 0.001])
def test_sharp_starts_diffuse_as_they_should(front, flow_file, length):
    flow_file(lambda x, y: 1, lambda x, y: 0)
    run = front("time.end=0.5", "output.snapshot_every=1", f"initial.length={length or 'null'}",
                flow_file="flow.h5", damkohler=1e-6)
    theta = run.snapshot()["theta"].read()
    x, spread = theta.axes["x"][:, None], np.sqrt(4 * 0.5 / 20)
    exact = (erfc((x - length / 2) / spread) - erfc((x + length / 2) / spread) if length
             else erfc(x / spread)) / 2
    assert np.abs(theta.values - exact).max() < 1e-4 * exact.max()
    first = run.snapshot(0)["theta"].read().values
    assert first.min() == 0 and first.max() <= 1


@pytest.mark.parametrize("start, physics", [
    ("initial.width=0", CELLS), ("initial.width=0.1", {"compressibility": 0.5, "wavelength": 0.3}),
    ("initial.length=0.3", {"compressibility": 0.5})])
def test_the_mass_grows_at_the_burning_rate(front, start, physics):
    run = front(start, "time.end=8", "output.series_every=1e-9", "grid.points_per_unit=20",
                **physics)
    rate, mass = (run.series[name].read() for name in ("burning_rate", "burnt_mass"))
    steps = np.diff(rate.axes["time"]) * (rate.values[1:] + rate.values[:-1]) / 2
    assert mass.values[2:] - mass.values[1] == approx(np.cumsum(steps[1:]), abs=1e-4)
    assert run.results["overshoot"] < 1e-9


def test_the_window_follows_the_front_and_stays_short(front):
    run = front("time.end=30", "grid.points_per_unit=16")
    theta = run.snapshot()["theta"].read()
    assert theta.axes["x"][0] > 30 > run.results["window_length"]
    assert theta.values[0] == approx(1, abs=1e-9) and np.abs(theta.values[-1]).max() < 1e-40


def test_a_plane_front_has_the_logistic_thickness(front, flow_file):
    flow_file(lambda x, y: 1, lambda x, y: 0)
    results = front("initial.width=0.2", "time.steps=0", flow_file="flow.h5").results
    assert results["front_thickness"] == approx(2 * 0.2)
    assert results["front_extent"] == approx(0.2 * np.log(99), abs=1 / 32)
    assert results["position"] == approx(0, abs=1e-12)


@pytest.mark.parametrize("start, physics", [
    ("initial.width=0", CELLS), ("initial.length=0.2", {"compressibility": 0.5})])
def test_ranks_and_stops_change_no_bit(front, assert_same_run, start, physics):
    settings = start, "grid.points_per_unit=21", "time.average_from=0"
    front(*settings, "time.steps=800", out="one", **physics)
    for ranks in (2, 3, 6) if physics is CELLS else (14,):
        front(*settings, "time.steps=800", out=f"{ranks}", ranks=ranks, **physics)
        assert_same_run("one", f"{ranks}")
    for steps, ranks in (0, 1), (333, 2), (800, 1):
        front(*settings, f"time.steps={steps}", out="parts", ranks=ranks, **physics)
    assert_same_run("one", "parts")


def test_a_run_starts_from_another_on_a_finer_grid(front):
    physics = {"compressibility": 0.5}
    whole = front("initial.width=0.1", "time.end=3", "grid.points_per_unit=40", **physics)
    front("initial.width=0.1", "time.end=2", out="early", **physics)
    late = front("initial.from=early", "time.end=1", "grid.points_per_unit=40", out="late", ranks=2,
                 **physics)
    for name in "burning_rate", "position":
        assert late.results[name] == approx(whole.results[name], rel=1e-5)


@pytest.mark.verify
def test_paraview_shows_the_window_where_it_is(front):
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkIOXdmf2 import vtkXdmfReader

    run = front("time.end=1", **CELLS)
    reader = vtkXdmfReader()
    reader.SetFileName(str(run.snapshot_paths[-1].with_suffix(".xdmf")))
    reader.Update()
    grid, theta = reader.GetOutputDataObject(0), run.snapshot()["theta"].read()
    points = np.stack(np.meshgrid(*theta.axes.values(), 0, indexing="ij"), -1).reshape(-1, 3)
    assert np.array_equal(vtk_to_numpy(grid.GetPoints().GetData()), points)
    assert np.array_equal(vtk_to_numpy(grid.GetPointData().GetArray("theta")), theta.values.ravel())


def test_too_long_a_step_is_a_blow_up(nacre, front):
    message = nacre.error("run", "front.yaml", "time.end=5", "time.dt=0.02", status=1)
    assert "blow-up" in message and "time.dt" in message


@pytest.mark.parametrize("settings, words", [
    ("peclet=100 damkohler=100 grid.points_per_unit=64", "needs at least 100"),
    ("compressibility=0.5 grid.points_per_period=4", "too coarse"),
    ("dense=rim", "does not apply"),
    ("flow=cellular wavelength=2", "does not apply"),
    ("flow=file", "flow_file"),
    ("flow_file=absent.h5", "absent.h5"),
    ("peclet=1e9 damkohler=1e9", "over the limit"),
    ("initial.length=1e9", "memory"),
    ("initial.width=1 time.end=1000", "tail sets the speed")])
def test_refusals(nacre, front, settings, words):
    given = dict(setting.split("=") for setting in f"time.end=1 {settings}".split())
    for command in "check", "run":
        assert words in nacre.error(command, "front.yaml", *(
            f"{key if '.' in key else 'physics.' + key}={value}" for key, value in given.items()))


def shear_density(x, y):
    return 1 + 0.5 * np.sin(TURN * x)


def shear_stream(x, y):
    return -np.cos(TURN * y) / TURN


def test_a_file_gives_the_same_flow_however_it_is_stored(front, flow_file):
    settings = "time.end=0.3", "grid.points_per_unit=32", "time.dt=0.001"
    expected = front(*settings, compressibility=0.5).results["burning_rate"]
    square = {"x": np.arange(16) / 16, "labels": True}
    for number, layout in enumerate([
            {}, {"order": "yx"}, square, {**square, "order": "yx"}, {"dtype": "f4"},
            {"x": np.linspace(0, 1, 21), "y": np.linspace(-0.5, 0.5, 13)},
            {"x": (np.arange(9) + 0.5) / 9, "y": (np.arange(8) + 0.5) / 8}]):
        flow_file(shear_density, shear_stream, **layout)
        results = front(*settings, flow_file="flow.h5", out=f"{number}").results
        assert results["burning_rate"] == approx(expected, rel=1e-6), layout


def test_attached_scales_say_which_axis_is_which(front, flow_file):
    path = flow_file(shear_density, shear_stream, x=np.arange(16) / 16, order="yx")
    with h5py.File(path, "a") as file:
        for dimension, axis in enumerate("yx"):
            file[axis].make_scale()
            for name in "density", "stream_function":
                file[name].dims[dimension].attach_scale(file[axis])
    ours = front("task=speed", flow_file="flow.h5").results["speed"]
    assert ours == approx(front("task=speed", compressibility=0.5, out="named").results["speed"])


@pytest.mark.parametrize("density, stream, layout, words", [
    (lambda x, y: np.sin(TURN * x), shear_stream, {}, "must be positive"),
    (lambda x, y: np.where(x < 0.5, 1e-3, 1), shear_stream, {}, "so rough"),
    (shear_density, lambda x, y: np.nan, {}, "finite"),
    (shear_density, lambda x, y: y, {}, "periodic in y"),
    (shear_density, shear_stream, {"x": np.arange(24) / 12}, "physics.wavelength"),
    (shear_density, shear_stream, {"x": np.arange(24)**2 / 24**2}, "even steps"),
    (shear_density, shear_stream, {"x": np.arange(16) / 16}, "square")])
def test_bad_files_are_refused(nacre, front, flow_file, density, stream, layout, words):
    flow_file(density, stream, **layout)
    assert words in nacre.error("check", "front.yaml", "physics.flow_file=flow.h5", "time.end=1")


def test_a_changed_file_does_not_resume(nacre, front, flow_file):
    flow_file(shear_density, shear_stream)
    front("time.steps=5", flow_file="flow.h5")
    flow_file(lambda x, y: shear_density(-x, y), shear_stream)
    assert "has changed" in nacre.error("run", "front.yaml", "time.steps=9", "-o", "out")
