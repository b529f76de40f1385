#include "models/shell/linear/mode.h"

#include "models/shell/equations.h"
#include "nacre/team.h"

#include <math.h>
#include <stdlib.h>

static size_t mode_size(Sector sector) {
  return (size_t)PROFILES * (sector.lmax - sector.m + 1) * sector.nr;
}

double complex *shell_mode_profile(const Mode *mode, int profile, int l) {
  const Sector *sector = &mode->sector;
  return mode->profiles +
         ((size_t)profile * (sector->lmax - sector->m + 1) + (l - sector->m)) * sector->nr;
}

// Adds weight × matrix × in to out, whose numbers lie `stride` apart.
static void add_product(NacreMatrix matrix, double weight, const double complex *in,
                        double complex *out, ptrdiff_t stride) {
  for (int i = 0; i < matrix.rows; i++)
    for (int j = 0; j < matrix.columns; j++)
      out[i * stride] += weight * nacre_matrix_row(matrix, i)[j] * in[j];
}

// The mean square of the real field that a coefficient stands for.
static double mean_square(int m, double complex coefficient) {
  return m ? pow(cabs(coefficient), 2) / 2 : pow(creal(coefficient), 2);
}

// Of the speed and then of the scalars, once the mode is multiplied by `phase`.
static void measure(const Spectrum *spectrum, const Mode *mode, double complex phase,
                    double rms[2]) {
  const NacreRadial *radial = &spectrum->operators.radial;
  double sums[2] = {0};
  for (int p = 0; p < PROFILES; p++)
    for (int l = mode->sector.m; l <= mode->sector.lmax; l++)
      for (int i = 0; i < radial->nr; i++) {
        const double L = l * (l + 1.0), r2 = radial->r[i] * radial->r[i];
        const bool scalar = p >= SCALARS && p != POLOIDAL_SLOPE;
        const double weight = scalar ? r2 : p == POLOIDAL ? L * L / r2 : L;
        sums[scalar] += radial->weight[i] * weight *
                        mean_square(mode->sector.m, phase * shell_mode_profile(mode, p, l)[i]);
      }
  for (int k = 0; k < 2; k++)
    rms[k] = sqrt(sums[k] / shell_volume(&spectrum->physics));
}

// The phase that makes the largest coefficient of some profiles real and positive.
static double complex phase_of(const Mode *mode, int first, int end) {
  double complex largest = 0;
  for (const double complex *at = shell_mode_profile(mode, first, mode->sector.m);
       at < shell_mode_profile(mode, end, mode->sector.m); at++)
    largest = cabs(*at) > cabs(largest) ? *at : largest;
  return cexp(-I * carg(largest));
}

static void normalise(const Spectrum *spectrum, Mode *mode) {
  const double complex phases[] = {phase_of(mode, POLOIDAL, SCALARS),
                                   phase_of(mode, SCALARS, MAX_FIELDS)};
  double rms[2][2];
  for (int k = 0; k < 2; k++)
    measure(spectrum, mode, phases[k], rms[k]);
  const bool scalars = rms[1][1] > 1e-9 * rms[0][0];
  for (size_t k = 0; k < mode_size(mode->sector); k++)
    mode->profiles[k] *= phases[scalars] / rms[scalars][scalars];
}

Mode shell_mode_nearest(Spectrum *spectrum, double complex guess) {
  const Chain *chain = &spectrum->chain;
  double complex *vector = nacre_alloc(shell_chain_size(chain) / 2, sizeof *vector);
  Mode mode = {spectrum->sector, shell_spectrum_nearest(spectrum, guess, vector),
               nacre_alloc(mode_size(spectrum->sector), sizeof *mode.profiles)};
  for (ptrdiff_t k = 0; k < chain->count; k++) {
    const Link link = chain->links[k];
    add_product(nacre_matrix_inner_columns(spectrum->operators.value[link.field]), chain->unit[k],
                vector + k * chain->blocks.stride, shell_mode_profile(&mode, link.field, link.l),
                1);
    if (link.field == POLOIDAL)
      add_product(nacre_matrix_inner_columns(spectrum->operators.slope[POLOIDAL]), chain->unit[k],
                  vector + k * chain->blocks.stride,
                  shell_mode_profile(&mode, POLOIDAL_SLOPE, link.l), 1);
  }
  normalise(spectrum, &mode);
  free(vector);
  return mode;
}

void shell_share_mode(Mode *mode, MPI_Comm comm) {
  int rank = nacre_rank(comm);
  MPI_Bcast(mode, sizeof *mode, MPI_BYTE, 0, comm);
  if (rank > 0)
    mode->profiles = nacre_alloc(mode_size(mode->sector), sizeof *mode->profiles);
  MPI_Bcast(mode->profiles, nacre_int(2 * (int64_t)mode_size(mode->sector)), MPI_DOUBLE, 0, comm);
}

// `column` is the mode's place in one field of a panel.
static void add_profile(const Shell *s, const NacrePanel *panel, int field, NacreMatrix to_grid,
                        double weight, const double complex *profile, double complex *column) {
  const int n = s->layout.rows, stride = panel->width / 2;
  NacreMatrix mass = nacre_matrix_create(n, n + 2), diffusion = nacre_matrix_create(n, n + 2);
  double complex *values = nacre_alloc(n, sizeof *values);
  shell_linear_terms(&s->physics, &s->operators, field, panel->l, mass, diffusion);
  add_product(to_grid, weight, profile, values, 1);
  add_product(nacre_matrix_inner_columns(mass), 1, values, column + stride, stride);
  free(values);
  free(mass.entry);
  free(diffusion.entry);
}

void shell_add_mode(Shell *s, const Mode *mode, double amplitude) {
  const int m = mode->sector.m;
  NacreRadial radial =
      nacre_radial_create(mode->sector.nr, s->physics.radius[INNER], s->physics.radius[OUTER]);
  NacreMatrix to_grid = nacre_radial_derivative(&radial, &nacre_walls_value, 0, s->layout.rows,
                                                s->operators.radial.r + 1);
  for (size_t k = 0; m == 0 && k < mode_size(mode->sector); k++)
    mode->profiles[k] = creal(mode->profiles[k]);
  FOR_PANELS(panel, s)
    for (int k = 0; k < panel->modes && panel->l <= mode->sector.lmax; k++)
      for (int f = 0; f < s->operators.fields && panel->m[k] == m; f++)
        add_profile(s, panel, f, to_grid, m ? amplitude / 2 : amplitude,
                    shell_mode_profile(mode, f, panel->l),
                    (double complex *)(s->state[f] + panel->offset) + k);
  free(to_grid.entry);
  nacre_radial_destroy(&radial);
}

double shell_angular_frequency(const Physics *physics, int m, double complex value) {
  if (fabs(cimag(value)) < 1e-9 * (shell_viscous_rate(physics, m) + fabs(creal(value))))
    return 0;
  // Otherwise nothing tells east from west, and waves come in pairs.
  return m && physics->rotation > 0 ? -cimag(value) : fabs(cimag(value));
}

double shell_frequency(const Physics *physics, int m, double complex value) {
  const double angular = shell_angular_frequency(physics, m, value);
  return angular == 0 ? 0 : physics->rotation > 0 ? angular / physics->rotation : NAN;
}
