// How far apart two points are, against the length of long string between them.
#pragma once

#include "models/strings/network/network.h"

enum { MOST_LAGS = 192, OCTANTS = 8 };

// Four points to each doubling of the length, as far as the longest string allows.
typedef struct {
  int count;
  double length[MOST_LAGS], distance[MOST_LAGS]; // The distance is a root mean square.
  double distance_without[OCTANTS][MOST_LAGS];   // The pairs that start in one octant of the box.
} Fractal;

// Collective. For the strings with at least `long_links`.
Fractal strings_fractal(const Network *network, int64_t long_links);

// The slope of ln length against ln distance, over distances from `from` to `to`. NAN unless the
// curve reaches `to`, with three points in that range.
double strings_fractal_exponent(const Fractal *fractal, double from, double to);
// Its error as an estimate of the mean over all networks with that box.
double strings_fractal_error(const Fractal *fractal, double from, double to, int side);
