"""The figures of the shell's balances show the arrays of mean.h5."""

import numpy as np
import pytest
from matplotlib.figure import Figure

from nacre_plot import load, page
from nacre_plot.files import DataError
from nacre_plot.models import shell
from nacre_plot.models.shell import balances

KEYS = {"forces": "force_balance", "transfer": "energy_transfer", "zonal-budget": "zonal_budget",
        "transport": "heat_transport"}


def curves(content):
    return {line.get_label(): line.get_xydata()
            for axes in page.fill(Figure(), content).axes for line in axes.lines}


def test_each_term_is_drawn_under_its_name(shared):
    run = load(shared("balances", *(f"output.{key}=true" for key in KEYS.values())))
    for figure, suffix in (balances.forces, "force"), (balances.transfer, "power"):
        for name in "coriolis", "buoyancy", "viscous", "inertia", "net":
            degree, values = curves(figure(run))[name].T
            assert degree[0] == 1
            np.testing.assert_array_equal(
                values, run.mean[f"{name}_{suffix}_by_degree"].read().values[1:])
    values, latitude = curves(balances.transport(run))["total"].T
    assert latitude[0] > 80
    np.testing.assert_array_equal(values, run.mean["heat_transport"].read().values)
    sections, = balances.zonal_budget(run)
    assert len(sections) == 5 and len({panel.limits for panel in sections}) == 1
    assert [len(row) for row in shell.overview(run)[-2:]] == [4, 5]


def test_forces_that_skip_odd_degrees_are_drawn_in_pairs(shared):
    run = load(shared("paired", "output.force_balance=true", "grid.symmetry=2", "initial.noise=0",
                      "initial.temperature=[{l: 2, m: 2, amplitude: 0.1}]"))
    degree, values = curves(balances.forces(run))["coriolis"].T
    stored = run.mean["coriolis_force_by_degree"].read().values[1:2 * len(degree) + 1]
    assert list(degree[:2]) == [2, 4]
    np.testing.assert_allclose(values**2, (stored**2).reshape(-1, 2).sum(1))


@pytest.mark.parametrize("figure", KEYS)
def test_a_run_without_them_is_told_the_key(ocean, figure):
    with pytest.raises(DataError, match=f"output.{KEYS[figure]}=true"):
        shell.RUN_FIGURES[figure](load(ocean))
