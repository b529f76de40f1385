// The nonlinear and Coriolis terms, on one circle of the grid and its mirror image.
#include "models/shell/equations.h"
#include "nacre/sphere/cell.h"

#include <math.h>

typedef struct {
  const Shell *shell;
  Vector rate_squared, highest[MAX_SCALARS], minus_lowest[MAX_SCALARS];
} Advection;

NACRE_INLINE void advect(Advection *advection, const NacreCircle *circle, const int scalars) {
  const Shell *s = advection->shell;
  const double r = s->operators.radial.r[circle->row + 1],
               spin = s->coriolis ? 0 : 2 * s->physics.rotation;
  const Real radial = (Real)(1 / (r * r)), tangent = (Real)(1 / (r * circle->sine));
  const Real for_analysis = (Real)(r / circle->sine), spin_theta = (Real)(-spin * circle->sine);
  const Vector spin_r = vector_pairs(1, -1) * (Real)(spin * circle->cosine);
  const Real k_r = (Real)s->wavenumber[circle->row];
  const Real k_h2 = (Real)(s->layout.sphere.lmax * (s->layout.sphere.lmax + 1.0) / (r * r));
  Advection seen = *advection; // A copy can stay in registers.
  Vector *f[NACRE_MAX_FIELDS];
  for (int k = 0; k < NACRE_MAX_FIELDS; k++)
    f[k] = circle->field[k];

  for (int j = 0, end = 2 * circle->points / LANES; j < end; j++) {
    const Vector r2_u_r = f[U_R][j], u_r = radial * r2_u_r;
    const Vector u_theta = tangent * f[U_THETA][j], u_phi = tangent * f[U_PHI][j];
    const Vector w_r = radial * f[OMEGA_R][j] + spin_r;
    const Vector w_theta = tangent * f[OMEGA_THETA][j] + spin_theta;
    const Vector w_phi = tangent * f[OMEGA_PHI][j];
    Vector scalar[MAX_SCALARS];
    for (int k = 0; k < scalars; k++)
      scalar[k] = f[GRID_SCALARS + k][j];

    f[FORCE][j] = u_theta * w_phi - u_phi * w_theta;
    f[FORCE + 1][j] = for_analysis * (u_phi * w_r - u_r * w_phi);
    f[FORCE + 2][j] = for_analysis * (u_r * w_theta - u_theta * w_r);
    for (int k = 0; k < scalars; k++) {
      f[FLUXES + 3 * k][j] = r2_u_r * scalar[k];
      f[FLUXES + 3 * k + 1][j] = u_theta * (for_analysis * scalar[k]);
      f[FLUXES + 3 * k + 2][j] = u_phi * (for_analysis * scalar[k]);
      seen.highest[k] = vector_max(seen.highest[k], scalar[k]);
      seen.minus_lowest[k] = vector_max(seen.minus_lowest[k], -scalar[k]);
    }
    const Vector rate = k_r * u_r;
    seen.rate_squared =
        vector_max(seen.rate_squared, rate * rate + k_h2 * (u_theta * u_theta + u_phi * u_phi));
  }
  *advection = seen;
}

static void kernel(void *context, const NacreCircle *circle) {
  Advection *advection = context;
  if (advection->shell->physics.scalars == 1)
    advect(advection, circle, 1);
  else
    advect(advection, circle, 2);
}

// A NaN anywhere reaches every point within a step, so the last lane is enough to show it.
static double largest(Vector v) {
  double most = v[0];
  for (int k = 1; k < LANES; k++)
    most = most > v[k] ? most : v[k];
  return most;
}

Extremes REAL(shell_run_advection)(const Shell *s, NacrePass pass) {
  Advection advection = {s};
  for (int k = 0; k < MAX_SCALARS; k++)
    advection.highest[k] = advection.minus_lowest[k] = vector_pairs(-INFINITY, -INFINITY);
  pass.kernel = kernel;
  pass.context = &advection;
  nacre_transform_run(s->transform, &pass);
  Extremes extremes = {largest(advection.rate_squared)};
  for (int k = 0; k < MAX_SCALARS; k++) {
    extremes.highest[k] = largest(advection.highest[k]);
    extremes.minus_lowest[k] = largest(advection.minus_lowest[k]);
  }
  return extremes;
}
