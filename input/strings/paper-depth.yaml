# The paper's 18 +- 6 lensed quasars. Its formula multiplies a proper density by a comoving volume:
# without physics.volume, the same survey has 2.6 +- 1.9.
model: strings
task: depth
physics: {tension: 1.0e-6, length_per_horizon: 31, length_spread: 7, volume: comoving}
source: {redshift: 2}
survey: {sources: 1.0e+5, sky_fraction: 0.25}
expect:
  optical_depth: {value: 1.755276e-4, tolerance: 1.0e-10}
  lenses: {value: 18, tolerance: 0.5}
  lenses_spread: {value: 6, tolerance: 0.5}
