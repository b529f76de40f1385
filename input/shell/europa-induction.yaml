# The dipole that Jupiter induces in a still Europa, whose ocean lies from 1441 to 1541 km under 20 km
# of ice. Amplitudes and periods: github.com/itsmoosh/MoonMag. Values: closed form.
model: shell
task: response
physics: {radius_ratio: 0.935107073, ekman: 1.0e-3, rayleigh: 0, kinematic: true}
ocean:
  rotation_rate: 2.05e-5
  depth: 100.0e3
  conductivity: 3  # Assumed
  surface_height: 20.0e3
  external_field:
    - {x: 213.1, y: 75.7, z: 15.9, period: 40438.8}
    - {x: 17.5, y: 11.7, z: 1.7, period: 20221.2}
    - {x: 10.4, y: 3.6, z: 0.4, period: 306766.8}
expect:
  induction_amplitude: {value: 0.911221, tolerance: 2.0e-6}
  induction_phase: {value: 3.09093, tolerance: 2.0e-4}
