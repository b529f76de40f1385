// Let all forces but viscosity and gradients add up to R and S, as in forces.h, and let viscosity
// have the poloidal potential V. With P = p + u²/2 and X = ∂W/∂t - V, the momentum equation is
//
//   l(l+1) X/r² = R - ∂P/∂r        ∂X/∂r = S - P
//
// So -ΔX = R - ∂S/∂r, which is the equation that a step solves for W. On the walls, ∂W/∂t is the
// tide's. Degree 0 has no flow, and is hydrostatic.
#include "models/shell/diagnostics/pressure.h"

#include "models/shell/step/implicit.h"

#include <string.h>

static void sum_forces(const Forces *forces, int part, int size, double *restrict sum) {
  memset(sum, 0, size * sizeof *sum);
  for (int f = INERTIA; f < forces->count; f++)
    for (int at = 0; at < size && f != VISCOSITY; at++)
      sum[at] += forces->of[f].part[part][at];
}

static void set_wall_row(const Shell *s, const NacrePanel *panel, int wall, const double *viscous,
                         double *row) {
  const Physics *physics = s->physics;
  for (int k = 0; k < panel->width; k++)
    row[k] = -viscous[k];
  for (const WallWave *wave = physics->waves; wave < physics->waves + physics->wave_count; wave++) {
    const int mode = shell_find_mode(panel, wave->l, wave->m);
    if (mode < 0 || wave->row != shell_datum(physics, VELOCITY, POLOIDAL, wall))
      continue;
    const double complex turning = -I * wave->angular_frequency;
    const double complex rate = wave->amplitude * turning * cexp(turning * s->run->time);
    row[mode] += creal(rate);
    row[mode + 1] += wave->m ? cimag(rate) : 0;
  }
}

// Sets the interior of P.
static void solve(const Shell *s, const NacrePanel *panel, const Forces *forces, double *interior) {
  const int width = panel->width, size = s->layout.rows * width;
  double *right = forces->work[0], *x = forces->work[1];
  sum_forces(forces, RADIAL_PART, size, right + width);
  sum_forces(forces, SPHEROIDAL_PART, size, interior);
  nacre_derivative_apply(&s->operators.open, width, interior, x, NULL);
  for (int at = 0; at < size; at++)
    right[width + at] -= x[at];
  for (int w = INNER, at = 0; w <= OUTER; w++, at = width + size) {
    set_wall_row(s, panel, w, forces->viscous + at, right + at);
    memcpy(x + at, right + at, width * sizeof *x);
  }
  nacre_matrix_apply(shell_potential_matrix(s, panel), width, right, x + width);
  nacre_derivative_apply(&s->operators.whole, width, x, x, NULL);
  for (int at = 0; at < size; at++)
    interior[at] -= x[at];
}

void shell_find_pressure(const Shell *s, const NacrePanel *panel, const Forces *forces) {
  const NacreRadial *radial = &s->operators.radial;
  const ptrdiff_t width = panel->width;
  double *p = forces->of[PRESSURE].potential;
  const double *kinetic = forces->of[INERTIA].potential;
  if (panel->l > 0) {
    solve(s, panel, forces, p + width);
    shell_extend_to_walls(s, panel->width, p);
  } else {
    sum_forces(forces, RADIAL_PART, s->layout.rows * panel->width, forces->work[0]);
    nacre_matrix_apply(nacre_matrix_inner_columns(forces->integral), panel->width, forces->work[0],
                       p);
    double mean = 0; // Of u²/2, which P must share.
    for (ptrdiff_t i = 0; i < radial->nr; i++)
      mean += forces->state.r_squared[i] * kinetic[i * width];
    for (ptrdiff_t i = 0; i < radial->nr; i++)
      p[i * width] += mean / forces->state.volume;
  }
  for (ptrdiff_t at = 0; at < radial->nr * width; at++)
    p[at] -= kinetic[at];
}

double *shell_pressure(const Shell *s) {
  const size_t nr = s->layout.sphere.nr;
  Forces *forces = shell_evaluate_forces(s, false);
  double *pressure = shell_alloc_rows(s, (int)nr);
  FOR_PANELS(panel, s) {
    shell_find_forces(s, panel, forces);
    shell_find_pressure(s, panel, forces);
    memcpy(pressure + panel->offset, forces->of[PRESSURE].potential,
           nr * panel->width * sizeof *pressure);
  }
  return pressure;
}
