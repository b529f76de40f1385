model: toy
heating: 2*r
gravity: "max(r, 1)"
tracers:
  - {name: a, inner: {value: 3, pattern: [{l: 1}]}, initial: 1/3}
  - {name: b, inner.map: a.nc, inner.pattern: cos(theta)}
