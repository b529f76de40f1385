// The periodic flow under a small forcing, on a grid that is refined until it stops changing.
// Nothing here communicates.
#pragma once

#include "models/shell/linear/forcing.h"

typedef struct {
  const Physics *physics;
  Forcings forcings;
  Sector least; // Its order and symmetry are unused.
  double tolerance;
  double scales[2];  // Of the frequencies: the range to scan, or 1 and 1.
  double power_unit; // In watts for the whole ocean, or 0.
} ResponseQuestion;

typedef struct {
  double scale;
  enum { SETTLED, UNSETTLED, UNDAMPED } outcome;
  Sector grid;
  double error; // The largest relative change from the grid before.
  NacreValues results;
  Mode *waves; // One for each part of the forcing, if they were asked for.
} Response;

// To be called through shell_complete. One that is `shown` is logged, and has its waves.
Response shell_find_response(const ResponseQuestion *question, double scale, bool shown,
                             Journal *journal);
void shell_response_destroy(const ResponseQuestion *question, Response *response);

// The names of the results, in their order.
NacreValues shell_blank_response(const ResponseQuestion *question);

Sector shell_first_response_grid(const ResponseQuestion *question, double scale);
double shell_response_bytes(const ResponseQuestion *question, Sector grid);

// The most that refinement may allocate.
double shell_response_memory(const ResponseQuestion *question);
