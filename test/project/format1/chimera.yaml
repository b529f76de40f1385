# Goes on from step 50. The values are those of an unbroken run.
time: {steps: 100}
expect:
  order: {value: 0.757132870553, tolerance: 1.0e-08}
  order_mean: {value: 0.766828852542, tolerance: 1.0e-08}
  phase_offset: {value: 0.412665723583, tolerance: 1.0e-08}
  coherent_frequency: {value: -0.801503154399, tolerance: 1.0e-08}
