// Collocation in s = ln r, where 1/r and r² are exponentials: few points then give every digit,
// however small the core.
#include "models/shell/physics/conduction.h"

#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

enum { POINTS = 33, POINTS_FOR_FORMULAS = 129 };

static NacreRadial logarithmic_grid(const Physics *physics, int points) {
  return nacre_radial_create(points, log(physics->radius[INNER]), log(physics->radius[OUTER]));
}

static bool is_steady_source(const Source *source, int field) {
  return source->shown.field == field && source->shown.angular_frequency == 0;
}

static double mean_source(const Physics *physics, int field, double r) {
  double sum = 0;
  for (const Source *s = physics->sources; s < physics->sources + physics->source_count; s++)
    if (is_steady_source(s, field)) {
      double mean;
      if (s->shown.spherical)
        s->shown.function(s->shown.data, r, 0, 0, &mean);
      else if (s->mean)
        mean = s->mean(s->shown.data, r);
      else
        mean = shell_sphere_mean(s->shown.function, s->shown.data, r);
      sum += mean * cos(s->shown.phase);
    }
  return sum;
}

// The field's coupling to itself.
static double feedback(const Physics *physics, int field, double r) {
  double sum = 0;
  for (int k = 0; k < physics->coupling_count; k++) {
    const NacreCoupling *coupling = &physics->couplings[k].shown;
    if (coupling->to == field && coupling->from == field && !coupling->linearisation)
      sum += coupling->coefficient(coupling->data, physics, 0, r);
  }
  return sum;
}

static int points_for(const Physics *physics, int field) {
  const Field *scalar = &physics->fields[field];
  bool uniform = !scalar->profile;
  const double middle = physics->radius[INNER] + 0.5, elsewhere = physics->radius[INNER] + 0.9;
  for (int k = 0; k < physics->source_count; k++)
    uniform &=
        physics->sources[k].shown.spherical || !is_steady_source(&physics->sources[k], field);
  uniform = uniform &&
            mean_source(physics, field, middle) == mean_source(physics, field, elsewhere) &&
            feedback(physics, field, middle) == 0;
  return uniform ? POINTS : POINTS_FOR_FORMULAS;
}

// The system is stored transposed, as nacre_matrix_divide wants it. Equation i gains weight × row.
static void add_row(NacreMatrix system, int i, double weight, const double *row) {
  for (int j = 0; j < system.rows; j++)
    nacre_matrix_row(system, j)[i] += weight * row[j];
}

// It solves for the departure from one wall's value, so that a uniform scalar is exactly so.
void shell_find_conduction(Physics *physics, int field) {
  Field *scalar = &physics->fields[field];
  const int n = points_for(physics, field), last = n - 1;
  NacreRadial s = logarithmic_grid(physics, n);
  NacreMatrix d1 = nacre_radial_derivative(&s, &nacre_walls_value, 1, n, s.r);
  NacreMatrix d2 = nacre_radial_derivative(&s, &nacre_walls_value, 2, n, s.r);
  NacreMatrix system = nacre_matrix_create(n, n), profile = nacre_matrix_create(1, n);
  const ScalarWall *wall = scalar->wall, *held = wall[INNER].value != 0 ? wall : wall + OUTER;
  const double level = held->value != 0 ? held->mean / held->value : 0;
  bool floats = held->value == 0; // Nothing fixes its level.

  for (int i = 1; i < last; i++) {
    const double r = exp(s.r[i]), own = feedback(physics, field, r);
    double weights[5] = {0};
    scalar->diffusion(scalar, 0, 0, r, weights);
    add_row(system, i, weights[2] / (r * r), nacre_matrix_row(d2, i));
    add_row(system, i, weights[1] / r - weights[2] / (r * r), nacre_matrix_row(d1, i));
    nacre_matrix_row(system, i)[i] += own;
    profile.entry[i] = -mean_source(physics, field, r) - own * level;
    floats &= own == 0;
  }
  const NacreWalls walls = scalar->walls(physics, scalar, 0);
  for (int w = INNER, i = 0; w <= OUTER - floats; w++, i = last) {
    const double *condition = walls.condition[w][0];
    add_row(system, i, condition[1] / physics->radius[w], nacre_matrix_row(d1, i));
    nacre_matrix_row(system, i)[i] += condition[0];
    profile.entry[i] = wall[w].mean - condition[0] * level;
  }
  for (int j = 0; j < n && floats; j++)
    nacre_matrix_row(system, j)[last] = s.weight[j] * exp(3 * s.r[j]);
  bool finite = true; // A formula that is not is refused later, by its name.
  for (int k = 0; k < n * n; k++)
    finite &= isfinite(system.entry[k]);
  for (int i = 0; i < n && finite; i++)
    finite = shell_diffusivity_profile(scalar, exp(s.r[i])) > 0;
  if (finite)
    nacre_matrix_divide(profile, system);

  NacreMatrix to_series = nacre_radial_coefficients(n);
  NACRE_SCOPED double *series = nacre_alloc(n, sizeof *series);
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      series[k] += nacre_matrix_row(to_series, k)[i] * profile.entry[i];
  series[0] += level;
  scalar->conduction = (Conduction){n, nacre_physics_keep(physics, series, n * sizeof *series)};
  double *scratch[] = {d1.entry, d2.entry, system.entry, profile.entry, to_series.entry};
  for (size_t k = 0; k < NACRE_COUNT(scratch); k++)
    free(scratch[k]);
  nacre_radial_destroy(&s);
}

// Clenshaw's recurrence, for the series and its derivative.
static double evaluate(const Physics *physics, int field, double r, bool derivative) {
  const Conduction *series = &physics->fields[field].conduction;
  const double span = log(physics->radius[OUTER] / physics->radius[INNER]);
  const double x = 2 * log(r / physics->radius[INNER]) / span - 1;
  double b[2] = {0}, db[2] = {0};
  for (int k = series->terms - 1; k > 0; k--) {
    const double next = series->coefficients[k] + 2 * x * b[0] - b[1];
    const double next_derivative = 2 * b[0] + 2 * x * db[0] - db[1];
    b[1] = b[0], b[0] = next, db[1] = db[0], db[0] = next_derivative;
  }
  return derivative ? (b[0] + x * db[0] - db[1]) * 2 / (span * r)
                    : series->coefficients[0] + x * b[0] - b[1];
}

double nacre_physics_conduction(const Physics *physics, int field, double r) {
  return evaluate(physics, field, r, false);
}

double shell_conduction_derivative(const Physics *physics, int field, double r) {
  return evaluate(physics, field, r, true);
}

double shell_conducted_flux(const Physics *physics, int field, int wall) {
  const double r = physics->radius[wall];
  return -shell_diffusivity_profile(&physics->fields[field], r) * evaluate(physics, field, r, true);
}

double shell_resistance(const Physics *physics, int field) {
  const Field *scalar = &physics->fields[field];
  if (!scalar->profile)
    return 1 / physics->radius[INNER] - 1 / physics->radius[OUTER];
  NacreRadial s = logarithmic_grid(physics, POINTS_FOR_FORMULAS);
  double sum = 0;
  for (int i = 0; i < s.nr; i++)
    sum += s.weight[i] / (exp(s.r[i]) * shell_diffusivity_profile(scalar, exp(s.r[i])));
  nacre_radial_destroy(&s);
  return sum;
}
