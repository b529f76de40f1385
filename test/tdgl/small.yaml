# A lattice whose rows fill no whole vector, with no parameter at 1.
model: tdgl
physics: {theta: 0.9, chi: 0.7}
initial: {value: 0.4}
grid: {nx: 13, ny: 9, dx: 0.8}
time: {end: 0.74, dt: 0.02}
seed: 7
