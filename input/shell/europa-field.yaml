# Europa's ocean in Jupiter's field, from 1441 to 1541 km under 20 km of ice, for 11 days.
# It is still. For jets, add physics.flow=mean initial.from=RUN: see doc/magnetism.md.
model: shell
physics: {radius_ratio: 0.935107073, ekman: 1.0e-3, rayleigh: 0, flow: fixed}
inner: {velocity: stress_free}
outer: {velocity: stress_free}
ocean:
  rotation_rate: 2.05e-5
  depth: 100.0e3
  heat_flux: 0.03  # Assumed. It plays no part in the field
  conductivity: 3  # Assumed
  surface_height: 20.0e3
  external_field:  # Amplitudes and periods from github.com/itsmoosh/MoonMag. The phases are assumed
    - {z: -409}
    - {x: 213.1, z: 15.9, period: 40438.8}
    - {y: 75.7, period: 40438.8, phase: 1.5707963}
    - {x: 17.5, y: 11.7, z: 1.7, period: 20219.4}
    - {x: 10.4, y: 3.6, z: 0.4, period: 306766.8}
grid: {nr: 14, lmax: 26}
time: {end: 0.02}
output: {altitude_si: 25.0e3}
