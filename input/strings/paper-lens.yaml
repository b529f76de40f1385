# Six quasars and seven galaxies behind a long string, as in the paper's figures.
# First run paper-network.yaml, and then name its folder:
#   nacre run paper-lens.yaml string.from=paper-network
# Without that, the string is straight. string.number and string.place choose other pieces.
model: strings
task: lens
physics: {tension: 1.0e-6}
string: {redshift: 1}
grid: {width: 25, points: 250}
source:
  redshift: 2
  points: [{x: 0, y: 0}, {x: 1, y: 1}, {x: -2, y: 1}, {x: 2, y: -3}, {x: -4, y: -4}, {x: 4, y: 5}]
  random_discs: 7
  radius: 0.25
