# The paper's figure 4: a chimera breathes until the force comes on, and is then steady and locked.
model: chimera
physics: {length: 6.854, phase_lag: 1.457, force_amplitude: 0.06, force_frequency: -0.69, force_start: 1000}
grid: {points: 8192}
initial: {state: stationary}
time: {end: 3000, average_from: 2000}
