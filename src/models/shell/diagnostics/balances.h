// The balances that a case may ask for: of forces and of energy by degree, of zonal momentum, and
// of heat by latitude. Each is one of the averaged details.
//
// They cost too much for every sample. So each has a last quantity that is 1 at degree 0, and the
// samples that are passed over are all zeros: a mean is then the ratio of two averages.
#pragma once

#include "models/shell/diagnostics/details.h"

void shell_check_balances(NacreCase *c);
void shell_plan_balances(const NacreCase *c, const Physics *physics, NacrePlan *plan);

// The bytes that they take on the fullest rank, nearly.
double shell_balances_memory(const NacreCase *c, const Physics *physics, const NacreLayout *layout);

// One that is off has no degrees.
NacreArray shell_describe_balance(const Shell *s, int detail);

// How many of the averages' samples the present step stands for in a costly average: mostly 0.
double shell_sample_weight(const Shell *s);

// Collective, given all the details: their zeroed buffers, or their means.
void shell_sample_balances(const Shell *s, double *const *details);
void shell_derive_balances(const Shell *s, const double *const *means, NacreValues *results);
void shell_write_balances(const Shell *s, const double *const *means, NacreFile *file);
