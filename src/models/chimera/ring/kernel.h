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
bool kernel_read(NacreRun *run, NacreFile *checkpoint, Kernel *kernel);
void kernel_save(const Kernel *kernel, NacreFile *checkpoint);
void kernel_clear(Kernel *kernel);

// G(x), for x within half the ring's length of 0.
double kernel_value(const Kernel *kernel, double x);
