// The nonlinear and Coriolis terms, on one circle of the grid and its mirror image.
#include "models/shell/equations.h"
#include "sphere/cell.h"

#include <math.h>

typedef struct {
  const Shell *shell;
  int first_row;
  Cell r, over_r, wavenumber; // At the batch of radii from first_row.
  Vector rate_squared, highest[MAX_SCALARS], minus_lowest[MAX_SCALARS];
} Advection;

static void move_to_batch(Advection *advection, const NacreCircle *circle) {
  const Shell *s = advection->shell;
  advection->first_row = circle->first_row;
  for (int k = 0; k < CELL_REALS; k++) {
    const int row = circle->first_row + (k / 2 < circle->rows ? k / 2 : circle->rows - 1);
    advection->r.real[k] = (Real)s->operators.radial.r[row + 1];
    advection->over_r.real[k] = (Real)(1 / s->operators.radial.r[row + 1]);
    advection->wavenumber.real[k] = (Real)s->wavenumber[row];
  }
}

// On vector v of each cell.
NACRE_INLINE void advect(Advection *advection, const NacreCircle *circle, int v,
                         const int scalars) {
  const Shell *s = advection->shell;
  const double spin = s->coriolis ? 0 : 2 * s->physics.rotation, lmax = s->layout.sphere.lmax;
  const Real over_sine = (Real)(1 / circle->sine), spin_theta = (Real)(-spin * circle->sine);
  const Vector spin_r = vector_pairs(1, -1) * (Real)(spin * circle->cosine);
  const Vector over_r = advection->over_r.vector[v],
               for_analysis = advection->r.vector[v] * over_sine;
  const Vector radial = over_r * over_r, tangent = over_r * over_sine;
  const Vector k_r = advection->wavenumber.vector[v], k_h2 = (Real)(lmax * (lmax + 1)) * radial;
  Vector rate_squared = advection->rate_squared, highest[MAX_SCALARS], minus_lowest[MAX_SCALARS];
  for (int k = 0; k < scalars; k++) {
    highest[k] = advection->highest[k];
    minus_lowest[k] = advection->minus_lowest[k];
  }

  const ptrdiff_t stride = circle->stride;
  for (Cell *f = circle->cells, *end = f + circle->points * stride; f < end; f += stride) {
    const Vector r2_u_r = f[U_R].vector[v], u_r = radial * r2_u_r;
    const Vector u_theta = tangent * f[U_THETA].vector[v], u_phi = tangent * f[U_PHI].vector[v];
    const Vector w_r = radial * f[OMEGA_R].vector[v] + spin_r;
    const Vector w_theta = tangent * f[OMEGA_THETA].vector[v] + spin_theta;
    const Vector w_phi = tangent * f[OMEGA_PHI].vector[v];
    Vector scalar[MAX_SCALARS];
    for (int k = 0; k < scalars; k++)
      scalar[k] = f[GRID_SCALARS + k].vector[v];

    f[FORCE].vector[v] = u_theta * w_phi - u_phi * w_theta;
    f[FORCE + 1].vector[v] = for_analysis * (u_phi * w_r - u_r * w_phi);
    f[FORCE + 2].vector[v] = for_analysis * (u_r * w_theta - u_theta * w_r);
    for (int k = 0; k < scalars; k++) {
      f[FLUXES + 3 * k].vector[v] = r2_u_r * scalar[k];
      f[FLUXES + 3 * k + 1].vector[v] = u_theta * (for_analysis * scalar[k]);
      f[FLUXES + 3 * k + 2].vector[v] = u_phi * (for_analysis * scalar[k]);
      highest[k] = vector_max(highest[k], scalar[k]);
      minus_lowest[k] = vector_max(minus_lowest[k], -scalar[k]);
    }
    const Vector rate = k_r * u_r;
    rate_squared =
        vector_max(rate_squared, rate * rate + k_h2 * (u_theta * u_theta + u_phi * u_phi));
  }

  advection->rate_squared = rate_squared;
  for (int k = 0; k < scalars; k++) {
    advection->highest[k] = highest[k];
    advection->minus_lowest[k] = minus_lowest[k];
  }
}

static void kernel(void *context, const NacreCircle *circle) {
  Advection *advection = context;
  if (advection->first_row != circle->first_row)
    move_to_batch(advection, circle);
  for (int v = 0; v < CELL_VECTORS; v++)
    if (advection->shell->physics.scalars == 1)
      advect(advection, circle, v, 1);
    else
      advect(advection, circle, v, 2);
}

// A NaN anywhere reaches every point within a step, so the last lane is enough to show it.
static double largest(Vector v) {
  double most = v[0];
  for (int k = 1; k < LANES; k++)
    most = most > v[k] ? most : v[k];
  return most;
}

Extremes REAL(shell_run_advection)(const Shell *s, NacrePass pass) {
  Advection advection = {s, -1};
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
