"""Small, varied flows for bench_resolution.py."""

import math

FREE = {"inner.velocity": "stress_free", "outer.velocity": "stress_free"}
AXISYMMETRIC = 10000


def case(ratio, ekman, rayleigh, symmetry, nr, lmax, end, **more):
    keys = {"physics.radius_ratio": ratio, "physics.ekman": ekman, "physics.rayleigh": rayleigh,
            "grid.symmetry": symmetry}
    for key, value in more.items():
        keys[key.replace("__", ".")] = value
    return {"keys": keys, "nr": nr, "lmax": lmax, "end": end}


def wave(m, amplitude=0.1):
    return [{"l": m, "m": m, "amplitude": amplitude}]


# Each has a grid that resolves it amply, and the time that it needs.
CALIBRATION = {
    "benchmark": case(0.35, 1e-3, 1e5, 4, 33, 32, 0.7, initial__temperature=wave(4)),
    "heated": case(0.35, 1e-2, 100, 6, 33, 48, 0.4, physics__internal_heating=1e4,
                   initial__temperature=wave(6, 10)),
    "cells": case(0.55, math.inf, 2e4, 8, 33, 64, 0.5, **FREE),
    "rolls": case(0.7, math.inf, 5e4, AXISYMMETRIC, 37, 128, 0.6),
    "viscous": case(0.5, math.inf, 1e5, AXISYMMETRIC, 49, 128, 6, physics__prandtl=30),
    "metal": case(0.5, 3e-3, 2e4, 6, 33, 54, 0.2, physics__prandtl=0.1),
    "salt": case(0.6, 1e-2, 0, 12, 33, 84, 4, physics__rayleigh_composition=5e4,
                 physics__schmidt=10),
    "flux": case(0.6, 3e-3, 2e5, 12, 33, 72, 1.5, inner__heat_flux=1),
    "jets": case(0.8, 3e-3, 8e4, 24, 29, 144, 0.8, **FREE),
    "thin": case(0.9, 1e-2, 2e4, 50, 25, 200, 0.8),
    "libration": case(0.6, 1e-3, 0, AXISYMMETRIC, 49, 96, 0.12, initial__noise=0,
                      outer__libration={"amplitude": 0.3, "frequency": 1}),
    "poles": case(0.8, 3e-3, 1e6, AXISYMMETRIC, 41, 96, 1.5, inner__heat_flux=0,
                  outer__pattern=[{"l": 2, "m": 0, "amplitude": 1}]),
    "plumes": case(0.6, 1e-3, 1e6, 20, 49, 140, 0.15),
}

# Flows that the calibration has not seen, each with the grid from release 0.1.0's scaling laws.
UNSEEN = {
    "columns": case(0.35, 3e-4, 5e5, 5, 49, 44, None),
    "honey": case(0.7, 1e-2, 4e4, 16, 33, 48, None, physics__prandtl=7),
    "floor": case(0.5, math.inf, 1e4, 5, 25, 20, None, inner__heat_flux=1),
    "rings": case(0.8, 1e-2, 1e5, AXISYMMETRIC, 33, 96, None, physics__prandtl=3),
    "swing": case(0.8, 3e-3, 0, AXISYMMETRIC, 33, 64, None, initial__noise=0,
                  outer__libration={"amplitude": 0.05, "frequency": 0.7}),
}

# That grid for some of the calibration's.
FORMER_GRIDS = {"benchmark": (33, 28), "viscous": (41, 36), "poles": (49, 200)}
