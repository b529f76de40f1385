// An ensemble's fields in files. Every function is collective.
#pragma once

#include "models/tdgl/ensemble.h"

// Numbers that a rank packs for one write or read, unless a row is longer.
enum { PIECE_SIZE = 1 << 20 };

// phi[path][y][x], at the first theta.
void tdgl_write_phi(Ensemble *e, NacreFile *file);

// Reads that for each path, or else the file's first path into all of them.
void tdgl_read_phi(Ensemble *e, NacreFile *file, bool first_for_all);

// The largest |phi| in a file.
double tdgl_read_amplitude(MPI_Comm comm, NacreFile *file);

// All that later steps and records depend on, under names that start with `group`. Loading
// follows tdgl_ensemble_begin.
void tdgl_save_state(Ensemble *e, NacreFile *checkpoint, const char *group);
void tdgl_load_state(Ensemble *e, NacreFile *checkpoint, const char *group);
