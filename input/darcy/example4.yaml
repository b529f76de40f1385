# The paper's fourth example: the third's 4 x 4 subdomains, without and with eight permeabilities.
# The paper gives neither its reference field nor its wells: ours are a draw, and every other cell.
model: darcy
task: sample
grid: {nx: 64, ny: 64}
prior: {expansion: multiscale, length_x: 0.1, length_y: 0.1, modes: 64, subdomains: 4}
observations: {pressure: chequerboard, noise_variance: 1.0e-3, add_noise: false}
sampler:
  proposal: pcn
  block: 2
  step: 0.2
  coarse: {nx: 16, ny: 16, noise_variance: 5.0e-3}
time: {steps: 100000, until_psrf: never}
sweep:
  product:
    observations.permeability_wells:
      - []
      - [{x: 0.125, y: 0.125}, {x: 0.625, y: 0.125}, {x: 0.375, y: 0.375}, {x: 0.875, y: 0.375},
         {x: 0.125, y: 0.625}, {x: 0.625, y: 0.625}, {x: 0.375, y: 0.875}, {x: 0.875, y: 0.875}]
