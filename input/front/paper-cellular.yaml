# The paper's curves for the two cellular flows: the gain in speed against compressibility and Da.
model: front
task: speed
physics: {peclet: 333.33333333, flow: cellular}
speed: {gain: true}
sweep:
  product:
    physics.dense: [center, rim]
    physics.damkohler: [0.01, 0.1, 0.3, 1, 3, 10, 30, 100]
    physics.compressibility: [0.1, 0.3, 0.5]
