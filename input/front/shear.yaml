# A smooth front in the paper's shear flow, for one time unit. Eighth-order differences and a
# Fourier code agree on the value to 3e-8.
model: front
physics: {peclet: 100, damkohler: 10, flow: shear, compressibility: 0.5, wavelength: 1}
initial: {width: 0.05}
grid: {points_per_unit: 128}
time: {end: 1}
expect:
  burning_rate: {value: 1.5068196, tolerance: 0.00002}
