# The mean of u relaxes to the source at rate 1, and the other modes die fast. It has no end.
model: heat
physics: {source: 1, cooling_time: 1, diffusivity: 5}
grid: {points: 6}
time: {dt: 0.02}
