# The paper's curves for the shear flow: the gain in speed against compressibility, and against Da.
model: front
task: speed
physics: {peclet: 100, flow: shear, wavelength: 1}
speed: {gain: true}
sweep:
  product:
    physics.damkohler: [1, 3, 10, 30, 100, 300, 1000]
    physics.compressibility: [0.1, 0.2, 0.3, 0.4, 0.5]
