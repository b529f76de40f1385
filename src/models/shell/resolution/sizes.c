#include "models/shell/resolution/sizes.h"

#include "models/shell/case/formulas.h"
#include "models/shell/linear/questions.h"
#include "models/shell/terms/terms.h"
#include "nacre/text.h"

#include <math.h>

// The thinnest boundary layer, and the largest wavenumber that matters in the bulk.
typedef struct {
  double layer, wavenumber;
} Scales;

static double conducted_contrast(const Physics *physics, int field) {
  double lowest = INFINITY, highest = -INFINITY;
  for (int i = 0; i <= 8; i++) {
    const double value = nacre_physics_conduction(physics, field, physics->radius[INNER] + i / 8.0);
    lowest = fmin(lowest, value);
    highest = fmax(highest, value);
  }
  return highest - lowest;
}

// With a density maximum it changes sign, and may vanish at mid-depth.
static double mean_buoyancy(const Physics *physics, int field) {
  double sum = 0;
  for (int i = 0; i < 8; i++)
    sum += fabs(shell_buoyancy(physics, field, physics->radius[INNER] + (i + 0.5) / 8));
  return sum / 8;
}

// A force f drives a speed of about f/10 against viscosity, and of √f against inertia.
static double source_power(const Physics *physics, const NacreSource *source) {
  double size = 0;
  for (int k = 0; k < 64; k++) {
    double f[3];
    source->function(source->data, physics->radius[INNER] + (k % 8 + 0.5) / 8,
                     acos(1 - (k + 0.5) / 32), 2 * M_PI * fmod(k * M_SQRT2, 1), f);
    size += (f[0] * f[0] + f[1] * f[1] + f[2] * f[2]) / 64;
  }
  size = sqrt(size);
  return size * fmin(size / 10, sqrt(size));
}

// Of convection at its onset: cells as wide as the gap, or columns that rotation makes narrow.
static double column_wavenumber(const Physics *physics) {
  return fmax(M_PI, 0.7 * cbrt(physics->rotation));
}

// Heat transport follows the lesser of the rotating and the non-rotating law, with the latter's
// factor raised to suit stress-free walls. Its power sets the Kolmogorov and Batchelor scales.
static Scales estimate_scales(const Physics *physics, const double *stirring) {
  const double ekman = 1 / physics->rotation, *radius = physics->radius;
  double power = 0, least_diffusivity = 1, layer = 0.25;
  for (int f = 0; f < physics->field_count; f++) {
    const Field *field = &physics->fields[f];
    if (!field->advected)
      continue;
    const double rayleigh = mean_buoyancy(physics, f) / field->diffusivity *
                            (conducted_contrast(physics, f) + stirring[f]);
    const double nusselt =
        1 + fmin(0.12 * cbrt(rayleigh), 0.15 * pow(rayleigh, 1.5) * ekman * ekman);
    power += rayleigh * (nusselt - 1) * pow(field->diffusivity, 2);
    least_diffusivity = fmin(least_diffusivity, field->diffusivity);
    layer = fmin(layer, 0.5 / nusselt * sqrt(radius[INNER] / radius[OUTER]));
  }
  for (int k = 0; k < physics->source_count; k++)
    if (physics->sources[k].shown.field == VELOCITY)
      power += source_power(physics, &physics->sources[k].shown);
  for (int w = INNER; w <= OUTER; w++)
    if (physics->no_slip[w]) {
      const WallMotion motion = shell_wall_motion(physics, w);
      layer = fmin(layer, 2 / sqrt(physics->rotation + motion.angular_frequency / 2));
      layer = fmin(layer, 3 * pow(power, -0.25));
      power +=
          pow(motion.speed, 2) * sqrt(physics->rotation) / 4; // What a Stokes layer dissipates.
    }
  const double columns = 2.5 * column_wavenumber(physics);
  return (Scales){layer, fmax(columns, 0.7 * pow(power, 0.25) / sqrt(least_diffusivity))};
}

// Returns the sum of the list's amplitudes, and raises *degree to its highest.
static double check_harmonics(NacreCase *c, const char *list, int *degree) {
  const int symmetry = (int)nacre_case_integer(c, "grid.symmetry");
  double sum = 0;
  for (int k = 0; list && k < nacre_case_length(c, "%s", list); k++) {
    NACRE_SCOPED char *entry = nacre_format("%s[%d]", list, k);
    const int l = (int)nacre_case_integer(c, "%s.l", entry);
    const int m = (int)nacre_case_integer(c, "%s.m", entry);
    if (m > l)
      nacre_case_refuse(c, entry, "the order m cannot exceed the degree l");
    else if (m % symmetry)
      nacre_case_refuse(c, entry, "m must be a multiple of grid.symmetry, which is %d", symmetry);
    else if (l > nacre_case_number_or(c, "grid.lmax", INFINITY))
      nacre_case_refuse(c, entry, "the grid cannot hold this degree: raise grid.lmax to %d or more",
                        l);
    *degree = l > *degree ? l : *degree;
    sum += fabs(nacre_case_real(c, "%s.amplitude", entry));
  }
  return sum;
}

// Sets each field's contrast beyond that of conduction, and returns the highest degree in the case.
static int survey_case(NacreCase *c, const Physics *physics, double *stirring) {
  int degree = (int)fmax(shell_check_formula_degrees(c, physics),
                         nacre_case_number_or(c, "initial.eigenmode.m", 0));
  for (int k = 0; k < physics->wave_count; k++)
    degree = (int)nacre_most(degree, physics->waves[k].l);
  for (int f = 0; f < physics->field_count; f++) {
    const Field *field = &physics->fields[f];
    if (field->kind == SCALAR)
      stirring[f] = check_harmonics(c, field->initial_key, &degree) +
                    shell_formula_range(field->initial) + shell_formula_range(field->base);
  }
  for (const Pattern *p = physics->patterns; p < physics->patterns + physics->pattern_count; p++) {
    const double size = check_harmonics(c, p->key, &degree) + shell_formula_range(p->formula) / 2;
    if (p->field >= 0)
      stirring[p->field] += size;
  }
  return degree;
}

// Formulas and files are turned into harmonics once, so they need a generous grid at the start.
static bool has_shapes(const NacreCase *c, const Physics *physics) {
  bool found = nacre_case_has(c, "initial.file") || shell_starts_from_mode(c);
  for (const Field *f = physics->fields; f < physics->fields + physics->field_count; f++)
    found |= f->initial || f->base || f->initial_vector;
  for (int k = 0; k < physics->pattern_count; k++)
    found |= physics->patterns[k].formula || physics->patterns[k].map_key;
  return found;
}

int shell_round_size(int direction, double size) {
  const int walls = direction == IN_RADIUS ? 2 : 0;
  return walls + 4 * (int)fmin(ceil((size - walls) / 4), 1e8);
}

// The least must hold the first mode of convection, with its Ekman layers, and all that the case
// names. An order that a grid lacked could never be stirred again, so it keeps the symmetry's own.
// The expected sizes put five radii in the thinnest layer, where Chebyshev points have (2/π) nr √δ.
static void estimate(NacreCase *c, const Physics *given, double least[2], double expected[2]) {
  Physics physics = *given;
  NACRE_SCOPED double *stirring = nacre_alloc(physics.field_count, sizeof *stirring);
  const int degree = survey_case(c, &physics, stirring);
  if (nacre_case_has(c, "physics.rayleigh_over_critical")) {
    const double critical = shell_guess_rayleigh(&physics, THERMAL);
    physics.rayleigh[THERMAL] =
        nacre_case_real(c, "physics.rayleigh_over_critical") * (isinf(critical) ? 0 : critical);
  }
  const Scales scales = estimate_scales(&physics, stirring);
  const double outer = physics.radius[OUTER], columns = column_wavenumber(&physics);
  const double layers =
      physics.no_slip[INNER] || physics.no_slip[OUTER] ? 2 * pow(physics.rotation, 0.25) : 0;
  least[IN_RADIUS] = fmax(fmax(9 + columns, 2 + layers), 14);
  least[IN_DEGREE] = fmax(fmax(1.5 * columns * outer, 12), 2 * degree);
  for (int k = 0; k < physics.hook_count; k++)
    if (physics.hooks[k]->size_grid)
      physics.hooks[k]->size_grid(physics.hooks[k]->data, c, &physics, &least[IN_RADIUS],
                                  &least[IN_DEGREE]);
  expected[IN_RADIUS] = fmax(fmax(5 * M_PI_2 / sqrt(scales.layer), 0.5 * scales.wavenumber), 22);
  expected[IN_DEGREE] = fmax(scales.wavenumber * outer, 20);
  const double symmetry = (double)nacre_case_integer(c, "grid.symmetry");
  if (symmetry <= expected[IN_DEGREE])
    least[IN_DEGREE] = fmax(least[IN_DEGREE], fmin(1.5 * symmetry, expected[IN_DEGREE]));
}

GridSizes shell_grid_sizes(NacreCase *c, const Physics *physics) {
  const char *keys[] = {"grid.nr", "grid.lmax"}, *limits[] = {"grid.nr_max", "grid.lmax_max"};
  const int most[] = {MOST_NR, MOST_LMAX};
  double least[2], expected[2];
  estimate(c, physics, least, expected);
  GridSizes sizes = {0};
  for (int d = IN_RADIUS; d <= IN_DEGREE; d++) {
    const int given = (int)nacre_case_number_or(c, keys[d], 0);
    const int likely = shell_round_size(d, fmax(expected[d], least[d]));
    sizes.adapts[d] = !given;
    sizes.most.of[d] = given ? given : (int)nacre_case_number_or(c, limits[d], most[d]);
    sizes.least.of[d] = given ? given : shell_round_size(d, least[d]);
    sizes.expected.of[d] = given ? given : (int)nacre_least(likely, sizes.most.of[d]);
    sizes.first.of[d] = (has_shapes(c, physics) ? sizes.expected : sizes.least).of[d];
    if (given && nacre_case_has(c, "%s", limits[d]))
      nacre_case_refuse(c, limits[d], "has no effect beside %s, which fixes the size: remove one",
                        keys[d]);
    else if (!given && likely > most[d])
      nacre_case_refuse(c, NULL,
                        "this physics would need %s = %d, past the limit of %d: lower the Rayleigh "
                        "number or raise the Ekman number",
                        keys[d], likely, most[d]);
    else if (sizes.least.of[d] > sizes.most.of[d])
      nacre_case_refuse(c, limits[d], "is too low: this case needs at least %d", sizes.least.of[d]);
  }
  return sizes;
}

// The factors span what flows from onset to turbulent oceans were found to need.
GridSize shell_likely_size(const GridSizes *sizes, bool largest) {
  static const double factors[2][2] = {[IN_RADIUS] = {0.3, 1.5}, [IN_DEGREE] = {0.5, 2.2}};
  GridSize size;
  for (int d = IN_RADIUS; d <= IN_DEGREE; d++) {
    const int likely = shell_round_size(d, factors[d][largest] * sizes->expected.of[d]);
    size.of[d] = (int)fmin(fmax(likely, sizes->least.of[d]), sizes->most.of[d]);
  }
  return size;
}
