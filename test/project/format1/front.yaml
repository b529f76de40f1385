# Goes on from step 400. The values are those of an unbroken run.
time: {steps: 1200}
expect:
  burning_rate: {value: 1.70812351676, tolerance: 1.0e-08}
  burning_rate_mean: {value: 1.5484439848, tolerance: 1.0e-08}
  burnt_mass: {value: 6.94466087936, tolerance: 1.0e-08}
  position: {value: 6.9440629365, tolerance: 1.0e-08}
  speed: {value: 1.79573933625, tolerance: 1.0e-08}
