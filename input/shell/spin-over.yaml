# The spin-over mode, where nu/(Omega r_o^2) is 1e-3. The values are those of Kore's test.
model: shell
task: growth
physics: {radius_ratio: 0.35, ekman: 2.3668639053e-3, rayleigh: 0}
growth: {m: 1, frequency: -1, modes: 1}
expect:
  growth_rate: {value: -43.09276, tolerance: 0.002}
  frequency: {value: -1.0057337, tolerance: 5.0e-6}
