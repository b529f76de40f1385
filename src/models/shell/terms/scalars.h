// Temperature and composition share all their code, and differ in these names.
#pragma once

#include "models/shell/terms/terms.h"

typedef struct {
  const char *field, *units;
  const char *rayleigh, *prandtl, *profile, *source; // Keys in `physics`.
  const char *flux, *pattern;                        // Keys of a wall.
  const char *nusselt;
} ScalarNames;

// By THERMAL and COMPOSITIONAL. Their fields are TEMPERATURE and the one after it.
extern const ScalarNames shell_scalar_names[2];
