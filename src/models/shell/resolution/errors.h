// What a grid fails to resolve, from the spectra of its fields.
#pragma once

#include "models/shell/diagnostics/measure.h"

// A run is resolved while each estimated error is at most this share of its main averages.
#define SHELL_TOLERANCE_OF_AVERAGES 0.02

// On rank 0, from details as shell_measure gives them, or their time averages. Estimates the
// relative error of the Nusselt and Reynolds numbers that comes from one direction, if its size
// were `size`. That is at most the present one.
double shell_truncation_error(const Shell *s, const double *const *details, int direction,
                              int size);

// Likewise: the largest of the last twentieth of a field's spectrum, over its peak.
double shell_tail_height(const Shell *s, const double *const *details, int direction, int field,
                         int size);

// Collective. The details of the present state, released with shell_free_details.
const Totals *shell_present_details(const Shell *s, double ***details);
void shell_free_details(double **details);

// A field whose mean squared gradient is far below this holds only round-off.
double shell_faintest_gradient(const Shell *s, int field, double kinetic_energy);
