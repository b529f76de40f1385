# A nearly fresh ocean on Enceladus, under ice that is 6 km thinner at the poles than on average.
# The ice keeps its shape, by freezing where it flows away. See doc/enceladus.md.
model: shell
ocean:
  rotation_rate: 5.307e-5
  gravity: 0.113
  radius: 231.2e3
  depth: 39.2e3
  salinity: 4
  density: 1005
  heat_capacity: 4180
  viscosity: 50    # Assumed, for eddies
  diffusivity: 2.5 # Assumed, for eddies
  ice: {thickness: 20.8e3, surface_temperature: 59}
physics: {horizontal_diffusivity: 10}  # Assumed
outer:
  ice: {mode: prescribed, freezing: flow, thickness: [{l: 2, m: 0, amplitude: -0.153}]}
grid: {nr: 30, lmax: 56, symmetry: 57}  # A symmetry past lmax leaves the zonal mean alone
time: {coriolis: implicit}
expect:  # The jet is Nacre's own, on 42 radii to degree 84
  settled: {value: 1, tolerance: 0}
  resolved: {value: 1, tolerance: 0}
  equatorial_jet_si: {value: -1.030e-4, tolerance: 1.0e-6}
