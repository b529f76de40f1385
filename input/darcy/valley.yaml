# An aquifer between two rivers, in metres and days. The site and its 80 wells are synthetic: they
# were read from a drawn field on a grid three times as fine. doc/aquifer.md goes through this case.
model: darcy
task: sample
domain: {x: [412000, 415000], y: [5310000, 5312000], unit: m, outline: valley_outline.csv}
boundary:
  left: {head: 62, head_deviation: 0.5}
  right: {head: 55, head_deviation: 0.5}
recharge: 2.0e-4
pumps:
  - {x: 414150, y: 5310950, rate: 500}
  - {x: 412850, y: 5311150, rate: 800, test: 1}
  - {x: 413550, y: 5310650, rate: 800, test: 2}
grid: {nx: 48}
prior:  # Of ln T, with the transmissivity T in m²/day.
  covariance: exponential
  mean: 5.5
  mean_deviation: 1
  variance: 0.5
  length_x: 700
  length_y: 400
  angle: 30
observations: {file: valley_wells.csv, ln_permeability_error: 0.3}
predictions:
  heads: [{x: 413500, y: 5311400}]
  paths: [{x: 412600, y: 5310900}]
  porosity: 0.2
  thickness: 20
