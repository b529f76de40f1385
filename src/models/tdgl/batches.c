#include "models/tdgl/fields.h"
#include "models/tdgl/tdgl.h"

#define GROUP "batch/"

// New paths stay apart from a database's, even with the same seed.
static const uint64_t FRESH_STREAMS = 1ULL << 62;

void tdgl_batches_plan(const Problem *problem, NacrePlan *plan) {
  int64_t batches = (problem->paths + problem->batch - 1) / problem->batch;
  nacre_plan_steps(plan, batches * problem->path_steps);
  nacre_plan_no_snapshots(plan);
  nacre_plan_note(plan, "batches: %lld, of %lld steps each", (long long)batches,
                  (long long)problem->path_steps);
  nacre_plan_result(plan, "paths_done");
}

static void begin_batch(Tdgl *t) {
  const Problem *p = &t->problem;
  int64_t count = nacre_least(p->paths - t->paths_done, p->batch);
  tdgl_ensemble_begin(t->ensemble, count, p->start, t->seed,
                      t->paths_done + (p->fresh ? FRESH_STREAMS : 0),
                      t->picks ? t->picks + t->paths_done : NULL);
}

// Between batches, the ensemble's step is 0.
void tdgl_batches_step(Tdgl *t, double dt) {
  Ensemble *e = t->ensemble;
  if (!e->step)
    begin_batch(t);
  bool at_end = e->step + 1 == t->problem.path_steps;
  tdgl_ensemble_step(e, dt, at_end);
  if (at_end) {
    Record *records = t->table.records;
    tdgl_ensemble_observe(e, (double)e->step * dt,
                          records ? records + t->paths_done * t->table.thetas : NULL);
  }
  if (!e->waiting && !tdgl_ensemble_is_finite(e))
    nacre_run_fail(t->run, "blow-up within the first %lld steps of a path. Likely cause: %s",
                   (long long)e->step, TDGL_BLOW_UP_CAUSE);
  if (at_end) {
    t->paths_done += e->total;
    e->step = 0;
  }
}

Table tdgl_batches_table(const Tdgl *t) {
  return (Table){t->paths_done, t->table.thetas, t->table.records};
}

void tdgl_batches_save(Tdgl *t, NacreFile *checkpoint) {
  nacre_file_set_number(checkpoint, "paths_done", (double)t->paths_done);
  if (t->ensemble->step)
    tdgl_save_state(t->ensemble, checkpoint, GROUP);
}

void tdgl_batches_load(Tdgl *t, NacreFile *checkpoint) {
  t->paths_done = (int64_t)nacre_file_number(checkpoint, "paths_done");
  Table done = tdgl_batches_table(t);
  tdgl_table_read(&done, checkpoint);
  if (nacre_file_shape(checkpoint, GROUP "phi", NULL) < 0)
    return;
  begin_batch(t);
  tdgl_load_state(t->ensemble, checkpoint, GROUP);
}
