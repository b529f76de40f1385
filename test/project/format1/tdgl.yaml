# Goes on from step 30. The values are those of an unbroken run.
time: {steps: 60}
expect:
  magnetization: {value: 0.471536101809, tolerance: 1.0e-05}
  point_magnetization: {value: 0.987972103098, tolerance: 1.0e-05}
  time_averaged_magnetization: {value: 0.51769007305, tolerance: 1.0e-05}
  mean_square_mean: {value: 0.648500613589, tolerance: 1.0e-05}
