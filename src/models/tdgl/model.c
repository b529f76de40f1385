// The stochastic time-dependent Ginzburg-Landau equation: what its tasks share.
#include "models/tdgl/fields.h"
#include "models/tdgl/tdgl.h"

#include <math.h>
#include <stdlib.h>

static const NacreTask tasks[] = {
    [EVOLVE] = {"evolve", "Step one lattice, or an ensemble of paths, in time"},
    [DATABASE] = {"database", "Run many paths at the nominal thetas, and store their observables"},
    [ESTIMATE] = {"estimate", "Run a few paths at any theta, with a database as control variates"},
    {0}};

static const TaskHooks *const task_hooks[] = {
    [EVOLVE] = &tdgl_evolve, [DATABASE] = &tdgl_build, [ESTIMATE] = &tdgl_estimate};

static const TaskHooks *hooks(const Tdgl *t) {
  return task_hooks[t->problem.task];
}

// On rank 0, which holds the table.
static double memory(const Problem *p, const Layout *layout, const NacrePartition *partition) {
  const Equation *e = &p->equation;
  double paths = (double)layout->most_paths, rows = paths * (double)layout->most_rows;
  double fields =
      nacre_partition_bytes(partition, paths + !layout->window) + paths * (sizeof(Path) + 128);
  double piece = fmin(rows * (double)e->nx, fmax(PIECE_SIZE, (double)e->nx));
  double window = (double)(layout->window + layout->band) * (double)layout->shape.size[1];
  double records = (double)p->paths * (e->thetas + p->controls + 1) + (double)e->ny;
  return fields + sizeof(double) * (3 * rows * e->thetas + window + piece) +
         sizeof(Record) * records;
}

static void plan(NacreCase *c, int ranks, NacrePlan *plan) {
  Problem problem = tdgl_problem(c);
  Layout layout = tdgl_layout(&problem.equation, problem.batch, ranks);
  NacrePartition partition = nacre_partition(&layout.shape, layout.slabs);
  if (nacre_partition_problem(&partition))
    nacre_case_refuse(c, "grid.ny", "%s", nacre_partition_problem(&partition));
  nacre_plan_use_ranks(plan, layout.groups * layout.slabs);
  nacre_plan_memory(plan, memory(&problem, &layout, &partition) +
                              (problem.task == ESTIMATE ? tdgl_database_bytes(c, &problem) : 0));
  nacre_plan_note(plan, "paths on a rank: %lld", (long long)layout.most_paths);
  nacre_plan_note(plan, "ranks to a lattice: %d", layout.slabs);
  task_hooks[problem.task]->plan(&problem, plan);
}

static void check_inputs(MPI_Comm comm, NacreCase *c, NacreFile *from, const NacreCase *from_case) {
  (void)from_case;
  Problem problem = tdgl_problem(c);
  tdgl_refuse_overshoot(c, &problem, problem.start);
  task_hooks[problem.task]->check_inputs(comm, c, &problem, from);
}

static void *create(NacreRun *run) {
  Tdgl *t = nacre_alloc(1, sizeof *t);
  *t = (Tdgl){run, tdgl_problem(run->input), .seed = nacre_case_integer(run->input, "seed")};
  const Problem *p = &t->problem;
  t->ensemble = tdgl_ensemble_create(run->comm, run->timers, &p->equation, p->batch);
  t->table = tdgl_table_create(run->comm, p->paths, p->equation.thetas);
  if (hooks(t)->create)
    hooks(t)->create(t);
  return t;
}

static void destroy(void *self) {
  Tdgl *t = self;
  tdgl_ensemble_destroy(t->ensemble);
  free(t->table.records);
  free(t->database.table.records);
  free(t->picks);
  free(t);
}

static void start(void *self, NacreFile *from, const NacreCase *from_case) {
  (void)from_case;
  if (from)
    hooks(self)->start_from(self, from);
}

static void save(void *self, NacreFile *checkpoint) {
  hooks(self)->save(self, checkpoint);
}

static void load(void *self, NacreFile *checkpoint) {
  hooks(self)->load(self, checkpoint);
}

static double step_limit(void *self) {
  return tdgl_evolve_step_limit(self);
}

static void step(void *self, double time, double dt) {
  (void)time;
  hooks(self)->step(self, dt);
}

static bool done(void *self) {
  const Tdgl *t = self;
  return t->paths_done == t->problem.paths;
}

static void diagnose(void *self, NacreValues *values, double *const *fields) {
  (void)fields;
  Tdgl *t = self;
  if (t->problem.task == EVOLVE)
    tdgl_evolve_diagnose(t, values);
}

static void snapshot(void *self, NacreFile *file) {
  tdgl_write_phi(((Tdgl *)self)->ensemble, file);
}

static void finish(void *self, const double *const *means, NacreFile *file) {
  (void)means, (void)file;
  hooks(self)->finish(self);
}

static const char *blow_up_cause(void *self) {
  (void)self;
  return TDGL_BLOW_UP_CAUSE;
}

const NacreModel nacre_tdgl = {
    .name = "tdgl",
    .help = "Stochastic Ginzburg-Landau lattices and ensembles, with Database Monte Carlo",
    .keys = tdgl_keys,
    .tasks = tasks,
    .check = tdgl_check,
    .plan = plan,
    .check_inputs = check_inputs,
    .create = create,
    .destroy = destroy,
    .start = start,
    .save = save,
    .load = load,
    .step_limit = step_limit,
    .step = step,
    .done = done,
    .diagnose = diagnose,
    .snapshot = snapshot,
    .finish = finish,
    .view = tdgl_evolve_view,
    .blow_up_cause = blow_up_cause,
};
