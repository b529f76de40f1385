# The asymptotic speed in the cellular flow, from the eigenproblem. Two discretisations agree on
# the value to 1e-7.
model: front
task: speed
physics: {peclet: 333.33333333, damkohler: 10, flow: cellular, compressibility: 0.5, dense: center}
expect:
  speed: {value: 0.773216, tolerance: 0.0001}
