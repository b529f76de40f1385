# The paper's figure 2: above the tongue, a few oscillators keep pace with the force, though their
# phases swing widely. `nacre-plot figure2 oscillator` draws one of them.
model: chimera
physics: {length: 4.41, phase_lag: 1.457, force_amplitude: 0.025, force_frequency: -0.725}
grid: {points: 4096}
initial: {state: stationary}
time: {end: 2000}
