# The periodic flow under a prograde tidal bulge. To find its resonances, add
# 'response.frequencies=[-2,2]'. The value is from a separate collocation solver.
model: shell
task: response
physics: {radius_ratio: 0.8, ekman: 1.0e-2, rayleigh: 0}
outer: {tide: [{l: 2, m: 2, amplitude: 1, frequency: 1}]}
expect:
  kinetic_energy_mean: {value: 0.7250244, tolerance: 2.0e-5}
