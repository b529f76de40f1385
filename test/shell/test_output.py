"""Chosen fields, their means, probes and slices: against closed forms, and across interruptions."""

import re
import shutil

import h5py
import nacre_plot
import numpy as np
import pytest
import xarray

KINDS = ["sphere", "equator", "meridian", "zonal_mean"]
PROBES = [{"height": 0.3, "latitude": 25, "longitude": -70},
          {"height": 1, "latitude": -40, "longitude": 200},
          {"height": 0.6, "latitude": 90, "longitude": 30},
          {"height": 0.8, "latitude": -90, "longitude": 0}]
EVERYTHING = {"output.fields": ["all"], "output.mean_3d": True, "output.probes": PROBES,
              "output.slices": [{"kind": kind, "every": 0.004} for kind in KINDS]}
LIVELY = {"physics.rayleigh": 3e4, "initial.noise": 0.1, "grid.nr": 13, "grid.lmax": 9,
          "time.dt": 5e-4, "time.end": 0.02}
# Its grid grows threefold.
HEATED = {"grid.nr": None, "grid.lmax": None, "physics.radius_ratio": 0.35, "grid.symmetry": 6,
          "physics.rayleigh": 100, "physics.internal_heating": 1e4, "time.end": None,
          "initial.temperature": [{"l": 6, "m": 6, "amplitude": 10}], "time.average_from": 0}

# Between radii 1 and 2: the curl of f (a × r), for a = (1, -2, 3), and g ∇(z + xy) × r.
F, DF, G = "((r-1)*(2-r))^2", "2*(r-1)*(2-r)*(3-2*r)", "(r-1)*(2-r)"
A_THETA = "(cos(theta)*(cos(phi)-2*sin(phi))-3*sin(theta))"
SWIRL = {"r": f"2*{F}*(sin(theta)*(cos(phi)-2*sin(phi))+3*cos(theta))",
         "theta": f"(2*{F}+r*{DF})*{A_THETA}+{G}*r^2*sin(theta)*cos(2*phi)",
         "phi": f"(2*{F}+r*{DF})*(-sin(phi)-2*cos(phi))"
                f"+{G}*(r*sin(theta)-r^2*sin(theta)*cos(theta)*sin(2*phi))"}
DYE = f"{G}*r^3*sin(theta)^3*sin(3*phi)"


def swirl(p):
    """The same in Cartesian components, along the last axis."""
    a, r = np.array([1, -2, 3]), np.linalg.norm(p, axis=-1, keepdims=True)
    g = (r - 1) * (2 - r)
    gradient = np.stack([p[..., 1], p[..., 0], np.ones(p.shape[:-1]) + 0], -1)
    return (2 * g**2 * a + 2 * g * (3 - 2 * r) / r * np.cross(p, np.cross(a, p))
            + g * np.cross(gradient, p))


def exact_fields(r, theta, phi):
    r, theta, phi = np.broadcast_arrays(r, theta, phi)
    s = np.stack([np.cos(phi), np.sin(phi), 0 * phi], -1)
    z, sine, cosine = np.array([0, 0, 1]), np.sin(theta)[..., None], np.cos(theta)[..., None]
    units = {"r": sine * s + cosine * z, "theta": cosine * s - sine * z, "phi": np.cross(z, s),
             "s": s, "z": z}
    p = r[..., None] * units["r"]
    u = swirl(p)
    curl = sum(np.cross(e, swirl(p + 1e-5 * e) - swirl(p - 1e-5 * e)) / 2e-5 for e in np.eye(3))
    fields = {f"{name}_{axis}": (vector * unit).sum(-1) for axis, unit in units.items()
              for name, vector in {"u": u, "B": u, "vorticity": curl, "current": curl}.items()}
    return {**fields, "helicity": (u * curl).sum(-1), "temperature": 2 / r - 1,
            "dye": (r - 1) * (2 - r) * r**3 * np.sin(theta)**3 * np.sin(3 * phi)}


def opened(path):
    return xarray.load_dataset(path, engine="h5netcdf")


def joined(folder):
    return xarray.concat([opened(path) for path in sorted(folder.glob("*.h5"))], "time")


def recordings(folder):
    return {path.name: joined(path) for path in [folder / "probes", *folder.glob("slices/*")]}


def assert_close(found, expected, tolerance, name=""):
    assert abs(found - expected).max() <= tolerance * max(abs(expected).max(), 1e-3), name


def assert_same_output(one, other, tolerance=0):
    ours, theirs = ({**recordings(folder), "mean": opened(folder / "mean_3d.h5")}
                    for folder in (one, other))
    assert ours.keys() == theirs.keys()
    for key, data in ours.items():
        assert data.sizes == theirs[key].sizes
        for name in data.variables:
            assert_close(data[name].values, theirs[key][name].values, tolerance, f"{key}/{name}")


@pytest.mark.parametrize("ranks", [1, 5])
def test_every_field_is_exact_wherever_it_is_taken(shell, tmp_path, ranks):
    slices = [*({"kind": kind} for kind in KINDS),
              {"name": "coarse", "kind": "sphere", "height": 0.2, "latitudes": 4, "longitudes": 3},
              {"name": "south", "kind": "sphere", "height": 0.7, "latitude": -50},
              {"name": "east", "kind": "meridian", "longitude": 100, "radii": 6},
              {"name": "jets", "kind": "zonal_mean", "height": 0.9}]
    shell.run({**EVERYTHING, "output.slices": slices, "initial.velocity": SWIRL, "grid.lmax": 6,
               "physics.magnetic_prandtl": 1, "initial.magnetic": SWIRL, "time.end": 0,
               "tracers": [{"name": "dye", "schmidt": 1, "initial": DYE, "inner": {"value": 0},
                            "outer": {"value": 0}}]}, ranks=ranks)
    files = {name: data.isel(time=0) for name, data in recordings(tmp_path / "out").items()}
    files["snapshot"] = opened(tmp_path / "out/snapshots/0000000000.h5")
    files["mean_3d"] = opened(tmp_path / "out/mean_3d.h5")
    assert len(files) == 11
    assert list(files["probes"].latitude) == [probe["latitude"] for probe in PROBES]
    assert (files["east"].longitude, files["south"].latitude, files["jets"].r) == (100, -50, 1.9)
    mean = opened(tmp_path / "out/mean.h5")
    for key, data in {**files, "mean": mean}.items():
        zonal = key in ("mean", "jets", "zonal_mean")
        phi = xarray.DataArray(np.arange(8) * np.pi / 4, dims="circle") if zonal else data.phi
        exact = exact_fields(*(axis.values for axis in xarray.broadcast(data.r, data.theta, phi)))
        assert key == "mean" or set(data.data_vars) >= {*exact, "pressure"}
        for name in exact.keys() & set(data.data_vars):
            expected = exact[name].mean(-1) if zonal else exact[name]
            assert abs(data[name].values - expected).max() < 2e-7, (key, name)
    assert {"helicity", "vorticity_z", "current_phi", "u_s", "pressure"} <= set(mean.data_vars)


def test_the_pressure_holds_a_spinning_fluid_up_and_in(shell, tmp_path):
    """Without a contrast the temperature is 1, so the buoyancy is a gradient."""
    shell.run({**EVERYTHING, **shell.free, "outer.temperature": 1, "grid.lmax": 4, "time.dt": 1e-4,
               "initial.velocity": {"phi": "30*r*sin(theta)"}, "output.fields": ["pressure"]})
    out = tmp_path / "out"
    files = [*recordings(out).values(), joined(out / "snapshots"), opened(out / "mean.h5"),
             opened(out / "mean_3d.h5")]
    for data in files:
        square = 93 / 35  # The volume mean of r².
        exact = (30**2 / 2 + 3000) * ((data.r * np.sin(data.theta))**2 - 2 / 3 * square) \
            + 1e4 / 4 * (data.r**2 - square)
        assert_close(data.pressure, exact, 1e-9)


def test_weights_integrate_a_whole_run_whose_grid_changes(shell, tmp_path):
    shell.run({**HEATED, "time.steps": 45, "output.snapshot_every": 0.004,
               "output.series_every": 0.004})
    series, paths = opened(tmp_path / "out/series.h5"), sorted(tmp_path.glob("out/snapshots/*.h5"))
    volume = 4 / 3 * np.pi * (1 - 0.35**3) / 0.65**3

    def energy(data):
        weight = data.r_weight * data.theta_weight * data.phi_weight
        return ((data.u_r**2 + data.u_theta**2 + data.u_phi**2) * weight).sum() / 2 / volume

    energies = xarray.concat([energy(opened(path)) for path in paths], "time")
    assert len(set(series.lmax.values)) > 1 and np.array_equal(energies.time, series.time)
    assert_close(energies, series.kinetic_energy, 1e-10)
    mean = opened(tmp_path / "out/mean.h5")
    flux = mean.heat_flux_outer.weighted(mean.theta_weight * mean.phi_weight).mean()
    assert flux == pytest.approx(shell.nacre.summary()["results"]["heat_flux_outer_mean"], 1e-10)


def test_means_are_those_of_the_snapshots_and_frames_are_cuts_of_them(shell, tmp_path):
    shell.run({**LIVELY, **EVERYTHING, "output.snapshot_every": 0.005, "time.average_from": 0.005,
               "grid.lmax": 18, "initial.noise": 0, "initial.velocity": SWIRL,
               "output.balance_every": 1, "output.slices": [
                   {"kind": "meridian", "every": 0.005}, {"kind": "sphere", "every": 0.005}]})
    snapshots = joined(tmp_path / "out/snapshots")
    expected = snapshots.isel(time=slice(1, None)).integrate("time") / 0.015
    volume, plane = opened(tmp_path / "out/mean_3d.h5"), opened(tmp_path / "out/mean.h5")
    frames = recordings(tmp_path / "out")
    assert (volume.average_from, volume.average_to) == (0.005, 0.02)
    for name in snapshots.data_vars:
        tolerance = 1e-4 if name == "helicity" else 1e-10  # Its mean is cut at the grid's degree.
        assert_close(volume[name], expected[name], tolerance, name)
        if name in plane:
            assert_close(plane[name], expected[name].mean("phi"), tolerance, name)
        assert_close(frames["meridian"][name], snapshots[name].isel(phi=0), 1e-10, name)
        assert_close(frames["sphere"][name], snapshots[name].isel(r=6), 1e-10, name)


def test_a_changing_grid_and_resuming_change_nothing(shell, tmp_path, assert_same_run):
    case = {**HEATED, **EVERYTHING, "time.steps": 45}
    plain = shell.run({**HEATED, "time.steps": 45}, out="plain")
    assert shell.run(case, out="whole") == plain
    for steps in 0, 16, 20, 45:
        shell.run({**case, "time.steps": steps})
    assert len(set(shell.read("series.h5")["lmax"])) > 1
    assert_same_run("whole", "out")
    assert_same_output(tmp_path / "whole", tmp_path / "out")
    assert list(joined(tmp_path / "out/probes").step) == [0, 10, 20, 30, 40, 45]
    volume, plane = opened(tmp_path / "out/mean_3d.h5"), opened(tmp_path / "out/mean.h5")
    for name, zonal in ("temperature",) * 2, ("u_phi", "zonal_flow"), ("helicity",) * 2:
        assert_close(volume[name].mean("phi"), plane[zonal], 1e-9, name)
    assert_close(volume.u_r.mean("phi"), plane.radial_flow, 1e-3)
    for steps, ranks in (16, 3), (45, 2):
        shell.run({**case, "time.steps": steps}, out="moved", ranks=ranks)
    assert_same_output(tmp_path / "whole", tmp_path / "moved", 1e-7)


def test_the_log_says_once_that_the_grid_has_outgrown_a_slice(shell, tmp_path):
    slices = [{"kind": "sphere", "every": 1e-4},
              {"kind": "zonal_mean", "every": 1e-4, "radii": 5, "latitudes": 2}]
    shell.run({"grid.lmax": 88, "initial.noise": 0.1, "time.steps": 0}, out="fine")
    shell.run({"grid.lmax": None, "initial.from": "fine", "time.steps": 2, "output.slices": slices})
    log = (tmp_path / "out/log.txt").read_text()
    assert log.count("give it `latitudes`") == 1 and "slice zonal_mean has" not in log


def test_the_plan_counts_the_memory_of_the_means(shell, nacre):
    def planned(on):
        case = shell.case({"grid.nr": 65, "grid.lmax": 64, "output.mean_3d": on})
        return int(re.search(r"\((\d+) bytes", nacre("check", case).stdout)[1])

    copies, variables, modes = 8, 3, 65 * 66 / 2
    sums = copies * variables * modes * 65 * 16
    assert planned(True) - planned(False) == pytest.approx(sums, 0.02)


def test_frames_survive_a_kill(shell, nacre, tmp_path):
    case = {**LIVELY, **EVERYTHING, "time.end": 0.1, "output.fields": ["u_r", "temperature"]}
    shell.run(case, out="whole")
    job = nacre.start("run", shell.case(case), "output.checkpoint_every=10ms", "-o", "out")
    job.wait_until((tmp_path / "out/checkpoint.previous.h5").exists)
    job.kill_all()
    job.wait()
    shell.run(case)
    assert_same_output(tmp_path / "whole", tmp_path / "out")
    assert not list(tmp_path.glob("out/**/*.partial"))


def test_files_ahead_of_the_checkpoint_are_cut_back(shell, tmp_path):
    """Its frames are so large that two fill a file."""
    large = {"kind": "sphere", "every": 0.002, "latitudes": 1000, "longitudes": 1500}
    case = {**LIVELY, **EVERYTHING, "output.fields": ["u_r"], "output.slices": [large]}
    out = tmp_path / "out"
    shell.run({**case, "time.end": 0.003})
    shutil.copy(out / "checkpoint.h5", tmp_path)
    shell.run({**case, "time.end": 0.009})
    assert [int(path.stem) for path in sorted(out.glob("slices/sphere/*"))] == [0, 8, 16]
    before = joined(out / "slices/sphere")
    assert list(before.step) == [0, 4, 8, 12, 16, 18]
    shutil.copy(tmp_path / "checkpoint.h5", out)
    (out / "summary.json").unlink()
    (out / "slices/sphere/0000000099.h5").write_text("mine")
    shell.nacre.run(shell.case({**case, "time.end": 0.005}), "output.probes=null")
    assert (out / "slices/sphere/0000000099.h5").read_text() == "mine"
    after = nacre_plot.load(out).slice("sphere").read("u_r")
    assert np.allclose(after.axes["time"], [0, 0.002, 0.004, 0.005])
    assert np.array_equal(after.values[:3], before.u_r[:3])
    assert list(joined(out / "probes").step) == [0]


def test_output_may_change_on_resuming_and_nothing_is_lost(shell, tmp_path):
    plain = {**LIVELY, "time.average_from": 0}
    shell.run(plain, out="plain")
    shell.run({**plain, "time.end": 0.01, "output.probes": PROBES[:1]})
    shell.run({**plain, **EVERYTHING, "output.balance_every": 1})
    first, second = map(opened, sorted(tmp_path.glob("out/probes/*.h5")))
    assert list(first.step) == [0, 10] and list(second.step) == [20, 30, 40]
    assert (first.sizes["probe"], second.sizes["probe"]) == (1, 4)
    mean, volume = opened(tmp_path / "out/mean.h5"), opened(tmp_path / "out/mean_3d.h5")
    assert np.array_equal(mean.zonal_flow, shell.read("mean.h5", "plain")["zonal_flow"])
    assert (mean.average_from, volume.average_from) == (0, 0.015)
    assert abs(mean.vorticity_z).max() > 0


def test_each_member_of_a_chain_has_its_own_frames(shell, nacre, tmp_path):
    case = shell.case({**LIVELY, "output.probes": PROBES, "time.end": 0.005})
    nacre("run", case, "sweep.product.physics.prandtl=[1, 2]", "sweep.chain=true", "-o", "out")
    first, second = (run.probes.read("u_r") for run in nacre_plot.load(tmp_path / "out").runs)
    assert list(second.axes["time"]) == [0, 0.005]
    assert_close(second.values[0], first.values[-1], 1e-9)


def test_the_melting_front_is_seen_on_its_gathered_radii(nacre, shell, tmp_path):
    nacre.run(shell.input / "melting.yaml", "time.steps=2", "expect=null",
              "output.slices=[{kind: meridian, fields: [phase]}]")
    snapshot = opened(max(tmp_path.glob("out/snapshots/*.h5")))
    frame = joined(tmp_path / "out/slices/meridian").isel(time=-1)
    assert np.ptp(frame.phase.values) > 0.9
    assert_close(frame.phase.values, snapshot.phase.values[..., 0], 1e-10)
    mean = snapshot.phase.weighted(snapshot.r_weight * snapshot.theta_weight).mean()
    with h5py.File(tmp_path / "out/series.h5") as series:
        assert mean == pytest.approx(series["phase_volume"][-1], 1e-10)


@pytest.mark.parametrize("changes, cause", [
    ({"output.fields": ["u_r", "vorticty"]}, "Did you mean vorticity?"),
    ({"output.fields": ["B_r"]}, "has no such field"),
    ({"output.fields": ["pressure"], "physics.flow": "fixed", "physics.rayleigh": 0,
      "physics.magnetic_prandtl": 1, "initial.velocity": SWIRL}, "has no such field"),
    ({"output.fields": []}, "names no field"),
    ({"output.fields": "pressure"}, "in [brackets]"),
    ({"output.probes": [PROBES[0]] * 257}, "at most 256"),
    ({"output.probes": [{**PROBES[0], "latitude": 100}]}, "[-90, 90]"),
    ({"output.probe_every": 0.1}, "no effect without output.probes"),
    ({"output.slices": [{"kind": "equator", "name": f"s{k}"} for k in range(33)]}, "at most 32"),
    ({"output.slices": [{"kind": "sphere"}] * 2}, "its own name"),
    ({"output.slices": [{"kind": "sphere", "name": "../up"}]}, "must be a name"),
    ({"output.slices": [{"kind": "equator", "latitude": 10}]}, "kind: sphere"),
    ({"output.slices": [{"kind": "zonal_mean", "longitude": 10}]}, "kind: meridian"),
    ({"output.slices": [{"kind": "sphere", "radii": 9}]}, "single height"),
    ({"output.slices": [{"kind": "sphere", "latitudes": 9}]}, "must be even"),
    ({"output.slices": [{"kind": "sphere", "latitudes": 4000, "longitudes": 8000}]}, "2^25"),
    ({"tracers": [{"name": "helicity", "schmidt": 1}]}, "would clash")])
def test_refusals(shell, changes, cause):
    assert cause in shell.error(changes)
    assert not (shell.nacre.folder / "out").exists()
