# A straight string at rest, side on, splits a source into two equal images.
model: strings
task: lens
physics: {tension: 1.0e-6}
string: {redshift: 1, angle: 90, speed: 0}
source: {redshift: 2, points: [{x: 0.3, y: 0}], discs: [{x: 0.5, y: 5, radius: 1}]}
expect:
  image_separation: {value: 1.591525, tolerance: 1.0e-6}
  magnification: {value: 2, tolerance: 1.0e-6}
