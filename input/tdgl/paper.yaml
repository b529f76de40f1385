# The paper's curves of variance reduction across the transition, for each control alone and for
# both. Run database.yaml first and, unless its folder lies beside this file, add database=FOLDER
# to the command.
model: tdgl
task: estimate
database: database
controls: [1.2, 1.35]
physics: {chi: 1}
initial: {value: 1}
grid: {nx: 40, ny: 40, dx: 1}
time: {end: 50, dt: 0.01}
paths: 256
sweep:
  product:
    physics.theta: [1.0, 1.05, 1.1, 1.15, 1.175, 1.225, 1.25, 1.265, 1.3, 1.325, 1.375, 1.4, 1.45, 1.5]
