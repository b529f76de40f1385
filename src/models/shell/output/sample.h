// The harmonics that output is made from: those of the present state, or of a time mean.
#pragma once

#include "models/shell/diagnostics/profiles.h"
#include "models/shell/output/quantities.h"

typedef struct {
  Shell *shell;
  double *derived[DERIVED_SCALARS]; // As a variable is, but with values on the walls. Or NULL.
} Sample;

// Collective. Makes sure that a sample of the present state has a variable, or all of those that a
// selection needs. It may borrow the transform.
void shell_sample_variable(Sample *sample, int variable);
void shell_sample_selection(Sample *sample, const Selection *selection);

// Releases the derived scalars, once the state has changed.
void shell_sample_forget(Sample *sample);

// A panel's nr rows of a column. `profiles` must be that panel's.
const double *shell_sample_column(const Sample *sample, const NacrePanel *panel,
                                  const Profiles *profiles, Column column);

// Collective. Puts the selection's columns in the transform, which has no room for all radii at
// once, and calls `run` each time that it holds `rows` of them.
typedef void RadiiSent(void *context, NacreTransform *transform, int first_radius, int rows);
void shell_send_sample(const Sample *sample, const Selection *selection, RadiiSent *run,
                       void *context);
