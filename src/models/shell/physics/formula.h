// Formulas of position in the shell.
#pragma once

#include "nacre/shell.h"

typedef NacrePhysics Physics;

// For a key's `variables`.
#define OF_RADIUS "r x r_inner r_outer"
#define OF_POSITION OF_RADIUS " theta phi"

typedef struct {
  const char *key; // NULL if it is Nacre's own.
  NacreFormula *parsed;
  const char *text; // Empty for a plain number.
  double radius[2];
  int wall;           // The one on which it is used, or -1 for the volume.
  bool is_horizontal; // A vector's component along θ or φ.
  enum { ANY_SIGN, NOT_NEGATIVE, ONLY_POSITIVE } sign; // That it must have everywhere.
} Formula;

// What a key holds, a number included, or NULL if it has no value. It lives as long as the physics,
// and case/check.c sees that it is finite and has the grid's symmetry.
Formula *shell_formula(Physics *physics, const NacreCase *c, const char *key, ...) NACRE_PRINTF(3);
Formula *shell_own_formula(Physics *physics, const char *text);

double shell_formula_at(const Formula *formula, double r, double theta, double phi);
double shell_formula_at_radius(const Formula *formula, double r);
double shell_formula_derivative(const Formula *formula, double r);
bool shell_formula_is_spherical(const Formula *formula);

// A vector of formulas under KEY.r, KEY.theta and KEY.phi. One that is left out is NULL, for 0.
typedef struct {
  Formula *component[3];
} VectorFormula;

// NULL if the case has none of the three.
VectorFormula *shell_vector_formula(Physics *physics, const NacreCase *c, const char *key);

// NacreFunctions, for a Formula and a VectorFormula.
NacreFunction shell_formula_function, shell_vector_function;

// A scalar function's mean over the sphere of radius r.
double shell_sphere_mean(NacreFunction *function, const void *data, double r);

// The same for a formula. The process remembers it, since a case is described many times over.
double shell_formula_mean(const Formula *formula, double r);

// A step for differences in radius that keeps r ± step within the shell, for r in its interior.
double shell_radial_step(const double radius[2], double r);
