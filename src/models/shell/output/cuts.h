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
  bool guessed[3]; // Whether the case leaves the mesh's size to Nacre, and has had no warning.
} Cut;

typedef struct {
  int count;
  Cut *items;
} Cuts;

// Refuses what is wrong with them. A slice keeps one mesh while the grid changes: unless it gives
// its own, a snapshot's on the largest grid that the flow will likely need.
Cuts shell_read_cuts(NacreCase *c, Physics *physics);
void shell_cuts_destroy(Cuts *cuts);

double shell_frame_bytes(const Cut *cut);

// Tells the log once the grid has outgrown a mesh that Nacre chose.
void shell_warn_if_coarse(const Shell *s, Cut *cut);

// Asks core to record it.
NacreRecording *shell_record_cut(const Shell *s, const Cut *cut);
