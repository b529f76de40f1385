// Pressure is never formed. But let v be the potential flow that has the tide's u_r on the walls.
// The momentum equation times v gives the work of pressure as
//
//   ∫ v · (∂u/∂t - F - ∇²u) dV
//
// whose first and last parts are integrals over the walls. v has the potential V, with ΔV = 0.
#include "models/shell/diagnostics/tide_power.h"

#include "models/shell/diagnostics/budget.h"
#include "models/shell/diagnostics/measure.h"
#include "models/shell/step/nonlinear.h"
#include "models/shell/step/stepper.h"
#include "nacre/text.h"
#include "sphere/harmonics.h"

#include <math.h>
#include <string.h>

// Adds the V that is `datum` on one wall and 0 on the other, and its derivative, to one mode.
static void add_potential(const Shell *s, int l, int wall, double complex datum, ptrdiff_t width,
                          double *value, double *derivative) {
  const double *radius = s->physics->radius, ratio = radius[INNER] / radius[OUTER];
  const double scale = 1 / (1 - pow(ratio, 2 * l + 1));
  const double rising = scale * (wall == OUTER ? 1 : -pow(ratio, l));
  const double falling = scale * (wall == INNER ? 1 : -pow(ratio, l + 1));
  for (ptrdiff_t i = 0; i < s->layout.sphere.nr; i++) {
    const double r = s->operators.radial.r[i];
    const double a = rising * pow(r / radius[OUTER], l + 1),
                 b = falling * pow(radius[INNER] / r, l);
    for (int part = 0; part <= 1; part++) {
      const double size = part ? cimag(datum) : creal(datum);
      value[i * width + part] += size * (a + b);
      derivative[i * width + part] += size * ((l + 1) * a - l * b) / r;
    }
  }
}

// Sets the flow `v` for the panel's orders at degree l, or its rate of change. Returns
// whether there is any.
static bool find_potential(const Shell *s, const NacrePanel *panel, int l, bool rate,
                           const Profiles *v) {
  const Physics *physics = s->physics;
  const size_t bytes = sizeof(double) * s->layout.sphere.nr * panel->width;
  double *value = memset(v->value[POLOIDAL], 0, bytes);
  double *derivative = memset(v->derivative[POLOIDAL], 0, bytes);
  memset(v->value[TOROIDAL], 0, bytes);
  bool found = false;
  for (const WallWave *wave = physics->waves; wave < physics->waves + physics->wave_count; wave++) {
    const int wall = wave->row - shell_datum(physics, VELOCITY, POLOIDAL, INNER);
    const int mode = shell_find_mode(panel, panel->l, wave->m);
    if (wall > OUTER || wave->l != l || mode < 0)
      continue;
    const double complex turning = -I * wave->angular_frequency;
    const double complex datum =
        wave->amplitude * (rate ? turning : 1) * cexp(turning * s->run->time);
    add_potential(s, l, wall, wave->m ? datum : creal(datum), panel->width, value + mode,
                  derivative + mode);
    found = true;
  }
  return found;
}

void shell_remove_tide(const Shell *s, const NacrePanel *panel, double *w) {
  const Profiles *v = shell_spare_profiles(s, 2);
  find_potential(s, panel, panel->l, false, v);
  for (int at = 0; at < s->layout.sphere.nr * panel->width; at++)
    w[at] -= v->value[POLOIDAL][at];
}

// Outer wall less inner, of the product of two panels.
static double across(const Shell *s, const NacrePanel *panel, const double *a, const double *b) {
  return shell_dot(panel, a, b, s->layout.sphere.nr - 1) - shell_dot(panel, a, b, 0);
}

// Of -v·∇²u, and of the normal stress 2 u_r ∂u_r/∂r.
static double viscous_work(const Shell *s, const NacrePanel *panel, const Profiles *u,
                           const Profiles *v) {
  const double L = panel->l * (panel->l + 1.0), *w = u->value[POLOIDAL];
  double work = L * across(s, panel, v->derivative[POLOIDAL], u->vorticity[POLOIDAL]);
  for (int wall = INNER; wall <= OUTER; wall++) {
    const double r = s->physics->radius[wall];
    const int i = wall * (s->layout.sphere.nr - 1);
    work += (wall ? 2 : -2) * pow(L / r, 2) *
            (shell_dot(panel, w, u->derivative[POLOIDAL], i) - 2 * shell_dot(panel, w, w, i) / r);
  }
  return shell_hyper_factor(&s->physics->fields[VELOCITY], panel->l) * work;
}

// Of v·F, for every force but an implicit Coriolis force.
static double force_work(const Shell *s, const NacrePanel *panel, const Profiles *u,
                         const Profiles *v, const Profiles *work) {
  double *const *force = shell_grid_vector(s, panel, VELOCITY, work->value);
  const double L = panel->l * (panel->l + 1.0);
  double sum = 0;
  for (int i = 0; i < s->layout.rows; i++)
    sum += s->operators.radial.interior_weight[i + 1] *
           (L * shell_dot(panel, v->value[POLOIDAL] + panel->width, force[RETURN_RADIAL], i) -
            shell_dot(panel, v->derivative[POLOIDAL] + panel->width, force[RETURN_DIVERGENCE], i));
  NACRE_SCOPED double *powers = nacre_alloc(s->physics->series_count, sizeof *powers);
  shell_add_powers_along(s, panel, u, v, powers);
  for (int k = 0; k < s->physics->series_count; k++)
    sum += powers[k] * shell_volume(s->physics);
  return sum;
}

// The mean over the sphere of a ∂b/∂φ, in one row.
static double turned_dot(const NacrePanel *panel, const double *a, const double *b, ptrdiff_t row) {
  double sum = 0;
  a += row * panel->width, b += row * panel->width;
  for (ptrdiff_t k = 0; k < panel->modes; k++)
    sum += 2 * panel->m[k] * (a[2 * k + 1] * b[2 * k] - a[2 * k] * b[2 * k + 1]);
  return sum;
}

// Of u·(v × 2Ω), for the v of degree l. See terms/coriolis.c.
static double coriolis_work(const Shell *s, const NacrePanel *panel, const Profiles *u, int l,
                            const Profiles *v) {
  const double *value = v->value[POLOIDAL], *derivative = v->derivative[POLOIDAL];
  const double own = panel->l, *w = u->value[POLOIDAL], *w_derivative = u->derivative[POLOIDAL];
  double sum = 0;
  for (int i = 0; i < s->layout.sphere.nr; i++) {
    const double r = s->operators.radial.r[i], weight = s->operators.radial.weight[i];
    if (l == panel->l)
      sum +=
          weight *
          (own * (own + 1) / r *
               (turned_dot(panel, w, derivative, i) + turned_dot(panel, w_derivative, value, i)) +
           turned_dot(panel, w_derivative, derivative, i));
    for (int k = 0; k < 2 * panel->modes && l != panel->l; k++) {
      const int m = panel->m[k / 2], at = i * panel->width + k;
      const double force = l < own ? (own * own - 1) * nacre_harmonic_coupling(panel->l, m) *
                                         (derivative[at] - own * value[at] / r)
                                   : own * (own + 2) * nacre_harmonic_coupling(l, m) *
                                         (derivative[at] + (own + 1) * value[at] / r);
      sum += weight * (m ? 2 : 1) * u->value[TOROIDAL][at] * force;
    }
  }
  return 2 * s->physics->rotation * sum;
}

TidePower shell_tide_power(const Shell *s) {
  const Profiles *u = shell_spare_profiles(s, 0), *work = shell_spare_profiles(s, 1);
  const Profiles *v = shell_spare_profiles(s, 2);
  const int reach = shell_solves_for_coriolis(s);
  double both = 0, power = 0;
  shell_evaluate(s, false);
  FOR_PANELS(panel, s)
    for (int l = panel->l - reach; l <= panel->l + reach; l++) {
      if (!find_potential(s, panel, l, false, v))
        continue;
      shell_find_profiles(s, panel, u);
      both += reach ? coriolis_work(s, panel, u, l, v) : 0;
      if (l != panel->l)
        continue;
      power += viscous_work(s, panel, u, v) - force_work(s, panel, u, v, work);
      find_potential(s, panel, l, true, work);
      both += l * (l + 1.0) * across(s, panel, v->derivative[POLOIDAL], work->value[POLOIDAL]);
    }
  const double volume = shell_volume(s->physics);
  TidePower sums = {(power + both) / volume, both / volume};
  MPI_Allreduce(MPI_IN_PLACE, &sums, 2, MPI_DOUBLE, MPI_SUM, s->run->comm);
  return sums;
}
