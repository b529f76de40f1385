// The recorded states of a group's chains, rejections included. Draw d is that after d × stride
// steps. When they fill their room, every other one goes and the stride doubles.
#pragma once

#include "models/darcy/sample/team.h"

#include <math.h>

typedef struct {
  int chains, modes;
  int64_t room, count, stride; // For each chain.
  double *values;              // [chain][room][mode]
} Draws;

static inline double *draw_of(const Draws *d, int chain, int64_t draw) {
  return d->values + (chain * d->room + draw) * d->modes;
}

// The first draw from step `from` on, or the count if there is none.
static inline int64_t first_draw(const Draws *d, double from) {
  return (int64_t)fmin(ceil(from / (double)d->stride), (double)d->count);
}

// With the count and stride of a run that has taken `step` steps, but with no values yet.
Draws darcy_draws_create(int chains, int modes, int64_t room, int64_t step);

// Call it after every step, with the chains' coefficients.
void darcy_draws_record(Draws *draws, int64_t step, const double *coefficients);

NacreAxis darcy_mode_axis(int modes);

// Collective. The array `name`, on chain, proposal and mode. Each draw is written as `kriging` has
// conditioned it.
void darcy_draws_write(const Draws *draws, const Team *team, const Kriging *kriging,
                       NacreFile *file, const char *name);
void darcy_draws_read(Draws *draws, const Team *team, NacreFile *file, const char *name);
