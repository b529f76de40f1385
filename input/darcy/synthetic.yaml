# The problem of the paper's third example, with Nacre's default sampler.
model: darcy
task: sample
grid: {nx: 64, ny: 64}
prior: {length_x: 0.1, length_y: 0.1, modes: 64}
observations: {pressure: chequerboard, noise_variance: 1.0e-3, add_noise: false}
