"""The case of input/front/shear.yaml in Dedalus: dedalus_front.py POINTS_PER_UNIT STEPS.

Prints the burning rate at time 1, and the seconds that the steps took. The field is the start plus
a change that vanishes at both ends of a short box, so both axes are Fourier series. The mean
diffusion is implicit. There is no dealiasing, which would cost more than it gains here.
"""

import logging
import sys
import time

import dedalus.public as d3
import numpy as np

PECLET, DAMKOHLER, COMPRESSIBILITY, WIDTH = 100, 10, 0.5, 0.05
BOX = -1.5, 2.5

logging.disable(logging.INFO)
points, steps = map(int, sys.argv[1:3])
coordinates = d3.CartesianCoordinates("x", "y")
distributor = d3.Distributor(coordinates, dtype=np.float64)
bases = (d3.RealFourier(coordinates["x"], size=points * (BOX[1] - BOX[0]), bounds=BOX),
         d3.RealFourier(coordinates["y"], size=points, bounds=(0, 1)))
x, y = distributor.local_grids(*bases)


def on_grid(values):
    field = distributor.Field(bases=bases)
    field["g"] = values
    return d3.Grid(field).evaluate()


density = 1 + COMPRESSIBILITY * np.sin(2 * np.pi * x)
velocity, diffusivity = np.sin(2 * np.pi * y) / density, 1 / (PECLET * density)
mean_diffusivity = 1 / (PECLET * (1 - COMPRESSIBILITY**2))
tanh = np.tanh(x / WIDTH)
start, slope = (1 - tanh) / 2, (tanh**2 - 1) / (2 * WIDTH)
growth = DAMKOHLER * density
change = distributor.Field(name="change", bases=bases)
problem = d3.IVP([change], namespace={
    "change": change, "D0": mean_diffusivity, "D1": on_grid(diffusivity - mean_diffusivity),
    "u": on_grid(velocity), "r": on_grid(growth), "linear": on_grid(growth * tanh),
    "source": on_grid(growth * start * (1 - start)
                      - slope * (velocity + 2 * diffusivity * tanh / WIDTH)),
    "dx": lambda field: d3.Differentiate(field, coordinates["x"])})
problem.add_equation("dt(change) - D0 * lap(change) = "
                     "D1 * lap(change) - u * dx(change) + change * (linear - r * change) + source")
solver = problem.build_solver(d3.RK443)
began = time.perf_counter()
for _ in range(steps):
    solver.step(1 / steps)
theta = start + change["g"]
print(np.sum(growth * density * theta * (1 - theta)) / points**2, time.perf_counter() - began)
