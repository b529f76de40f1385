// The leading modes of one order, on a grid that is refined until they stop changing.
#pragma once

#include "models/shell/linear/mode.h"

enum { BOTH, SYMMETRIC, ANTISYMMETRIC };
#define SHELL_EQUATORS "both symmetric antisymmetric"

#define MOST_MODES 64

static inline bool shell_equator_admits(int equator, bool symmetric) {
  return equator != (symmetric ? ANTISYMMETRIC : SYMMETRIC);
}

typedef struct {
  Sector least; // Its symmetry is unused.
  int equator, count;
  double tolerance;
  // If it is set, the modes are those whose eigenvalues are nearest to `target`.
  bool nearby;
  double complex target;
} GrowthQuestion;

// Only modes that two grids agree on are given, so there may be fewer than were asked for.
typedef struct {
  int count;
  Mode modes[MOST_MODES];
  double error; // The largest change between those grids, over a small rate plus the growth rate.
} Growth;

// Collective. Rank 0 does the work, and alone gets the profiles. A stop leaves no modes.
Growth shell_find_growth(NacreRun *run, const Physics *physics, GrowthQuestion question);
void shell_growth_destroy(Growth *growth);

Sector shell_growth_sector(const Physics *physics, const GrowthQuestion *question, int level);

// What it may allocate.
double shell_growth_memory(const Physics *physics, GrowthQuestion question);
