# Soderlund (2019), second series: ever stronger heating at ekman_2omega = 1.5e-4, on the paper's grid.
# The paper's text gives the two ends. The middle value, linear gravity and this end are assumptions.
#
# Estimated cost in double precision: 3, 6 and 12 core-hours. doc/performance.md gives the method.
# Remove `chain` to run the members as a job array.
model: shell
physics: {radius_ratio: 0.9, ekman_2omega: 1.5e-4, prandtl: 1}
inner: {velocity: stress_free}
outer: {velocity: stress_free}
grid: {nr: 73, lmax: 213}
time: {end: 0.3}
sweep:
  chain: true
  product:
    physics.rayleigh: [2.4e6, 9.0e6, 3.4e7]
