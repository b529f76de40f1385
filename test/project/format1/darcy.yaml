# Goes on from step 200. The values are those of an unbroken run.
# The sampler's mass comes from differences over 1e-6, so builds agree only to about that share.
time: {steps: 240}
expect:
  mpsrf: {value: 1.05093285, tolerance: 1.0e-06}
  effective_samples: {value: 87.609002, tolerance: 1.0e-04}
  acceptance: {value: 0.8625, tolerance: 1.0e-08}
  coefficient_0_mean: {value: 0.59043117, tolerance: 1.0e-06}
  pressure_misfit: {value: 0.0302206433961, tolerance: 1.0e-08}
