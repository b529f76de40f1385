// From harmonic coefficients to the grid and back, without ever storing the grid.
//
// The caller puts each panel's coefficients, runs a pass, and gets each panel's results from the
// same storage. A pass takes a batch of radii at a time through the Legendre transform. Then, ring
// by ring, it makes the fields by FFT, lets a kernel turn them into others, and transforms those.
//
// A tangent vector is v = ∇₁S - r̂ × ∇₁T, with ∇₁ the gradient on the unit sphere. Its components
// times sin θ are scalars of degree lmax + 1, so one scalar transform serves everything.
#pragma once

#include "nacre/timers.h"
#include "sphere/harmonics.h"
#include "sphere/layout.h"
#include "sphere/lookahead.h"

#include <mpi.h>

typedef enum {
  RECIPE_VALUE, // Of field a, in either direction.
  // To the grid, from the coefficients of a, or of S = a and T = b:
  RECIPE_MINUS_LAPLACIAN, // -∇₁² a
  RECIPE_THETA,           // v_θ sin θ
  RECIPE_PHI,             // v_φ sin θ
  // From the grid fields a = v_θ / sin θ and b = v_φ / sin θ:
  RECIPE_DIVERGENCE, // ∇₁·v
  RECIPE_CURL,       // r̂·∇₁ × v
} NacreOperation;

typedef struct {
  NacreOperation operation;
  int a, b;
} NacreRecipe;

// The fields at a batch of radii, on evenly spaced longitudes of one ring's sector. Field f at
// point j is cell j × stride + f, whose pairs are the northern and the southern value at each
// radius. Pairs past `rows` repeat the last. A ring comes as several circles, unless the pass asks
// for stored longitudes.
typedef struct {
  int first_row, rows, ring, points, stride;
  bool single;
  double cosine, sine;       // In the north.
  double longitude, spacing; // Of the first point, and from one to the next.
  double weight;             // The share of the sphere's area that each point stands for.
  void *cells;
} NacreCircle;

// Where a pair starts among the cells' floats or doubles. `row` counts from first_row.
static inline ptrdiff_t nacre_circle_index(const NacreCircle *c, int field, int row, int point) {
  return ((ptrdiff_t)point * c->stride + field) * (c->single ? 16 : 8) + 2 * (ptrdiff_t)row;
}

static inline double nacre_circle_number(const NacreCircle *c, ptrdiff_t index) {
  return c->single ? ((const float *)c->cells)[index] : ((const double *)c->cells)[index];
}

static inline void nacre_circle_set(const NacreCircle *c, ptrdiff_t index, double value) {
  if (c->single)
    ((float *)c->cells)[index] = (float)value;
  else
    ((double *)c->cells)[index] = value;
}

typedef struct {
  int rows; // Only the first rows are transformed.
  int to_grid_count;
  const NacreRecipe *to_grid;
  // The kernel leaves its products in the first fields. With none, nothing comes back.
  void (*kernel)(void *context, const NacreCircle *circle);
  void *context;
  int product_count, from_grid_count;
  const NacreRecipe *from_grid;
  // Every ring has layout.longitudes points, even near the poles. There are then no products.
  bool stored_longitudes;
  // Optional. Called equally often on all ranks, after the kernel has seen the rank's rings at
  // `count` rows, which may be 0.
  void (*batch_done)(void *context, int first_row, int count);
} NacrePass;

typedef struct NacreTransform NacreTransform;

// Collective. `comm` has the layout's ranks and any idle ones, and the placed layout outlives the
// transform.
NacreTransform *nacre_transform_create(MPI_Comm comm, const NacreLayout *layout,
                                       NacreTimers *timers);
void nacre_transform_destroy(NacreTransform *transform);

// Each of the `count` fields is rows of the panel's width: the first `rows`, or all layout.rows.
void nacre_transform_put(NacreTransform *transform, const NacrePanel *panel, int rows, int count,
                         const double *const *fields);
void nacre_transform_get(NacreTransform *transform, const NacrePanel *panel, int count,
                         double *const *fields);

// Adds a panel's storage to `ahead`, as at most layout.rows spans.
void nacre_transform_look_ahead(const NacreTransform *transform, const NacrePanel *panel,
                                NacreLookahead *ahead);

// Collective. Replaces what was put with the pass's results.
void nacre_transform_run(NacreTransform *transform, const NacrePass *pass);

const NacreRing *nacre_transform_rings(const NacreTransform *transform);

// What this rank has sent to others so far.
typedef struct {
  double bytes, messages;
} NacreTraffic;

NacreTraffic nacre_transform_traffic(const NacreTransform *transform);
