# The Arnold tongue of the stable chimera, as in the paper's supplement. By an amplitude of 0.05 it
# has joined the tongue of a wider chimera, which is unstable.
model: chimera
task: tongue
physics: {length: 4.41, phase_lag: 1.457}
sweep:
  product:
    physics.force_amplitude: [0, 0.005, 0.01, 0.015, 0.02, 0.025, 0.03, 0.035, 0.04, 0.045, 0.05]
