# The flow through one draw of a layered aquifer. Try it under mpirun, with -ksp_monitor.
model: darcy
task: solve
grid: {nx: 256, ny: 256}
prior: {length_x: 0.1, length_y: 0.02, variance: 2}
