# The paper's fast fronts in density waves that are shorter than the reaction zone, longer than the
# whole front, and in between. The wavelength changes their shape and pulsing, and hardly their speed.
model: front
physics: {peclet: 100, damkohler: 100, flow: shear}
time: {end: 5}
sweep:
  zip:
    physics.compressibility: [0, 0.5, 0.5, 0.5]
    physics.wavelength: [1, 0.1, 0.5, 4]
