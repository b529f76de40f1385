// The given forces and sources, as harmonics.
#pragma once

#include "models/shell/shell.h"

typedef struct Sources Sources;

// Collective. One that is not finite refuses the case.
Sources *shell_sources_create(const Shell *s);
void shell_sources_destroy(Sources *sources);

// The most fields' worth of memory that they take.
int shell_source_fields(const Physics *physics);

// The size of a source's largest value.
double shell_source_size(const Shell *s, int source);

// Adds one source at `time` to the rates of change of its field's variables.
void shell_add_source(const Shell *s, const NacrePanel *panel, int source, double time,
                      double *const *tendency);

// An oscillating force goes with viscosity into the solves, since on a no-slip wall the two cancel.
// Taken explicitly, it would leave an error of some per cent in the wall's stress.
static inline bool shell_is_implicit_source(const NacreSource *source) {
  return source->field == VELOCITY && source->angular_frequency != 0;
}

// Adds weight × those forces at `time` to the interior of one variable.
void shell_add_implicit_sources(const Shell *s, const NacrePanel *panel, int variable, double time,
                                double weight, double *sum);
