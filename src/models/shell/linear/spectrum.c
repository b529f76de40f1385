// PETSc's scalars are real. So the shift goes into the complex matrix, and SLEPc gets that matrix's
// real form, whose eigenvalues are the complex one's and their conjugates.
#include "models/shell/linear/spectrum.h"

#include <math.h>
#include <stdlib.h>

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

static EPS create_solver(Spectrum *spectrum) {
  EPS solver;
  ST transform;
  KSP linear;
  PC factors;
  EPSCreate(PETSC_COMM_SELF, &solver);
  EPSSetProblemType(solver, EPS_GNHEP);
  EPSSetTarget(solver, 0);
  EPSSetWhichEigenpairs(solver, EPS_TARGET_MAGNITUDE);
  EPSMonitorSet(solver, watch, spectrum, NULL);
  EPSGetST(solver, &transform);
  STSetType(transform, STSINVERT);
  STGetKSP(transform, &linear);
  KSPSetType(linear, KSPPREONLY);
  KSPGetPC(linear, &factors);
  PCSetType(factors, PCLU);
  PCFactorSetMatSolverType(factors, MATSOLVERPETSC);
  PCFactorSetMatOrderingType(factors, MATORDERINGNATURAL);
  EPSSetOperators(solver, spectrum->shifted, spectrum->mass);
  EPSSetFromOptions(solver);
  return solver;
}

Spectrum *shell_spectrum_create(const Physics *physics, Sector sector) {
  Spectrum *spectrum = nacre_alloc(1, sizeof *spectrum);
  *spectrum = (Spectrum){*physics, sector, shell_operators_create(physics, sector.nr)};
  spectrum->linear = shell_linear_create(&spectrum->physics, &spectrum->operators, sector.m,
                                         sector.symmetric, sector.lmax, true);
  spectrum->shifted = shell_linear_matrix(&spectrum->linear, false);
  spectrum->mass = shell_linear_matrix(&spectrum->linear, true);
  shell_linear_fill(&spectrum->linear, 1, 0, spectrum->mass);
  spectrum->solver = create_solver(spectrum);
  return spectrum;
}

void shell_spectrum_destroy(Spectrum *spectrum) {
  EPSDestroy(&spectrum->solver);
  MatDestroy(&spectrum->shifted);
  MatDestroy(&spectrum->mass);
  shell_linear_destroy(&spectrum->linear);
  shell_operators_destroy(&spectrum->operators);
  free(spectrum);
}

// Returns how many eigenvalues of the real form have converged.
static int solve(Spectrum *spectrum, double complex shift, int wanted, int basis, int cycles,
                 double tolerance) {
  shell_linear_fill(&spectrum->linear, -shift, 1, spectrum->shifted);
  EPSSetOperators(spectrum->solver, spectrum->shifted, spectrum->mass);
  EPSSetDimensions(spectrum->solver, wanted, basis, basis);
  EPSSetTolerances(spectrum->solver, tolerance, cycles);
  EPSSolve(spectrum->solver);
  PetscInt converged;
  EPSGetConverged(spectrum->solver, &converged);
  return (int)converged;
}

// The real form's eigenvector a + ib, with a and b read as complex vectors, gives a + ib for its
// eigenvalue and a - ib for the conjugate. One is an eigenvector of the complex matrix, and the
// other is 0, unless both eigenvalues are true. A pair of them is numbered k and k + 1.
// Returns the distance from the shift, or NAN for a mirror image.
static double complex eigenvalue(const Spectrum *spectrum, int k, double complex *vector) {
  Vec parts[2];
  PetscScalar real, imaginary;
  const PetscScalar *a, *b;
  MatCreateVecs(spectrum->mass, &parts[0], &parts[1]);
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
  return squares > 0.01 ? CMPLX(real, imaginary) : NAN; // A pair's squares add up to 2.
}

double complex shell_spectrum_nearest(Spectrum *spectrum, double complex guess,
                                      double complex *vector) {
  // The guess may be exact. A little to its right, the matrix is safely regular.
  const double complex shift =
      guess + 1e-4 * shell_viscous_rate(&spectrum->physics, spectrum->sector.m);
  const int converged = solve(spectrum, shift, 1, 10, 50, 1e-8);
  double complex offset = NAN;
  for (int k = 0; k < converged && isnan(creal(offset)); k++)
    offset = eigenvalue(spectrum, k, vector);
  return shift + offset;
}

Disc shell_spectrum_around(Spectrum *spectrum, double complex centre) {
  const int converged = solve(spectrum, centre, DISC_VALUES / 2, DISC_VALUES, 1, 1e-6);
  Disc disc = {centre, .radius = 0.95 * spectrum->unconverged};
  for (int k = 0; k < converged && k < DISC_VALUES; k++) {
    const double complex offset = eigenvalue(spectrum, k, NULL);
    if (isfinite(cabs(offset)))
      disc.values[disc.count++] = centre + offset;
  }
  return disc;
}
