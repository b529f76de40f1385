"""The tasks growth and onset, and what a simulation takes from them."""

import signal

import galerkin
import h5py
import numpy as np
import pytest
from matplotlib.figure import Figure

from nacre_plot import load, page
from nacre_plot.models import shell as figures

LINEAR = {"grid.nr": None, "grid.lmax": None, "time.end": None}
ONSET = {**LINEAR, "task": "onset", "physics.rayleigh": None}
GROWTH = {**LINEAR, "task": "growth"}
STILL = {"physics.ekman": float("inf")}
SEEDS = [pytest.param(seed, marks=[] if seed in (1, 2, 3, 5) else pytest.mark.verify)
         for seed in range(24)]


def eigenvalues(modes):
    return modes["growth_rate"] - 1j * modes["angular_frequency"]


def run_until_finished(shell, case, ranks):
    """Stops at every chance, and goes on with other ranks. Returns how often it stopped."""
    for stops in range(100):
        status = shell.nacre("run", shell.case(case), "time.wall_limit=1e-6s", "-o", "out",
                             ranks=ranks[stops] if stops < len(ranks) else 1, status=None)
        if status.returncode != 75:
            break
        assert shell.nacre.summary()["status"] == "stopped"
    assert status.returncode == 0, status.stderr
    return stops


@pytest.mark.parametrize("name", ["onset", "growth"])
def test_reference_cases(shell, name):
    shell.assert_expectations_met(name)


@pytest.mark.parametrize("ratio, ekman, rayleigh, m, frequency", [
    (0.35, 1e-3, 55904.3, 4, 0.0230919),
    pytest.param(0.35, 1e-5, 1.05567e7, 15, 0.00712328, marks=pytest.mark.verify),
    pytest.param(0.8, 1e-4, 383263.4, 55, 0.0116931, marks=pytest.mark.verify),
    pytest.param(0.89, 1e-4, 287174.7, 108, 0.00775555, marks=pytest.mark.verify)])
def test_published_onsets(shell, ratio, ekman, rayleigh, m, frequency):
    """Barik et al. (2023)."""
    results = shell.run({**ONSET, "physics.radius_ratio": ratio, "physics.ekman": ekman})
    assert results["m_critical"] == m
    assert results["rayleigh_critical"] == pytest.approx(rayleigh, rel=1e-5)
    assert results["frequency"] == pytest.approx(frequency, rel=1e-4)


def test_onset_without_rotation(shell):
    results = shell.run({**ONSET, **STILL, **shell.free, "physics.radius_ratio": 0.55,
                         "physics.gravity": "uniform"})
    assert results["rayleigh_critical"] == pytest.approx(711.95, abs=0.005)
    assert (results["l_critical"], results["frequency"]) == (3, 0)


@pytest.mark.parametrize("walls, rayleigh, wavenumber", [
    ("no_slip", 1707.762, 3.116), ("stress_free", 27 * np.pi**4 / 4, np.pi / np.sqrt(2))])
def test_a_thin_shell_is_a_plane_layer(shell, walls, rayleigh, wavenumber):
    results = shell.run({**ONSET, **STILL, "physics.radius_ratio": 0.995, "inner.velocity": walls,
                         "outer.velocity": walls, "physics.gravity": "uniform"})
    assert results["rayleigh_critical"] == pytest.approx(rayleigh, rel=1e-4)
    assert results["l_critical"] / 199.5 == pytest.approx(wavenumber, rel=0.003)


@pytest.mark.parametrize("seed", SEEDS)
def test_at_onset_one_order_is_neutral_and_none_grows(shell, seed):
    case = galerkin.random_case(seed)
    results = shell.run({**ONSET, **case})
    case["physics.rayleigh"], m = results["rayleigh_critical"], int(results["m_critical"])
    fastest = [galerkin.leading(case, order, radial=11, degrees=12)[0] for order in range(m + 3)]
    assert fastest[m] == pytest.approx(-1j * results["angular_frequency"], abs=2e-3)
    assert np.real(fastest).max() < 2e-3


@pytest.mark.parametrize("seed", SEEDS)
def test_the_leading_modes_are_those_of_the_whole_spectrum(shell, seed):
    case = {**galerkin.random_case(seed), "physics.rayleigh": [3e2, 3e3, 2e4][seed % 3]}
    shell.run({**GROWTH, **case, "growth.m": seed % 4, "growth.modes": 5})
    ours = eigenvalues(shell.read("modes.h5"))
    theirs = galerkin.leading(case, seed % 4, radial=14, degrees=20)[:5]
    assert ours == pytest.approx(theirs, rel=1e-4, abs=2e-3)


def test_damped_inertial_waves_are_kept_on_fine_grids(nacre, shell):
    case = {**shell.free, "physics.radius_ratio": 0.35, "physics.ekman": 0.003,
            "physics.rayleigh": 100}
    shell.run({**GROWTH, **case, "growth.m": 1, "growth.modes": 5, "growth.tolerance": 1e-8})
    assert (nacre.folder / "out/log.txt").read_text().count("modes changed by") >= 3
    ours = eigenvalues(shell.read("modes.h5"))
    assert np.abs(ours.imag).max() > 100
    assert ours == pytest.approx(galerkin.leading(case, 1, radial=14, degrees=22)[:5], rel=1e-4)


@pytest.mark.parametrize("m", [0, 1])
def test_rigid_rotations_are_not_modes(shell, m):
    case = {**shell.free, "physics.radius_ratio": 0.5, "physics.ekman": 0.01, "physics.rayleigh": 0}
    fastest = galerkin.leading(case, m, radial=12, degrees=16)[0].real
    assert shell.run({**GROWTH, **case, "growth.m": m})["growth_rate"] == pytest.approx(fastest)
    assert fastest < -1


def test_the_fastest_mode_is_found_far_above_onset(shell):
    """Without rotation, order 0 has every degree that a higher order has."""
    case = {**GROWTH, **STILL, "physics.rayleigh": 1e7, "physics.radius_ratio": 0.7,
            "growth.modes": 1}
    rates = [shell.run({**case, "growth.m": m}, out=f"m{m}")["growth_rate"] for m in (0, 25)]
    assert rates[0] == pytest.approx(rates[1], rel=1e-5)


def test_an_inertial_wave_can_be_critical(shell):
    """At a low Prandtl number it is far from the slow waves, and has the other symmetry."""
    case = {**shell.free, "physics.radius_ratio": 0.05, "physics.ekman": 1e-3, "inner.heat_flux": 0,
            "physics.prandtl": 0.01, "physics.internal_heating": 6}
    results = shell.run({**ONSET, **case})
    assert (results["m_critical"], results["symmetric"]) == (0, 0)
    assert results["frequency"] == pytest.approx(2 / np.sqrt(5), rel=0.01)  # That of a full sphere.


def test_each_symmetry_can_be_asked_for(shell):
    case = {"physics.radius_ratio": 0.5, "physics.ekman": 0.01}
    results = shell.run({**ONSET, **case, "onset.equator": "antisymmetric"})
    case["physics.rayleigh"], m = results["rayleigh_critical"], int(results["m_critical"])
    assert galerkin.spectrum(case, m, False, 12, 16)[0].real == pytest.approx(0, abs=1e-3)
    odd = shell.run({**GROWTH, **case, "growth.m": m, "growth.equator": "antisymmetric"}, out="odd")
    assert odd["growth_rate"] == pytest.approx(0, abs=1e-3)
    u_r = shell.read("modes.h5", "odd")["u_r"]
    assert u_r == pytest.approx(-u_r[:, :, ::-1], abs=1e-9)


def test_composition_alone_is_like_temperature(shell):
    thermal = shell.run({**ONSET, "physics.prandtl": 7}, out="thermal")
    results = shell.run({**ONSET, "onset.parameter": "rayleigh_composition", "physics.schmidt": 7,
                         "physics.rayleigh": 0})
    assert results["rayleigh_composition_critical"] == pytest.approx(thermal["rayleigh_critical"],
                                                                     rel=1e-5)


@pytest.mark.parametrize("case, files", [
    ({**ONSET, **STILL}, ["modes.h5", "neutral.h5"]),
    ({**GROWTH, "growth.m": 3, "physics.ekman": 3e-3}, ["modes.h5"])])
def test_stops_and_ranks_change_nothing(shell, case, files):
    whole = shell.run(case, out="whole")
    assert run_until_finished(shell, case, ranks=[3]) > 0
    assert shell.nacre.summary()["results"] == whole
    for name in files:
        np.testing.assert_equal(shell.read(name), shell.read(name, "whole"))


def test_ranks_share_a_search(shell):
    assert shell.run(ONSET, ranks=3) == shell.run(ONSET, out="alone")


def test_progress_is_not_taken_for_another_case(nacre, shell):
    nacre("run", shell.case(ONSET), "time.wall_limit=1e-6s", "-o", "out", status=75)
    (nacre.folder / "out/case.yaml").unlink()
    assert "physics.prandtl" in shell.error({**ONSET, "physics.prandtl": 2})


@pytest.mark.parametrize("case", [
    {**ONSET, "physics.radius_ratio": 0.9, "physics.ekman": 1e-6},
    {**GROWTH, "growth.m": 2, "physics.ekman": 1e-6},
    pytest.param({"initial.eigenmode.m": 2, "physics.ekman": 1e-6}, marks=pytest.mark.verify)])
def test_a_long_survey_is_cut_short_and_its_status_says_whether_it_kept_work(nacre, shell, case):
    """Each would take many minutes to the end of its first survey."""
    run = nacre("run", shell.case(case), "time.wall_limit=1e-6s", "-o", "out", status=None)
    kept = (nacre.folder / "out/progress.h5").exists()
    assert run.returncode == (75 if kept else 1)
    assert "growth rate" not in run.stdout and "onset at" not in run.stdout


@pytest.mark.verify
@pytest.mark.parametrize("case", [
    {**ONSET, "physics.radius_ratio": 0.35, "physics.ekman": 1e-5},
    {**GROWTH, "growth.m": 2, "physics.ekman": 1e-4}])
def test_a_killed_search_goes_on(nacre, shell, case):
    whole = shell.run(case, out="whole")
    path = shell.case({**case, "output.checkpoint_every": "0.1s"})
    process = nacre.start("run", path, "-o", "out")
    process.wait_until((nacre.folder / "out/progress.h5").exists)
    process.send_signal(signal.SIGKILL)
    process.finish(None)
    assert "resuming from" in nacre("run", path, "-o", "out", ranks=2).stdout
    assert nacre.summary()["results"] == whole
    assert not (nacre.folder / "out/progress.h5").exists()


HEATED = {"physics.radius_ratio": 0.4, "physics.ekman": 2e-3, "physics.internal_heating": 3,
          "inner.temperature": 0, "outer.heat_flux": 1.6666666667}


@pytest.mark.parametrize("prandtl", [1e6, pytest.param(1e12, marks=pytest.mark.verify)])
def test_onset_stops_depending_on_a_high_prandtl_number(shell, prandtl):
    results = shell.run({**ONSET, **HEATED, "physics.prandtl": prandtl})
    assert results["rayleigh_critical"] == pytest.approx(14637.9, abs=0.05)
    assert results["m_critical"] == 1
    assert results["angular_frequency"] * prandtl == pytest.approx(0.91823, rel=1e-4)


@pytest.mark.parametrize("rayleigh", [3e3, 3e4])
def test_slow_modes_are_as_accurate_as_fast_ones(shell, rayleigh):
    """At a high Prandtl number, they go as its inverse."""
    case = {**GROWTH, "growth.m": 2, "physics.rayleigh": rayleigh}
    shell.run({**case, "physics.prandtl": 1e9})
    plain = {"physics.radius_ratio": 0.5, "physics.ekman": 1e-2, "physics.prandtl": 1e5}
    theirs = galerkin.leading({**plain, "physics.rayleigh": rayleigh}, 2, radial=14, degrees=20)[:3]
    assert eigenvalues(shell.read("modes.h5")) * 1e4 == pytest.approx(theirs, rel=2e-4)


@pytest.mark.parametrize("coriolis", ["explicit", "implicit"])
@pytest.mark.parametrize("seed, m", [(0, 4), (1, 1), (2, 0)])
def test_a_small_eigenmode_grows_and_drifts_as_its_eigenvalue(shell, seed, m, coriolis):
    case = {**galerkin.random_case(seed), "physics.rayleigh": 3e4}
    shell.run({**GROWTH, **case, "growth.m": m, "growth.modes": 1}, out="linear")
    value, = eigenvalues(shell.read("modes.h5", "linear"))
    span = float(1 / abs(value))
    shell.run({**case, "initial.eigenmode": {"m": m, "amplitude": 1e-8}, "grid.nr": 25,
               "grid.lmax": 24, "grid.symmetry": m or 25, "time.end": span, "time.dt": span / 80,
               "time.coriolis": coriolis, "output.snapshot_every": 1})
    first, last = (np.fft.rfft(shell.read(f"snapshots/{name}.h5")["u_r"])[..., min(m, 1)]
                   for name in ("*000", "*"))
    assert np.linalg.norm(last - first * np.exp(value * span)) < 1e-3 * np.linalg.norm(last)


def test_the_file_and_the_start_have_the_same_mode(shell):
    shell.run({**GROWTH, "growth.m": 3}, out="linear")
    modes = shell.read("modes.h5", "linear")
    shell.run({"initial.eigenmode": {"m": 3, "amplitude": 0.01}, "grid.nr": len(modes["r"]),
               "grid.lmax": 24, "time.end": 0}, ranks=2)
    start = shell.snapshot()
    rest = start["temperature"] - start["temperature"].mean(axis=-1, keepdims=True)
    assert shell.volume_mean(start["r"], rest**2) == pytest.approx(0.01**2, rel=1e-4)
    for name in "u_r", "u_theta", "u_phi", "temperature":
        ours = np.fft.rfft(start[name])[..., 3] * 2 / len(start["phi"]) / 0.01
        theirs = modes[name][0] @ [1, 1j]
        sine = np.sin(modes["theta"]) if name in ("u_r", "temperature") else 1
        fit = np.polynomial.legendre.legfit(np.cos(modes["theta"]), (theirs / sine).T, 30)
        sine = np.sin(start["theta"]) if name in ("u_r", "temperature") else 1
        theirs = np.polynomial.legendre.legval(np.cos(start["theta"]), fit) * sine
        assert abs(ours - theirs).max() < 1e-3 * abs(ours).max(), name


def test_figures(nacre, shell):
    def drawn(content):
        return page.fill(Figure(), content).axes

    results = shell.run({**ONSET, "physics.ekman": 0.03})
    run, m = load(nacre.folder / "out"), results["m_critical"]
    curve, *_, star = drawn(figures.linear.neutral(run))[0].lines
    assert star.get_xydata().tolist() == [[m, results["rayleigh_critical"]]]
    assert curve.get_xdata()[np.nanargmin(curve.get_ydata())] == m
    mesh = drawn(figures.linear.mode_equator(run))[0].collections[0]
    around = mesh.get_array().reshape(mesh.get_coordinates().shape[:2])[5, :-1]
    assert abs(np.fft.rfft(around)).argmax() == m

    shell.run({**GROWTH, "growth.m": 3, "growth.equator": "antisymmetric"}, out="growth")
    axes = drawn(figures.overview(load(nacre.folder / "growth")))
    points = next(each for each in axes if each.lines).lines[-1].get_xydata()
    assert points[:, 1] == pytest.approx(shell.read("modes.h5", "growth")["growth_rate"])

    nacre("run", shell.case({**GROWTH, "sweep.product.growth.m": [2, 3]}), "-o", "sweep")
    assert drawn(figures.sweep_overview(load(nacre.folder / "sweep")))[0].get_ylabel() == \
        "growth rate"


def test_a_multiple_of_critical(shell):
    onset = shell.run(ONSET, out="onset")
    case = {"physics.rayleigh": None, "physics.rayleigh_over_critical": 1}
    neutral = shell.run({**GROWTH, **case, "growth.m": int(onset["m_critical"])}, out="neutral")
    assert neutral["growth_rate"] == pytest.approx(0, abs=1e-4)
    results = shell.run({**case, "physics.rayleigh_over_critical": 2.5})
    assert results["rayleigh"] == 2.5 * onset["rayleigh_critical"]
    plain = shell.run({"physics.rayleigh": results["rayleigh"]}, out="plain")
    assert results["kinetic_energy"] == pytest.approx(plain["kinetic_energy"], rel=1e-12)


def test_a_start_that_searches_can_be_stopped(shell, assert_same_run):
    case = {**STILL, "physics.rayleigh": None, "physics.rayleigh_over_critical": 2,
            "initial.eigenmode.amplitude": 0.01, "time.steps": 2}
    shell.run(case, out="whole")
    assert run_until_finished(shell, case, ranks=[]) > 3
    assert_same_run("out", "whole")
    with h5py.File(shell.nacre.folder / "out/checkpoint.h5") as file:
        assert file.attrs["rayleigh_critical"] > 0


@pytest.mark.parametrize("changes, cause", [
    ({**ONSET, "physics.rayleigh": 1e4}, "is what task onset finds"),
    ({**ONSET, "inner.temperature": -1}, "no positive physics.rayleigh is critical"),
    ({**ONSET, "inner.pattern": [{"l": 2, "m": 0, "amplitude": 1}]}, "inner.pattern"),
    ({**ONSET, "physics.ekman": 1e-12}, "past the limit"),
    (GROWTH, "growth.m"),
    ({"physics.rayleigh_over_critical": 2}, "conflicts with physics.rayleigh"),
    ({"initial.eigenmode.m": 3, "grid.symmetry": 2}, "multiple of grid.symmetry"),
    ({"initial.eigenmode.amplitude": 1e-3, "grid.symmetry": 7}, "cannot hold the critical order"),
    ({**STILL, "time.coriolis": "implicit"}, "without rotation")])
def test_bad_input(shell, changes, cause):
    assert cause in shell.error(changes)
