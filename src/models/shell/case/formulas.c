#include "models/shell/case/formulas.h"

#include "nacre/text.h"

#include <math.h>

enum { SAMPLES = 1024 };

typedef struct {
  double r, theta, phi;
} Point;

// Points that spread evenly through the volume, or over the formula's wall. Some are on the walls,
// and none on the axis, which the grid avoids too.
static Point sample(const double radius[2], int wall, int k) {
  const double depth = wall >= 0 ? wall : k % 33 / 32.0, turns = k * (M_SQRT2 - 1);
  return (Point){depth == 1 ? radius[OUTER] : radius[INNER] + depth,
                 acos(1 - (2.0 * k + 1) / SAMPLES), 2 * M_PI * (turns - floor(turns))};
}

static double value_at(const Formula *formula, Point p) {
  return formula ? shell_formula_at(formula, p.r, p.theta, p.phi) : 0;
}

double shell_formula_range(const Formula *formula) {
  double lowest = INFINITY, highest = -INFINITY;
  for (int k = 0; k < SAMPLES && formula; k++) {
    const double value = value_at(formula, sample(formula->radius, formula->wall, k));
    lowest = fmin(lowest, value);
    highest = fmax(highest, value);
  }
  return formula ? highest - lowest : 0;
}

static void check_formula(NacreCase *c, const Formula *formula) {
  const int symmetry = (int)nacre_case_number_or(c, "grid.symmetry", 1);
  double largest = 0, mismatch = 0;
  for (int k = 0; k < SAMPLES; k++) {
    Point p = sample(formula->radius, formula->wall, k);
    const double value = value_at(formula, p);
    const bool signed_well =
        formula->sign == ANY_SIGN || value > 0 || (formula->sign == NOT_NEGATIVE && value == 0);
    if (!isfinite(value) || !signed_well) {
      NACRE_SCOPED char *place = nacre_format("r = %.6g", p.r);
      if (!shell_formula_is_spherical(formula))
        nacre_append(&place, ", theta = %.3g, phi = %.3g", p.theta, p.phi);
      nacre_case_refuse(c, formula->key, "must be %s everywhere, but is %g at %s",
                        !isfinite(value)                 ? "finite"
                        : formula->sign == ONLY_POSITIVE ? "positive"
                                                         : "at least 0",
                        isnan(value) ? NAN : value, place);
      return;
    }
    p.phi = fmod(p.phi + 2 * M_PI / symmetry, 2 * M_PI);
    largest = fmax(largest, fabs(value));
    mismatch = fmax(mismatch, fabs(value_at(formula, p) - value));
  }
  if (mismatch > 1e-6 * largest)
    nacre_case_refuse(c, formula->key,
                      "does not repeat in longitude as grid.symmetry = %d requires: lower that",
                      symmetry);
}

// The three terms of r sin θ ∇·v, by central differences.
static void divergence_terms(const VectorFormula *v, const double radius[2], Point p,
                             double terms[3]) {
  const double step = 1e-5, dr = shell_radial_step(radius, p.r);
  for (int c = 0; c < 3; c++)
    terms[c] = 0;
  for (int side = -1; side <= 1; side += 2) {
    const double r = p.r + side * dr, theta = p.theta + side * step;
    terms[0] += side * r * r * value_at(v->component[0], (Point){r, p.theta, p.phi}) *
                sin(p.theta) / (2 * dr * p.r);
    terms[1] +=
        side * sin(theta) * value_at(v->component[1], (Point){p.r, theta, p.phi}) / (2 * step);
    terms[2] +=
        side * value_at(v->component[2], (Point){p.r, p.theta, p.phi + side * step}) / (2 * step);
  }
}

// Numbers typed to four digits pass.
static void check_solenoidal(NacreCase *c, const Physics *physics, int f) {
  const Field *field = &physics->fields[f];
  const VectorFormula *v = field->initial_vector;
  double divergence = 0, scale = 0, through_walls = 0, size = 0, net[2] = {0};
  for (int k = 0; k < SAMPLES; k++) {
    const Point p = sample(physics->radius, -1, k);
    double terms[3] = {0};
    if (p.r > physics->radius[INNER] && p.r < physics->radius[OUTER])
      divergence_terms(v, physics->radius, p, terms);
    else
      through_walls = fmax(through_walls, fabs(value_at(v->component[0], p)));
    divergence = fmax(divergence, fabs(terms[0] + terms[1] + terms[2]));
    for (int j = 0; j < 3; j++) {
      scale = fmax(scale, fabs(terms[j]));
      size = fmax(size, fabs(value_at(v->component[j], p)));
    }
  }
  for (int w = INNER; w <= OUTER && v->component[0]; w++)
    net[w] = shell_formula_mean(v->component[0], physics->radius[w]);
  const char *key = (v->component[0]   ? v->component[0]
                     : v->component[1] ? v->component[1]
                                       : v->component[2])
                        ->key;
  if (divergence > 1e-3 * fmax(scale, size))
    nacre_case_refuse(c, key,
                      "%s is not solenoidal: its divergence reaches %.2g of its largest term",
                      field->initial_key, divergence / scale);
  else if (f == VELOCITY && through_walls > 1e-3 * size)
    nacre_case_refuse(c, key, "must be 0 on both walls, but reaches %.3g there", through_walls);
  else if (fabs(net[INNER]) + fabs(net[OUTER]) > 1e-3 * size)
    nacre_case_refuse(c, key, "has a net flux through each sphere, as only a monopole could");
}

void shell_check_formulas(NacreCase *c, const Physics *physics) {
  for (int k = 0; k < physics->formula_count; k++)
    if (physics->formulas[k]->key)
      check_formula(c, physics->formulas[k]);
  for (int f = 0; f < physics->field_count && !nacre_case_refused(c); f++)
    if (physics->fields[f].initial_vector)
      check_solenoidal(c, physics, f);
}

// Along a great circle, a harmonic of degree l has no wavenumber above l. So this is the wavenumber
// that holds nearly all of the formula's variance along a few of them.
static int degree_of(const Formula *formula) {
  enum { CIRCLES = 6 };
  NACRE_SCOPED double(*values)[SAMPLES] = nacre_alloc(CIRCLES, sizeof *values);
  double variance = 0, largest = 0;
  for (int j = 0; j < CIRCLES; j++) {
    const double tilt = 0.1 + 0.27 * j, node = 2.4 * j;
    Point p = {formula->wall >= 0 ? formula->radius[formula->wall]
                                  : formula->radius[INNER] + (j + 1.3) / (CIRCLES + 2)};
    double mean = 0;
    for (int k = 0; k < SAMPLES; k++) {
      const double along = 2 * M_PI * k / SAMPLES;
      p.theta = acos(sin(along) * sin(tilt));
      p.phi = fmod(node + atan2(sin(along) * cos(tilt), cos(along)) + 2 * M_PI, 2 * M_PI);
      values[j][k] = value_at(formula, p);
      mean += values[j][k] / SAMPLES;
      largest = fmax(largest, fabs(values[j][k]));
    }
    for (int k = 0; k < SAMPLES; k++)
      variance += pow(values[j][k] - mean, 2) / SAMPLES;
  }
  int degree = 0;
  for (double held = 1e-12 * largest * largest; held < 0.9 * variance && degree < SAMPLES / 2;) {
    const double complex turn = cexp(2 * M_PI * I * ++degree / SAMPLES);
    for (int j = 0; j < CIRCLES; j++) {
      double complex sum = 0;
      for (int k = 0; k < SAMPLES; k++)
        sum = sum * turn + values[j][k];
      held += 2 * pow(cabs(sum) / SAMPLES, 2);
    }
  }
  return degree;
}

int shell_check_formula_degrees(NacreCase *c, const Physics *physics) {
  int highest = 0;
  for (int k = 0; k < physics->formula_count; k++) {
    const Formula *formula = physics->formulas[k];
    // A vector's horizontal components jump at the poles, which makes their spectra look wider.
    const int degree = shell_formula_is_spherical(formula) ? 0 : degree_of(formula);
    if (degree > nacre_case_number_or(c, "grid.lmax", INFINITY) + formula->is_horizontal * 8)
      nacre_case_refuse(c, formula->key,
                        "the grid cannot hold so fine a pattern: raise grid.lmax well above %d",
                        degree);
    highest = degree > highest ? degree : highest;
  }
  return highest;
}
