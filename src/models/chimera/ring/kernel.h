// A user's own kernel: a cosine series, or a table.
#pragma once

#include "nacre/model.h"

typedef struct {
  double length;
  int64_t count;
  double *distances; // NULL for a series.
  double *weights;
} Kernel;

// Collective. Reads the case's kernel, and refuses a bad one. A resumed run's `checkpoint` stands
// in for kernel.file, which may be gone by then; otherwise it is NULL.
bool kernel_read(MPI_Comm comm, NacreCase *c, NacreFile *checkpoint, Kernel *kernel);
void kernel_save(const Kernel *kernel, NacreFile *checkpoint);
void kernel_clear(Kernel *kernel);

// Whether it is the same ahead and behind by its form: a series, or a mirrored table.
bool kernel_is_even(const Kernel *kernel);

// The kernel times the spacing, between points that are `ahead` apart on a ring of `points`.
double kernel_weight(const Kernel *kernel, int64_t points, int64_t ahead);

// The sum of those weights' sizes, for `count` distances from `first` on.
double kernel_strength(const Kernel *kernel, int64_t points, int64_t first, int64_t count);

// The length that the case's kernel varies over: a table's mean distance, weighted by |G|, or the
// mean wavelength of a series. Not collective. It may refuse the case.
double kernel_scale(NacreCase *c);
