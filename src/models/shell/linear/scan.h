// The response over a range of frequencies, sampled until its resonances are resolved.
#pragma once

#include "models/shell/linear/response.h"

typedef struct {
  int count;
  Response *points; // By rising scale, without waves.
  int resonance_count;
  int *resonances; // The points at peaks of the kinetic energy, from the highest down.
} Scan;

// The frequencies that a scan starts with, which is about the most ranks that it can use.
int shell_scan_width(const ResponseQuestion *question);

// Collective. The ranks share the frequencies, and all get the result. It ends early at a point
// that does not settle, which is then the only one. After a stop there are none.
Scan shell_scan(const ResponseQuestion *question, Journal *journal);
void shell_scan_destroy(const ResponseQuestion *question, Scan *scan);

double shell_point_energy(const Response *point);

// The full width in scale at half a peak's height, from the shape of its top.
double shell_resonance_width(const Scan *scan, int point);
