#include "models/shell/physics/physics.h"

#include "nacre/text.h"
#include "sphere/harmonics.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

static Formula *keep(Physics *physics, const char *key, const char *text, NacreFormula *parsed) {
  const Formula formula = {key,
                           parsed,
                           shell_keep_text(physics, "%s", text),
                           {physics->radius[INNER], physics->radius[OUTER]},
                           -1};
  return NACRE_APPEND(physics->formulas, physics->formula_count) =
             nacre_physics_keep(physics, &formula, sizeof formula);
}

Formula *shell_formula(Physics *physics, const NacreCase *c, const char *key, ...) {
  NACRE_SCOPED char *name = NACRE_FORMAT_ARGUMENTS(key);
  if (!nacre_case_has(c, "%s", name))
    return NULL;
  const char *text = nacre_case_is_formula(c, "%s", name) ? nacre_case_text(c, "%s", name) : "";
  return keep(physics, shell_keep_text(physics, "%s", name), text,
              nacre_case_formula(c, "%s", name));
}

Formula *shell_own_formula(Physics *physics, const char *text) {
  NACRE_SCOPED char *error = NULL;
  return keep(physics, NULL, text, nacre_formula_create(text, OF_RADIUS, &error));
}

double shell_formula_at(const Formula *formula, double r, double theta, double phi) {
  const double inner = formula->radius[INNER], outer = formula->radius[OUTER];
  const double x = fmin(fmax(2 * r - inner - outer, -1), 1); // Round-off must not spoil √(1 - x²).
  return nacre_formula_value(formula->parsed, (double[]){r, x, inner, outer, theta, phi});
}

double shell_formula_at_radius(const Formula *formula, double r) {
  return shell_formula_at(formula, r, 0, 0);
}

double shell_radial_step(const double radius[2], double r) {
  return fmin(1e-5 * fmin(r, 1), fmin(r - radius[INNER], radius[OUTER] - r) / 2);
}

double shell_formula_derivative(const Formula *formula, double r) {
  const double step = shell_radial_step(formula->radius, r);
  return (shell_formula_at_radius(formula, r + step) - shell_formula_at_radius(formula, r - step)) /
         (2 * step);
}

bool shell_formula_is_spherical(const Formula *formula) {
  return !nacre_formula_uses(formula->parsed, "theta phi");
}

VectorFormula *shell_vector_formula(Physics *physics, const NacreCase *c, const char *key) {
  const VectorFormula vector = {{shell_formula(physics, c, "%s.r", key),
                                 shell_formula(physics, c, "%s.theta", key),
                                 shell_formula(physics, c, "%s.phi", key)}};
  for (int k = 1; k < 3; k++)
    if (vector.component[k])
      vector.component[k]->is_horizontal = true;
  return vector.component[0] || vector.component[1] || vector.component[2]
             ? nacre_physics_keep(physics, &vector, sizeof vector)
             : NULL;
}

void shell_formula_function(const void *data, double r, double theta, double phi, double *value) {
  *value = shell_formula_at(data, r, theta, phi);
}

void shell_vector_function(const void *data, double r, double theta, double phi, double *value) {
  const VectorFormula *vector = data;
  for (int k = 0; k < 3; k++)
    value[k] = vector->component[k] ? shell_formula_at(vector->component[k], r, theta, phi) : 0;
}

// The longitudes are prime in number, so that no symmetry that people use makes them all alike.
double shell_sphere_mean(NacreFunction *function, const void *data, double r) {
  enum { RINGS = 24, LONGITUDES = 67 };
  NACRE_SCOPED NacreRing *rings = nacre_rings_create(RINGS);
  double mean = 0;
  for (int j = 0; j < 2 * RINGS; j++) {
    const NacreRing *ring = &rings[j / 2];
    const double theta = acos((double)(j % 2 ? -ring->cosine : ring->cosine));
    for (int k = 0; k < LONGITUDES; k++) {
      double value;
      function(data, r, theta, 2 * M_PI * k / LONGITUDES, &value);
      mean += ring->weight * value / LONGITUDES;
    }
  }
  return mean;
}

double shell_formula_mean(const Formula *formula, double r) {
  enum { MOST_REMEMBERED = 16384 };
  static json_t *known;
  if (shell_formula_is_spherical(formula))
    return shell_formula_at_radius(formula, r);
  if (!known || json_object_size(known) == MOST_REMEMBERED) {
    json_decref(known);
    known = json_object();
  }
  NACRE_SCOPED char *key = nacre_format("%a %a %s", formula->radius[INNER], r, formula->text);
  const json_t *remembered = json_object_get(known, key);
  if (remembered)
    return json_real_value(remembered);
  const double mean = shell_sphere_mean(shell_formula_function, formula, r);
  json_object_set_new(known, key, json_real(mean)); // It stores nothing that is not finite.
  return mean;
}
