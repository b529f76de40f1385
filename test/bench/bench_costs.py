"""Every task, and the shell's features, through the command line at two sizes.

doc/costs.md gives the method. Arguments pick rows: make bench BENCH_ARGS='costs ice probes'
"""

import json
import sys

import h5py
import numpy as np
import yaml
from harness import NACRE, ROOT, execute, in_scratch, processor_time

GRIDS = [{"grid.nr": 30, "grid.lmax": 47}, {"grid.nr": 58, "grid.lmax": 111}]
FLUID = {"model": "shell", "physics.radius_ratio": 0.65, "physics.ekman": 7e-4}
STEPPED = {**FLUID, "physics.rayleigh": 4e5, "time.steps": 10, "time.average_from": 0}
SALT = {"physics.rayleigh_composition": -3e4, "physics.schmidt": 3}
ICE = {"stefan": 3, "conduction": 1.1, "pressure": 0.6, "liquidus": 0.2, "salinity": 0.4,
       "flow": 0.1}
FIELD = {"physics.magnetic_prandtl": 3}
TIDE = {"outer.eccentricity_tide": 1e-3}


def waves(count):
    return " + ".join(f"{1 / k:.3f}*sin(theta)^{k % 7}*cos({k % 7}*phi + {k})*r"
                      for k in range(1, count + 1))


def write_map(folder, large):
    count = (180, 570)[large]
    latitude, longitude = np.meshgrid(np.linspace(-90, 90, count + 1),
                                      np.linspace(0, 360, 2 * count, endpoint=False))
    values = np.cos(np.radians(latitude))**3 * np.cos(np.radians(3 * longitude)) / 5
    np.savetxt(folder / "map.csv", np.reshape([latitude, longitude, values], (3, -1)).T, "%.7f",
               ",", header="lat,lon,pattern", comments="")
    return {"inner.pattern_map": "map.csv"}


def write_volume(folder, large):
    nr, count = ((40, 91), (86, 196))[large]
    axes = {"r": 13 / 7 + np.linspace(0, 1, nr), "latitude": np.linspace(-90, 90, count),
            "longitude": np.linspace(0, 360, 2 * count, endpoint=False)}
    r, latitude, longitude = np.meshgrid(*axes.values(), indexing="ij", sparse=True)
    with h5py.File(folder / "start.h5", "w") as file:
        file.update(axes)
        file["temperature"] = (r[-1] - r) * (1 + np.cos(np.radians(latitude))**2
                                             * np.cos(np.radians(2 * longitude)) * (r - r[0]))
    return {"initial.file": "start.h5"}


# A row is a function of a scratch folder and the size, 0 or 1. It gives a case file and overrides.

def shell(folder, keys):
    (folder / "case.yaml").write_text(yaml.safe_dump(keys, width=10**4))
    return "case.yaml", {}


def stepped(changes):
    """The grid grows. `changes` may be a function that writes a file."""
    return lambda folder, large: shell(folder, {
        **STEPPED, **GRIDS[large], **(changes(folder, large) if callable(changes) else changes)})


def longer(changes):
    """The grid stays, and the input grows."""
    return lambda folder, large: shell(folder, {**STEPPED, **GRIDS[0], **changes((10, 100)[large])})


def linear(changes, ekman):
    return lambda folder, large: shell(folder, {**FLUID, **changes,
                                                "physics.ekman": ekman / 10**large})


def shipped(name, sizes, steps=None):
    """`sizes` has the two values of each key that grows."""
    end = {"time.end": None, "time.steps": steps} if steps else {}
    return lambda folder, large: (ROOT / f"input/{name}.yaml", {
        "expect": None, **end, **{key: values[large] for key, values in sizes.items()}})


def estimate(folder, large):
    case, overrides = shipped("tdgl/estimate", {"paths": (256, 2560)}, 20)(folder, large)
    execute(folder, NACRE, "run", case.with_stem("database"), "time.end=null", "time.steps=20")
    return case, {**overrides, "database": "database"}


ROWS = {
    "plain": stepped({}),
    "ice": stepped({**SALT, "outer.ice": ICE}),
    "melting": stepped({"physics.melting": {"stefan": 2, "temperature": 0.3, "width": 0.04}}),
    "tide": stepped(TIDE),
    "precession": stepped({"physics.precession": {"poincare": -0.01, "angle": 0.3}}),
    "free_wall": stepped({"outer.inertia": 0.2}),
    "force": stepped({"physics.drag": "30 * exp(-x)", "physics.horizontal_viscosity": 4,
                      "physics.body_force": {"phi": "1e3 * sin(theta)^3 * cos(2*phi)",
                                             "frequency": 1}}),
    "dynamo": stepped(FIELD),
    "core": stepped({**FIELD, "inner.magnetic": "conducting", "inner.inertia": 0.1}),
    "induction": stepped({"physics.magnetic_prandtl": 1e-6, "physics.kinematic": True,
                          "physics.external_field": [{"z": 1}, {"x": 0.4, "frequency": 7}]}),
    "balances": stepped({f"output.{name}": True for name in [
        "force_balance", "energy_transfer", "zonal_budget", "heat_transport", "scales"]}),
    "fields": stepped({"output.fields": ["all"], "output.mean_3d": True}),
    "map": stepped(write_map),
    "volume": stepped(write_volume),
    "tracers": longer(lambda n: {"tracers": [{"name": f"t{k}", "schmidt": 1 + k / 9, "source": "r",
                                              "inner": {"value": 0}} for k in range(n)]}),
    "formula": longer(lambda n: {"physics.internal_heating": waves(n),
                                 "initial.temperature": f"(1 - x^2) * ({waves(n)}) / 9"}),
    "harmonics": longer(lambda n: {"outer.tide": [
        {"l": 2 + k // 3, "m": k % 3, "amplitude": 0.1, "frequency": k / n} for k in range(n)]}),
    "probes": longer(lambda n: {"output.probe_every": 1e-9, "output.probes": [
        {"height": k / n, "latitude": 170 * k / n - 85, "longitude": 37 * k % 360}
        for k in range(n)]}),
    "slices": longer(lambda n: {"output.slices": [
        {"name": f"s{k}", "every": 1e-9, "kind": ["sphere", "equator", "meridian"][k % 3]}
        for k in range(3 * n // 10)]}),
    "onset": linear({"task": "onset"}, 7e-4),
    "growth": linear({"task": "growth", "growth.m": 9, "physics.rayleigh": 2e6}, 7e-4),
    "response": linear({"task": "response", "physics.rayleigh": -1e4, **TIDE}, 7e-5),
    "scan": linear({"task": "response", "physics.rayleigh": 0, "response.frequencies": [0.3, 1.7],
                    "outer.libration": {"amplitude": 0.01, "frequency": 1}}, 7e-4),
    "ice_onset": linear({"task": "onset", **SALT, "physics.rayleigh_composition": -100,
                         "outer.ice": ICE}, 7e-3),
    "magnetic_growth": linear({"task": "growth", "growth.m": 9, "physics.rayleigh": 2e6, **FIELD,
                               "physics.external_field": [{"z": 0.5}]}, 7e-4),
    "inertial_modes": linear({"task": "growth", "growth": {"m": 1, "frequency": 0.7},
                              "physics.rayleigh": 0}, 7e-4),
    "regime": shipped("shell/regime", {"sweep.product.ocean.heat_flux": [
        [0.01 + k / 1000 for k in range(count)] for count in (10, 100)]}),
    "front": shipped("front/shear", {"grid.points_per_unit": (256, 816)}, 20),
    "speed": shipped("front/speed", {"grid.points_per_unit": (112, 352)}),
    "tdgl": shipped("tdgl/ensemble", {"paths": (2560, 25600)}, 100),
    "database": shipped("tdgl/database", {"paths": (16384, 163840)}, 20),
    "estimate": estimate,
    "solve": shipped("darcy/pumping", {"grid.nx": (400, 1280), "grid.ny": (200, 640)}),
    "sample": shipped("darcy/valley", {"grid.nx": (42, 132)}, 10),
    "strings": shipped("strings/paper-network", {"initial.cells": (24, 52)}, 64),
    "lens": shipped("strings/paper-lens", {"grid.points": (790, 2500)}),
    "chimera": shipped("chimera/figure2", {"grid.points": (400000, 4000000)}, 10),
    "stationary": shipped("chimera/stationary", {"physics.length": (4.41, 44)}),
    "tongue": shipped("chimera/tongue", {"physics.length": (4.41, 44)}),
}


def seconds(folder, *command):
    return f"{processor_time(execute, folder, *command)[0]:7.2f} s"


def measure(folder, row, large):
    """Of the run; and if it is large, of its picture and of one more step."""
    case, overrides = row(folder, large)
    command = [NACRE, "run", case, *(f"{key}={json.dumps(value)}"
                                     for key, value in overrides.items()), "-o", "out"]
    figures = [seconds(folder, *command)]
    # A sweep's members each have one.
    summary = json.loads(min((folder / "out").rglob("summary.json")).read_text())
    figures.append(f"{summary['timing']['peak_memory_bytes'] / 1e6:6.0f} MB")
    if large:
        figures.append(seconds(folder, sys.executable, ROOT / "postprocess/nacre-plot", "out"))
    planned = yaml.safe_load(summary["case"])["task"] in ("database", "estimate")
    if large and (folder / "out/checkpoint.h5").exists() and not planned:
        figures.append(seconds(folder, *(word for word in command if "time.steps" not in str(word)),
                               f"time.steps={summary['results']['steps'] + 1}"))
    return figures


def main(names):
    print(f"{'':16}{'usual':>20}{'ten times':>22}{'its plot':>11}{'resuming':>11}")
    for name in names or ROWS:
        figures = [figure for large in (0, 1) for figure in in_scratch(measure, ROWS[name], large)]
        print(f"{name:16}" + "  ".join(figures), flush=True)
