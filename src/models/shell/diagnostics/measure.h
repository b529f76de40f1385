// Measures the present state: its totals, and the details that are averaged.
#pragma once

#include "models/shell/diagnostics/details.h"
#include "models/shell/diagnostics/totals.h"
#include "models/shell/diagnostics/transport.h"

typedef struct Diagnostics Diagnostics;

Diagnostics *shell_diagnostics_create(const Shell *s);
void shell_diagnostics_destroy(Diagnostics *diagnostics);

// Describes an array of details. It lives as long as the shell.
const NacreArray *shell_detail_array(const Shell *s, int detail);

// Collective. The totals go to all ranks, and last until the next call. `details` is NULL, or has a
// zeroed buffer for each array, and the balances are left out.
const Totals *shell_measure(const Shell *s, double *const *details);

// Those of the latest call.
const Totals *shell_totals(const Shell *s);

// The averaged details, which means.c leaves here while the terms finish.
const double *const **shell_averaged_details(const Shell *s);

// Of a scalar field.
const Conductor *shell_conductor_of(const Shell *s, int field);

// Panels to work in, which hold whatever their last user left. On a small grid, making them for
// each sample would cost more than the sample.
enum { SPARE_PROFILES = 3 };
const Profiles *shell_spare_profiles(const Shell *s, int number);

// Where forces.c keeps its work for this grid: NULL until it is needed.
struct Forces **shell_kept_forces(const Shell *s);
