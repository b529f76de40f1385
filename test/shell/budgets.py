"""The budgets that the manual states, from the series of a run that has a row for each step."""

import numpy as np
from scipy.integrate import simpson


def imbalance(series, content, rates, scale=0):
    """What the rates miss of the content's change, over the largest of them and `scale`."""
    time = series["time"]
    rates = [rate + 0 * time for rate in rates]
    largest = max(simpson(np.abs(rate + 0 * time), x=time) for rate in [*rates, scale])
    return abs(content[-1] - content[0] - simpson(sum(rates), x=time)) / max(largest, 1e-12)


def kinetic(series):
    powers = [values for name, values in series.items() if name.endswith("_power")
              and name not in ("external_power", "induction_power")]
    return imbalance(series, series["kinetic_energy"], [*powers, -series["dissipation"]])


def magnetic(series, volume):
    energy = series.get("induced_energy", series["magnetic_energy"])
    rates = [series["induction_power"] if "induction_power" in series else -series["lorentz_power"],
             -series["ohmic_dissipation"], series.get("external_power", 0),
             -series.get("core_dissipation", 0),
             -series.get("magnetic_torque", 0) * series.get("spin_inner", 0) / volume]
    return imbalance(series, energy + series["magnetic_energy_outside"], rates)


def scalar(series, name, radii, diffusivity, source=0, stored=0):
    """`source` is a rate of change of the mean, and `stored` what else holds some of the scalar."""
    flux = "heat_flux" if name == "temperature" else f"{name}_flux"
    factor = 3 * diffusivity / (radii[1]**3 - radii[0]**3)
    rates = [factor * radii[0]**2 * series[f"{flux}_inner"], source,
             -factor * radii[1]**2 * series[f"{flux}_outer"], series.get(f"{name}_inflow", 0)]
    return imbalance(series, series[f"{name}_volume"] + stored, rates,
                     0.1 + series[f"{name}_exchange"])


def momentum(series, volume):
    """About the axis, where only the walls and the core's field give a torque."""
    rates = [-series.get(name, 0) / volume
             for name in ("torque_inner", "torque_outer", "magnetic_torque")]
    return imbalance(series, series["angular_momentum_z"], rates, series.get("gross_torque", 1))


def free_wall(series, wall, inertia, volume):
    torques = [series[f"torque_{wall}"], series.get("magnetic_torque", 0) * (wall == "inner")]
    return imbalance(series, inertia * series[f"spin_{wall}"], torques,
                     volume * series["gross_torque"])
