// The time-averaged fields in mean.h5.
#pragma once

#include "models/shell/shell.h"

// Collective.
void shell_report_means(Shell *s, const double *const *means, NacreFile *file);

// In a term's `finish`: a panel's row of the averaged harmonics of the map that has this name.
void shell_mean_map(const Shell *s, const char *name, const NacrePanel *panel, double *row);
