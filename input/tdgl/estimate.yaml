# An estimate at the transition, from 256 of the database's paths. Run database.yaml first and,
# unless its folder lies beside this file, add database=FOLDER to the command.
# The expected values are from 4000 independent paths, within four standard errors of the difference.
model: tdgl
task: estimate
database: database
controls: [1.2, 1.35]
sampling: resample
physics: {theta: 1.265, chi: 1}
initial: {value: 1}
grid: {nx: 40, ny: 40, dx: 1}
time: {end: 50, dt: 0.01}
paths: 256
expect:
  magnetization: {value: 0.5221, tolerance: 0.01}
  time_averaged_magnetization: {value: 0.5921, tolerance: 0.004}
