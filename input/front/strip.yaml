# A localised start: a burnt strip that sends a front each way.
model: front
physics: {peclet: 100, damkohler: 10, flow: shear, compressibility: 0.5}
initial: {length: 0.1}
time: {end: 1.5}
output: {snapshot_every: 0.25}
