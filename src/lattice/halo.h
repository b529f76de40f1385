// What the files of the lattice layer share.
#pragma once

#include "nacre/lattice/lattice.h"

enum {
  ALIGNMENT = 64 / sizeof(double),
  BLOCK_POINTS = 1 << 20, // A file is written in blocks of rows that hold about so many.
};

// Collective. NULL for a lattice on one rank.
struct NacreHalo *nacre_halo_create(const NacreLattice *lattice);
void nacre_halo_destroy(struct NacreHalo *halo);

static inline int64_t align_up(int64_t points) {
  return (points + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}
