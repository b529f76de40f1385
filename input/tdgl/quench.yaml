# One large lattice, cooled at once from disorder. Domains form, and then coarsen.
model: tdgl
physics: {theta: 2.5}
initial: {value: 0}
grid: {nx: 1024}
time: {end: 100}
output: {snapshot_every: 10}
