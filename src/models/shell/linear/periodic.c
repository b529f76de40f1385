// (A + iωM) x = -f. The elimination does not pivot between degrees, so PETSc refines its solution
// against the operator itself. Mostly that only confirms it.
#include "models/shell/linear/periodic.h"

#include "models/shell/linear/dense.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// A correction is round-off if it is below the first share of the solution, and shows a singular
// matrix if it stays above the second.
static const double ROUND_OFF = 1e-6, SINGULAR = 1e-2;
enum { MOST_CORRECTIONS = 4 };

static const double MOST_BYTES_WITH_TIES = 1e8;

typedef struct {
  Linear linear;
  Assembly assembly;
  Factors *factors;
  Journal *journal;
} System;

static bool keeps_ties(const Forcing *part, Sector grid) {
  return shell_factors_bytes(&part->physics, grid.nr, grid.lmax + 1 - part->m, true) <
         MOST_BYTES_WITH_TIES;
}

double shell_periodic_bytes(const Forcing *part, Sector grid) {
  const int degrees = grid.lmax + 1 - part->m;
  return shell_factors_bytes(&part->physics, grid.nr, degrees, keeps_ties(part, grid)) +
         6 * 8.0 * part->physics.variable_count * grid.nr * degrees;
}

static PetscErrorCode apply_operator(Mat operator, Vec in, Vec out) {
  System *system;
  const PetscScalar *x;
  PetscScalar *y;
  MatShellGetContext(operator, & system);
  VecZeroEntries(out);
  VecGetArrayRead(in, &x);
  VecGetArray(out, &y);
  for (int k = 0; k < system->linear.count && !shell_interrupted(system->journal); k++)
    shell_apply_row(&system->assembly, k, (const double complex *)x, (double complex *)y);
  VecRestoreArrayRead(in, &x);
  VecRestoreArray(out, &y);
  return 0;
}

static PetscErrorCode apply_factors(PC factors, Vec in, Vec out) {
  System *system;
  PetscScalar *y;
  PCShellGetContext(factors, &system);
  VecCopy(in, out);
  VecGetArray(out, &y);
  shell_solve(system->factors, (double complex *)y);
  VecRestoreArray(out, &y);
  return 0;
}

// Returns whether the matrix is regular.
static bool solve(System *system, double complex *right, double complex *solution) {
  const int size = shell_linear_size(&system->linear);
  Mat operator= shell_linear_operator(&system->linear, apply_operator, system);
  Vec b, x;
  KSP solver;
  PC factors;
  PetscReal corrections[MOST_CORRECTIONS + 2] = {0}, last;
  VecCreateSeqWithArray(PETSC_COMM_SELF, 1, size, (double *)right, &b);
  VecCreateSeqWithArray(PETSC_COMM_SELF, 1, size, (double *)solution, &x);
  KSPCreate(PETSC_COMM_SELF, &solver);
  KSPSetOperators(solver, operator, operator);
  KSPSetType(solver, KSPRICHARDSON);
  KSPSetTolerances(solver, ROUND_OFF, 0, PETSC_DEFAULT, MOST_CORRECTIONS);
  KSPSetResidualHistory(solver, corrections, NACRE_COUNT(corrections), PETSC_TRUE);
  KSPGetPC(solver, &factors);
  PCSetType(factors, PCSHELL);
  PCShellSetContext(factors, system);
  PCShellSetApply(factors, apply_factors);
  KSPSetFromOptions(solver);
  VecScale(b, -1);
  KSPSolve(solver, b, x);
  KSPGetResidualNorm(solver, &last);
  KSPDestroy(&solver);
  VecDestroy(&b);
  VecDestroy(&x);
  MatDestroy(&operator);
  return last <= SINGULAR * corrections[0];
}

// ---- Means.

static double square(double complex x) {
  return creal(x) * creal(x) + cimag(x) * cimag(x);
}

// The integral of 2 e:e, which is that of the squared vorticity and of some terms on the walls.
static double dissipation_of(const Linear *linear, const Mode *mode, int l) {
  const Operators *o = linear->operators;
  const int nr = mode->sector.nr;
  const double L = l * (l + 1.0);
  const double complex *w = shell_mode_profile(mode, POLOIDAL, 0, l), *dw = w + nr;
  const double complex *z = shell_mode_profile(mode, TOROIDAL, 0, l), *dz = z + nr;
  NACRE_SCOPED double complex *second = nacre_alloc(nr, sizeof *second);
  shell_add_product(nacre_matrix_inner_columns(o->of[POLOIDAL].order[2]), 1, w + 1, second);
  double sum = 0;
  for (int i = 0; i < nr; i++) {
    const double r = o->radial.r[i], k2 = L / (r * r);
    second[i] += shell_datum_weight(o, POLOIDAL, l, 2, i, INNER) * w[0] +
                 shell_datum_weight(o, POLOIDAL, l, 2, i, OUTER) * w[nr - 1];
    sum +=
        o->radial.weight[i] * (k2 * square(z[i]) + square(dz[i]) + square(k2 * w[i] - second[i]));
    if (i % (nr - 1) == 0)
      sum += (i ? 2 : -2) * (2 * k2 * (creal(conj(w[i]) * dw[i]) - square(w[i]) / r) -
                             (square(z[i]) + square(dw[i])) / r);
  }
  return L * sum * shell_hyper_factor(&linear->physics->fields[VELOCITY], l);
}

static void add_means(const Linear *linear, const Mode *mode, Means *means) {
  const Physics *physics = linear->physics;
  const NacreRadial *radial = &linear->operators->radial;
  const Sector *sector = &mode->sector;
  const double mean = (sector->m == 0 && mode->value == 0 ? 1 : 0.5) / shell_volume(physics);
  for (int l = sector->m; l <= sector->lmax; l++) {
    for (int v = 0; v < physics->variable_count; v++) {
      const double energy = mean / 2 * shell_mode_square(physics, radial, mode, v, l);
      const double complex *derivative = shell_mode_profile(mode, v, 1, l);
      double *field = means->fields[physics->variables[v].field];
      field[0] += energy;
      for (int i = 0; i < radial->nr; i++)
        field[1] += mean / 2 * radial->weight[i] * square(derivative[i]);
      means->poloidal_energy += v == POLOIDAL ? energy : 0;
      means->toroidal_energy += v == TOROIDAL ? energy : 0;
      if (v <= TOROIDAL && l - sector->m > 0.85 * (sector->lmax - sector->m))
        means->finest_energy += energy;
    }
    if (shell_is_linear_field(&physics->fields[VELOCITY]))
      means->dissipation += mean * dissipation_of(linear, mode, l);
  }
}

Mode shell_solve_periodic(const Forcings *forcings, const Forcing *part, double scale,
                          const Operators *operators, int lmax, Journal *journal, Means *means) {
  const Sector sector = {part->m, part->symmetric, operators->radial.nr, lmax};
  const double complex value = CMPLX(0, -scale * part->angular_frequency);
  System system = {
      shell_linear_create(&part->physics, operators, part->m, part->symmetric, lmax, true),
      .journal = journal};
  const Linear *linear = &system.linear;
  system.assembly = shell_assembly_create(linear, -value, 1);
  system.factors = shell_factors_create(linear, keeps_ties(part, sector), journal);
  NACRE_SCOPED double complex *right = nacre_alloc(linear->start[linear->count], sizeof *right);
  NACRE_SCOPED double complex *x = nacre_alloc(linear->start[linear->count], sizeof *x);
  shell_add_forcing(forcings, part, scale, &system.assembly, right);
  shell_factor(system.factors, value);
  const bool regular = !journal->interrupted && solve(&system, right, x);
  shell_factors_destroy(system.factors);
  shell_assembly_destroy(&system.assembly);

  Mode mode = {sector, NAN};
  if (!journal->interrupted) {
    mode = shell_mode_create(linear, sector, regular ? value : NAN, x);
    shell_add_wall_data(part, scale, linear, &mode);
    if (part->m == 0 && cimag(value) > 0)
      shell_conjugate_mode(&mode);
    add_means(linear, &mode, means);
  }
  shell_linear_destroy(&system.linear);
  return mode;
}
