// Each lane of a vector has a block. Cells are eliminated from the inlet on, as in a star-mesh
// transform, until one conductance joins inlet and outlet. Nothing is subtracted or substituted.
#include "models/darcy/flow/upscale.h"

#include "nacre/base.h"
#include "simd/vector.h"

#include <stdlib.h>
#include <string.h>

// Independent vectors, which fill the time that each division takes.
enum { AT_ONCE = 4, BLOCKS = AT_ONCE * LANES };
#define EACH for (int v = 0; v < AT_ONCE; v++)
typedef Vector Batch[AT_ONCE];

// A block as the flow sees it: its cells along and across, their strides, and their shape.
typedef struct {
  int64_t length, width, along, across;
  double aspect;
} Course;

// A node's links are those to the inlet, to the outlet, and to each of the next `width` cells.
enum { INLET, OUTLET, NEXT };

struct Upscaler {
  int64_t nx, count, *corners; // Of the blocks, in the fine array.
  Grid block;
  Course courses[2];
  Batch *cells, *links; // The latter is a ring of width + 1 nodes.
};

Upscaler *darcy_upscaler_create(Grid fine, double aspect, Grid coarse, Rows blocks) {
  Upscaler *u = nacre_alloc(1, sizeof *u);
  Grid b = {fine.nx / coarse.nx, fine.ny / coarse.ny};
  int64_t count = coarse.nx * row_count(blocks), widest = nacre_most(b.nx, b.ny);
  *u = (Upscaler){fine.nx,
                  count,
                  nacre_alloc(count + BLOCKS, sizeof(int64_t)), // Spare lanes repeat block 0.
                  b,
                  {{b.nx, b.ny, 1, b.nx, aspect}, {b.ny, b.nx, b.nx, 1, 1 / aspect}},
                  nacre_alloc(b.nx * b.ny, sizeof(Batch)),
                  nacre_alloc((widest + 1) * (NEXT + widest), sizeof(Batch))};
  for (int64_t k = 0; k < count; k++)
    u->corners[k] = k / coarse.nx * b.ny * fine.nx + k % coarse.nx * b.nx;
  return u;
}

void darcy_upscaler_destroy(Upscaler *u) {
  if (!u)
    return;
  free(u->corners);
  free(u->cells);
  free(u->links);
  free(u);
}

double darcy_upscaler_bytes(Grid fine, Grid coarse) {
  int64_t widest = nacre_most(fine.nx / coarse.nx, fine.ny / coarse.ny) + NEXT;
  return 2 * sizeof(Batch) * (double)widest * (double)widest;
}

// Adds the faces of cell (i, j) of the course that lead on, or out of the block.
NACRE_INLINE void add_faces(Course c, const Batch *cells, int64_t i, int64_t j, Batch *node) {
  const Batch *r = cells + i * c.along + j * c.across;
  if (i == 0)
    EACH node[INLET][v] += 2 * c.aspect / r[0][v];
  if (i + 1 < c.length)
    EACH node[NEXT + c.width - 1][v] += 2 * c.aspect / (r[0][v] + r[c.along][v]);
  else
    EACH node[OUTLET][v] += 2 * c.aspect / r[0][v];
  if (j + 1 < c.width)
    EACH node[NEXT][v] += 2 / c.aspect / (r[0][v] + r[c.across][v]);
}

// Removing a node joins each two of its neighbours by their links' product over the sum of all.
NACRE_INLINE void eliminate(Batch *ring, int64_t width, int64_t slot, Batch through) {
  int64_t size = NEXT + width;
  Batch *restrict node = ring + slot * size, scale = {0};
  for (int64_t k = 0; k < size; k++)
    EACH scale[v] += node[k][v];
  EACH scale[v] = 1 / scale[v];
  EACH through[v] += node[INLET][v] * scale[v] * node[OUTLET][v];
  for (int64_t a = 0; a < width; a++) {
    slot = slot == width ? 0 : slot + 1;
    Batch *restrict other = ring + slot * size, share;
    EACH share[v] = node[NEXT + a][v] * scale[v];
    EACH other[INLET][v] += share[v] * node[INLET][v];
    EACH other[OUTLET][v] += share[v] * node[OUTLET][v];
    for (int64_t b = a + 1; b < width; b++)
      EACH other[NEXT + b - a - 1][v] += share[v] * node[NEXT + b][v];
  }
  memset(node, 0, size * sizeof *node);
}

static void resist(const Upscaler *u, Course c, int64_t count, double *resistivities) {
  Batch through = {0};
  memset(u->links, 0, (c.width + 1) * (NEXT + c.width) * sizeof(Batch));
  for (int64_t i = 0, slot = 0; i < c.length; i++)
    for (int64_t j = 0; j < c.width; j++, slot = slot == c.width ? 0 : slot + 1) {
      add_faces(c, u->cells, i, j, u->links + slot * (NEXT + c.width));
      eliminate(u->links, c.width, slot, through);
    }
  EACH through[v] = c.aspect * (double)c.width / (double)c.length / through[v];
  memcpy(resistivities, through, count * sizeof(double));
}

void darcy_upscale(Upscaler *u, const double *fine, double *along_x, double *along_y) {
  for (int64_t first = 0; first < u->count; first += BLOCKS) {
    double *lanes = (double *)u->cells;
    for (int64_t j = 0; j < u->block.ny; j++)
      for (int64_t i = 0; i < u->block.nx; i++)
        for (int k = 0; k < BLOCKS; k++)
          *lanes++ = fine[u->corners[first + k] + j * u->nx + i];
    resist(u, u->courses[0], nacre_least(BLOCKS, u->count - first), along_x + first);
    resist(u, u->courses[1], nacre_least(BLOCKS, u->count - first), along_y + first);
  }
}
