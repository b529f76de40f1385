# A population with seasons. Value: 1/(1 + 99 exp(-5)), since the seasons cancel over whole years.
model: logistic
physics:
  rate: 1 + 0.5*sin(2*pi*t)
time: {end: 5}
expect:
  population: {value: 0.599860, tolerance: 1.0e-4}
