# The paper's first example: global sampling (one subdomain) beside 2 x 2 subdomains, each until
# PSRF and MPSRF are below 1.2.
# The paper gives neither its reference field nor its wells: ours are a draw, and every other cell.
model: darcy
task: sample
grid: {nx: 16, ny: 16}
prior: {expansion: multiscale, length_x: 0.2, length_y: 0.2, modes: 20}
observations: {pressure: chequerboard, noise_variance: 1.0e-3, add_noise: false}
sampler:
  proposal: pcn
  block: 1
  step: 0.5
  coarse: {nx: 8, ny: 8, noise_variance: 5.0e-3}
time: {until_psrf: 1.2, until_effective_samples: 0}
sweep:
  product:
    prior.subdomains: [1, 2]
