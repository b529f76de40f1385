// The exponential kernel in O(N). With r = e^(-dx), the coupling at point j is proportional to
//
//   Σ_(k ≤ j) r^(j-k) z_k  +  Σ_(k > j) r^(k-j) z_k,
//
// where k runs round and round the ring. The first sum flows rightward, and the second leftward.
// Each cell adds up what its own points send out, and the scan turns that into what reaches it.
#pragma once

#include "models/chimera/ring/circle.h"
#include "models/chimera/ring/layout.h"

// For one tile. As sent, `rightward` is the sum at each cell's last point; `leftward` is always the
// sum at the point before its first. After the scan, both are whole sums at that point.
typedef struct {
  Pair rightward, leftward;
} Flows;

typedef struct Scan Scan;

Scan *scan_create(MPI_Comm comm, const Layout *layout, double spacing);
void scan_destroy(Scan *scan);

// Collective. Scans this rank's tiles in place.
void scan_apply(Scan *scan, Flows *flows);
