// Task database: many paths at the nominal thetas.
#include "models/tdgl/results.h"
#include "models/tdgl/tdgl.h"

#include <stdlib.h>

#define PREFIX "control_%d_"

static void plan(const Problem *problem, NacrePlan *plan) {
  tdgl_batches_plan(problem, plan);
  for (int k = 0; k < problem->controls; k++) {
    char *prefix = nacre_format(PREFIX, k);
    tdgl_plan_results(plan, prefix, "");
    tdgl_plan_results(plan, prefix, STANDARD_ERROR);
    free(prefix);
  }
}

static void check_inputs(MPI_Comm comm, NacreCase *c, const Problem *p, NacreFile *from) {
  if (!from)
    return;
  Database old = tdgl_database_read(comm, c, p, from, "initial.from");
  if (old.seed != (uint64_t)nacre_case_integer(c, "seed"))
    nacre_case_refuse(c, "seed", "differs from the database %s, where it is %llu",
                      nacre_case_text(c, "initial.from"), (unsigned long long)old.seed);
  if (old.table.paths >= p->paths)
    nacre_case_refuse(c, "paths", "must be more than the %lld of initial.from",
                      (long long)old.table.paths);
  free(old.table.records);
}

// Takes over the paths that a smaller database has finished.
static void start_from(Tdgl *t, NacreFile *from) {
  const Problem *p = &t->problem;
  Database old = tdgl_database_read(t->run->comm, t->run->input, p, from, "initial.from");
  t->paths_done = old.table.paths;
  for (int k = 0; t->table.records && k < p->controls; k++)
    for (int64_t i = 0, column = tdgl_database_find(&old, p->control[k]); i < t->paths_done; i++)
      t->table.records[i * p->controls + k] = old.table.records[i * old.table.thetas + column];
  free(old.table.records);
}

static void save(Tdgl *t, NacreFile *checkpoint) {
  Table done = tdgl_batches_table(t);
  tdgl_database_write(t->run, &t->problem, &done, checkpoint);
  tdgl_batches_save(t, checkpoint);
}

static void finish(Tdgl *t) {
  NacreRun *run = t->run;
  nacre_values_set(&run->results, "paths_done", (double)t->paths_done);
  if (t->paths_done < t->problem.paths)
    return;
  for (int k = 0; k < t->problem.controls; k++) {
    char *prefix = nacre_format(PREFIX, k);
    tdgl_set_plain_means(run, prefix, &t->table, k);
    free(prefix);
  }
  NacreFile *file = nacre_run_create_file(run, DATABASE_FILE);
  tdgl_database_write(run, &t->problem, &t->table, file);
  nacre_run_publish_sealed(run, file);
}

const TaskHooks tdgl_build = {
    plan, check_inputs, NULL, start_from, save, tdgl_batches_load, tdgl_batches_step, finish};
