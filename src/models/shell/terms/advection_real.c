// F = u × (∇ × u + 2Ω), and each scalar's flux u f. recipes.h says how the fields are scaled.
#include "models/shell/terms/advection.h"

// Temperature and composition stay in registers. Further scalars take a loop each.
enum { MOST_FUSED = 2 };

// On vector v of each cell.
NACRE_INLINE void advect(Advection *advection, const NacreCircle *circle, int v,
                         const int scalars) {
  const double spin = 2 * advection->rotation, lmax = advection->lmax;
  const Real over_sine = (Real)(1 / circle->sine), spin_theta = (Real)(-spin * circle->sine);
  const Vector spin_r = vector_pairs(1, -1) * (Real)(spin * circle->cosine);
  const Vector over_r = advection->over_r.vector[v],
               for_analysis = advection->r.vector[v] * over_sine;
  const Vector radial = over_r * over_r, tangent = over_r * over_sine;
  const Vector k_r = advection->wavenumber.vector[v], k_h2 = (Real)(lmax * (lmax + 1)) * radial;
  Vector rate_squared = advection->rate_squared, range[2 * MOST_FUSED];
  for (int k = 0; k < 2 * scalars; k++)
    range[k] = advection->range[k];

  const ptrdiff_t stride = circle->stride;
  for (Cell *f = circle->cells, *end = f + circle->points * stride; f < end; f += stride) {
    const Vector r2_u_r = f[U_R].vector[v], u_r = radial * r2_u_r;
    const Vector u_theta = tangent * f[U_THETA].vector[v], u_phi = tangent * f[U_PHI].vector[v];
    const Vector w_r = radial * f[OMEGA_R].vector[v] + spin_r;
    const Vector w_theta = tangent * f[OMEGA_THETA].vector[v] + spin_theta;
    const Vector w_phi = tangent * f[OMEGA_PHI].vector[v];
    Vector scalar[MOST_FUSED];
    for (int k = 0; k < scalars; k++)
      scalar[k] = f[GRID_SCALARS + k].vector[v];

    f[FORCE].vector[v] = u_theta * w_phi - u_phi * w_theta;
    f[FORCE + 1].vector[v] = for_analysis * (u_phi * w_r - u_r * w_phi);
    f[FORCE + 2].vector[v] = for_analysis * (u_r * w_theta - u_theta * w_r);
    for (ptrdiff_t k = 0; k < scalars; k++) {
      f[FLUXES + 3 * k].vector[v] = r2_u_r * scalar[k];
      f[FLUXES + 3 * k + 1].vector[v] = u_theta * (for_analysis * scalar[k]);
      f[FLUXES + 3 * k + 2].vector[v] = u_phi * (for_analysis * scalar[k]);
      range[2 * k] = vector_max(range[2 * k], scalar[k]);
      range[2 * k + 1] = vector_max(range[2 * k + 1], -scalar[k]);
    }
    const Vector rate = k_r * u_r;
    rate_squared =
        vector_max(rate_squared, rate * rate + k_h2 * (u_theta * u_theta + u_phi * u_phi));
  }

  advection->rate_squared = rate_squared;
  for (int k = 0; k < 2 * scalars; k++)
    advection->range[k] = range[k];
}

static void advect_further(Advection *advection, const NacreCircle *circle, int v, ptrdiff_t k) {
  const Real over_sine_squared = (Real)(1 / (circle->sine * circle->sine));
  Vector highest = advection->range[2 * k], minus_lowest = advection->range[2 * k + 1];
  const ptrdiff_t stride = circle->stride;
  for (Cell *f = circle->cells, *end = f + circle->points * stride; f < end; f += stride) {
    const Vector scalar = f[GRID_SCALARS + k].vector[v];
    f[FLUXES + 3 * k].vector[v] = f[U_R].vector[v] * scalar;
    f[FLUXES + 3 * k + 1].vector[v] = f[U_THETA].vector[v] * (over_sine_squared * scalar);
    f[FLUXES + 3 * k + 2].vector[v] = f[U_PHI].vector[v] * (over_sine_squared * scalar);
    highest = vector_max(highest, scalar);
    minus_lowest = vector_max(minus_lowest, -scalar);
  }
  advection->range[2 * k] = highest;
  advection->range[2 * k + 1] = minus_lowest;
}

// The last scalar goes first, since each flux overwrites only scalars that come after its own.
void REAL(shell_advect)(Advection *advection, const NacreCircle *circle) {
  for (int v = 0; v < CELL_VECTORS; v++) {
    for (int k = advection->scalars - 1; k >= MOST_FUSED; k--)
      advect_further(advection, circle, v, k);
    if (advection->scalars == 1)
      advect(advection, circle, v, 1);
    else
      advect(advection, circle, v, 2);
  }
}
