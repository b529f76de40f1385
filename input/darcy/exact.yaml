# Two modes on 8 x 8 cells, whose posterior is known by quadrature. The tolerances are four standard
# errors. A sampler that squared the prior would give means of 0.98824 and -0.43039.
model: darcy
task: sample
grid: {nx: 8, ny: 8}
prior:
  cosines: [{x: 1, y: 0}, {x: 1, y: 1}]
field: {coefficients: [1, -0.5]}
observations: {pressure: chequerboard, noise_variance: 0.01, add_noise: false}
time: {until_effective_samples: 40000}
expect:
  coefficient_0_mean: {value: 1.006257, tolerance: 0.0024}
  coefficient_1_mean: {value: -0.473329, tolerance: 0.0056}
  coefficient_0_deviation: {value: 0.116426, tolerance: 0.0017}
  coefficient_1_deviation: {value: 0.279619, tolerance: 0.004}
