# An ocean at rest between walls that precess backwards, tilted by 30 degrees. The value is MagIC's.
model: shell
physics: {radius_ratio: 0.5, ekman: 1.0e-2, rayleigh: 0, precession: {poincare: -0.3, angle: 0.5235987756}}
initial: {noise: 0}
grid: {nr: 33, lmax: 24}
time: {end: 0.1, dt_max: 2.0e-4}
expect:
  kinetic_energy: {value: 2257.92, tolerance: 0.3}
