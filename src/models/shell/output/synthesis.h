// Sums the harmonics at the few points of a plane, a line or some probes. That is exact wherever
// they lie, and takes a small part of a transform's work.
#pragma once

#include "models/shell/output/mesh.h"
#include "models/shell/output/sample.h"

typedef struct Synthesis Synthesis;

// For the shell's present grid. The selection and the mesh must outlive it.
Synthesis *shell_synthesis_create(const Shell *s, const Selection *selection, const Mesh *mesh);
void shell_synthesis_destroy(Synthesis *synthesis);

// The bytes that one takes on the fullest rank, with its values. The mesh needs no points.
double shell_synthesis_memory(const NacreLayout *layout, const Selection *selection,
                              const Mesh *mesh);

// Collective. For each, gives rank 0 the values, as [quantity][radius][colatitude][longitude], to
// be released with free(). The others get NULL.
void shell_synthesise(const Sample *sample, int count, Synthesis *const *syntheses,
                      double **values);
