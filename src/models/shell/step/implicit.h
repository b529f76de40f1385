// The matrices of a time step, for each of the rank's degrees.
#pragma once

#include "models/shell/shell.h"

typedef struct Implicit Implicit;

Implicit *shell_implicit_create(const Shell *s);
void shell_implicit_destroy(Implicit *implicit);
double shell_implicit_memory(const NacreLayout *layout, int variables, int radial_rank);

// Prepares the solves of variables from `first` on, for x - weight × (implicit terms)(x) = y.
void shell_implicit_factor(const Shell *s, int first, double weight);

// From a column y, whose wall rows are the data of x, to the interior of x.
NacreMatrix shell_solve_matrix(const Shell *s, const NacrePanel *panel, int variable);

// From a column of Y, whose wall rows are W there, to the interior of W.
NacreMatrix shell_potential_matrix(const Shell *s, const NacrePanel *panel);

// Everything that a panel's degree has here, for fetching ahead.
NacreSpan shell_implicit_span(const Shell *s, const NacrePanel *panel);

// A panel of the state's variable on the whole grid, walls included, as nr rows. For one that is
// stepped as Y, it is the potential. `ahead` may be NULL.
void shell_profile(const Shell *s, const NacrePanel *panel, int variable, double *profile,
                   NacreLookahead *ahead);

// Sets and returns the interior of Y = -ΔP, from such a profile of P.
double *shell_vorticity_of(const Shell *s, const NacrePanel *panel, const double *profile,
                           double *y, NacreLookahead *ahead);

// Adds a function to a panel of the state, given as a column. For Y, the function is its potential.
void shell_add_profile(const Shell *s, const NacrePanel *panel, int variable, const double *column);
