// The probes and slices that a case asks for. Nothing here communicates.
#pragma once

#include "models/shell/output/mesh.h"
#include "models/shell/output/quantities.h"
#include "nacre/recording.h"

enum { MOST_PROBES = 256, MOST_SLICES = 32, MOST_FRAME_NUMBERS = 1 << 25 };

// A slice, or all the probes.
typedef struct {
  const char *name; // NULL for the probes.
  double every;
  int steps; // Between frames, if `every` is 0.
  Selection selection;
  Mesh mesh;
} Cut;

typedef struct {
  int count;
  Cut *items;
} Cuts;

// Refuses what is wrong with them. A slice has a snapshot's points on the grid of this size, unless
// it gives its own.
Cuts shell_read_cuts(NacreCase *c, Physics *physics, GridSize size);
void shell_cuts_destroy(Cuts *cuts);

double shell_frame_bytes(const Cut *cut);

// Asks core to record it.
NacreRecording *shell_record_cut(const Shell *s, const Cut *cut);
