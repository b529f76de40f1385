# Columns just above onset at a low Ekman number, from the critical mode to saturation.
# An explicit Coriolis force would need some twenty times as many steps.
model: shell
physics: {radius_ratio: 0.35, ekman: 1.0e-5, rayleigh_over_critical: 1.2}
grid: {nr: 49, lmax: 128, symmetry: 15}
initial:
  eigenmode: {amplitude: 0.001}
time: {end: 0.2, coriolis: implicit}
