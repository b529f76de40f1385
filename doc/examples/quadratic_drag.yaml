# A force that the drag balances when the fluid turns rigidly at rate 2, so that it has no viscous loss.
# Values: the energy is 4 (r_o^5 - r_i^5)/(5 (r_o^3 - r_i^3)), and the mean speed
# 3 pi (r_o^4 - r_i^4)/(8 (r_o^3 - r_i^3)).
model: shell
physics:
  radius_ratio: 0.5
  ekman: .inf
  rayleigh: 0
  friction: 3
  friction_height: .inf
  body_force: {phi: 3 * (2 * r * sin(theta))^2}
inner: {velocity: stress_free}
outer: {velocity: stress_free}
grid: {nr: 9, lmax: 8, symmetry: 8}
time: {end: 2}
expect:
  kinetic_energy: {value: 3.5428571, tolerance: 1.0e-6}
  speed: {value: 2.524494, tolerance: 1.0e-3}
