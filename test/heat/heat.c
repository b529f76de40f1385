// A model for testing core: u_t = kappa u_xx + noise on a ring of length 2 pi, by Euler's method.
// Without noise, each step multiplies a mode by exactly 1 - 4 kappa dt sin^2(k dx / 2) / dx^2.
// A uniform source may heat it, steadily or periodically. The keys under `fault` make it misbehave
// on purpose.
#include "nacre/model.h"
#include "nacre/random.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static const NacreKey mode_fields[] = {
    {"k", NACRE_INTEGER, "Wavenumber", .range = "[0, inf)", .required = true},
    {"amplitude", NACRE_REAL, "Amplitude of cos kx", .fallback = "1"},
    {0}};

static const NacreKey keys[] = {
    {"physics.diffusivity", NACRE_REAL, "kappa", "1", "(0, inf)", .required = true},
    {"physics.noise", NACRE_REAL, "Strength of the noise", .range = "[0, inf)", .fallback = "0",
     .tasks = "evolve"},
    {"physics.cooling_time", NACRE_REAL, "Time scale of a uniform decay", .range = "(0, inf]",
     .fallback = ".inf"},
    {"physics.source", NACRE_REAL, "A uniform source", .fallback = "0", .tasks = "evolve"},
    {"physics.period", NACRE_REAL, "Period of a uniform source cos(2 pi t / period)",
     .range = "(0, inf)", .tasks = "evolve"},
    {"physics.quiet_until", NACRE_REAL, "Time before which it denies having settled",
     .fallback = "0", .tasks = "evolve"},
    {"grid.halve_at", NACRE_INTEGER, "Step from which only every other point is averaged",
     .tasks = "evolve"},
    {"grid.keep_sums", NACRE_BOOLEAN, "Whether the averages outlast that", .fallback = "true",
     .tasks = "evolve"},
    {"grid.points", NACRE_INTEGER, "Points on the ring", .range = "[4, inf)",
     .derived = "8 to the shortest wave, and at least 16", .tasks = "evolve"},
    {"initial.modes", NACRE_RECORDS, "Starting modes", .fields = mode_fields, .tasks = "evolve"},
    {"initial.profile", NACRE_PATH, "HDF5 file whose array u is added", .tasks = "evolve"},
    {"time.scheme", NACRE_CHOICE, "Step limit", .choices = "euler wobbly", .fallback = "euler",
     .tasks = "evolve"},
    {"output.pieces", NACRE_BOOLEAN, "Write snapshots point by point", .fallback = "false",
     .tasks = "evolve"},
    {"rates.wavenumbers", NACRE_REALS, "Modes", .range = "[0, inf)", .required = true,
     .tasks = "rates"},
    {"fault.kind", NACRE_CHOICE, "What the last rank does",
     .choices = "none fail abort nan hidden_nan", .fallback = "none", .tasks = "evolve"},
    {"fault.step", NACRE_INTEGER, "When it does that", .fallback = "0", .tasks = "evolve"},
    {"output.pause", NACRE_DURATION, "Sleep in each step", .range = "[0, inf)", .fallback = "0s"},
    {0}};

enum { NO_FAULT, FAIL, ABORT, NOT_FINITE, HIDDEN_NOT_FINITE };

typedef struct {
  NacreRun *run;
  int rank, ranks;
  int64_t points, count;
  double dx, kappa, noise, cooling, source, period, hidden;
  double *x, *u, *next; // u and next have a halo point at each end.
  NacreBox box, halved_box;
  NacreArray array, averaged;
  int stride; // Between the points that are averaged.
} Heat;

static void check(NacreCase *c) {
  if (!nacre_case_has(c, "time.scheme"))
    return;
  int modes = nacre_case_length(c, "initial.modes");
  double highest = 2;
  for (int i = 0; i < modes; i++)
    highest = fmax(highest, (double)nacre_case_integer(c, "initial.modes[%d].k", i));
  nacre_case_derive(c, "grid.points", "%.0f", 8 * highest);
  for (int i = 0; i < modes; i++)
    if (nacre_case_integer(c, "initial.modes[%d].k", i) >
        nacre_case_integer(c, "grid.points") / 2) {
      char *entry = nacre_format("initial.modes[%d]", i);
      nacre_case_refuse(c, entry, "the grid cannot hold it: raise grid.points");
      free(entry);
    }
}

static void plan(NacreCase *c, int ranks, NacrePlan *plan) {
  if (!nacre_case_has(c, "grid.points")) {
    nacre_plan_use_ranks(plan, 1);
    nacre_plan_result(plan, "fastest_rate");
    return;
  }
  double points = (double)nacre_case_integer(c, "grid.points");
  if (ranks > points)
    nacre_case_refuse(c, "grid.points", "is too few for %d ranks", ranks);
  nacre_plan_memory(plan, 8 * (points + (2 + NACRE_AVERAGE_COPIES) * ceil(points / ranks)));
  nacre_plan_note(plan, "points per rank: %.0f", ceil(points / ranks));
  nacre_plan_series(plan, "energy", "mean of u^2", "1");
  nacre_plan_series(plan, "origin", "u at x = 0", "1");
  nacre_plan_derived(plan, "mean_at_origin");
  nacre_plan_derived(plan, "variance");
  nacre_plan_period(plan, nacre_case_number_or(c, "physics.period", 0));
  if (nacre_case_real(c, "physics.source") == 0)
    return;
  nacre_plan_series(plan, "content", "mean of u", "1");
  nacre_plan_series(plan, "source", "the steady source", "1");
  nacre_plan_target(plan, "origin");
  nacre_plan_settling(plan, "energy");
  nacre_plan_budget(plan, "heat", "content", "source");
}

static void *create(NacreRun *run) {
  Heat *heat = nacre_alloc(1, sizeof *heat);
  heat->run = run;
  MPI_Comm_rank(run->comm, &heat->rank);
  MPI_Comm_size(run->comm, &heat->ranks);
  heat->points = nacre_case_integer(run->input, "grid.points");
  heat->dx = 2 * M_PI / (double)heat->points;
  heat->kappa = nacre_case_real(run->input, "physics.diffusivity");
  heat->noise = nacre_case_real(run->input, "physics.noise");
  heat->cooling = 1 / nacre_case_real(run->input, "physics.cooling_time");
  heat->source = nacre_case_real(run->input, "physics.source");
  heat->period = nacre_case_number_or(run->input, "physics.period", 0);
  int64_t first = nacre_split(heat->points, heat->ranks, heat->rank);
  heat->count = nacre_split(heat->points, heat->ranks, heat->rank + 1) - first;
  heat->box = (NacreBox){{first}, {heat->count}};
  heat->u = nacre_alloc(heat->count + 2, sizeof(double));
  heat->next = nacre_alloc(heat->count + 2, sizeof(double));
  heat->x = nacre_alloc(heat->points, sizeof(double));
  for (int64_t i = 0; i < heat->points; i++)
    heat->x[i] = (double)i * heat->dx;
  heat->array = (NacreArray){
      "u", "temperature", "K", 1, {{"x", heat->points, heat->x, "position", "m"}}, 1, &heat->box};
  heat->averaged = heat->array;
  heat->stride = 1;
  nacre_run_average(run, &heat->averaged);
  return heat;
}

static void pick_points(void *self, const double *all, double *picked) {
  const Heat *heat = self;
  const NacreBox *box = heat->averaged.boxes;
  for (int64_t i = 0; i < box->count[0]; i++)
    picked[i] = all[(box->start[0] + i) * heat->stride - heat->box.start[0]];
}

// As a model whose grid follows its flow would.
static void halve_if_due(Heat *heat, int64_t step) {
  const NacreCase *c = heat->run->input;
  if (heat->stride > 1 || (double)step < nacre_case_number_or(c, "grid.halve_at", INFINITY))
    return;
  int64_t first = (heat->box.start[0] + 1) / 2, end = (heat->box.start[0] + heat->count + 1) / 2;
  heat->stride = 2;
  heat->halved_box = (NacreBox){{first}, {end - first}};
  heat->averaged.axes[0] = (NacreAxis){"pair", (heat->points + 1) / 2, NULL, "pair of points", "1"};
  heat->averaged.boxes = &heat->halved_box;
  nacre_run_reshape_average(heat->run, 0, &heat->averaged,
                            nacre_case_boolean(c, "grid.keep_sums") ? pick_points : NULL, heat);
}

static void destroy(void *self) {
  Heat *heat = self;
  free(heat->x);
  free(heat->u);
  free(heat->next);
  free(heat);
}

// Adds the nearest point of the array u in `file`, whatever its length.
static void add_stored(Heat *heat, NacreFile *file) {
  int64_t shape[NACRE_MAX_DIMENSIONS] = {1};
  nacre_file_shape(file, "u", shape);
  double *stored = nacre_file_read_whole(file, "u");
  for (int64_t i = 0; stored && i < heat->count; i++)
    heat->u[i + 1] += stored[(heat->box.start[0] + i) * shape[0] / heat->points];
  free(stored);
}

static void start(void *self, NacreFile *from, const NacreCase *from_case) {
  Heat *heat = self;
  NacreCase *c = heat->run->input;
  if (from) {
    nacre_run_log(heat->run, "from %lld points",
                  (long long)nacre_case_integer(from_case, "grid.points"));
    add_stored(heat, from);
  }
  if (nacre_case_has(c, "initial.profile")) {
    NacreFile *file = nacre_file_open(heat->run->comm, nacre_case_text(c, "initial.profile"));
    add_stored(heat, file);
    if (nacre_file_error(file))
      nacre_case_refuse(c, "initial.profile", "%s", nacre_file_error(file));
    nacre_file_close(file);
  }
  for (int m = 0; m < nacre_case_length(c, "initial.modes"); m++) {
    double k = (double)nacre_case_integer(c, "initial.modes[%d].k", m);
    double amplitude = nacre_case_real(c, "initial.modes[%d].amplitude", m);
    for (int64_t i = 0; i < heat->count; i++)
      heat->u[i + 1] += amplitude * cos(k * heat->x[heat->box.start[0] + i]);
  }
}

static void save(void *self, NacreFile *checkpoint) {
  Heat *heat = self;
  nacre_file_write(checkpoint, &heat->array, heat->u + 1);
  NacreArray hidden = {"hidden", .box_count = heat->rank + 1 == heat->ranks, &heat->box};
  nacre_file_write(checkpoint, &hidden, &heat->hidden);
}

static void load(void *self, NacreFile *checkpoint) {
  Heat *heat = self;
  nacre_file_read(checkpoint, &heat->array, heat->u + 1);
  halve_if_due(heat, heat->run->step);
}

// The wobbly limit wanders, as a flow's does.
static double step_limit(void *self) {
  Heat *heat = self;
  double wobble =
      nacre_case_choice(heat->run->input, "time.scheme") * (1 + sin(9 * heat->run->time));
  return 0.4 * heat->dx * heat->dx / heat->kappa / (1 + wobble);
}

// Like real work, it is not cut short by a signal.
static void dawdle(const NacreCase *c) {
  double until = nacre_clock() + nacre_case_real(c, "output.pause");
  while (nacre_clock() < until)
    usleep(1000);
}

static void misbehave(Heat *heat) {
  const NacreCase *c = heat->run->input;
  dawdle(c);
  if (heat->rank + 1 != heat->ranks || heat->run->step != nacre_case_integer(c, "fault.step"))
    return;
  int kind = nacre_case_choice(c, "fault.kind");
  if (kind == FAIL)
    nacre_run_fail(heat->run, "a fault on one rank");
  if (kind == ABORT)
    nacre_abort("a fault on one rank");
  if (kind == NOT_FINITE || kind == HIDDEN_NOT_FINITE)
    *(kind == NOT_FINITE ? &heat->u[1] : &heat->hidden) = NAN;
}

static void step(void *self, double time, double dt) {
  Heat *heat = self;
  NacreRun *run = heat->run;
  misbehave(heat);
  halve_if_due(heat, run->step + 1);
  double *u = heat->u;
  int left = (heat->rank + heat->ranks - 1) % heat->ranks, right = (heat->rank + 1) % heat->ranks;
  MPI_Sendrecv(&u[1], 1, MPI_DOUBLE, left, 0, &u[heat->count + 1], 1, MPI_DOUBLE, right, 0,
               run->comm, MPI_STATUS_IGNORE);
  MPI_Sendrecv(&u[heat->count], 1, MPI_DOUBLE, right, 0, &u[0], 1, MPI_DOUBLE, left, 0, run->comm,
               MPI_STATUS_IGNORE);
  uint64_t seed = nacre_case_integer(run->input, "seed");
  double spread = heat->kappa * dt / (heat->dx * heat->dx),
         kick = heat->noise * sqrt(dt / heat->dx);
  double source = heat->source + (heat->period > 0 ? cos(2 * M_PI * time / heat->period) : 0);
  for (int64_t i = 1; i <= heat->count; i++)
    heat->next[i] = u[i] + dt * source + spread * (u[i - 1] - 2 * u[i] + u[i + 1]) -
                    dt * heat->cooling * u[i] +
                    kick * nacre_random_normal(seed, 0, heat->box.start[0] + i - 1, run->step);
  heat->u = heat->next;
  heat->next = u;
}

static void diagnose(void *self, NacreValues *values, double *const *fields) {
  Heat *heat = self;
  double means[2] = {0};
  for (int64_t i = 1; i <= heat->count; i++) {
    means[0] += heat->u[i] / (double)heat->points;
    means[1] += heat->u[i] * heat->u[i] / (double)heat->points;
  }
  MPI_Allreduce(MPI_IN_PLACE, means, 2, MPI_DOUBLE, MPI_SUM, heat->run->comm);
  nacre_values_set(values, "content", means[0]);
  nacre_values_set(values, "source", heat->source);
  nacre_values_set(values, "energy", means[1]);
  nacre_values_set(values, "origin", heat->u[1]);
  if (fields)
    pick_points(heat, heat->u + 1, fields[0]);
}

static void snapshot(void *self, NacreFile *file) {
  Heat *heat = self;
  if (!nacre_case_boolean(heat->run->input, "output.pieces")) {
    nacre_file_write(file, &heat->array, heat->u + 1);
    return;
  }
  NacreArray piece = heat->array;
  for (int64_t i = 0; i <= heat->points / heat->ranks; i++) {
    piece.box_count = i < heat->count;
    piece.boxes = &(NacreBox){{heat->box.start[0] + i}, {1}};
    nacre_file_write(file, &piece, heat->u + 1 + i);
  }
}

static void derive(void *self, const NacreValues *series, const double *const *means,
                   NacreValues *results) {
  const Heat *heat = self;
  nacre_values_set(results, "variance",
                   nacre_values_get(series, "energy") - pow(nacre_values_get(series, "origin"), 2));
  if (means && !heat->rank)
    nacre_values_set(results, "mean_at_origin", means[0][0]);
}

static const char *unsettled(void *self, const NacreValues *series, bool vanished) {
  (void)series, (void)vanished;
  const NacreRun *run = ((Heat *)self)->run;
  return run->time < nacre_case_real(run->input, "physics.quiet_until") ? "it is too quiet" : NULL;
}

static void finish(void *self, const double *const *means, NacreFile *file) {
  Heat *heat = self;
  if (means)
    nacre_file_write(file, &heat->averaged, means[0]);
}

static void compute_rates(NacreRun *run) {
  int count = nacre_case_length(run->input, "rates.wavenumbers");
  double *rates = nacre_alloc(count, sizeof *rates), fastest = NAN;
  for (int i = 0; i < count && !nacre_run_stopping(run); i++) {
    dawdle(run->input);
    double k = nacre_case_real(run->input, "rates.wavenumbers[%d]", i);
    rates[i] = nacre_case_real(run->input, "physics.diffusivity") * k * k;
    fastest = fmax(fastest, rates[i]);
  }
  nacre_values_set(&run->results, "fastest_rate", fastest);
  NacreFile *file = nacre_run_create_file(run, "rates.h5");
  nacre_file_write_whole(file, &(NacreArray){"rate", "decay rate", "1/s", 1, {{"mode", count}}},
                         rates);
  nacre_run_publish_file(run, file);
  free(rates);
}

static const NacreTask tasks[] = {
    {"evolve", "Step in time"}, {"rates", "Decay rates of modes", compute_rates}, {0}};

static const NacreModel heat = {
    .name = "heat",
    .help = "A noisy heat equation on a ring",
    .keys = keys,
    .tasks = tasks,
    .check = check,
    .plan = plan,
    .create = create,
    .destroy = destroy,
    .start = start,
    .save = save,
    .load = load,
    .step_limit = step_limit,
    .step = step,
    .diagnose = diagnose,
    .snapshot = snapshot,
    .derive = derive,
    .unsettled = unsettled,
    .finish = finish,
};

const NacreModel *const nacre_models[] = {&heat, NULL};
