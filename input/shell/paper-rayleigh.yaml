# Soderlund (2019), second series: ever stronger heating at ekman_2omega = 1.5e-4.
# The paper's text gives the two ends. The middle value and linear gravity are assumptions.
#
# Each member finds its own grid, and runs until it has settled. That needs a cluster. The paper's
# grid is far cheaper, but too coarse: add grid.nr=73 grid.lmax=213 time.end=0.3 to compare with it.
# Remove `chain` to run the members as a job array.
model: shell
physics: {radius_ratio: 0.9, ekman_2omega: 1.5e-4, prandtl: 1}
inner: {velocity: stress_free}
outer: {velocity: stress_free}
sweep:
  chain: true
  product:
    physics.rayleigh: [2.4e6, 9.0e6, 3.4e7]
