# Columns just above onset at a low Ekman number, from the critical mode to saturation.
# The kinetic energy settles near 37.1. An explicit Coriolis force would need 22 times as many steps.
model: shell
physics: {radius_ratio: 0.35, ekman: 1.0e-5, rayleigh_over_critical: 1.2}
grid: {nr: 65, lmax: 90, symmetry: 15}
initial:
  eigenmode: {amplitude: 0.001}
time: {end: 0.6, coriolis: implicit}
