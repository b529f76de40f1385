# A site with 16 wells, four of them with a permeability in m². Start from this for your own data.
# The wells in wells.csv are made up: they were read from a drawn field, with errors of 0.01.
model: darcy
task: sample
grid: {nx: 32, ny: 32}
prior: {mean: -27.6, variance: 1, length_x: 0.25, length_y: 0.15}  # Of ln k: k is about 1e-12 m².
observations: {file: wells.csv, noise_variance: 1.0e-4}
