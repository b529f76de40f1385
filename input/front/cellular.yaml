# The front of speed.yaml, followed from a step until its speed is known to 0.1%.
model: front
physics: {peclet: 333.33333333, damkohler: 10, flow: cellular, compressibility: 0.5, dense: center}
time: {end: 12}
expect:
  speed: {value: 0.773216, tolerance: 0.00077}
