# The paper's third example: global sampling (one subdomain) beside 2 x 2 and 4 x 4 subdomains.
# The paper gives neither its reference field nor its wells: ours are a draw, and every other cell.
model: darcy
task: sample
grid: {nx: 64, ny: 64}
prior: {expansion: multiscale, length_x: 0.1, length_y: 0.1, modes: 64}
observations: {pressure: chequerboard, noise_variance: 1.0e-3, add_noise: false}
sampler:
  proposal: pcn
  block: 2
  step: 0.2
  coarse: {nx: 16, ny: 16, noise_variance: 5.0e-3}
time: {steps: 240000, until_psrf: never}
sweep:
  product:
    prior.subdomains: [1, 2, 4]
