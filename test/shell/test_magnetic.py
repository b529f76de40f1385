"""The magnetic field in time: against closed forms, its own budget, and the dynamo benchmarks."""

import exact_fields
import h5py
import numpy as np
import pytest
from scipy.integrate import simpson

STILL = {"physics.rayleigh": 0, "physics.magnetic_prandtl": 0.5, "physics.kinematic": True,
         "initial.noise": 0, "grid.nr": 13, "grid.lmax": 3}
LIVELY = {"physics.rayleigh": 5e4, "physics.magnetic_prandtl": 2, "initial.noise": 0.1,
          "initial.magnetic_noise": 2, "time.end": 0.01}
TILTED = [{"x": 0.5, "z": 1}, {"y": 1, "z": 0.5, "frequency": 2, "phase": 1}]
CORE = {"inner.magnetic": "conducting", "inner.conductivity": 3}
SLIPPING = {**CORE, "inner.velocity": "stress_free", "outer.velocity": "stress_free"}
OCEAN = {"ocean.rotation_rate": 2e-5, "ocean.depth": 1e5, "ocean.heat_flux": 0.04}
SCHEMES = ["ars343", "cnab2"]


def walls(inner, outer="insulating"):
    return {"inner.magnetic": inner, "outer.magnetic": outer,
            **(CORE if inner == "conducting" else {})}


def dipole(series):
    return np.array([series[f"gauss_{name}"] for name in ("g11", "h11", "g10")])


def test_the_benchmark_dynamo_starts_as_in_magic(shell):
    shell.assert_expectations_met("dynamo")


@pytest.mark.parametrize("inner, outer", [
    ("insulating", "insulating"), ("pseudo_vacuum", "perfect_conductor"),
    ("perfect_conductor", "pseudo_vacuum"), ("conducting", "insulating")])
def test_free_decay_with_the_default_step(shell, inner, outer):
    shell.run({**STILL, **walls(inner, outer), "grid.lmax": 1, "time.end": 3,
               "physics.ekman": np.inf})
    series = shell.read("series.h5")
    for part in "poloidal", "toroidal":
        logarithm = np.log(series[f"magnetic_{part}_energy"])
        last = np.argmax(logarithm < logarithm[0] - 30) or -1  # Before round-off takes over.
        rate = (logarithm[last - 1] - logarithm[last]) / np.diff(series["time"])[last - (last > 0)]
        exact = exact_fields.decay_rate(0.5, 1, part == "poloidal", inner, outer, 3)
        assert rate / 2 * 0.5 == pytest.approx(exact, rel=2e-4)


@pytest.mark.parametrize("inner", ["insulating", "perfect_conductor", "conducting"])
def test_an_oscillating_field_induces_the_exact_dipole(shell, inner):
    field = [{"x": 1, "z": -2, "frequency": 1}, {"y": 0.5, "frequency": 1, "phase": 1}]
    results = shell.run({**STILL, **walls(inner), "physics.magnetic_prandtl": 0.05, "time.end": 1,
                         "physics.external_field": field, "grid.lmax": 1})
    exact = exact_fields.induction(0.5, 5, inner, 3)
    vector = np.array([1, 0.5 * np.exp(1j), -2]) * np.exp(100j)
    assert dipole(results) == pytest.approx((-exact / 2 * vector).real, abs=2e-3)
    assert results["induction_amplitude"] == pytest.approx(abs(exact), rel=2e-3)
    assert results["induction_phase"] == pytest.approx(np.angle(exact, deg=True), abs=0.2)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_real_ocean_follows_the_external_field_without_ringing(shell, scheme):
    shell.run({**STILL, "physics.magnetic_prandtl": 1e-11, "time.scheme": scheme, "time.end": 0.1,
               "physics.external_field": [{"x": 1, "frequency": 1, "phase": 1}, {"z": 4}]})
    series = shell.read("series.h5")
    size = 100 * 1e-11 * (2**5 - 1) / (30 * 2**3)  # The limit of a poor conductor.
    exact = size * np.sin(100 * series["time"] + 1)
    assert series["gauss_g11"][2:] == pytest.approx(exact[2:], abs=1e-3 * size)
    assert abs(series["gauss_g10"]).max() < 1e-8 * size


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_real_ocean_is_accurate_with_the_flows_own_step(shell, scheme):
    flow = {"physics.rayleigh": 5e4, "initial.noise": 0.1, "time.scheme": scheme, "grid.nr": 13,
            "grid.lmax": 8, "time.end": 0.01}
    field = {**flow, "physics.kinematic": True, "physics.external_field": TILTED[:1]}
    plain = shell.run(flow, out="plain")
    stiff = shell.run({**field, "physics.magnetic_prandtl": 1e-11}, out="stiff")
    assert stiff["steps"] == plain["steps"]
    assert stiff["kinetic_energy"] == pytest.approx(plain["kinetic_energy"], rel=1e-12)
    shell.run({**field, "physics.magnetic_prandtl": 1e-6, "time.dt": 2e-5}, out="fine")
    for name in "b_r", "b_phi":
        ours, fine = shell.snapshot("stiff")[name] / 1e-11, shell.snapshot("fine")[name] / 1e-6
        assert abs(ours - fine).max() < 0.01 * abs(fine).max()
    assert stiff["induction_power"] == pytest.approx(stiff["ohmic_dissipation"], rel=0.01)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_stiff_steps_are_of_second_order(shell, scheme):
    case = {**STILL, **CORE, "physics.magnetic_prandtl": 2e-3, "time.scheme": scheme,
            "inner.conductivity": 0.2,  # Which makes the steps stiff.
            "physics.external_field": [{"x": 1, "frequency": 1}], "time.end": 0.04, "grid.lmax": 1}
    exact = (-exact_fields.induction(0.5, 0.2, "conducting", 0.2) / 2 * np.exp(4j)).real
    errors = [shell.run({**case, "time.dt": dt}, out=str(dt))["gauss_g11"] - exact
              for dt in (1e-4, 5e-5)]
    assert 3.5 < errors[0] / errors[1] < 4.5 and abs(errors[1]) < 1e-4 * abs(exact)


@pytest.mark.parametrize("changes", [
    {}, {"physics.external_field": TILTED, "physics.conductivity": "1 + x/2"},
    {**walls("pseudo_vacuum", "perfect_conductor"), "inner.velocity": "stress_free"},
    {**walls("perfect_conductor", "pseudo_vacuum"), "physics.external_field": TILTED},
    {**CORE, "physics.external_field": TILTED, "inner.libration.amplitude": 0.1,
     "inner.libration.frequency": 2},
    {"physics.kinematic": True, "physics.external_field": TILTED}])
def test_the_magnetic_energy_budget_closes(shell, changes):
    results = shell.run({**LIVELY, "grid.nr": 25, "grid.lmax": 8, "time.dt": 1e-4,
                         "output.series_every": 1e-4, "time.end": 0.012, **changes})
    series = {name: values[40:] for name, values in shell.read("series.h5").items()}
    energy = series.get("induced_energy", series["magnetic_energy"])
    energy = energy + series["magnetic_energy_outside"]
    spin = 20 * np.sin(200 * series["time"]) / (4 * np.pi / 3 * 7)
    terms = [series["induction_power"] if "induction_power" in series else -series["lorentz_power"],
             -series["ohmic_dissipation"], series.get("external_power", 0),
             -series.get("core_dissipation", 0), -series.get("magnetic_torque", 0) * spin]
    loss = simpson(series["ohmic_dissipation"], x=series["time"])
    change = simpson(sum(terms), x=series["time"])
    assert energy[-1] - energy[0] == pytest.approx(change, abs=1e-4 * loss)
    assert results["power_imbalance"] < 1e-3


def test_series_and_maps_agree_with_the_snapshot(shell):
    results = shell.run({**LIVELY, "physics.external_field": TILTED[:1], "output.altitude": 0.5,
                         "outer.surface_height": 0.25, "time.end": 0.005})
    snapshot = shell.snapshot()
    theta, phi = snapshot["theta"][:, None], snapshot["phi"]
    outward = 0.5 * np.cos(phi)
    total = [snapshot["b_r"] + outward * np.sin(theta) + np.cos(theta),
             snapshot["b_theta"] + outward * np.cos(theta) - np.sin(theta),
             snapshot["b_phi"] - 0.5 * np.sin(phi)]
    square = shell.volume_mean(snapshot["r"], sum(part**2 for part in total))
    assert results["elsasser"] == pytest.approx(square, rel=1e-5)
    assert results["magnetic_energy"] == pytest.approx(square / (2 * 1e-2 * 2), rel=1e-5)
    assert results["magnetic_reynolds"] == pytest.approx(2 * results["reynolds"])
    g = dipole(results)
    assert results["dipole_strength"] == pytest.approx(np.linalg.norm(g))
    assert np.cos(np.radians(results["dipole_tilt"])) == pytest.approx(g[2] / np.linalg.norm(g))
    assert results["gauss_h32"] == snapshot["gauss_h"][3, 2] != 0

    assert exact_fields.potential_field(snapshot, 2.25, 2)[0] == pytest.approx(snapshot["b_r"][-1])
    for arrays in snapshot, shell.read("mean.h5"):
        for name, exact in zip(("radial", "southward", "eastward"),
                               exact_fields.potential_field(arrays, 2.25, 2.75)):
            assert arrays[f"{name}_field"] == pytest.approx(exact, abs=1e-7)
    assert shell.read("mean.h5")["gauss_g"][1, 0] == pytest.approx(results["gauss_g10_mean"], 1e-2)


def test_an_ocean_in_si_units_is_its_scaled_twin(shell):
    common = {**STILL, "time.steps": 20, "time.dt": 1e-3, "physics.magnetic_prandtl": None}
    ocean = shell.run({**common, **OCEAN, "ocean.conductivity": 3, "ocean.surface_height": 2e4,
                       "ocean.external_field": [{"x": 200, "period": np.pi / 2e-5}],
                       "ocean.density": 1100, "output.altitude_si": 5e4}, out="ocean")
    twin = shell.run({**common, "physics.magnetic_prandtl": 1e-2 * 4e-7 * np.pi * 3 * 2e-5 * 1e10,
                      "physics.external_field": [{"x": 1, "frequency": 2}],
                      "outer.surface_height": 0.2, "output.altitude": 0.5})
    assert ocean["gauss_g11"] == pytest.approx(200 * twin["gauss_g11"], rel=1e-9)
    assert ocean["elsasser"] / twin["elsasser"] / (3 * 200e-9**2) == pytest.approx(1 / 1100 / 2e-5)
    assert shell.snapshot("ocean")["radial_field"] == pytest.approx(
        200 * shell.snapshot()["radial_field"], abs=1e-9)
    with h5py.File(max((shell.nacre.folder / "ocean/snapshots").glob("*.h5"))) as file:
        assert "nT" in str(file["radial_field"].attrs["units"])


def test_a_turning_ocean_sees_a_steady_field_oscillate(shell):
    results = shell.run({**STILL, **shell.free, "physics.flow": "fixed", "time.end": 1.5,
                         "physics.magnetic_prandtl": 0.1, "physics.ekman": np.inf,
                         "initial.velocity.phi": "50 * r * sin(theta)", "grid.lmax": 2,
                         "physics.external_field": [{"x": 1}]})
    exact = -exact_fields.induction(0.5, 5) / 2
    assert dipole(results) == pytest.approx([exact.real, -exact.imag, 0], abs=1e-5)


def test_a_core_that_turns_with_the_ocean_makes_a_whole_sphere(shell):
    results = shell.run({**STILL, **CORE, "physics.flow": "fixed", "time.end": 3, "inner.spin": 50,
                         "outer.spin": 50, "physics.magnetic_prandtl": 0.1, "grid.lmax": 1,
                         "initial.velocity.phi": "50 * r * sin(theta)", "physics.ekman": np.inf,
                         "physics.external_field": [{"x": 1}]})
    exact = -exact_fields.induction(0.5, 5, "conducting", 3) / 2
    assert dipole(results) == pytest.approx([exact.real, -exact.imag, 0], abs=1e-5)


def test_a_free_core_gains_the_magnetic_and_viscous_torques(shell):
    shell.run({**LIVELY, **CORE, "inner.inertia": 0.1, "time.dt": 1e-4, "grid.lmax": 8,
               "output.series_every": 1e-4, "physics.external_field": TILTED[:1]})
    series = {name: values[30:] for name, values in shell.read("series.h5").items()}
    magnetic, viscous = (simpson(series[name], x=series["time"])
                         for name in ("magnetic_torque", "torque_inner"))
    gain = 0.1 * 8 * np.pi / 15 * 31 * (series["spin_inner"][-1] - series["spin_inner"][0])
    assert abs(magnetic) > 0.1 * abs(gain) and gain == pytest.approx(magnetic + viscous, rel=1e-3)


@pytest.mark.parametrize("fluid, core", [(0, 7), (-4, 3)])
def test_a_core_that_slips_in_an_axial_field_is_a_homopolar_generator(shell, fluid, core):
    """J = σ Pm ∇ψ. The potential is A r² P₂ in the core and C (r² + 64/3r³) P₂ around it, and
    jumps by (ω/3) P₂ between them."""
    results = shell.run({**STILL, **SLIPPING, "physics.flow": "fixed", "inner.spin": core,
                         "initial.velocity.phi": f"{fluid} * r * sin(theta)", "time.end": 3,
                         "physics.external_field": [{"z": 1}], "physics.ekman": np.inf,
                         "grid.nr": 17})
    a, c = np.linalg.solve([[1, -67 / 3], [3 * 2, 62]], [7 / 3, 0])
    assert results["core_dissipation"] == pytest.approx(3 * 2 * a**2 / 5 * 3 / 7, rel=1e-5)
    assert results["ohmic_dissipation"] == pytest.approx(62 * 67 / 3 * c**2 / 5 * 3 / 7, rel=1e-5)


def test_a_core_that_slips_trades_momentum_and_energy_through_the_field(shell):
    shell.run({**LIVELY, **SLIPPING, "inner.inertia": 0.1, "inner.spin": 30, "time.dt": 1e-4,
               "grid.nr": 25, "grid.lmax": 8, "output.series_every": 1e-4}, ranks=2)
    series = {name: values[30:] for name, values in shell.read("series.h5").items()}
    inertia, volume = 0.1 * 8 * np.pi / 15 * 31, 28 * np.pi / 3
    spin, torque = series["spin_inner"], series["magnetic_torque"]
    assert np.ptp(inertia * spin + volume * series["angular_momentum_z"]) < 1e-9
    assert inertia * (spin[-1] - spin[0]) == pytest.approx(simpson(torque, x=series["time"]), 1e-3)
    energy = series["magnetic_energy"] + series["magnetic_energy_outside"]
    losses = [series["lorentz_power"], series["ohmic_dissipation"], series["core_dissipation"],
              torque * spin / volume]
    lost = simpson(losses, x=series["time"])
    assert abs(energy[-1] - energy[0] + lost.sum()) < 0.01 * abs(lost).min()


def test_the_overview_shows_the_field(nacre, shell):
    import nacre_plot
    from nacre_plot.models.shell import magnetic, overview

    shell.run({**LIVELY, "time.steps": 25})
    run = nacre_plot.load(nacre.folder / "out")
    assert [len(row) for row in magnetic.magnetic_rows(run)] == [3, 4]
    assert [len(row) for row in overview(run)][-2:] == [3, 4]


def test_a_mean_flow_keeps_its_rossby_number(nacre, shell):
    jets = {**shell.free, "physics.rayleigh": 5e4, "initial.noise": 0.1, "grid.symmetry": 2}
    shell.run(jets, out="jets")
    case = {**shell.free, **OCEAN, "physics.rayleigh": 0, "physics.ekman": 1e-6, "time.end": None,
            "physics.flow": "mean", "initial.from": "jets", "ocean.conductivity": 3,
            "ocean.external_field": [{"z": -400}], "time.steps": 100}
    results = shell.run(case)
    theirs, ours = shell.read("mean.h5", "jets"), shell.read("mean.h5")
    for name in "zonal_flow", "radial_flow", "meridional_flow":
        size = abs(theirs[name]).max()
        assert ours[name] * 1e-6 == pytest.approx(theirs[name] * 1e-2, abs=1e-9 * size)
    speed = results["rossby"] * 2e-5 * 1e5
    assert results["magnetic_reynolds"] == pytest.approx(speed * 1e5 * 4e-7 * np.pi * 3)
    assert results["induction_power"] == pytest.approx(results["ohmic_dissipation"], rel=1e-3)
    other = shell.run({**case, "physics.ekman": 1e-11}, out="real")
    assert other["gauss_g30"] == pytest.approx(results["gauss_g30"], rel=1e-4)
    assert abs(other["gauss_g30"]) > 1e-3

    assert "set outer.velocity to stress_free" in nacre.error(
        "check", shell.case({**case, "outer.velocity": None}))
    (nacre.folder / "jets/mean.h5").unlink()
    assert "no mean flow" in nacre.error("check", shell.case(case))


def test_a_run_gains_a_field_and_hands_it_on(shell):
    plain = shell.run({"physics.rayleigh": 5e4, "initial.noise": 0.1}, out="plain")
    once = {"physics.rayleigh": 5e4, "physics.magnetic_prandtl": 2, "time.steps": 1,
            "time.dt": 1e-9}
    seeded = shell.run({**once, "initial.from": "plain"}, out="seeded")
    assert seeded["kinetic_energy"] == pytest.approx(plain["kinetic_energy"], rel=1e-6)
    assert 1e-7 < seeded["elsasser"] < 1e-4
    first = shell.run({**LIVELY, **CORE}, out="first")
    finer = shell.run({**once, **CORE, "initial.from": "first", "grid.nr": 21, "grid.lmax": 15})
    for name in "magnetic_energy", "magnetic_energy_outside", "core_dissipation", "gauss_g21":
        assert finer[name] == pytest.approx(first[name], rel=1e-3)


@pytest.mark.parametrize("scheme, prandtl, nr, lmax, ranks", [
    ("cnab2", 1e-4, 9, 9, 3), pytest.param("ars343", 2, 17, 21, 64, marks=pytest.mark.verify)])
def test_one_answer_on_any_ranks_and_across_a_stop(nacre, shell, assert_same_run, scheme, prandtl,
                                                   nr, lmax, ranks):
    case = {**LIVELY, **CORE, "physics.external_field": TILTED, "time.scheme": scheme,
            "physics.magnetic_prandtl": prandtl, "grid.nr": nr, "grid.lmax": lmax, "time.steps": 4,
            "inner.inertia": 0.1, "inner.spin": 10}
    shell.run(case)
    shell.run(case, ranks=ranks, out="many")
    assert_same_run("out", "many", 1e-10)
    assert nacre.run_in_short_jobs(shell.case(case), out="stopped") > 1
    assert_same_run("out", "stopped")


@pytest.mark.parametrize("changes, words", [
    ({"physics.magnetic_prandtl": None}, "without a magnetic field"),
    ({"physics.external_field": TILTED, "grid.symmetry": 2}, "set grid.symmetry to 1"),
    ({"physics.external_field": TILTED, "outer.magnetic": "perfect_conductor"}, "cannot pass"),
    ({"physics.external_field": TILTED, "physics.ekman": np.inf}, "angular_frequency"),
    ({**SLIPPING, "inner.inertia": 1}, "exerts a torque"),
    ({**SLIPPING, "inner.libration": {"amplitude": 1, "frequency": 1}}, "no_slip"),
    ({"inner.magnetic": "perfect_conductor", "physics.external_field": TILTED, "inner.spin": 1},
     "cannot go with inner.spin"),
    ({"inner.conductivity": 2}, "is conducting"),
    ({"physics.conductivity": "x"}, "positive"),
    ({"ocean.external_field": [{"x": 1}]}, "ocean.depth"),
    ({"initial.magnetic.r": "r * cos(theta)"}, "not solenoidal"),
    ({"initial.magnetic.r": "cos(theta)", "initial.magnetic.theta": "-sin(theta)",
      "inner.magnetic": "perfect_conductor"}, "must be 0 on the inner wall"),
    ({"physics.flow": "mean"}, "needs initial.from"),
    ({"physics.flow": "fixed", "physics.rayleigh": 1e4}, "set physics.rayleigh to 0")])
def test_bad_input_is_refused(nacre, shell, changes, words):
    assert words in nacre.error("check", shell.case({**STILL, **changes}))
