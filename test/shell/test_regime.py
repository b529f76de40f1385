"""The regime task: a real ocean's numbers, from its properties in SI units."""

from pathlib import Path

import numpy as np
import pytest
import yaml
from scipy.integrate import dblquad
from scipy.optimize import brentq, minimize_scalar

INPUT = Path(__file__).resolve().parents[2] / "input" / "shell"
CASE = INPUT / "regime.yaml"
ENCELADUS = INPUT / "moons/enceladus.yaml"
QUICK = ["ocean.radius=null"]  # Without it there is no onset to search for.


def test_results_agree_with_the_laws_solved_by_bisection(nacre):
    results = nacre.run(CASE)
    ocean = {key: float(value) for key, value in yaml.safe_load(CASE.read_text())["ocean"].items()}
    depth, nu, kappa = ocean["depth"], ocean["viscosity"], ocean["diffusivity"]
    ekman_2omega = nu / (2 * ocean["rotation_rate"] * depth**2)
    conductivity = ocean["density"] * ocean["heat_capacity"] * kappa

    def rayleigh(contrast):
        return ocean["expansivity"] * ocean["gravity"] * contrast * depth**3 / (nu * kappa)

    def neutral(log_k):
        k2 = np.exp(2 * log_k)
        return ((k2 + np.pi**2)**3 + (np.pi / ekman_2omega)**2) / k2

    boundaries = {"onset": minimize_scalar(neutral, (0, 20)).fun,
                  "rossby": nu / kappa / ekman_2omega**2,
                  "gastine": 100 * (2 * ekman_2omega)**(-12 / 7)}
    laws = {"nonrotating": lambda ra: 0.07 * ra**(1 / 3),
            "rotating": lambda ra: 0.15 * ra**1.5 * (2 * ekman_2omega)**2}
    expected = {"ekman": 2 * ekman_2omega, "ekman_2omega": ekman_2omega, "prandtl": nu / kappa,
                **{f"boundary_{name}": ra for name, ra in boundaries.items()}}
    for law, nusselt in laws.items():
        contrast = brentq(
            lambda t: nusselt(rayleigh(t)) * conductivity * t / depth - ocean["heat_flux"],
            0, 10, xtol=1e-18)
        expected |= {f"delta_t_{law}": contrast, f"rayleigh_{law}": rayleigh(contrast)}
        expected |= {f"{law}_over_{name}": rayleigh(contrast) / ra
                     for name, ra in boundaries.items()}
    assert {name: results[name] for name in expected} == pytest.approx(expected, rel=1e-10, abs=0)


@pytest.mark.parametrize("ekman_2omega, onset", [(1e6, 657.511), (1e-4, 1.897e6)])
def test_onset_has_the_published_values(nacre, ekman_2omega, onset):
    results = nacre.run(CASE, "expect=null", "ocean.depth=1", "ocean.rotation_rate=0.5",
                        f"ocean.viscosity={ekman_2omega}")
    assert results["boundary_onset"] == pytest.approx(onset, rel=3e-4)


def test_the_log_places_the_ocean(nacre):
    log = nacre("run", CASE).stdout
    assert "nonrotating law the ocean has Ra = 3e+21, between the two estimates" in log
    assert "the rotating law the ocean has Ra = 1.1e+20, below both estimates" in log
    log = nacre("run", CASE, "expect=null", "ocean.heat_flux=1e-18", "-o", "cold").stdout
    assert log.count("below the onset of convection") == 2


@pytest.mark.parametrize("setting, cause", [
    ("ocean.radius=1546", "must exceed ocean.depth"),
    ("ocean.density=900", "must exceed the ice's"), ("ocean.ice.thickness=null", "is missing")])
def test_an_impossible_ocean_is_refused_by_name(nacre, setting, cause):
    message = nacre.error("run", ENCELADUS, setting)
    assert setting.split("=")[0] in message and cause in message


def test_a_missing_property_is_named(nacre):
    assert "ocean.density is missing" in nacre.error("run", CASE, "ocean.density=null")


def test_the_moons_lie_in_the_ranges_of_soderlund_2019(nacre):
    moons = {path.stem: nacre.run(path, *QUICK, out=path.stem)
             for path in INPUT.glob("moons/*.yaml")}
    by_ekman = sorted(moons, key=lambda name: moons[name]["ekman"])
    assert by_ekman == ["ganymede", "titan", "europa", "enceladus"]
    for name, moon in moons.items():
        ocean = yaml.safe_load((INPUT / f"moons/{name}.yaml").read_text())["ocean"]
        assert 0.74 < 1 - float(ocean["depth"]) / float(ocean["radius"]) < 0.99
        assert 1e-13 < moon["ekman_2omega"] < 1e-10
        assert 1e16 < moon["rayleigh_rotating"] < moon["rayleigh_nonrotating"] < 1e24
        assert 9 < moon["prandtl"] < 14


def test_an_ocean_is_placed_by_the_onset_of_its_shell(nacre, shell):
    ocean = [CASE, "expect=null", "ocean.depth=1", "ocean.radius=2", "ocean.rotation_rate=1",
             "ocean.diffusivity=1e-3"]
    results = nacre.run(*ocean, "ocean.viscosity=2e-3", out="ocean")
    onset = shell.run({"task": "onset", "physics.ekman": 2e-3, "physics.prandtl": 2,
                       "physics.gravity": "uniform", "physics.rayleigh": None, "time.end": None})
    assert results["boundary_shell"] == pytest.approx(onset["rayleigh_critical"], rel=0.01)
    assert results["boundary_shell"] < results["boundary_onset"]
    faster = nacre.run(*ocean[:-1], "ocean.viscosity=2e-6", "ocean.diffusivity=1e-6",
                       "ocean.onset_ekman=2e-3", out="faster")
    assert faster["boundary_shell"] == pytest.approx(1e4 * results["boundary_shell"], rel=1e-6)


@pytest.mark.parametrize("moon, freezing_point, expansivity",
                         [("enceladus", -2.072, 3.804e-5), ("europa", -3.315, 2.067e-4)])
def test_seawater_is_close_to_teos_10(nacre, moon, freezing_point, expansivity):
    """The values are from the Python package gsw 3.6.21."""
    results = nacre.run(INPUT / f"moons/{moon}.yaml", "ocean.expansivity=null", *QUICK)
    assert results["freezing_point"] == pytest.approx(freezing_point, abs=0.03)
    assert results["expansivity"] == pytest.approx(expansivity, rel=0.03)


def test_a_negative_expansivity_is_stable_until_brine_overcomes_it(nacre):
    cold = [ENCELADUS, "ocean.expansivity=-2e-5", "ocean.haline_contraction=8e-4", *QUICK]
    stable = nacre.run(*cold)
    gradient = 0.048 / (1030 * 3970 * 1.33e-7)
    assert stable["stable_layer"] == 39.2e3 and "rayleigh_rotating" not in stable
    assert stable["buoyancy_frequency"] == pytest.approx(np.sqrt(2e-5 * 0.113 * gradient))
    # Brine that gives twice the buoyancy that the heat takes is as good as the opposite sign.
    rate = 2 * 2e-5 * 0.048 / (3970 * 8e-4 * 35 * 917)
    briny = nacre.run(*cold, f"ocean.ice.freezing_rate={rate}", out="briny")
    warm = nacre.run(ENCELADUS, "ocean.expansivity=2e-5", *QUICK, out="warm")
    assert briny["rayleigh_rotating"] == pytest.approx(warm["rayleigh_rotating"])


def test_fresh_water_conducts_down_to_its_density_maximum(nacre):
    results = nacre.run(ENCELADUS, "ocean.expansivity=null", "ocean.salinity=0", *QUICK)
    gradient = 0.048 / (1030 * 3970 * 1.33e-7)
    assert results["density_maximum_outer"] == pytest.approx(3.55 + 0.074, abs=0.01)
    assert results["stable_layer"] * gradient == pytest.approx(results["density_maximum_outer"],
                                                               rel=1e-3)
    assert 0 < results["expansivity"] < 1e-5 and results["rotating_over_onset"] > 1


def test_an_ocean_sets_a_simulation_whose_ice_balances_in_si_units(nacre):
    """Under a still ocean, ice that is in balance with an extra loss of 1 mW/m^2 times P_2."""
    depth, radius, thickness, kappa = 39.2e3, 231.2e3, 20.8e3, 1e-5
    conductivity = 1030 * 3970 * kappa
    case = [INPUT / "enceladus-salty.yaml", "ocean.expansivity=1e-30", "ocean.salinity=0",
            f"ocean.diffusivity={kappa}", f"ocean.viscosity={kappa}", "ocean.rotation_rate=1e-13",
            "physics=null", "outer.ice=null", "outer.ice.mode=balanced", "time.end=2",
            f"outer.ice.loss=[{{l: 2, m: 0, amplitude: {1e-3 * depth / conductivity}}}]",
            "grid.nr=17", "grid.lmax=2", "expect=null"]
    results = nacre.run(*case)
    melting, per_metre = 273.15 + 0.0901 - 7.61e-8 * 917 * 0.113 * thickness, 7.61e-8 * 917 * 0.113
    span = np.log(melting / 59)
    spreading = 2 * (1030 - 917) * 917 / 1030 * 0.113 * (thickness / span)**3 * dblquad(
        lambda t, top: np.exp(7148.01 * (1 / melting - 1 / t)) * np.log(melting / t) / (t * top),
        59, melting, 59, lambda top: top, epsabs=0)[0] / 1e14
    ratio = 1 - depth / radius
    slope = 6 * (1 - ratio**5) / (radius * (3 + 2 * ratio**5))  # Of T', with no flux below.
    freezing = 6 * spreading / radius**2
    h = 1e-3 / (917 * 3.34e5 * freezing + 651 * span / thickness**2
                + conductivity * slope * per_metre)
    assert results["ice_thickness_km_north"] - 20.8 == pytest.approx(h / 1000, rel=1e-3)
    assert results["melt_rate_mm_per_year_north"] == pytest.approx(-freezing * h * 3.15576e10,
                                                                   rel=1e-3)
    assert nacre.run("out/case.yaml", out="again") == results
    assert "not what the ocean block gives" in nacre.error("run", "out/case.yaml", "-o", "other",
                                                           "ocean.viscosity=1")
