# The paper's figure 3: the tongues of the breathing and the turbulent chimera, with the regions in
# which the force makes them stable. figure3-states.yaml finds what happens in the rest.
model: chimera
task: tongue
physics: {phase_lag: 1.457}
sweep:
  product:
    physics.length: [6.854, 7.332]
    physics.force_amplitude: [0, 0.002, 0.005, 0.01, 0.015, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07]
