// What a model gives core, and what it gets. Core owns the run loop, stopping, checkpoints,
// series, averages, sweeps and the summary. It calls a model's hooks in this order:
//
//   check, plan                                 on the case alone, without communicating
//   create, then start or load
//   { step_limit, step, now and then diagnose, record, snapshot and save }
//   save, diagnose, record, snapshot, derive, finish, destroy
//
// Every hook from create on is collective. Those that measure or write must not change what later
// steps compute, since a resumed run has to equal an unbroken one bit for bit. A task that does not
// evolve gets check, plan and its own `compute`.
#pragma once

#include "nacre/case.h"
#include "nacre/file.h"
#include "nacre/timers.h"
#include "nacre/values.h"
#include "nacre/view.h"

// ---- The plan: what a case will need and give, known before anything is allocated.

typedef struct NacrePlan NacrePlan;

// The memory that the fullest rank will allocate. Core refuses a run that will not fit its nodes.
void nacre_plan_memory(NacrePlan *plan, double bytes);

// Runs on the first `ranks` ranks only, and leaves the rest idle. The default is all of them.
void nacre_plan_use_ranks(NacrePlan *plan, int ranks);

// For an evolving task whose steps are units of work: the run takes exactly so many. It is then for
// the model to say what time.end and time.steps mean, and they and time.dt stay fixed on resuming.
void nacre_plan_steps(NacrePlan *plan, int64_t steps);

// For an evolving task that has no fields to show, in a model whose other tasks have.
void nacre_plan_no_snapshots(NacrePlan *plan);

// A line for `nacre check` and the head of the log, best as "name: value".
void nacre_plan_note(NacrePlan *plan, const char *format, ...) NACRE_PRINTF(2);

// Declares a diagnostic. It goes to series.h5, and gives the results NAME, NAME_mean and
// NAME_error. The first three declared also show in the log's progress lines. Strings are copied.
void nacre_plan_series(NacrePlan *plan, const char *name, const char *long_name, const char *units);

// The same for a measure of the run's progress, whose time average would mean nothing.
void nacre_plan_progress(NacrePlan *plan, const char *name, const char *long_name,
                         const char *units);

// Declares results, between spaces, that `finish` or `compute` may set, so `expect` can name them.
void nacre_plan_result(NacrePlan *plan, const char *names);

// ---- Settling, which doc/averages.md explains. The names are of series declared before.

// Lets this series decide whether the run has settled. In a model that names none, all do.
void nacre_plan_settling(NacrePlan *plan, const char *name);

// The same, and a case may then have no end: it runs until such series have their accuracy.
void nacre_plan_target(NacrePlan *plan, const char *name);

// Changes of `name` count as small beside the mean of `scale` too, and not only beside its own.
void nacre_plan_scale(NacrePlan *plan, const char *name, const char *scale);

// The run has not settled while `content` changes at over 1% of the rate `throughput`. `name` is a
// word for the log.
void nacre_plan_budget(NacrePlan *plan, const char *name, const char *content,
                       const char *throughput);

// The period of a forcing. Averages then cover whole periods, sampled closely.
void nacre_plan_period(NacrePlan *plan, double period);

// Declares a result that `derive` sets, and with it NAME_error.
void nacre_plan_derived(NacrePlan *plan, const char *name);

// ---- The run: one case being computed, on the ranks of `comm`.

typedef struct {
  MPI_Comm comm;
  NacreCase *input; // A hook that finds bad input late, in a file say, may still refuse it.
  NacreTimers *timers;
  double time;  // Of the present state. It advances after `step` returns.
  int64_t step; // Steps taken since time 0. Both are set before `create`, also on resuming.
  // During `step`: whether a sample or the run's end follows it. Until then a model may put steps
  // off, to take several at once, provided that diagnose, snapshot and save catch up.
  bool sample_follows;
  // For `step` to set, on all ranks, if nacre_run_stopping was true and it has left the state as it
  // was. The step is then not counted.
  bool step_abandoned;
  // For a model with fast waves: the longest time between the averages' samples, which are
  // otherwise 10 steps apart. 0 is no bound. Set it in `create` or `step_limit`, alike on all
  // ranks.
  double sample_interval;
  // For summary.json, from rank 0. Values that are not finite are left out.
  NacreValues results, timing;
} NacreRun;

// One line of the log, printed by rank 0 alone.
void nacre_run_log(NacreRun *run, const char *format, ...) NACRE_PRINTF(2);

// Fails the run (exit status 1) once the hook returns. It may be called on any ranks, provided
// that they still join the hook's remaining collective calls. Otherwise use nacre_abort.
void nacre_run_fail(NacreRun *run, const char *format, ...) NACRE_PRINTF(2);

// The bytes that each rank may use, for a model whose needs grow as it runs.
double nacre_run_memory(NacreRun *run);

// Collective, for a long `compute` or `start` to ask now and then. True once a signal or a time
// limit has told the run to stop: return at once, and the run counts as stopped (exit status 75).
// The hook is called anew when the run goes on: nacre/progress.h keeps its work.
bool nacre_run_stopping(NacreRun *run);
// Not collective, for work that ranks do alone. Once it is true, so is the next nacre_run_stopping.
bool nacre_run_stopping_here(NacreRun *run);

// Collective, in `create` only. Asks core to average an array over time and keep the sums across
// restarts, which takes NACRE_AVERAGE_COPIES times its memory. The boxes and strings must live
// until `destroy`. Returns its position in the `fields` of diagnose and the `means` of finish.
int nacre_run_average(NacreRun *run, const NacreArray *array);
enum { NACRE_AVERAGE_COPIES = 20 };

// The same for an array as large as the state, after all the others. It takes fewer copies, so its
// mean may start later than theirs, and `means` does not have it.
int nacre_run_average_bulky(NacreRun *run, const NacreArray *array);
enum { NACRE_BULKY_COPIES = 8 };

// Collective, in `finish`. Starts a file `name` for those arrays' means, which go to *means in the
// order of their declaration. NULL if there are none yet.
NacreFile *nacre_run_create_bulky_file(NacreRun *run, const char *name,
                                       const double *const **means);

// In `step_limit` or `step`, on all ranks. No average will include what came before the next
// sample: for a state that is not yet the physical one, or not resolved.
void nacre_run_restart_averages(NacreRun *run);

// Fills a zeroed sum of an array's new shape from one of its old shape. It must be linear, and may
// be collective.
typedef void NacreConversion(void *context, const double *old_sum, double *new_sum);

// In `load`, `step_limit` or `step`, on all ranks. Gives an averaged array another shape or other
// boxes. What has been summed is converted, or with no `convert` the averages restart. By the end
// of `load`, each array must have the shape that it had in the checkpoint.
void nacre_run_reshape_average(NacreRun *run, int position, const NacreArray *array,
                               NacreConversion *convert, void *context);

// Collective. Starts a file `name` in the run's folder. It appears, complete, when published.
NacreFile *nacre_run_create_file(NacreRun *run, const char *name);
// Collective. Closes that file. Any failure in writing it fails the run.
void nacre_run_publish_file(NacreRun *run, NacreFile *file);
// Collective. The same, with the model's view for ParaView beside it.
void nacre_run_publish_with_view(NacreRun *run, NacreFile *file);
// Collective. The same, with a checksum for nacre_file_open_sealed.
void nacre_run_publish_sealed(NacreRun *run, NacreFile *file);
// Collective. Opens such a file in the run's folder, as nacre_file_open_sealed does.
NacreFile *nacre_run_open_sealed(NacreRun *run, const char *name);

// ---- The model.

typedef struct {
  const char *name, *help;
  // Collective. Sets results and writes files. NULL: the task evolves, through the hooks below.
  void (*compute)(NacreRun *run);
  bool saves_progress; // Whether `compute` does, and so takes output.checkpoint_every.
} NacreTask;

typedef struct {
  const char *name, *help;
  const NacreKey *keys;
  const NacreTask *tasks; // Ends with a NULL name. The first is the default.

  // Checks the case as a whole, once each key is valid alone, and derives defaults. Optional.
  void (*check)(NacreCase *c);
  // Plans a checked case for `ranks` ranks. Too many are refused with nacre_case_refuse.
  void (*plan)(NacreCase *c, int ranks, NacrePlan *plan);
  // Collective. Reads what a fresh start will read, and refuses the case for it, so that
  // `nacre check` refuses what `nacre run` does. `from` and `from_case` are as for `start`.
  // Optional.
  void (*check_inputs)(MPI_Comm comm, NacreCase *c, NacreFile *from, const NacreCase *from_case);

  // Builds the solver, and returns the `self` of the other hooks. `run` outlives it.
  void *(*create)(NacreRun *run);
  void (*destroy)(void *self);

  // Sets the state at time 0. With initial.from, `from` is that run's verified checkpoint and
  // `from_case` its case, which has the same model. Otherwise both are NULL.
  void (*start)(void *self, NacreFile *from, const NacreCase *from_case);
  // Writes all that later steps depend on, in a form that does not depend on the ranks. Core
  // refuses a checkpoint with a number that is not finite. Names starting "core_" are taken.
  void (*save)(void *self, NacreFile *checkpoint);
  // Reads that back. Keys under time and output, such as time.scheme, may have changed since.
  void (*load)(void *self, NacreFile *checkpoint);

  // The largest stable step from the present state, the same on all ranks. It is called exactly
  // once before each step, even a fixed one. NAN, 0 or a collapse means a blow-up; INFINITY, that
  // only time.dt or time.dt_max bounds the step. Optional, for a model whose check sets time.dt.
  double (*step_limit)(void *self);
  // Advances the state from `time` to `time + dt`.
  void (*step)(void *self, double time, double dt);
  // Whether the run has met a goal of its own, and so finishes before its end. It must follow from
  // the case and the saved state alone, be the same on all ranks, and not communicate. Optional.
  bool (*done)(void *self);

  // Sets the planned series in `values`; rank 0's count. One that is left unset is undefined just
  // now, and one that is not finite is a blow-up. While core is averaging, `fields` has a zeroed
  // buffer to fill for each averaged array. Otherwise it is NULL.
  void (*diagnose)(void *self, NacreValues *values, double *const *fields);
  // Adds a frame to each of its recordings that is due: see nacre/recording.h. Optional.
  void (*record)(void *self);
  // Writes the fields on the physical grid. Optional.
  void (*snapshot)(void *self, NacreFile *file);
  // Sets the results that are functions of time averages. Core calls it for parts of the window
  // too, which gives their errors, so it must do nothing else. `series` has the means under the
  // series' plain names, and rank 0's count. With `means`, as for finish, the call is collective.
  // Without, it must not communicate, and sets what follows from the series alone. Optional.
  void (*derive)(void *self, const NacreValues *series, const double *const *means,
                 NacreValues *results);
  // Why a run whose series look settled has not, as a clause for the log, or NULL. `series` is as
  // above, and `vanished` says that a target has died away. Rank 0 alone calls it, and it must
  // follow from the case and the saved state. Optional.
  const char *(*unsettled)(void *self, const NacreValues *series, bool vanished);
  // Adds closing results and log lines, whenever a run finishes or stops. The run's results already
  // hold the series' final values, their means and what is derived. `means` has the time average of
  // each averaged array, and `file` is mean.h5. Both are NULL if no array has been averaged yet.
  // Optional.
  void (*finish)(void *self, const double *const *means, NacreFile *file);
  // Says how ParaView should show a snapshot or mean.h5. Rank 0 alone calls it. Optional.
  void (*view)(NacreFile *file, NacreView *view);
  // A likely cause and cure of a blow-up, unless core sees a fixed step above the limit.
  // It must not communicate. Optional.
  const char *(*blow_up_cause)(void *self);
} NacreModel;

// The models in this program, ending with NULL: one for each folder in src/models.
extern const NacreModel *const nacre_models[];
