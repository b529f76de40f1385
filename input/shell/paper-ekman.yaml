# Soderlund (2019), first series: ever faster rotation at Ra = 3.4e7, on the paper's grids.
# The jet at the equator turns from retrograde to prograde, and the heat moves to the poles.
# The paper names no gravity profile and no duration: linear gravity and this end are assumptions.
#
# Estimated cost in double precision: 12 core-hours for each of the first four members, and 130 for
# the last. doc/performance.md gives the method. Remove `chain` to run them as a job array.
model: shell
physics: {radius_ratio: 0.9, rayleigh: 3.4e7, prandtl: 1}
inner: {velocity: stress_free}
outer: {velocity: stress_free}
time: {end: 0.3}
sweep:
  chain: true
  zip:
    physics.ekman_2omega: [7.5e-4, 3.0e-4, 1.5e-4, 7.5e-5, 3.0e-5]
    grid.nr: [73, 73, 73, 73, 65]
    grid.lmax: [213, 213, 213, 213, 426]
