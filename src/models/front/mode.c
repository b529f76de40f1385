// The sparse matrix A is never stored, since the stencil applies it many times faster. SLEPc gets
// the polynomial R(dt A)ⁿ of n Runge–Kutta steps. That has the eigenvectors of A, and the principal
// eigenvalue is its largest by a wide gap, so no factorisation is needed.
#include "models/front/mode.h"

#include "models/front/fields.h"
#include "models/front/stencil.h"

#include <math.h>
#include <slepceps.h>
#include <stdlib.h>
#include <string.h>

enum { BASIS = 20, MOST_RESTARTS = 200, MOST_DOUBTS = 2, MOST_PASSES = 30, FEWEST_STEPS = 30 };
enum { FIRST_MOST_STEPS = 150, QUICK_RESTARTS = 6 };
static const double TOLERANCE = 1e-8;
static const double LEAST_GROWTH = 1e-5; // Of the mode, in one product.
static const double TRAVEL = 0.2;        // Of a period, in one product.
static const double SAFETY = 0.85;       // Keeps the stiffest modes well below the principal one.
static const double BALANCED = 0.01;  // The least ratio between the rows of a trusted eigenvector.
static const double NEGATIVE = -0.05; // A mode that dips further belongs to the grid.

struct Mode {
  NacreRun *run;
  const Flow *flow;
  Medium medium;
  Stencil *stencil;
  NacreLattice *lattice;
  double *field, *next;
  Gauge *gauge;
  // What the gauge leaves can still span decades, so SLEPc sees each row over exp(its scale).
  double *scales, *trusted_scales;
  double dt, speed; // The latest μ / k, or 0.
  int64_t steps;
  double most_steps; // In a product. It rises whenever the solver is slow to converge.
  bool stopping;
  Mat product;
  EPS solver;
  Vec vector, imaginary;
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

// Once the run must stop this is the identity, on which the solver ends at once.
static PetscErrorCode multiply(Mat product, Vec in, Vec out) {
  Mode *mode;
  MatShellGetContext(product, &mode);
  mode->stopping = mode->run && nacre_run_stopping(mode->run);
  to_field(mode, in);
  for (int64_t step = 0; step < mode->steps && !mode->stopping; step++) {
    double *stepped = mode->next;
    front_stencil_step(mode->stencil, mode->lattice, 0, mode->field, stepped, mode->dt);
    mode->next = mode->field;
    mode->field = stepped;
  }
  from_field(mode, out);
  return 0;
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

Mode *front_mode_create(MPI_Comm comm, NacreRun *run, const Flow *flow, int64_t rows,
                        int64_t columns, const Mode *coarser) {
  Mode *mode = nacre_alloc(1, sizeof *mode);
  *mode = (Mode){run, flow, front_medium(flow, rows, columns), .most_steps = FIRST_MOST_STEPS};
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
  MatCreateShell(comm, size, size, PETSC_DETERMINE, PETSC_DETERMINE, mode, &mode->product);
  MatShellSetOperation(mode->product, MATOP_MULT, (void (*)(void))multiply);
  MatCreateVecs(mode->product, &mode->vector, &mode->imaginary);
  VecSet(mode->vector, 1);
  EPSCreate(comm, &mode->solver);
  EPSSetOperators(mode->solver, mode->product, NULL);
  EPSSetProblemType(mode->solver, EPS_NHEP);
  EPSSetWhichEigenpairs(mode->solver, EPS_LARGEST_REAL);
  EPSSetDimensions(mode->solver, 1, PetscMin(BASIS, columns), PETSC_DECIDE);
  EPSSetFromOptions(mode->solver);
  return mode;
}

void front_mode_destroy(Mode *mode) {
  if (!mode)
    return;
  EPSDestroy(&mode->solver);
  VecDestroy(&mode->vector);
  VecDestroy(&mode->imaginary);
  MatDestroy(&mode->product);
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
  double own = (BASIS + 8) * (rows / ranks + 2 * STEP_REACH) * columns;
  return sizeof(double) * own + front_stencil_bytes(rows, columns);
}

// The z at which a Runge–Kutta step multiplies by `factor`, by Newton's method.
static double invert_step(double factor) {
  double z = log(factor);
  for (int k = 0; k < 8; k++) {
    double slope = 1 + z * (1 + z / 2 * (1 + z / 3));
    z -= (slope + z * z * z * z / 24 - factor) / slope;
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

static bool converges(Mode *mode, double steps, double shift, int restarts) {
  mode->steps = (int64_t)steps;
  EPSSetTolerances(mode->solver, fmax(1e-14, TOLERANCE * fmin(1, shift * steps * mode->dt)),
                   restarts);
  EPSSetInitialSpace(mode->solver, 1, &mode->vector);
  EPSSolve(mode->solver);
  PetscInt converged;
  EPSGetConverged(mode->solver, &converged);
  return converged && !mode->stopping;
}

// The eigenvalue of A − shift.
static double solve(Mode *mode, double shift) {
  Linearised linear = front_stencil_linearise(mode->stencil, mode->gauge, shift);
  mode->dt = fmin(SAFETY * front_stencil_limit(mode->stencil), 0.5 / linear.most_growth);
  double span =
      fmin(TRAVEL * fmax(1, mode->flow->period) / linear.most_speed, 100 / linear.most_growth);
  const double crossing = fmax(FEWEST_STEPS, span / mode->dt);
  // Where diffusion makes the steps short, far fewer will often do. Round-off sets the fewest.
  mode->most_steps = fmax(mode->most_steps, LEAST_GROWTH / (shift * mode->dt));
  while (!converges(mode, fmin(mode->most_steps, crossing), shift,
                    mode->most_steps < crossing ? QUICK_RESTARTS : MOST_RESTARTS)) {
    if (mode->most_steps >= crossing || mode->stopping)
      return NAN;
    mode->most_steps *= 4;
  }
  double real, imaginary;
  EPSGetEigenpair(mode->solver, 0, &real, &imaginary, mode->vector, mode->imaginary);
  return invert_step(pow(hypot(real, imaginary), 1 / (double)mode->steps)) / mode->dt;
}

double front_mode_growth(Mode *mode, double decay) {
  const Flow *flow = mode->flow;
  free(mode->gauge);
  mode->gauge = front_gauge(flow, &mode->medium, decay);
  double density = mode->medium.mean_density;
  double growth = mode->speed > 0
                      ? mode->speed * decay
                      : flow->damkohler * density + decay * decay / (flow->peclet * density);
  for (int pass = 0, doubts = 0; pass < MOST_PASSES && growth > 0; pass++) {
    double change = solve(mode, growth), lowest;
    if (isnan(change))
      break;
    growth += change;
    bool settled = rebalance(mode, &lowest) > BALANCED && fabs(change) * mode->dt < 0.05;
    bool positive = lowest > NEGATIVE;
    if (settled && positive) {
      mode->speed = growth / decay;
      memcpy(mode->trusted_scales, mode->scales, mode->medium.rows * sizeof(double));
      return growth;
    }
    if (!positive && ++doubts > MOST_DOUBTS)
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
