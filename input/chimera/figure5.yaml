# The paper's figure 5: a chimera turns turbulent. A weak force leaves it so, and a stronger one
# makes it steady again. That takes luck: turbulence can also collapse into synchrony, before the
# force comes on or after, and does so for nearly half of all seeds.
model: chimera
seed: 9
physics: {length: 7.332, phase_lag: 1.457, force_frequency: -0.68, force_start: 1500}
grid: {points: 8192}
initial: {state: stationary}
time: {end: 5000, average_from: 3000}
sweep:
  product:
    physics.force_amplitude: [0.03, 0.06]
