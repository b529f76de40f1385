// A run that evolves: evolve.c steps it, record.c writes it, and restore.c starts or resumes it.
#pragma once

#include "core/evolution/stepper.h"
#include "core/run/run.h"
#include "core/statistics/series.h"

#define NACRE_SERIES_GROUP "core_series/"

typedef struct {
  NacreWork *work;
  NacreRun *run;
  const NacreModel *model;
  void *self;
  NacreStepper stepper;
  NacreWindow window;
  NacreSeries *series;
  double last_step, limit; // From time.steps; and the model's latest stability limit.
  bool warned_of_step, sample_due;
  NacreValues diagnostics; // The latest.
  int diagnostics_stage, output_stage;

  int64_t saved_step; // Of the newest checkpoint, or -1.
  bool saved_case;    // Whether that checkpoint has the present case.
  double saved_at, save_seconds, next_flush;
} NacreEvolution;

// All are collective unless noted. They report failure through the run.

// Creates the model, in the checkpoint's state or else the initial one. False after a failure.
bool nacre_evolution_restore(NacreEvolution *e);

// Fails the run, naming the step, `symptom`, a likely cause and the last good checkpoint.
// Not collective.
void nacre_evolution_blow_up(NacreEvolution *e, const char *symptom);

void nacre_record_sample(NacreEvolution *e);
void nacre_record_snapshot(NacreEvolution *e);
void nacre_record_checkpoint(NacreEvolution *e);

// Rewrites series.h5 and the results that follow from it. Rank 0 does it alone.
// Returns the time that the averages start from.
double nacre_record_series(NacreEvolution *e);

// Removes snapshots from beyond the checkpoint, which the resumed run will make again.
// Not collective.
void nacre_record_discard_later(NacreEvolution *e);

// Ends with the model's own results, and mean.h5.
void nacre_record_means(NacreEvolution *e, double series_since);
