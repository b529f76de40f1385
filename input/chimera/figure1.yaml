# The paper's figure 1: a stable chimera forced below its tongue, inside it, and above it.
# The verdicts are unlocked, locked and unlocked.
model: chimera
physics: {length: 4.41, phase_lag: 1.457, force_amplitude: 0.025}
grid: {points: 4096}
initial: {state: stationary}
time: {end: 2000}
sweep:
  zip:
    physics.force_frequency: [-0.86, -0.83, -0.725]
    physics.force_start: [0, 500, 0]
