# Goes on from step 200. The values are those of an unbroken run.
# It ends before the sampler retunes, which would magnify the round-off between builds.
time: {steps: 220}
expect:
  mpsrf: {value: 1.04408841059, tolerance: 1.0e-08}
  effective_samples: {value: 116.945366861, tolerance: 1.0e-06}
  acceptance: {value: 0.877272727273, tolerance: 1.0e-08}
  coefficient_0_mean: {value: 0.593723934925, tolerance: 1.0e-08}
  pressure_misfit: {value: 0.0252302010414, tolerance: 1.0e-08}
