# Soderlund (2019), first series: ever faster rotation at Ra = 3.4e7. The jet at the equator turns
# from retrograde to prograde. The paper names no gravity profile: linear gravity is an assumption.
#
# Each member finds its own grid, and runs until it has settled. That needs a cluster. The paper's
# grids are far cheaper, but too coarse: 73 radii to degree 213, and 65 to 426 for the last member.
# Remove `chain` to run the members as a job array.
model: shell
physics: {radius_ratio: 0.9, rayleigh: 3.4e7, prandtl: 1}
inner: {velocity: stress_free}
outer: {velocity: stress_free}
sweep:
  chain: true
  product:
    physics.ekman_2omega: [7.5e-4, 3.0e-4, 1.5e-4, 7.5e-5, 3.0e-5]
