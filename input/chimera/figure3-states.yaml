# Simulations across the tongues of figure3.yaml, which tell the paper's breathing region from its
# turbulent one. After both, run: nacre-plot figure3 tongue --also figure3-states
model: chimera
physics: {phase_lag: 1.457}
grid: {points: 4096}
initial: {state: locked}
time: {end: 3000}
sweep:
  product:
    physics.length: [6.854, 7.332]
  zip:
    physics.force_amplitude: [0.006, 0.01, 0.01, 0.03, 0.03, 0.03, 0.06, 0.06, 0.06]
    physics.force_frequency: [-0.683, -0.695, -0.675, -0.72, -0.67, -0.645, -0.74, -0.68, -0.61]
