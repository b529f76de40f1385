// A run that evolves: restore.c starts or resumes it, evolve.c steps it, record.c writes it, and
// assess.c judges its averages.
#pragma once

#include "core/evolution/goal.h"
#include "core/evolution/stepper.h"
#include "core/run/run.h"
#include "core/statistics/series.h"

typedef struct {
  NacreWork *work;
  NacreRun *run;
  const NacreModel *model;
  void *self;
  NacreStepper stepper;
  NacreSeries *series;
  double last_step, limit; // From time.steps; and the model's latest stability limit.
  bool warned_of_step;
  int sample_due;          // After the step being taken: its uses, as below.
  NacreValues diagnostics; // The latest.
  int diagnostics_stage, statistics_stage, output_stage;

  NacreGoal goal;
  bool goal_met;
  char *waiting_for;  // On rank 0: why the run had not settled or met its goal, when last asked.
  double time_needed; // And how much longer that was to take, or NAN.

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

// Whether the run has reached time.end or time.steps. Not collective.
bool nacre_evolution_at_limit(const NacreEvolution *e);

enum { NACRE_FOR_SERIES = 1, NACRE_FOR_AVERAGES = 2 };
void nacre_record_sample(NacreEvolution *e, int uses);
// Those of the probes and slices that are due, or of all where the run `ends`.
void nacre_record_frames(NacreEvolution *e, bool ends);
void nacre_record_snapshot(NacreEvolution *e);
void nacre_record_checkpoint(NacreEvolution *e);

// Rewrites series.h5, the results that follow from it, and the open files of probes and slices.
// Rank 0 does it alone.
void nacre_record_series(NacreEvolution *e);

// Ends with the model's own results, and mean.h5 for the window from `start`.
void nacre_record_means(NacreEvolution *e, double start);

// Whether the run has met its goal, by what has been saved or would be.
bool nacre_assess_goal(NacreEvolution *e);

// Sets the results that follow from the series, for a run that goes on. Rank 0 does it alone.
void nacre_assess_so_far(NacreEvolution *e);

// Sets all that follow from the averages. Returns the time that their window starts at, or NAN.
double nacre_assess_finally(NacreEvolution *e);

// Logs that window and the verdict. Not collective.
void nacre_assess_log(NacreEvolution *e, double start);
