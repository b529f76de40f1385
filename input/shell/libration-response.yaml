# The periodic flow under an ice shell that librates gently. The value is from a separate
# collocation solver.
model: shell
task: response
physics: {radius_ratio: 0.8, ekman: 1.0e-3, rayleigh: 0}
outer: {libration: {amplitude: 1.0e-3, frequency: 1}}
expect:
  kinetic_energy_mean: {value: 0.1488361, tolerance: 5.0e-6}
