// Time averages of a model's distributed arrays.
//
// The integrals are kept in a few consecutive spans of time. When a resumed run moves the start of
// its averages, the spans that begin at or after the new start still count.
#pragma once

#include "core/evolution/schedule.h"

typedef struct NacreAverages NacreAverages;

NacreAverages *nacre_averages_create(NacreWindow window);
void nacre_averages_destroy(NacreAverages *averages);

// Adds an array, before any sample is taken, and returns its position.
int nacre_averages_declare(NacreAverages *averages, const NacreArray *array);

// Zeroed buffers for a sample, one for each array. NULL if there are no arrays, or the sample
// lies before the window.
double *const *nacre_averages_begin(NacreAverages *averages, double time, int64_t step);

// Adds the sample in those buffers, by the trapezoid rule.
void nacre_averages_add(NacreAverages *averages, double time, int64_t step);

// The means up to the latest sample, and in *since the time they start from. They last until the
// next sample begins. NULL if no sample lies in the window.
const double *const *nacre_averages_means(NacreAverages *averages, double *since);

// Collective.
void nacre_averages_save(const NacreAverages *averages, NacreFile *checkpoint);
void nacre_averages_load(NacreAverages *averages, NacreFile *checkpoint);
