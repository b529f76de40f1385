# The paper's box, with snapshots at the three times of its figure of length against distance.
# paper-lens.yaml looks through one of its long strings.
model: strings
initial: {cells: 32, phases: 3, links_per_segment: 16}
time: {steps: 512}
output: {snapshot_every: 256}
