# Goes on from step 30. The values are those of an unbroken run.
time: {steps: 60}
expect:
  kinetic_energy: {value: 9.5931871227, tolerance: 1.0e-08}
  kinetic_energy_mean: {value: 4.38630114955, tolerance: 1.0e-08}
  nusselt_outer: {value: 1.06099878185, tolerance: 1.0e-08}
  sherwood_outer: {value: 1.00143889241, tolerance: 1.0e-08}
  zonal_flow_max: {value: 1.27451451761, tolerance: 1.0e-08}
