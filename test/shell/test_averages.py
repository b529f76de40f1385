"""When a shell settles, and what its averages then say."""

from pathlib import Path

import numpy as np
import pytest

CHAOTIC = Path(__file__).with_name("chaotic.yaml")
OCEAN = {"ocean": {"rotation_rate": 5.307e-5, "depth": 39.2e3, "heat_flux": 0.048}}
# Steady convection that is symmetric about the axis, with no end.
RINGS = {"physics.ekman": 0.1, "grid.nr": 13, "grid.symmetry": 13, "time.end": None}
FIXED_FLUX = {**RINGS, "physics.prandtl": 10, "physics.rayleigh": 3e4, "inner.heat_flux": 1,
              "initial.temperature": [{"l": 4, "m": 0, "amplitude": 0.02}]}


def log_of(shell, out="out"):
    return (shell.nacre.folder / out / "log.txt").read_text()


def balanced_from(shell, out):
    """The time from which the heat content stays within 5% of its last value."""
    series = shell.read("series.h5", out)
    content = series["temperature_volume"]
    return series["time"][abs(content / content[-1] - 1) > 0.05][-1]


def test_a_steady_flow_stops_at_its_limit_and_every_average_has_an_error(shell):
    results = shell.run({**RINGS, **OCEAN})
    assert results["settled"] == 1
    limit = shell.run({**RINGS, **OCEAN, "time.end": 3 * results["time"]})
    for name in "reynolds", "nusselt_outer", "nusselt_inner":
        assert abs(results[f"{name}_mean"] - limit[name]) < 2 * results[f"{name}_error"]
        assert results[f"{name}_error"] < 1e-3 * limit[name]
    derived = ["equatorial_jet", "flux_contrast", "jet_count", "zonal_flow_max", "radial_flow_max",
               *(name for name in results if name.endswith("_si") and "torque" not in name)]
    assert len(derived) == 11
    for name in derived:
        assert abs(results[name] - limit[name]) <= 2 * results[f"{name}_error"], name


def test_a_flow_that_dies_away_stops_and_the_quiet_phase_does_not(shell):
    dead = shell.run({**RINGS, "physics.rayleigh": 500})
    assert dead["settled"] == 1 and dead["time"] < 5
    assert dead["reynolds_mean"] < 1e-6 and dead["nusselt_outer_mean"] == pytest.approx(1, 1e-6)
    quiet = shell.run({**RINGS, "initial.noise": 1e-30, "time.end": 0.6}, out="quiet")
    assert quiet["settled"] == 0 and quiet["nusselt_outer_mean"] == pytest.approx(1, 1e-6)
    assert not [name for name in quiet if name.endswith("_error")]


def test_an_unstable_state_that_nothing_disturbs_is_not_settled(shell):
    still = {**RINGS, "initial.noise": 0}
    assert shell.run({**still, "time.end": 1}, out="ended")["settled"] == 0
    assert "initial.noise" in shell.error(still, status=1)


def test_a_fixed_flux_reaches_the_same_state_sooner(shell):
    plain = shell.run({**FIXED_FLUX, "time.accelerate": False}, out="plain")
    fast = shell.run(FIXED_FLUX)
    for name in "nusselt_outer_mean", "nusselt_inner_mean", "reynolds_mean":
        assert fast[name] == pytest.approx(plain[name], 1e-3)
    assert balanced_from(shell, "out") < balanced_from(shell, "plain") / 2
    plain_from = float(log_of(shell).split("Plain steps follow from time ")[1].split()[0][:-1])
    assert fast["average_from"] > plain_from


def test_an_accelerated_run_resumes_exactly(shell, assert_same_run):
    case = {**FIXED_FLUX, "time.accelerate": True}
    shell.run({**case, "time.steps": 400}, out="unbroken")
    shell.run({**case, "time.steps": 65})
    assert "is accelerated" in log_of(shell) and "Plain steps" not in log_of(shell)
    shell.run({**case, "time.steps": 400})
    assert "Plain steps" in log_of(shell)
    assert_same_run("out", "unbroken")


def test_a_librations_mean_flow_is_of_second_order(shell):
    def run(amplitude, **options):
        return shell.run({"physics.radius_ratio": 0.35, "physics.rayleigh": 0, "grid.nr": 25,
                          "grid.lmax": 20, "grid.symmetry": 32, "time.end": None,
                          "outer.libration": {"amplitude": amplitude, "frequency": 1},
                          "output.series_every": 0.5}, **options)

    weak, strong = run(0.01), run(0.02, out="strong")
    assert weak["zonal_flow_max"] == pytest.approx(1.886e-3, 3e-3) and weak["jet_count"] == 1
    assert strong["zonal_flow_max"] == pytest.approx(4 * weak["zonal_flow_max"], 5e-3)


def test_averages_follow_gravity_waves(shell):
    case = {"physics.radius_ratio": 0.35, "physics.rayleigh": -1e6, "grid.nr": 33,
            "grid.symmetry": 4, "initial.temperature": shell.terms((4, 4, 0.01)), "time.end": 0.05}
    results = shell.run({**case, "output.series_every": 0.02})
    shell.run({**case, "time.dt": 1e-4, "output.series_every": 1e-4}, out="fine")
    energy = shell.read("series.h5", "fine")["kinetic_energy"][250:]
    assert results["kinetic_energy_mean"] == pytest.approx(np.mean(energy[1:] + energy[:-1]) / 2,
                                                           0.02)


@pytest.mark.parametrize("walls", [{}, {"inner.temperature": 0}, {"inner.heat_flux": 0},
                                   {"outer.heat_flux": 3}])
def test_conduction_with_heating_has_a_nusselt_number_of_1(shell, walls):
    results = shell.run({"physics.rayleigh": 0, "physics.internal_heating": 1e4, **walls})
    assert results["nusselt_outer"] == pytest.approx(1, 1e-6)
    assert results.get("nusselt_inner", 1) == pytest.approx(1, 1e-6)
    assert ("nusselt_inner" in results) == ("inner.heat_flux" not in walls)


def test_without_a_net_flux_nothing_is_scaled_by_it(shell):
    results = shell.run({**OCEAN, "inner.heat_flux": 0, "outer.pattern": shell.terms((2, 0, 1)),
                         "grid.symmetry": 13, "time.end": 0.2})
    assert results["heat_flux_polar_mean"] < 0 < results["heat_flux_equatorial_mean"]
    assert results["flux_contrast"] == -1
    assert not {"heat_flux_polar_si", "nusselt_outer"} & results.keys()


def test_the_jet_under_a_no_slip_wall_is_that_below_its_layer(shell):
    results = shell.run({"physics.ekman": 3e-3, "outer.pattern": shell.terms((2, 0, 1)),
                         "grid.symmetry": 13, "time.end": 0.1})
    mean = shell.read("mean.h5")
    on_equator = np.polynomial.legendre.legval(0, np.polynomial.legendre.legfit(
        np.cos(mean["theta"]), (mean["zonal_flow"] / np.sin(mean["theta"])).T, 12))
    profile = np.polynomial.Chebyshev.fit(mean["r"], on_equator, 16)
    assert results["equatorial_jet"] == pytest.approx(profile(2 - 1.5 * 3e-3**0.4 * 2**0.2), 1e-5)
    assert abs(results["equatorial_jet"]) > 0.5 * abs(profile(np.linspace(1.6, 2))).max() > 0.1


@pytest.mark.verify
def test_rings_that_a_symmetry_makes_at_the_poles_stay_out_of_results(shell):
    """Without the symmetry there are 3 jets, and the radial flow peaks at 3.5 on the equator."""
    results = shell.run({**shell.free, "physics.radius_ratio": 0.8, "physics.ekman": 3e-3,
                         "physics.rayleigh": 8e4, "grid.nr": 21, "grid.lmax": 72,
                         "grid.symmetry": 8, "time.end": 1})
    assert abs(shell.read("mean.h5")["radial_flow"]).max() > 15
    assert results["jet_count"] == 3 and 2 < results["radial_flow_max"] < 6


@pytest.mark.verify
def test_an_ocean_that_loses_its_heat_slowly(shell):
    case = {"physics.radius_ratio": 0.8, "physics.ekman": 3e-3, "physics.prandtl": 13,
            "physics.rayleigh": 1e5, "inner.heat_flux": 1, "grid.nr": 21, "grid.lmax": 64,
            "grid.symmetry": 16}
    short = shell.run({**case, "time.end": 1}, out="short")
    assert short["settled"] == 0 and "nusselt_inner_error" not in short
    results = shell.run({**case, "time.end": None})
    shell.run({**case, "time.end": 10}, out="plain")
    assert balanced_from(shell, "out") < balanced_from(shell, "plain") / 3
    for wall in "inner", "outer":
        assert results[f"nusselt_{wall}_mean"] == pytest.approx(2, 0.02)
    assert results["flux_contrast"] == pytest.approx(-0.08, abs=0.04)


def over_100_seeds(nacre, *overrides):
    nacre("run", CHAOTIC, *overrides, f"sweep.product.seed={[*range(2, 102)]}", "-o", "seeds",
          "--ranks-per-member", 1, ranks=2)
    return [nacre.summary(folder)["results"] for folder in nacre.folder.glob("seeds/*/")]


@pytest.mark.verify(resumes=True)
def test_the_intervals_of_a_chaotic_flow_cover_its_true_means(nacre):
    runs = over_100_seeds(nacre)
    assert len(runs) == 100 and all(run["settled"] for run in runs)
    truth = nacre.run(CHAOTIC, "time.end=120")
    shares = {name: np.mean([
        abs(run[name] - truth[name]) < 1.96 * run.get(name.removesuffix("_mean") + "_error", 0)
        for run in runs]) for name in ["reynolds_mean", "nusselt_outer_mean", "nusselt_inner_mean",
                                       "zonal_energy_mean", "flux_contrast", "equatorial_jet"]}
    print(shares, "in a median time of", np.median([run["time"] for run in runs]))
    # One share of 100 runs has a standard deviation of 0.022.
    assert 0.9 <= np.mean([*shares.values()]) <= 0.98 and min(shares.values()) >= 0.88


@pytest.mark.verify(resumes=True)
def test_runs_that_are_cut_off_in_their_transient_are_not_settled(nacre):
    runs = over_100_seeds(nacre, "inner.heat_flux=1", "physics={prandtl: 4, rayleigh: 2e5}",
                          "time.end=1.2")
    losing = np.mean([run["nusselt_outer_mean"] / run["nusselt_inner_mean"] for run in runs])
    assert losing > 1.02 and sum(run["settled"] for run in runs) <= 5
