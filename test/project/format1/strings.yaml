# Goes on from step 12. The values are those of an unbroken run.
time: {steps: 24}
expect:
  length: {value: 1744, tolerance: 1.0e-05}
  loops: {value: 136, tolerance: 1.0e-06}
  reconnections: {value: 2387, tolerance: 1.0e-05}
  mean_squared_speed: {value: 0.603211009174, tolerance: 1.0e-08}
  mean_squared_speed_mean: {value: 0.569749344692, tolerance: 1.0e-08}
