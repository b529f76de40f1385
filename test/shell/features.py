"""The shell's features as changes to one small case, and draws of them that cover every pair."""

import random
from itertools import combinations


def harmonics(*triples):
    return [dict(zip(("l", "m", "amplitude"), triple)) for triple in triples]


BASE = {"physics.rayleigh": 2e4, "grid.nr": 21, "grid.lmax": 8, "initial.noise": 0.1}
SALT = {"physics.rayleigh_composition": -5e3, "physics.schmidt": 2}
FIELD = {"physics.magnetic_prandtl": 2, "initial.magnetic_noise": 1}
ICE = {"stefan": 2, "conduction": 1.5, "pressure": 0.8, "flow": 0.05}
# The first stays 1, whatever the flow.
TRACERS = {"tracers": [
    {"name": "one", "schmidt": 1, "initial": "1"},
    {"name": "age", "schmidt": 2, "source": 2, "initial": "0.1 * (1 - x^2)^3 * cos(theta)^2",
     "inner": {"value": 0}}]}

PHYSICS = {
    "no_rotation": {"physics.ekman": float("inf")},
    "symmetry": {"grid.symmetry": 2},
    "free_inner": {"inner.velocity": "stress_free"},
    "free_outer": {"outer.velocity": "stress_free"},
    "free_walls": {"inner.velocity": "stress_free", "outer.velocity": "stress_free"},
    "flux": {"inner.heat_flux": 2},
    "biot": {"outer.biot": 3},
    "pattern": {"outer.pattern": "0.2 * sin(theta)^2 * cos(2*phi)"},
    "map": {"inner.pattern_map": "map.csv"},
    "salt": SALT,
    "closed_salt": {**SALT, "inner.composition_flux": 0, "outer.composition_flux": 0},
    "tracers": TRACERS,
    "heating": {"physics.internal_heating": "3 + 4 * r * cos(theta)"},
    "profiles": {"physics.thermal_diffusivity": "1 + x/3", "physics.gravity": "1 + x^2/2"},
    "density_maximum": {"physics.density_maximum": {"inner": 0.1, "outer": 0.2}},
    "hyperdiffusion": {"physics.hyperviscosity": {"from_degree": 1, "factor": 1.1},
                       "physics.hyperdiffusivity": {"from_degree": 3, "factor": 1.1}},
    "eddies": {"physics.horizontal_viscosity": 3, "physics.horizontal_diffusivity": 2},
    "drag": {"physics.drag": "20 * exp(-x)"},
    "body_force": {"physics.body_force": {"theta": "300 * r * sin(2*theta)",
                                          "phi": "200 * sin(theta)", "angular_frequency": 150}},
    "outer_tide": {"outer.tide": [{"l": 2, "m": 2, "amplitude": 2, "angular_frequency": 130},
                                  {"l": 2, "m": 0, "amplitude": 1, "angular_frequency": 70}]},
    "inner_tide": {"inner.eccentricity_tide": 0.005},
    "libration": {"outer.libration": {"amplitude": 0.03, "frequency": 1.5}},
    "spin": {"inner.spin": 5},
    "free_core": {"inner.inertia": 0.03},
    "free_shell": {"outer.inertia": 0.3},
    "precession": {"physics.precession": {"poincare": -0.1, "angle": 0.6}},
    "wobble": {"physics.latitudinal_libration": {"amplitude": 0.05, "frequency": 0.8}},
    "ice": {**SALT, "outer.composition_flux": 0,
            "outer.ice": {**ICE, "liquidus": 0.3, "salinity": 0.5,
                          "thickness": harmonics((2, 2, 0.1)), "loss": "0.3 + cos(theta)^2"}},
    "given_ice": {"outer.ice": {**ICE, "mode": "prescribed", "thickness": harmonics((2, 0, 0.1))}},
    "floor_ice": {"inner.ice": {**ICE, "mode": "balanced", "loss": harmonics((2, 2, 0.3))}},
    "melting": {"physics.melting": {"stefan": 1, "temperature": 0.35, "width": 0.1}},
    "dynamo": FIELD,
    "conductivity": {**FIELD, "physics.conductivity": "1 + x/2"},
    "axial_field": {**FIELD, "physics.external_field": [{"z": 1}]},
    "turning_field": {**FIELD, "physics.external_field": [
        {"x": 0.5, "angular_frequency": 200}, {"y": 0.5, "angular_frequency": 200, "phase": 1}]},
    "low_pm": {"physics.magnetic_prandtl": 1e-5, "physics.external_field": [{"z": 1}]},
    "core": {**FIELD, "inner.magnetic": "conducting", "inner.conductivity": 2},
    "pseudo_vacuum": {**FIELD, "outer.magnetic": "pseudo_vacuum"},
    "perfect_conductor": {**FIELD, "inner.magnetic": "perfect_conductor"},
    "kinematic": {**FIELD, "physics.kinematic": True},
    "fixed_flow": {**TRACERS, "physics.flow": "fixed", "physics.rayleigh": 0, "initial.noise": None,
                   "initial.velocity": {"phi": "20 * (1 - x^2)^2 * sin(theta) * cos(theta)"}},
    "ocean": {"ocean": {"rotation_rate": 2e-5, "depth": 1e5, "heat_flux": 0.04}},
    "eigenmode": {"initial.eigenmode": {"m": 2, "amplitude": 0.05}},
    "open_grid": {"grid.nr": None, "grid.lmax": None},
}
# These change the answer only by its error.
NUMERICS = {
    "cnab2": {"time.scheme": "cnab2"},
    "mixed": {"precision": "mixed"},
    "implicit": {"time.coriolis": "implicit"},
}
# These do not change the solution at all.
OUTPUTS = {
    "balances": {"output.balance_every": 1, **{f"output.{name}": True for name in [
        "force_balance", "energy_transfer", "zonal_budget", "heat_transport", "scales"]}},
    "fields": {"output.fields": ["all"], "output.mean_3d": True},
    "probes": {"output.probes": [{"height": 0.5, "latitude": 0, "longitude": 0},
                                 {"height": 0.8, "latitude": 90, "longitude": 30}],
               "output.slices": [{"kind": "equator", "radii": 5}, {"kind": "sphere", "height": 1},
                                 {"kind": "zonal_mean", "height": 0.3}]},
}
# These change how the case is run, and test_pairs.py acts on them.
HANDLING = dict.fromkeys("three_ranks kill chain from_snapshot from_other pictures".split(), {})
HANDLING["accelerated"] = PHYSICS["flux"]
# Small enough for task response, and all with the period 2π/10.
WEAK_FORCINGS = {
    "weak_tide": {"outer.tide": [{"l": 2, "m": 2, "amplitude": 1e-4, "angular_frequency": 10}]},
    "weak_inner_tide": {"inner.eccentricity_tide": 1e-6},
    "weak_libration": {"outer.libration": {"amplitude": 1e-5, "frequency": 2}},
    "weak_force": {"physics.body_force": {"theta": "1e-3 * sin(2*theta)", "angular_frequency": 20}},
    "weak_field": {**FIELD, "physics.external_field": [{"x": 1e-4, "angular_frequency": 10}]},
}
FEATURES = {**PHYSICS, **NUMERICS, **OUTPUTS, **HANDLING, **WEAK_FORCINGS}
# What all the linear tasks take.
LINEAR = ("no_rotation free_inner free_outer flux biot salt closed_salt profiles density_maximum "
          "hyperdiffusion eddies drag ice given_ice floor_ice axial_field low_pm conductivity core "
          "pseudo_vacuum perfect_conductor").split()

# Each feature on the left is refused beside any on the right, by a message that has those words.
CONFLICTS = [
    ("no_rotation", "inner_tide libration precession wobble", "no rotation"),
    ("no_rotation", "weak_inner_tide weak_libration", "no rotation"),
    ("no_rotation", "implicit", "time.coriolis"),
    ("no_rotation", "ocean", "ocean.depth"),
    ("symmetry", "precession wobble turning_field", "grid.symmetry"),
    ("free_inner free_walls", "spin free_core", "inner.velocity"),
    ("free_outer free_walls", "libration weak_libration free_shell", "outer.velocity"),
    ("pattern", "ice given_ice", "outer.pattern"),
    ("map", "floor_ice", "inner.pattern_map"),
    ("libration weak_libration", "free_shell", "outer.inertia"),
    ("implicit", "free_core free_shell fixed_flow", "time.coriolis"),
    ("precession", "wobble", "physics.latitudinal_libration"),
    ("melting", "ice given_ice", "physics.melting"),
    ("core", "inner_tide weak_inner_tide", "inner.magnetic"),
    ("eigenmode", "melting turning_field", "initial.eigenmode"),
    ("fixed_flow", "drag body_force outer_tide inner_tide libration free_core free_shell "
     "precession wobble ice given_ice floor_ice melting density_maximum hyperdiffusion eddies salt "
     "closed_salt eigenmode balances", "physics.flow"),
]
REFUSED = {frozenset([one, other]): words for left, right, words in CONFLICTS
           for one in left.split() for other in right.split()}
REFUSED.update({frozenset(["perfect_conductor", field, motion]): "inner.magnetic"
                for field in ["axial_field", "low_pm"]
                for motion in ["free_inner", "free_walls", "spin", "free_core", "inner_tide",
                               "weak_inner_tide"]})
REFUSED[frozenset(["melting", "biot", "heating"])] = "no front to start from"
# The linear problem lacks a steady field's torque on a free core, and its emf on one that slips.
NOT_LINEAR = [{"core", "free_core", "axial_field"},
              *({"core", wall, field} for wall in ["free_inner", "free_walls"]
                for field in ["axial_field", "low_pm"])]
REFUSED.update({frozenset({"eigenmode", *names}): "initial.eigenmode" for names in NOT_LINEAR})


def merge(names):
    """The features' changes together, or None if two of them give one key different values."""
    changes = {}
    for name in sorted(names):
        for key, value in FEATURES[name].items():
            if key == "physics.external_field":
                value = changes.pop(key, []) + value
            if changes.setdefault(key, value) != value:
                return None
    return changes


def can_run(names):
    return merge(names) is not None and not any(refused <= names for refused in REFUSED)


def neighbour(names, generator):
    draw = set(generator.sample(sorted(names), len(names) // 2))
    for name in generator.sample(sorted(PHYSICS), 3):
        if can_run(draw | {name}):
            draw.add(name)
    return draw


def covering_draws(names, seed, size):
    """Sets of up to `size` features that can run, so that each pair that can is in one of them."""
    generator = random.Random(seed)
    names = list(names)
    left = {pair for pair in combinations(sorted(names), 2) if can_run(set(pair))}

    def gain(name):
        return sum((min(name, other), max(name, other)) in left for other in draw)

    while left:
        draw = set(generator.choice(sorted(left)))
        while len(draw) < size:
            generator.shuffle(names)
            best = next((name for name in sorted(names, key=gain, reverse=True)
                         if name not in draw and can_run(draw | {name})), None)
            if not best or not gain(best):
                break
            draw.add(best)
        left -= set(combinations(sorted(draw), 2))
        yield frozenset(draw)
