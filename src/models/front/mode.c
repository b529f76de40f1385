// The sparse matrix A is never stored, since the stencil applies it many times faster. The solver
// gets the polynomial R(dt A)ⁿ of n Runge–Kutta steps. That has the eigenvectors of A, and the
// principal eigenvalue is its largest by a wide gap, so no factorisation is needed.
#include "models/front/mode.h"

#include "models/front/fields.h"
#include "models/front/krylov.h"
#include "models/front/stencil.h"
#include "nacre/team.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_RESTARTS = 200, MOST_DOUBTS = 2, MOST_PASSES = 30, FEWEST_STEPS = 30 };
enum { FIRST_MOST_STEPS = 150, QUICK_RESTARTS = 6 };
enum { POINTS_BETWEEN_PAUSES = 1 << 22 }; // Counted once for each step.
static const double TOLERANCE = 1e-8;
static const double LEAST_GROWTH = 1e-5; // Of the mode, in one product.
static const double TRAVEL = 0.2;        // Of a period, in one product.
static const double SAFETY = 0.85;       // Keeps the stiffest modes well below the principal one.
static const double BALANCED = 0.01;  // The least ratio between the rows of a trusted eigenvector.
static const double NEGATIVE = -0.05; // A mode that dips further belongs to the grid.

struct Mode {
  NacreJournal *journal;
  const Flow *flow;
  Medium medium;
  Stencil *stencil;
  NacreLattice *lattice;
  double *field, *next;
  Gauge *gauge;
  // What the gauge leaves can still span decades, so the solver sees each row over exp(its scale).
  double *scales, *trusted_scales;
  double dt, speed;  // The latest μ / k, or 0.
  double most_steps; // In a product. It rises whenever the solver is slow to converge.
  int64_t steps_done, points_since_pause; // The first is within the present product.
  Krylov krylov;
  Vec vector, imaginary, work;
};

static double weight(const Mode *mode, int64_t row) {
  return exp(mode->scales[mode->lattice->box.start[0] + row]);
}

static void to_field(Mode *mode, Vec vector) {
  const double *values;
  VecGetArrayRead(vector, &values);
  for (int64_t i = 0, columns = mode->medium.columns; i < mode->lattice->box.count[0]; i++) {
    double factor = weight(mode, i), *row = mode->field + i * mode->lattice->storage.stride;
    for (int64_t j = 0; j < columns; j++)
      row[j] = factor * values[i * columns + j];
  }
  VecRestoreArrayRead(vector, &values);
}

static void from_field(const Mode *mode, Vec vector) {
  double *values;
  VecGetArray(vector, &values);
  for (int64_t i = 0, columns = mode->medium.columns; i < mode->lattice->box.count[0]; i++) {
    double factor = 1 / weight(mode, i), *row = mode->field + i * mode->lattice->storage.stride;
    for (int64_t j = 0; j < columns; j++)
      values[i * columns + j] = factor * row[j];
  }
  VecRestoreArray(vector, &values);
}

// ---- A solve that is under way, in the run's progress.

// Ranks that each hold a whole copy of the mode leave the writing to the first.
static NacreArray vector_array(const Mode *mode, const char *name, bool saving) {
  NacreArray array = nacre_lattice_array(mode->lattice, name, "state of the solver", "1",
                                         (NacreAxis[]){{"x"}, {"y"}});
  if (saving && nacre_ranks(mode->lattice->comm) == 1)
    array.box_count = !nacre_rank(mode->journal->run->comm);
  return array;
}

static void move_array(NacreFile *file, NacreArray array, double *values, bool saving) {
  if (saving)
    nacre_file_write(file, &array, values);
  else
    nacre_file_read(file, &array, values);
}

static void move_state(Mode *mode, NacreFile *file, bool saving) {
  int64_t columns = mode->medium.columns, stride = mode->lattice->storage.stride;
  double *values;
  VecGetArray(mode->vector, &values);
  move_array(file, vector_array(mode, "guess", saving), values, saving);
  VecRestoreArray(mode->vector, &values);

  VecGetArray(mode->work, &values);
  for (int64_t i = 0; saving && i < mode->lattice->box.count[0]; i++)
    memcpy(values + i * columns, mode->field + i * stride, columns * sizeof *values);
  move_array(file, vector_array(mode, "field", saving), values, saving);
  for (int64_t i = 0; !saving && i < mode->lattice->box.count[0]; i++)
    memcpy(mode->field + i * stride, values + i * columns, columns * sizeof *values);
  VecRestoreArray(mode->work, &values);

  NacreArray scales = {"scales",
                       "logarithm of a row's size",
                       "1",
                       1,
                       {{"x", mode->medium.rows}},
                       !saving || !nacre_rank(mode->journal->run->comm),
                       &(NacreBox){.count = {mode->medium.rows}}};
  move_array(file, scales, mode->scales, saving);
  scales.name = "trusted_scales";
  move_array(file, scales, mode->trusted_scales, saving);
}

static void save(void *self, NacreFile *file) {
  Mode *mode = self;
  move_state(mode, file, true);
  front_krylov_save(&mode->krylov, file, vector_array(mode, NULL, true));
  nacre_file_set_number(file, "most_steps", mode->most_steps);
  nacre_file_set_number(file, "steps_done", (double)mode->steps_done);
}

// The first solve that the journal lacks is the one that the last job stopped in.
static void resume(Mode *mode) {
  NacreJournal *journal = mode->journal;
  if (!journal || !journal->saved)
    return;
  move_state(mode, journal->saved, false);
  front_krylov_load(&mode->krylov, journal->saved, vector_array(mode, NULL, false));
  mode->most_steps = nacre_file_number(journal->saved, "most_steps");
  mode->steps_done = (int64_t)nacre_file_number(journal->saved, "steps_done");
  nacre_progress_close(journal->run, journal->saved);
  journal->saved = NULL;
}

static bool must_stop(Mode *mode) {
  mode->points_since_pause += mode->medium.rows * mode->medium.columns;
  if (!mode->journal || mode->points_since_pause < POINTS_BETWEEN_PAUSES)
    return false;
  mode->points_since_pause = 0;
  return nacre_journal_pause(mode->journal);
}

// ---- The eigenproblem.

// Leaves the solver's next product in `work`. False if the run must stop.
static bool multiply(Mode *mode, int64_t steps) {
  if (!mode->steps_done) {
    front_krylov_next(&mode->krylov, mode->work);
    to_field(mode, mode->work);
  }
  while (mode->steps_done < steps) {
    double *stepped = mode->next;
    front_stencil_step(mode->stencil, mode->lattice, 0, mode->field, stepped, mode->dt);
    mode->next = mode->field;
    mode->field = stepped;
    mode->steps_done++;
    if (must_stop(mode))
      return false;
  }
  mode->steps_done = 0;
  from_field(mode, mode->work);
  return true;
}

static void inherit(Mode *mode, const Mode *coarser) {
  int64_t rows = coarser->medium.rows;
  for (int64_t i = 0; i < mode->medium.rows; i++) {
    double below, share = modf((double)(i * rows) / (double)mode->medium.rows, &below);
    mode->scales[i] = mode->trusted_scales[i] =
        (1 - share) * coarser->trusted_scales[(int64_t)below] +
        share * coarser->trusted_scales[((int64_t)below + 1) % rows];
  }
  mode->speed = coarser->speed;
  mode->most_steps = coarser->most_steps;
}

Mode *front_mode_create(MPI_Comm comm, NacreJournal *journal, const Flow *flow, int64_t rows,
                        int64_t columns, const Mode *coarser) {
  Mode *mode = nacre_alloc(1, sizeof *mode);
  *mode = (Mode){journal, flow, front_medium(flow, rows, columns), .most_steps = FIRST_MOST_STEPS};
  mode->stencil = front_stencil_create(flow, &mode->medium);
  NacreLatticeShape shape = front_stencil_shape(mode->medium.rows, columns, true);
  mode->lattice = nacre_lattice_create(comm, &shape);
  mode->field = nacre_lattice_create_field(mode->lattice);
  mode->next = nacre_lattice_create_field(mode->lattice);
  mode->scales = nacre_alloc(mode->medium.rows, sizeof(double));
  mode->trusted_scales = nacre_alloc(mode->medium.rows, sizeof(double));
  if (coarser)
    inherit(mode, coarser);
  PetscInt size = nacre_int(mode->lattice->box.count[0] * columns);
  VecCreateMPI(comm, size, PETSC_DETERMINE, &mode->vector);
  VecDuplicate(mode->vector, &mode->imaginary);
  VecDuplicate(mode->vector, &mode->work);
  VecSet(mode->vector, 1);
  mode->krylov = front_krylov_create(mode->vector, (int)nacre_least(KRYLOV_SIZE, columns));
  if (journal) {
    journal->save = save;
    journal->context = mode;
  }
  return mode;
}

void front_mode_destroy(Mode *mode) {
  if (!mode)
    return;
  front_krylov_clear(&mode->krylov);
  VecDestroy(&mode->vector);
  VecDestroy(&mode->imaginary);
  VecDestroy(&mode->work);
  nacre_lattice_destroy_field(mode->lattice, mode->field);
  nacre_lattice_destroy_field(mode->lattice, mode->next);
  nacre_lattice_destroy(mode->lattice);
  front_stencil_destroy(mode->stencil);
  front_medium_clear(&mode->medium);
  free(mode->gauge);
  free(mode->scales);
  free(mode->trusted_scales);
  free(mode);
}

double front_mode_bytes(double rows, double columns, int ranks) {
  double own = (KRYLOV_SIZE + 8) * (rows / ranks + 2 * STEP_REACH) * columns;
  return sizeof(double) * own + front_stencil_bytes(rows, columns);
}

// The z at which a Runge–Kutta step multiplies by `factor`, by Newton's method.
static double invert_step(double factor) {
  double z = log(factor);
  for (int k = 0; k < 8; k++) {
    double derivative = 1 + z * (1 + z / 2 * (1 + z / 3));
    z -= (derivative + z * z * z * z / 24 - factor) / derivative;
  }
  return z;
}

// Moves the size of each row from the eigenvector into the scales. Returns the least of those
// sizes over the largest, and sets `lowest` to how far below 0 the vector reaches, with any
// imaginary part counted against it.
static double rebalance(Mode *mode, double *lowest) {
  const NacreBox *box = &mode->lattice->box;
  int64_t rows = mode->medium.rows, columns = mode->medium.columns;
  double *sizes = nacre_alloc(rows, sizeof *sizes), *values, sum, least = INFINITY, most = 0;
  const double *imaginary;
  VecSum(mode->vector, &sum);
  VecGetArray(mode->vector, &values);
  VecGetArrayRead(mode->imaginary, &imaginary);
  for (int64_t i = 0; i < box->count[0]; i++) {
    double *size = &sizes[box->start[0] + i];
    *size = 1e-100;
    for (int64_t k = i * columns; k < (i + 1) * columns; k++)
      *size = fmax(*size, fabs(values[k]) + fabs(imaginary[k]));
    for (int64_t k = i * columns; k < (i + 1) * columns; k++)
      values[k] = values[k] / copysign(*size, sum) - fabs(imaginary[k]) / *size;
  }
  VecRestoreArrayRead(mode->imaginary, &imaginary);
  VecRestoreArray(mode->vector, &values);
  VecMin(mode->vector, NULL, lowest);
  VecAbs(mode->vector);
  MPI_Allreduce(MPI_IN_PLACE, sizes, nacre_int(rows), MPI_DOUBLE, MPI_MAX, mode->lattice->comm);
  double top = -INFINITY;
  for (int64_t i = 0; i < rows; i++) {
    least = fmin(least, sizes[i]);
    most = fmax(most, sizes[i]);
    top = fmax(top, mode->scales[i] += log(sizes[i]));
  }
  for (int64_t i = 0; i < rows; i++)
    mode->scales[i] -= top;
  free(sizes);
  return least / most;
}

// The factor by which one step multiplies the principal mode, or NAN.
static double find_factor(Mode *mode, int64_t steps, double shift, int restarts) {
  double tolerance = fmax(1e-14, TOLERANCE * fmin(1, shift * (double)steps * mode->dt));
  double modulus = NAN;
  if (!mode->steps_done)
    front_krylov_start(&mode->krylov, mode->vector);
  while (isnan(modulus) && mode->krylov.restarts < restarts && multiply(mode, steps))
    modulus =
        front_krylov_extend(&mode->krylov, mode->work, tolerance, mode->vector, mode->imaginary);
  return pow(modulus, 1 / (double)steps);
}

// The eigenvalue of A − shift.
static double solve(Mode *mode, double shift) {
  resume(mode);
  Linearised linear = front_stencil_linearise(mode->stencil, mode->gauge, shift);
  mode->dt = fmin(SAFETY * front_stencil_limit(mode->stencil), 0.5 / linear.most_growth);
  double span =
      fmin(TRAVEL * fmax(1, mode->flow->period) / linear.most_speed, 100 / linear.most_growth);
  const double crossing = fmax(FEWEST_STEPS, span / mode->dt);
  // Where diffusion makes the steps short, far fewer will often do. Round-off sets the fewest.
  mode->most_steps = fmax(mode->most_steps, LEAST_GROWTH / (shift * mode->dt));
  for (;; mode->most_steps *= 4) {
    bool last = mode->most_steps >= crossing;
    double factor = find_factor(mode, (int64_t)fmin(mode->most_steps, crossing), shift,
                                last ? MOST_RESTARTS : QUICK_RESTARTS);
    if (!isnan(factor) || last || (mode->journal && mode->journal->stopped))
      return invert_step(factor) / mode->dt;
  }
}

typedef struct {
  double change; // In the growth rate.
  bool settled, positive;
} Pass;

static Pass take_pass(Mode *mode, double growth) {
  Pass pass = {solve(mode, growth)};
  if (isnan(pass.change))
    return pass;
  double lowest;
  pass.settled = rebalance(mode, &lowest) > BALANCED && fabs(pass.change) * mode->dt < 0.05;
  pass.positive = lowest > NEGATIVE;
  return pass;
}

double front_mode_growth(Mode *mode, double decay) {
  const Flow *flow = mode->flow;
  free(mode->gauge);
  mode->gauge = front_gauge(flow, &mode->medium, decay);
  double density = mode->medium.mean_density;
  double growth = mode->speed > 0
                      ? mode->speed * decay
                      : flow->damkohler * density + decay * decay / (flow->peclet * density);
  for (int passes = 0, doubts = 0; passes < MOST_PASSES && growth > 0; passes++) {
    Pass pass = {NAN};
    NACRE_JOURNALED(mode->journal, pass)
      pass = take_pass(mode, growth);
    if (isnan(pass.change))
      break;
    growth += pass.change;
    if (pass.settled && pass.positive) {
      mode->speed = growth / decay;
      memcpy(mode->trusted_scales, mode->scales, mode->medium.rows * sizeof(double));
      return growth;
    }
    if (!pass.positive && ++doubts > MOST_DOUBTS)
      break;
  }
  return NAN;
}

void front_mode_write(Mode *mode, NacreFile *file) {
  double top = -INFINITY;
  for (int64_t i = 0; i < mode->medium.rows; i++)
    top = fmax(top, mode->scales[i] += mode->gauge[i].exponent);
  for (int64_t i = 0; i < mode->medium.rows; i++)
    mode->scales[i] -= top;
  to_field(mode, mode->vector);
  front_write_field(file, "mode", "periodic factor of the tail", &mode->medium, mode->lattice, 0,
                    mode->field);
  front_write_flow(file, &mode->medium);
}
