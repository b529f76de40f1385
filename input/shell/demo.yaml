# A small, thin ocean under rotation, in a twentieth of the longitudes. It takes a minute or less.
# Columns outside the tangent cylinder drive a prograde jet along the equator.
# It has no end, so it runs until it has settled.
model: shell
physics: {radius_ratio: 0.8, ekman: 3.0e-3, rayleigh: 2.5e4, prandtl: 1}
inner: {velocity: stress_free}
outer: {velocity: stress_free}
grid: {nr: 17, lmax: 64, symmetry: 20}
# Europa's rotation and depth, with an assumed heat flux, to give results in m/s and W/m².
ocean: {rotation_rate: 2.05e-5, depth: 85.0e3, heat_flux: 0.03}
