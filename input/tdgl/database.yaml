# A database as in Borogovac, Alexander and Vakili's paper: one nominal theta on each side of the
# transition. It serves estimate.yaml and paper.yaml.
model: tdgl
task: database
controls: [1.2, 1.35]
physics: {chi: 1}
initial: {value: 1}
grid: {nx: 40, ny: 40, dx: 1}
time: {end: 50, dt: 0.01}
paths: 16384
