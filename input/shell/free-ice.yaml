# Convection sets in, and its torque turns the ice. The values are MagIC's.
model: shell
physics: {radius_ratio: 0.6, ekman: 3.0e-3, rayleigh: 3.0e4, prandtl: 1}
outer: {inertia: 0.2}
initial: {temperature: [{l: 4, m: 4, amplitude: 0.11968268}]}
grid: {nr: 33, lmax: 48, symmetry: 4}
time: {end: 0.08, dt_max: 2.0e-4}
expect:
  kinetic_energy: {value: 21.6851, tolerance: 0.003}
  spin_outer: {value: 0.080467, tolerance: 5.0e-5}
