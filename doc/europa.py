"""Draws doc/europa.png: europa.py STILL JETS OUTPUT, from two runs of europa-field.yaml."""

import sys
from pathlib import Path

import h5py
import matplotlib.pyplot as plt
import numpy as np

HOURS = 1 / (1e-3 * 2.05e-5 * 3600)  # The unit of time, 1/(EΩ).


def read(path):
    with h5py.File(path) as file:
        return {name: array[()] for name, array in file.items()}


def draw_map(axes, snapshot, values, title):
    longitude = np.r_[snapshot["phi"], 2 * np.pi] - np.pi
    values = np.roll(values, values.shape[1] // 2, axis=1)
    limit = abs(values).max()
    mesh = axes.pcolormesh(longitude, np.pi / 2 - snapshot["theta"], np.c_[values, values[:, 0]],
                           shading="gouraud", cmap="RdBu_r", vmin=-limit, vmax=limit)
    axes.set(title=title, xticks=[], yticks=[])
    plt.colorbar(mesh, shrink=0.6, location="bottom", label="radial field at 25 km (nT)")
    print(f"{title}: up to {limit:.3g} nT")


def main(still, jets, output):
    series = [read(Path(run) / "series.h5") for run in (still, jets)]
    last = [read(max(Path(run).glob("snapshots/*.h5"))) for run in (still, jets)]
    hours = series[0]["time"] * HOURS
    shown = hours > hours[-1] - 50
    figure = plt.figure(figsize=(9, 6), layout="constrained")
    for column, title in enumerate(["A still ocean", "What the mean flow adds"]):
        axes = figure.add_subplot(2, 2, 1 + column)
        for name in ["g11", "h11", "g10", "g30"][:3 + column]:
            without, with_jets = (run[f"gauss_{name}"][shown] for run in series)
            axes.plot(hours[shown], with_jets - without if column else without, label=name)
        axes.set(title=title, xlabel="hours", ylabel="Gauss coefficient (nT)")
        axes.legend(loc="lower left", ncol=4, fontsize=8)
        axes.margins(0, 0.25)
        without, with_jets = (run["radial_field"] for run in last)
        draw_map(figure.add_subplot(2, 2, 3 + column, projection="hammer"), last[0],
                 with_jets - without if column else without, f"{title}, at the end")
    figure.savefig(output, dpi=90)


if __name__ == "__main__":
    main(*sys.argv[1:])
