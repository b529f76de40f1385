# A kernel of your own: (1 + 0.995 cos x)/2π, on which the random hump grows into a chimera.
model: chimera
physics: {length: 6.283185307179586, phase_lag: 1.39}
kernel: {cosines: [1, 0.995]}
initial: {state: hump}
time: {end: 1000}
