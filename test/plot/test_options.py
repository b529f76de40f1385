"""What a user can ask of nacre-plot."""

import importlib
import pkgutil

import pytest

from nacre_plot import command, models
from nacre_plot.quantities import Quantity


@pytest.mark.parametrize("name", [module.name for module in pkgutil.iter_modules(models.__path__)])
def test_every_option_of_a_figure_can_be_given(name):
    model = importlib.import_module(f"nacre_plot.models.{name}")
    usage = command.parser().format_usage().replace("[", " ").replace("]", " ").split()
    for drawing in [*model.RUN_FIGURES.values(), *model.SWEEP_FIGURES.values()]:
        assert set(command.flags(command.options_of(drawing)).split()) <= set(usage)


def test_a_formula_can_name_a_swept_entry_of_a_list():
    assert Quantity("2 * tracers[0].schmidt + growth.orders[1]").at(
        {"tracers[0].schmidt": 3, "growth.orders[1]": 4}) == 10
