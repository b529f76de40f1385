#include "models/shell/magnetic/core.h"

#include "models/shell/diagnostics/measure.h"
#include "models/shell/step/momentum.h"
#include "models/shell/step/nonlinear.h"
#include "models/shell/terms/spin.h"
#include "nacre/text.h"
#include "sphere/harmonics.h"

#include <math.h>

double shell_core_edge(int l, int n) {
  return sqrt(4 * n + 2 * l + 3);
}

// φ_n'(1) / φ_n(1)
static double edge_derivative(int l, int n) {
  return l + 1 + n * (2.0 * n + 2 * l + 3);
}

// ∫ (φ_j' φ_k' + l(l+1) φ_j φ_k/x²) dx. By parts only the edge is left, since Δ lowers a φ's
// degree.
static double stiffness(int l, int j, int k) {
  return shell_core_edge(l, j) * shell_core_edge(l, k) * edge_derivative(l, j < k ? j : k);
}

// The fluid gives the core its derivative, and takes its value.
void shell_core_equations(const Magnetic *magnetic, const Physics *physics, int part, int l,
                          NacreMatrix a) {
  const double r = physics->radius[INNER], core = magnetic->core_diffusivity;
  const double fluid =
      magnetic->diffusivity * shell_diffusivity_profile(&physics->fields[magnetic->field], r);
  for (int j = 0; j < magnetic->core_modes; j++) {
    double *row = nacre_matrix_row(a, FIRST_CORE_MODE + j);
    for (int k = 0; k < magnetic->core_modes; k++)
      row[FIRST_CORE_MODE + k] = -core / (r * r) * stiffness(l, j, k);
    row[a.rows + INNER] = (part == POLOIDAL ? core : fluid) / r * shell_core_edge(l, j);
    nacre_matrix_row(a, INNER)[FIRST_CORE_MODE + j] = shell_core_edge(l, j);
  }
}

double *shell_core_rows(const Shell *s, const Magnetic *magnetic, double *unknowns, int part,
                        const NacrePanel *panel) {
  return shell_rows(s, unknowns, s->physics->wall_unknowns, panel) +
         (ptrdiff_t)(magnetic->boundary[part].first_unknown + FIRST_CORE_MODE) * panel->width;
}

// A vector's mean square is L (∫ P'² + L P²/r² + T² dr), and the current has the potentials T, -ΔP.
CoreIntegrals shell_core_integrals(const Shell *s, const Magnetic *magnetic,
                                   const NacrePanel *panel) {
  const int l = panel->l, modes = magnetic->core_modes;
  const ptrdiff_t width = panel->width;
  const double r = s->physics->radius[INNER], L = l * (l + 1.0);
  const double *p = shell_core_rows(s, magnetic, s->on_walls, POLOIDAL, panel);
  const double *t = shell_core_rows(s, magnetic, s->on_walls, TOROIDAL, panel);
  NACRE_SCOPED double *laplacian = shell_alloc_panel(modes);
  double field = r * nacre_panel_dot(panel, modes, t, t), current = 0;
  for (int j = 0; j < modes; j++)
    for (int k = j; k < modes; k++) {
      const double both_ways = (j == k ? 1 : 2) * stiffness(l, j, k) / r;
      const double lowering = (stiffness(l, k, k) * shell_core_edge(l, j) / shell_core_edge(l, k) -
                               stiffness(l, j, k)) /
                              (r * r);
      field += both_ways * nacre_panel_dot(panel, 1, p + j * width, p + k * width);
      current += both_ways * nacre_panel_dot(panel, 1, t + j * width, t + k * width);
      for (int at = 0; at < width; at++)
        laplacian[j * width + at] += lowering * p[k * width + at];
    }
  current += r * nacre_panel_dot(panel, modes, laplacian, laplacian);
  return (CoreIntegrals){L * field / 2, L * magnetic->core_diffusivity * current};
}

// Each mode counts by its own gradient, or a smooth field within would hide a skin.
double shell_core_square(const Shell *s, const Magnetic *magnetic, const NacrePanel *panel,
                         int first) {
  const int l = panel->l;
  const double r = s->physics->radius[INNER], L = l * (l + 1.0);
  double sum = 0;
  for (int part = POLOIDAL; part <= TOROIDAL; part++)
    for (int n = first; n < magnetic->core_modes; n++) {
      const double *row =
          shell_core_rows(s, magnetic, s->on_walls, part, panel) + (ptrdiff_t)n * panel->width;
      sum += (part == POLOIDAL ? 1 / r : r / stiffness(l, 0, 0)) * stiffness(l, n, n) *
             nacre_panel_dot(panel, 1, row, row);
    }
  return L * sum;
}

// The external field's P/r² for mode k of a panel.
static double complex external_potential(const double field[3], const NacrePanel *panel, int k) {
  return panel->l == 1 ? shell_uniform_potential(field, panel->m[k]) : 0;
}

// Collective. All the harmonics of r² B_r on the wall, which are L P. Released with free().
static double complex *gather_radial_field(const Shell *s, const Magnetic *magnetic, double time) {
  const NacreSphere *sphere = &s->layout.sphere;
  const double r = s->physics->radius[INNER];
  const size_t count = nacre_mode_index(sphere->symmetry, sphere->lmax + 2, 0);
  double complex *radial = nacre_alloc(count, sizeof *radial);
  double external[3];
  shell_external_field(magnetic, time, 0, external);
  FOR_PANELS(panel, s) {
    const double complex *p = (const void *)shell_on_wall(s, magnetic, POLOIDAL, INNER, panel);
    for (int k = 0; k < panel->modes; k++)
      radial[nacre_mode_index(sphere->symmetry, panel->l, panel->m[k])] =
          panel->l * (panel->l + 1.0) * (p[k] + r * r * external_potential(external, panel, k));
  }
  MPI_Allreduce(MPI_IN_PLACE, radial, nacre_int(2 * (int64_t)count), MPI_DOUBLE, MPI_SUM,
                s->run->comm);
  return radial;
}

// A harmonic of ∇₁·(f sin θ θ̂), from those of f at the neighbouring degrees.
static double complex southward_divergence(const Shell *s, const double complex *f, int l, int m) {
  const int symmetry = s->layout.sphere.symmetry;
  const double complex below = l > m ? f[nacre_mode_index(symmetry, l - 1, m)] : 0;
  return (l + 1) * nacre_harmonic_coupling(l, m) * below -
         l * nacre_harmonic_coupling(l + 1, m) * f[nacre_mode_index(symmetry, l + 1, m)];
}

// The stress is B_r B_φ, and r sin θ B_φ is ∂P'/∂φ - sin θ ∂T/∂θ.
double shell_core_torque(const Shell *s, const Magnetic *magnetic, double time) {
  const double r = s->physics->radius[INNER];
  NACRE_SCOPED double complex *radial = gather_radial_field(s, magnetic, time);
  NACRE_SCOPED double *derivative = shell_alloc_panel(1);
  NacreMatrix at_wall = s->operators.of[magnetic->variable].order[1];
  double external[3], sum = 0;
  at_wall.rows = 1;
  shell_external_field(magnetic, time, 0, external);
  FOR_PANELS(panel, s) {
    const double complex *t = (const void *)shell_on_wall(s, magnetic, TOROIDAL, INNER, panel);
    nacre_matrix_apply(at_wall, panel->width, shell_column(s, magnetic->variable, panel),
                       derivative);
    for (int k = 0, l = panel->l; k < panel->modes; k++) {
      const int m = panel->m[k];
      const double complex dp =
          ((const double complex *)derivative)[k] + 2 * r * external_potential(external, panel, k);
      const double complex own = radial[nacre_mode_index(s->layout.sphere.symmetry, l, m)];
      sum += (m ? 2 : 1) *
             creal(conj(own) * I * m * dp + conj(southward_divergence(s, radial, l, m)) * t[k]);
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, s->run->comm);
  return 4 * M_PI * magnetic->lorentz * sum;
}

// Collective.
static double core_spin(const Shell *s) {
  double spin = 0;
  FOR_PANELS(panel, s)
    if (shell_find_mode(panel, 1, 0) >= 0)
      spin = shell_wall_rate(s, panel, INNER);
  MPI_Allreduce(MPI_IN_PLACE, &spin, 1, MPI_DOUBLE, MPI_SUM, s->run->comm);
  return spin;
}

// ∂b/∂t gains -ω ∂(b + B₀)/∂φ, and B₀ is all in the first mode.
static void carry_field(const Shell *s, const Magnetic *magnetic, double time, double spin,
                        double *rates) {
  const double first_mode = pow(s->physics->radius[INNER], 2) / shell_core_edge(1, 0);
  double external[3];
  shell_external_field(magnetic, time, 0, external);
  FOR_PANELS(panel, s)
    for (int part = POLOIDAL; part <= TOROIDAL && spin != 0; part++) {
      const double complex *c = (void *)shell_core_rows(s, magnetic, s->on_walls, part, panel);
      double complex *rate = (void *)shell_core_rows(s, magnetic, rates, part, panel);
      for (int k = 0; k < panel->modes; k++) {
        const double complex turning = -I * panel->m[k] * spin;
        for (int n = 0; n < magnetic->core_modes; n++)
          rate[n * panel->width / 2 + k] += turning * c[n * panel->width / 2 + k];
        if (part == POLOIDAL)
          rate[k] += turning * first_mode * external_potential(external, panel, k);
      }
    }
}

// The tangential electric field is continuous, and so is η T' + ∇₁·(re)/L for the emf e. Where the
// fluid slips, the core gains the difference between the fluid's e and its own, ω r sin θ B_r θ̂.
static void add_slip(const Shell *s, const Magnetic *magnetic, double time, double spin,
                     double *rates) {
  const double r = s->physics->radius[INNER];
  NACRE_SCOPED double complex *radial = gather_radial_field(s, magnetic, time);
  NACRE_SCOPED double complex *fluid = (void *)shell_alloc_panel(1);
  NacreMatrix to_wall = nacre_matrix_inner_columns(s->operators.to_walls);
  to_wall.rows = 1;
  FOR_PANELS(panel, s) {
    const int l = panel->l;
    if (l == 0)
      continue;
    double *const *emf =
        shell_grid_vector(s, panel, magnetic->field, shell_spare_profiles(s, 1)->value);
    nacre_matrix_apply(to_wall, panel->width, emf[RETURN_DIVERGENCE], (double *)fluid);
    double complex *rate = (void *)shell_core_rows(s, magnetic, rates, TOROIDAL, panel);
    for (int k = 0; k < panel->modes; k++) {
      const double complex jump = fluid[k] - spin * southward_divergence(s, radial, l, panel->m[k]);
      for (int n = 0; n < magnetic->core_modes; n++)
        rate[n * panel->width / 2 + k] += shell_core_edge(l, n) / (r * l * (l + 1)) * jump;
    }
  }
}

void shell_turn_core(const void *data, const Shell *s, double time, double *rates) {
  const Magnetic *magnetic = data;
  const int row = shell_spin_unknown(s->physics, INNER);
  const double spin = core_spin(s);
  carry_field(s, magnetic, time, spin, rates);
  if (!s->physics->no_slip[INNER])
    add_slip(s, magnetic, time, spin, rates);
  if (row < 0 || magnetic->kinematic)
    return;
  const double rate = shell_spin_gain(s->physics, INNER) * shell_core_torque(s, magnetic, time);
  FOR_PANELS(panel, s)
    if (shell_find_mode(panel, 1, 0) >= 0)
      shell_rows(s, rates, s->physics->wall_unknowns, panel)[(ptrdiff_t)row * panel->width] += rate;
}
