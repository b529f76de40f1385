// What carries heat, and each other advected scalar, across a latitude.
#pragma once

#include "models/shell/shell.h"

int shell_transport_quantities(const Physics *physics);

// Both are collective. A sample takes the fluxes from the pass that the next step needs anyway.
void shell_sample_transport(const Shell *s, double *zonal);
void shell_write_transport(const Shell *s, const double *const *means, NacreFile *file);
