# About the cheapest shell that is chaotic and has one state. Its grid is too coarse for physics.
model: shell
physics: {radius_ratio: 0.5, ekman: 1.0e-2, rayleigh: 4.0e4}
grid: {nr: 11, lmax: 15, symmetry: 2}
