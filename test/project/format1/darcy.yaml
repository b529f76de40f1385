# Goes on from step 200. The values are those of an unbroken run.
time: {steps: 240}
expect:
  mpsrf: {value: 1.05093285007, tolerance: 1.0e-08}
  effective_samples: {value: 87.6090021396, tolerance: 1.0e-07}
  acceptance: {value: 0.8625, tolerance: 1.0e-08}
  psrf: {value: 1.02963084332, tolerance: 1.0e-08}
  pressure_misfit: {value: 0.0302206433961, tolerance: 1.0e-08}
