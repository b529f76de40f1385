// The field of the shell's own currents, as it is seen from outside: B = -∇V, with
//
//   V = a Σ (a/r)^(l+1) (g cos mφ + h sin mφ) P_l^m(cos θ)
//
// where P_l^m is Schmidt semi-normalised, and a is the surface's radius.
#pragma once

#include "models/shell/magnetic/magnetic.h"

// Coefficients and maps are in nT for an ocean: the factor to that, or 1, and the units' name.
double shell_gauss_unit(const Magnetic *magnetic);
const char *shell_gauss_units(const Magnetic *magnetic, const Physics *physics);

// From the poloidal potential's harmonic on the outer wall to g - ih, in the field's own unit.
double shell_gauss_factor(const Magnetic *magnetic, const Physics *physics, int l, int m);

// Series and results have the coefficients up to this degree, as g - ih by degree and order.
enum { LOW_DEGREE = 3 };
typedef double complex LowGauss[LOW_DEGREE + 1][LOW_DEGREE + 1];

// Hooks. The mean's coefficients and maps come from the average of one map, B_r on the outer wall.
void shell_snapshot_gauss(const void *data, Shell *s, NacreFile *file);
void shell_fill_radial_map(const void *data, const Shell *s, const NacrePanel *panel, double *rows);
void shell_finish_gauss(const void *data, Shell *s, NacreFile *file);
#define SHELL_RADIAL_MAP "radial_field_outer"
