// How a two-dimensional lattice is cut into one rectangle for each rank. This is arithmetic alone,
// so a plan can use it: nothing here allocates, communicates or needs PETSc.
//
// Axis 0 counts rows and axis 1 runs along a row, as in a C array and in the files.
#pragma once

#include "nacre/file.h"

typedef struct {
  int64_t size[2];
  int halo[2]; // Of any width, even past a neighbour's part.
  bool periodic[2];
  // No cut leaves a part with fewer points along an axis. least[1] = size[1] keeps rows whole.
  int64_t least[2];
} NacreLatticeShape;

typedef struct {
  NacreLatticeShape shape;
  int parts[2]; // Ranks run along axis 1 first, as in a DMDA.
  int ranks;    // parts[0] × parts[1]
} NacrePartition;

// Uses as many of `ranks` as the shape allows, in the way that has the cheapest halos. Asking again
// with the ranks that it uses gives the same partition.
NacrePartition nacre_partition(const NacreLatticeShape *shape, int ranks);

// The points that a rank owns.
NacreBox nacre_partition_box(const NacrePartition *partition, int rank);

// The rank that owns a point, which must be within the lattice.
int nacre_partition_owner(const NacrePartition *partition, const int64_t point[2]);

// A rank's field in memory, counted in doubles. Each row's first owned point is aligned to 64
// bytes, and a whole vector can be read or written from any of its aligned owned points.
typedef struct {
  ptrdiff_t stride; // From one row to the next.
  ptrdiff_t origin; // Of the first owned point.
  size_t length;
} NacreStorage;

NacreStorage nacre_partition_storage(const NacrePartition *partition, int rank);

// What a lattice and its `fields` fields take on the fullest rank, without a DMDA.
double nacre_partition_bytes(const NacrePartition *partition, double fields);

// Why PETSc's indices cannot serve this partition, as a refusal's text, or NULL if they can.
const char *nacre_partition_problem(const NacrePartition *partition);
