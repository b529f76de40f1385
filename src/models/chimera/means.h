// Time averages: each oscillator's mean frequency, and the local order parameter.
//
// The frequency is the least-squares slope of the unwrapped phase. That needs no particular rate of
// sampling, and the wobble of an entrained phase spoils it by 1/T² where the plain advance has 1/T.
#pragma once

#include "models/chimera/coarse.h"

// Of a larger ring, only so many evenly spaced points are followed.
enum { MOST_PROBES = 65536 };

typedef struct {
  int64_t stride, count;
  NacreBox probes, whole, clock;
  double *x;
} Means;

// What the averages say, on every rank.
typedef struct {
  double since, coherent_frequency, coherent_fraction, entrained_fraction;
  double highest_order; // Of the mean local order parameter.
} Averaged;

double means_bytes(const NacreCase *c, int ranks);

// All are collective.
void means_create(Means *means, NacreRun *run, const Ring *ring, const Coarse *coarse);
void means_destroy(Means *means);
// The coarse ring has been smoothed.
void means_sample(const Means *means, Ring *ring, const Coarse *coarse, double time,
                  double *const *fields);
Averaged means_write(const Means *means, const Ring *ring, const Coarse *coarse, double time,
                     const double *const *averages, NacreFile *file);
