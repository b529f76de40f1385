// What a search has found so far: a table in the run's folder, from which it can go on after a stop
// or a kill.
#pragma once

#include "models/shell/linear/scales.h"

typedef struct {
  NacreRun *run;
  const char *file, *heading; // The latter names the columns.
  int columns;
  // A folder belongs to no case until a run has accepted its input. So the table says what it
  // answers, and another question starts afresh.
  const Physics *physics;
  Sector least;
  double settings[3];
  double saved_at; // On the clock.
} Progress;

// Collective. The table, released with free(). Without a sound one, it has no rows.
double *shell_load_progress(Progress *progress, int *rows);

// Collective, after each piece of work. Returns whether the run must stop. Then, and also now and
// again, it writes rank 0's table.
bool shell_note_progress(Progress *progress, int rows, const double *table);
