// PETSc's scalars are real. So the shift goes into the complex operator, and SLEPc gets that
// operator's real form, whose eigenvalues are the complex one's and their conjugates.
#include "models/shell/linear/spectrum.h"

#include "nacre/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Spectrum *shell_spectrum_create(const Physics *physics, Sector sector, Journal *journal) {
  Spectrum *spectrum = nacre_alloc(1, sizeof *spectrum);
  *spectrum = (Spectrum){*physics, sector, journal};
  return spectrum;
}

void shell_spectrum_destroy(Spectrum *spectrum) {
  if (spectrum->factors) {
    EPSDestroy(&spectrum->solver);
    MatDestroy(&spectrum->inverse);
    shell_factors_destroy(spectrum->factors);
    shell_linear_destroy(&spectrum->linear);
    shell_operators_destroy(&spectrum->operators);
  }
  free(spectrum);
}

static int basis_for(int nearby) {
  return DISC_VALUES + 4 * nearby;
}

// Beside the basis there are a few vectors for work, and each mode has its profiles.
double shell_spectrum_bytes(const Physics *physics, Sector sector, int nearby) {
  const int degrees = sector.lmax - sector.m + 1;
  const double vector = 8.0 * physics->variable_count * sector.nr * degrees;
  return shell_factors_bytes(physics, sector.nr, degrees, true) +
         (basis_for(nearby) + 8 + 4 * nearby) * vector;
}

// ---- SLEPc.

static PetscErrorCode apply_inverse(Mat inverse, Vec in, Vec out) {
  Spectrum *spectrum;
  const PetscScalar *x;
  PetscScalar *y;
  MatShellGetContext(inverse, &spectrum);
  VecGetArrayRead(in, &x);
  VecGetArrayWrite(out, &y);
  shell_linear_mass(&spectrum->linear, (const double complex *)x, (double complex *)y);
  shell_solve(spectrum->factors, (double complex *)y);
  VecRestoreArrayRead(in, &x);
  VecRestoreArrayWrite(out, &y);
  if (spectrum->journal->interrupted) // Every vector is then an eigenvector, so SLEPc soon ends.
    VecCopy(in, out);
  return 0;
}

// Estimates come nearest first, as 1/(λ - shift).
static PetscErrorCode watch(EPS solver, PetscInt cycle, PetscInt converged, PetscScalar *real,
                            PetscScalar *imaginary, PetscReal *error, PetscInt count,
                            void *context) {
  (void)solver, (void)cycle;
  const PetscInt next = converged < count ? converged : count - 1;
  ((Spectrum *)context)->unconverged =
      1 / (hypot(real[next], imaginary[next]) * (1 + fmin(error[next], 1)));
  return 0;
}

static PetscErrorCode test_end(EPS solver, PetscInt cycle, PetscInt cycles, PetscInt converged,
                               PetscInt wanted, EPSConvergedReason *reason, void *context) {
  EPSStoppingBasic(solver, cycle, cycles, converged, wanted, reason, NULL);
  *reason = ((Spectrum *)context)->journal->interrupted ? EPS_CONVERGED_USER : *reason;
  return 0;
}

static void prepare(Spectrum *spectrum) {
  const Sector sector = spectrum->sector;
  spectrum->operators = shell_operators_create(&spectrum->physics, sector.nr);
  spectrum->linear = shell_linear_create(&spectrum->physics, &spectrum->operators, sector.m,
                                         sector.symmetric, sector.lmax, true);
  spectrum->factors = shell_factors_create(&spectrum->linear, true, spectrum->journal);
  spectrum->inverse = shell_linear_operator(&spectrum->linear, apply_inverse, spectrum);
}

// A used solver would give other bits, and a resumed search does not repeat the solves before.
static void renew_solver(Spectrum *spectrum) {
  EPSDestroy(&spectrum->solver);
  EPSCreate(PETSC_COMM_SELF, &spectrum->solver);
  EPSSetOperators(spectrum->solver, spectrum->inverse, NULL);
  EPSSetProblemType(spectrum->solver, EPS_NHEP);
  EPSSetWhichEigenpairs(spectrum->solver, EPS_LARGEST_MAGNITUDE);
  EPSMonitorSet(spectrum->solver, watch, spectrum, NULL);
  EPSSetStoppingTestFunction(spectrum->solver, test_end, spectrum, NULL);
  EPSSetFromOptions(spectrum->solver);
}

// One step from noise, which leaves nothing that M does not see.
static void set_start(const Spectrum *spectrum) {
  Vec noise, start;
  PetscScalar *x;
  MatCreateVecs(spectrum->inverse, &noise, &start);
  VecGetArrayWrite(noise, &x);
  for (int i = 0; i < shell_linear_size(&spectrum->linear); i++)
    x[i] = nacre_random_uniform(0, 0, i, 0) - 0.5;
  VecRestoreArrayWrite(noise, &x);
  MatMult(spectrum->inverse, noise, start);
  EPSSetInitialSpace(spectrum->solver, 1, &start);
  VecDestroy(&noise);
  VecDestroy(&start);
}

// Returns how many eigenvalues of the real form have converged.
static int solve(Spectrum *spectrum, double complex shift, int wanted, int basis, int cycles,
                 double tolerance) {
  if (shell_interrupted(spectrum->journal) || !isfinite(cabs(shift)))
    return 0;
  if (!spectrum->factors)
    prepare(spectrum);
  shell_factor(spectrum->factors, shift);
  renew_solver(spectrum);
  set_start(spectrum);
  EPSSetDimensions(spectrum->solver, wanted, basis, basis);
  EPSSetTolerances(spectrum->solver, tolerance, cycles);
  EPSSolve(spectrum->solver);
  PetscInt converged;
  EPSGetConverged(spectrum->solver, &converged);
  return spectrum->journal->interrupted ? 0 : (int)converged;
}

// The real form's eigenvector a + ib, with a and b read as complex vectors, gives a + ib for its
// eigenvalue and a - ib for the conjugate. One is an eigenvector of the complex operator, and the
// other is 0, unless both eigenvalues are true. A pair of them is numbered k and k + 1.
// Returns the distance from the shift, or NAN for a mirror image.
static double complex eigenvalue(const Spectrum *spectrum, int k, double complex *vector) {
  Vec parts[2];
  PetscScalar real, imaginary;
  const PetscScalar *a, *b;
  MatCreateVecs(spectrum->inverse, &parts[0], &parts[1]);
  EPSGetEigenpair(spectrum->solver, k, &real, &imaginary, parts[0], parts[1]);
  VecGetArrayRead(parts[0], &a);
  VecGetArrayRead(parts[1], &b);
  double squares = 0;
  for (ptrdiff_t i = 0; i < shell_linear_size(&spectrum->linear) / 2; i++) {
    const double x = a[2 * i] - b[2 * i + 1], y = a[2 * i + 1] + b[2 * i];
    squares += x * x + y * y;
    if (vector)
      vector[i] = CMPLX(x, y);
  }
  VecRestoreArrayRead(parts[0], &a);
  VecRestoreArrayRead(parts[1], &b);
  VecDestroy(&parts[0]);
  VecDestroy(&parts[1]);
  return squares > 0.01 ? 1 / CMPLX(real, imaginary) : NAN; // A pair's squares add up to 2.
}

// ---- Requests.

static Request request_of(const Spectrum *spectrum, int kind, double complex point) {
  const Sector *sector = &spectrum->sector;
  const Physics *p = &spectrum->physics;
  return (Request){kind,
                   {sector->m, sector->symmetric, sector->nr, sector->lmax, p->radius[INNER],
                    p->rotation, p->rayleigh[THERMAL], p->rayleigh[COMPOSITIONAL], creal(point),
                    cimag(point)}};
}

// The guess may be exact. A little to its right, the matrix is safely regular.
static double complex shift_beside(const Spectrum *spectrum, double complex guess) {
  return guess + 1e-4 * shell_small_rate(&spectrum->physics, spectrum->sector.m, guess);
}

static double complex find_nearest(Spectrum *spectrum, double complex guess,
                                   double complex **vector) {
  const double complex shift = shift_beside(spectrum, guess);
  const int converged = solve(spectrum, shift, 1, 10, 50, 1e-8);
  if (vector && converged)
    *vector = nacre_alloc(shell_linear_size(&spectrum->linear) / 2, sizeof **vector);
  double complex offset = NAN;
  for (int k = 0; k < converged && isnan(creal(offset)); k++)
    offset = eigenvalue(spectrum, k, vector ? *vector : NULL);
  return shift + offset;
}

double complex shell_spectrum_nearest(Spectrum *spectrum, double complex guess) {
  const Request request = request_of(spectrum, NEAREST_VALUE, guess);
  double complex value = NAN;
  if (isfinite(cabs(guess)) && shell_recall(spectrum->journal, request, (double *)&value) < 0) {
    value = find_nearest(spectrum, guess, NULL);
    shell_record(spectrum->journal, request, 2, (double *)&value);
  }
  return value;
}

double complex *shell_spectrum_vector(Spectrum *spectrum, double complex *guess) {
  double complex *vector = NULL;
  *guess = find_nearest(spectrum, *guess, &vector);
  return vector;
}

// A real eigenvalue of the complex operator is a double one of its real form.
int shell_spectrum_nearby(Spectrum *spectrum, double complex target, int count,
                          double complex *values) {
  const Request request = request_of(spectrum, NEARBY_VALUES, target);
  const int length = shell_recall(spectrum->journal, request, (double *)values);
  if (length >= 0)
    return length / 2;
  const double complex shift = shift_beside(spectrum, target);
  const int converged = solve(spectrum, shift, 2 * count, basis_for(count), 100, 1e-10);
  int found = 0;
  for (int k = 0; k < converged && found < count; k++) {
    const double complex offset = eigenvalue(spectrum, k, NULL);
    if (isfinite(cabs(offset)) &&
        !(found && cabs(shift + offset - values[found - 1]) < 1e-7 * cabs(offset)))
      values[found++] = shift + offset;
  }
  shell_record(spectrum->journal, request, 2 * found, (double *)values);
  return found;
}

double shell_spectrum_reach(const Spectrum *spectrum, double complex value) {
  return 30 * (shell_small_rate(&spectrum->physics, spectrum->sector.m, 0) + cabs(value));
}

// From afar, all the slow modes of a scalar that hardly diffuses would converge as one.
static Disc find_disc(Spectrum *spectrum, double complex centre) {
  const int converged = solve(spectrum, centre, DISC_VALUES / 2, DISC_VALUES, 1, 1e-6);
  Disc disc = {centre, .radius = 0.95 * spectrum->unconverged};
  for (int k = 0; k < converged && k < DISC_VALUES; k++) {
    const double complex offset = eigenvalue(spectrum, k, NULL);
    if (cabs(offset) <= shell_spectrum_reach(spectrum, centre + offset))
      disc.values[disc.count++] = centre + offset;
    else
      disc.radius = fmin(disc.radius, 0.95 * cabs(offset));
  }
  return disc;
}

Disc shell_spectrum_around(Spectrum *spectrum, double complex centre) {
  const Request request = request_of(spectrum, DISC, centre);
  double answer[1 + 2 * DISC_VALUES];
  const int length = shell_recall(spectrum->journal, request, answer);
  if (length >= 0) {
    Disc disc = {centre, .radius = answer[0], .count = length / 2};
    memcpy(disc.values, answer + 1, disc.count * sizeof *disc.values);
    return disc;
  }
  const Disc disc = find_disc(spectrum, centre);
  answer[0] = disc.radius;
  memcpy(answer + 1, disc.values, disc.count * sizeof *disc.values);
  shell_record(spectrum->journal, request, 1 + 2 * disc.count, answer);
  return disc;
}
