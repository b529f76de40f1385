# The paper's second example: a layered field, with global sampling (one subdomain) beside 2 x 2 and
# 4 x 4 subdomains.
# The paper gives neither its reference field nor its wells: ours are a draw, and every other cell.
model: darcy
task: sample
grid: {nx: 32, ny: 32}
prior: {expansion: multiscale, length_x: 0.2, length_y: 0.06, modes: 64}
observations: {pressure: chequerboard, noise_variance: 1.0e-3, add_noise: false}
sampler:
  proposal: pcn
  block: 1
  step: 0.75
  coarse: {nx: 8, ny: 8, noise_variance: 5.0e-3}
time: {steps: 170000, until_psrf: never}
sweep:
  product:
    prior.subdomains: [1, 2, 4]
