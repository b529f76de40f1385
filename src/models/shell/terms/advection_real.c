// F = u × (∇ × u + 2Ω), and each scalar's flux u f. recipes.h says how the fields are scaled.
#include "models/shell/terms/advection.h"

// Temperature and composition stay in registers. Further scalars take a loop each.
enum { MOST_FUSED = 2 };

// On vector v of each cell. With the scaling of the fields, every component of the cross product
// has the one factor 1/(r sin θ)².
NACRE_INLINE void advect(Advection *advection, const NacreCircle *circle, int v, const int scalars,
                         const bool watches) {
  const Real sine = (Real)circle->sine, spin = (Real)(2 * advection->rotation);
  const Vector r = advection->r.vector[v], r2 = r * r,
               over_r2 = advection->over_r_squared.vector[v];
  const Vector spin_r = r2 * vector_pairs(spin, -spin) * (Real)circle->cosine;
  const Vector spin_theta = -spin * sine * sine * r;
  const Real over_sine2 = advection->over_sine_squared;
  const Vector scale = over_sine2 * over_r2, k_r = advection->wavenumber.vector[v] * over_r2;
  const Vector k_h2 = (Real)(advection->lmax * (advection->lmax + 1)) * over_r2;
  Vector rate_squared = advection->rate_squared, highest[MOST_FUSED], lowest[MOST_FUSED];
  for (ptrdiff_t k = 0; k < scalars; k++) {
    highest[k] = advection->range[2 * k];
    lowest[k] = -advection->range[2 * k + 1];
  }

  const ptrdiff_t stride = circle->stride;
  for (Cell *f = circle->cells, *end = f + circle->points * stride; f < end; f += stride) {
    const Vector u_r = f[U_R].vector[v], u_theta = f[U_THETA].vector[v], u_phi = f[U_PHI].vector[v];
    const Vector v_r = scale * u_r, v_theta = scale * u_theta, v_phi = scale * u_phi;
    const Vector w_r = f[OMEGA_R].vector[v] + spin_r;
    const Vector w_theta = f[OMEGA_THETA].vector[v] + spin_theta, w_phi = f[OMEGA_PHI].vector[v];
    Vector scalar[MOST_FUSED];
    for (int k = 0; k < scalars; k++)
      scalar[k] = f[GRID_SCALARS + k].vector[v];

    f[FORCE].vector[v] = v_theta * w_phi - v_phi * w_theta;
    f[FORCE + 1].vector[v] = v_phi * w_r - v_r * w_phi;
    f[FORCE + 2].vector[v] = v_r * w_theta - v_theta * w_r;
    for (ptrdiff_t k = 0; k < scalars; k++) {
      f[FLUXES + 3 * k].vector[v] = u_r * scalar[k];
      f[FLUXES + 3 * k + 1].vector[v] = u_theta * (over_sine2 * scalar[k]);
      f[FLUXES + 3 * k + 2].vector[v] = u_phi * (over_sine2 * scalar[k]);
    }
    if (!watches)
      continue;
    for (int k = 0; k < scalars; k++) {
      highest[k] = vector_max(highest[k], scalar[k]);
      lowest[k] = vector_min(lowest[k], scalar[k]);
    }
    const Vector rate = k_r * u_r;
    rate_squared =
        vector_max(rate_squared, rate * rate + k_h2 * (v_theta * u_theta + v_phi * u_phi));
  }

  advection->rate_squared = rate_squared;
  for (ptrdiff_t k = 0; k < scalars; k++) {
    advection->range[2 * k] = highest[k];
    advection->range[2 * k + 1] = -lowest[k];
  }
}

static void advect_further(Advection *advection, const NacreCircle *circle, int v, ptrdiff_t k) {
  const Real over_sine_squared = advection->over_sine_squared;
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
  advection->over_sine_squared = (Real)(1 / (circle->sine * circle->sine));
  for (int v = 0; v < CELL_VECTORS; v++) {
    for (int k = advection->scalars - 1; k >= MOST_FUSED; k--)
      advect_further(advection, circle, v, k);
    if (advection->scalars == 1 && !advection->watches)
      advect(advection, circle, v, 1, false);
    else if (advection->scalars == 1)
      advect(advection, circle, v, 1, true);
    else
      advect(advection, circle, v, 2, true);
  }
}
