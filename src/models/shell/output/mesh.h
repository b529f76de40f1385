// The points at which output is given.
#pragma once

#include "models/shell/shell.h"

enum { MESH_R, MESH_THETA, MESH_PHI };

// Every combination of some radii, colatitudes and longitudes. Along each there is one point, or a
// quadrature's: Chebyshev radii, an even number of Gauss colatitudes from the north, or longitudes
// that divide the sector evenly from 0.
typedef struct {
  int size[3];
  double *at[3];
  double *weight[3]; // Of a quadrature: r² dr, sin θ dθ, and dφ all the way round.
  bool zonal_mean;   // In place of its one longitude.
  bool scattered;    // Instead, point k is at the k-th of each.
} Mesh;

// A single point is left at 0, for the caller to set.
Mesh shell_mesh_create(const Physics *physics, int symmetry, const int size[3]);
// The same from the Gauss rings, which are slow to find.
Mesh shell_mesh_on_rings(const Physics *physics, int symmetry, const int size[3],
                         const NacreRing *rings);
void shell_mesh_destroy(Mesh *mesh);

// The sizes of a snapshot on that layout.
void shell_mesh_sizes(const NacreLayout *layout, int size[3]);

int64_t shell_mesh_points(const Mesh *mesh);

NacreAxis shell_mesh_axis(const Mesh *mesh, int d);

// Describes the weights along an axis.
NacreArray shell_mesh_weights(const Mesh *mesh, int d);

// Collective. Writes those of the first `count` axes.
void shell_write_mesh_weights(const Mesh *mesh, int count, NacreFile *file);
