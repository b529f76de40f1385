// For one order m, the Legendre transform is a matrix product for each parity about the equator,
// batched over fields and radii. Recurrences in l turn potentials into components and back.
#include "nacre/base.h"
#include "sphere/product.h"
#include "sphere/stages.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define multiply REAL(nacre_product)

// Degrees run from m to lmax + 1, and n counts them: l = m + n, of parity n % 2.
typedef struct {
  int m, rings, degrees[2];
  int kept;       // The entries of the table that do not vanish.
  Real *table[2]; // By parity, as [ring][n / 2].
  int *first;     // For each ring, the first n that does not vanish there.
  Real *coupling; // ε_lm by n.
} Order;

struct NacreLegendre {
  const NacreLayout *layout;
  const NacreModeTranspose *modes;
  const NacreRingTranspose *entries;
  int order_count;
  Order *orders;
  Real *tables;
  Cell *work; // One order's coefficients, as [parity][n / 2][field].
  Cell *nothing;
  NacreLookahead ahead;
};

static void fill_order(Order *order, const NacreLayout *layout, const NacreRing *rings) {
  int count = order->degrees[0] + order->degrees[1];
  double *values = nacre_alloc((size_t)order->rings * count, sizeof *values);
  nacre_harmonic_table(order->m, layout->sphere.lmax + 1, order->rings, rings, values);
  order->first = nacre_alloc(order->rings, sizeof *order->first);
  double tolerance = nacre_layout_tolerance(layout);
  for (size_t j = 0; j < (size_t)order->rings; j++) {
    int first = j ? order->first[j - 1] : 0;
    while (first < count && fabs(values[j * count + first]) < tolerance)
      first++;
    order->first[j] = first;
    order->kept += count - first;
    for (int n = first; n < count; n++)
      order->table[n % 2][j * order->degrees[n % 2] + n / 2] = (Real)values[j * count + n];
  }
  order->coupling = nacre_alloc(count + 1, sizeof *order->coupling);
  for (int n = 0; n <= count; n++)
    order->coupling[n] = (Real)nacre_harmonic_coupling(order->m + n, order->m);
  free(values);
}

static NacreLegendre *create(const NacreLayout *layout, const NacreRing *rings,
                             const NacreModeTranspose *modes, const NacreRingTranspose *entries) {
  NacreLegendre *self = nacre_alloc(1, sizeof *self);
  *self = (NacreLegendre){layout, modes, entries};
  self->order_count = nacre_snake_count(layout->orders, layout->order_rank, layout->order_ranks);
  self->orders = nacre_alloc(self->order_count, sizeof *self->orders);
  size_t size = 0;
  for (int k = 0; k < self->order_count; k++) {
    int number = nacre_snake_item(k, layout->order_rank, layout->order_ranks);
    int m = number * layout->sphere.symmetry, count = layout->sphere.lmax + 2 - m;
    self->orders[k] = (Order){m, layout->reach[number], {(count + 1) / 2, count / 2}};
    size += (size_t)layout->reach[number] * count;
  }
  Real *next = self->tables = nacre_alloc(size, sizeof(Real));
  for (Order *order = self->orders; order < self->orders + self->order_count; order++) {
    for (int parity = 0; parity < 2; parity++) {
      order->table[parity] = next;
      next += (size_t)order->rings * order->degrees[parity];
    }
    fill_order(order, layout, rings);
  }
  const size_t fields = nacre_most(layout->sphere.spectral_fields, layout->sphere.grid_fields);
  self->work = nacre_alloc((layout->sphere.lmax + 2) * fields, sizeof(Cell));
  self->nothing = nacre_alloc(fields, sizeof(Cell));
  self->ahead.spans = nacre_alloc(layout->sphere.lmax + 3, sizeof(NacreSpan));
  return self;
}

static void destroy(NacreLegendre *self) {
  for (int k = 0; k < self->order_count; k++) {
    free(self->orders[k].first);
    free(self->orders[k].coupling);
  }
  free(self->orders);
  free(self->tables);
  free(self->work);
  free(self->nothing);
  free(self->ahead.spans);
  free(self);
}

// The cells of degree l of the rank's order number `position`. Degrees past lmax read as zeros.
static Cell *mode(const NacreLegendre *self, int batch, int position, int l) {
  const NacreModeTranspose *transpose = self->modes;
  if (l > self->layout->sphere.lmax)
    return self->nothing;
  return (Cell *)(transpose->degree_start[l] + batch * transpose->degree_stride[l] +
                  position * transpose->mode_bytes);
}

static Cell *work_row(const NacreLegendre *self, const Order *order, int fields, int n) {
  return self->work + (ptrdiff_t)(n % 2 * order->degrees[0] + n / 2) * fields;
}

// The neighbours in l of a row of cells, and their weights in sin θ ∂/∂θ or its adjoint.
typedef struct {
  const Cell *below, *at, *above;
  Real from_below, from_above, m, laplacian;
} Stencil;

NACRE_INLINE Vector along_theta(const Stencil *s, int field, int v) {
  return s->from_below * s->below[field].vector[v] + s->from_above * s->above[field].vector[v];
}

NACRE_INLINE Vector along_phi(const Stencil *s, int field, int v) {
  return vector_times_i(s->m, s->at[field].vector[v]);
}

// The divergence and curl are adjoint to the components, and so share their formulae.
NACRE_INLINE void follow(const NacreRecipe *recipes, int count, const Stencil *s, Cell *out) {
  for (int f = 0; f < count; f++) {
    const int a = recipes[f].a, b = recipes[f].b;
    switch (recipes[f].operation) {
    case RECIPE_VALUE:
      for (int v = 0; v < CELL_VECTORS; v++)
        out[f].vector[v] = s->at[a].vector[v];
      break;
    case RECIPE_MINUS_LAPLACIAN:
      for (int v = 0; v < CELL_VECTORS; v++)
        out[f].vector[v] = s->laplacian * s->at[a].vector[v];
      break;
    case RECIPE_THETA:
    case RECIPE_DIVERGENCE:
      for (int v = 0; v < CELL_VECTORS; v++)
        out[f].vector[v] = along_theta(s, a, v) + along_phi(s, b, v);
      break;
    case RECIPE_PHI:
      for (int v = 0; v < CELL_VECTORS; v++)
        out[f].vector[v] = along_phi(s, a, v) - along_theta(s, b, v);
      break;
    case RECIPE_CURL:
      for (int v = 0; v < CELL_VECTORS; v++)
        out[f].vector[v] = along_theta(s, b, v) - along_phi(s, a, v);
      break;
    }
  }
}

static void gather(NacreLegendre *self, const NacrePass *pass, int batch, int position) {
  const Order *order = &self->orders[position];
  Stencil s = {.at = self->nothing, .above = mode(self, batch, position, order->m)};
  s.m = (Real)order->m;
  for (int n = 0, l = order->m; l <= self->layout->sphere.lmax + 1; n++, l++) {
    s.below = s.at;
    s.at = s.above;
    s.above = mode(self, batch, position, l + 1);
    s.from_below = (Real)(l - 1) * order->coupling[n];
    s.from_above = (Real)(-l - 2) * order->coupling[n + 1];
    s.laplacian = (Real)l * (Real)(l + 1);
    follow(pass->to_grid, pass->to_grid_count, &s, work_row(self, order, pass->to_grid_count, n));
  }
}

static void scatter(NacreLegendre *self, const NacrePass *pass, int batch, int position) {
  const Order *order = &self->orders[position];
  Stencil s = {.at = self->nothing, .above = self->work, .m = (Real)order->m};
  for (int n = 0, l = order->m; l <= self->layout->sphere.lmax; n++, l++) {
    s.below = s.at;
    s.at = s.above;
    s.above = work_row(self, order, pass->product_count, n + 1);
    s.from_below = (Real)(l + 1) * order->coupling[n];
    s.from_above = (Real)-l * order->coupling[n + 1];
    follow(pass->from_grid, pass->from_grid_count, &s, mode(self, batch, position, l));
  }
}

static Real *entries(const NacreLegendre *self, int position, int parity) {
  return (Real *)self->entries->order_start[2 * position + parity];
}

// While one parity's products run, the table and entries of the next are on their way, and so are
// the modes of order `modes_of`, which are gathered or scattered in between.
static void look_ahead(NacreLegendre *self, int batch, int position, int parity, int modes_of,
                       int columns) {
  NacreLookahead *ahead = &self->ahead;
  nacre_lookahead_clear(ahead);
  if (position + parity == self->order_count)
    return;
  const Order *next = &self->orders[position + parity];
  const int m = self->orders[modes_of].m, count = self->layout->sphere.lmax + 1 - m;
  nacre_lookahead_add(ahead, next->table[!parity],
                      sizeof(Real) * next->rings * next->degrees[!parity]);
  nacre_lookahead_add(ahead, entries(self, position + parity, !parity),
                      sizeof(Cell) * next->rings * self->layout->sphere.grid_fields);
  for (int n = parity * (count / 2); n < (parity ? count : count / 2); n++)
    nacre_lookahead_add(ahead, mode(self, batch, modes_of, m + n), self->modes->mode_bytes);
  nacre_lookahead_spread(ahead, nacre_product_pieces(self->orders[position].kept / 2, columns));
}

static int tile_size(int left, int most) {
  return left < most ? left : most;
}

static void synthesise(NacreLegendre *self, const NacrePass *pass, int batch) {
  const int columns = pass->to_grid_count * CELL_REALS;
  const ptrdiff_t stride = (ptrdiff_t)self->layout->sphere.grid_fields * CELL_REALS;
  for (int position = 0; position < self->order_count; position++) {
    const Order *order = &self->orders[position];
    gather(self, pass, batch, position);
    for (int parity = 0; parity < 2; parity++) {
      const int degrees = order->degrees[parity];
      const Real *work = work_row(self, order, pass->to_grid_count, parity)->real;
      look_ahead(self, batch, position, parity, (position + 1) % self->order_count, columns);
      for (ptrdiff_t j = 0; j < order->rings; j += NACRE_PRODUCT_ROWS) {
        ptrdiff_t skip = (order->first[j] + 1 - parity) / 2;
        multiply(&(Product){tile_size(order->rings - (int)j, NACRE_PRODUCT_ROWS), columns,
                            degrees - (int)skip, order->table[parity] + j * degrees + skip, degrees,
                            1, work + skip * columns, columns,
                            entries(self, position, parity) + j * stride, stride, &self->ahead});
      }
    }
  }
}

static void analyse(NacreLegendre *self, const NacrePass *pass, int batch) {
  const int columns = pass->product_count * CELL_REALS, most_rows = nacre_product_rows(columns);
  const ptrdiff_t stride = (ptrdiff_t)self->layout->sphere.grid_fields * CELL_REALS;
  for (int position = 0; position < self->order_count; position++) {
    const Order *order = &self->orders[position];
    for (int parity = 0; parity < 2; parity++) {
      const int degrees = order->degrees[parity];
      Real *work = work_row(self, order, pass->product_count, parity)->real;
      look_ahead(self, batch, position, parity, position, columns);
      for (int k = 0, rings = 0; k < degrees; k += most_rows) {
        int rows = tile_size(degrees - k, most_rows);
        while (rings < order->rings && order->first[rings] <= 2 * (k + rows - 1) + parity)
          rings++;
        multiply(&(Product){rows, columns, rings, order->table[parity] + k, 1, degrees,
                            entries(self, position, parity), stride, work + (ptrdiff_t)k * columns,
                            columns, &self->ahead});
      }
    }
    scatter(self, pass, batch, position);
  }
}

const NacreLegendreStage REAL(nacre_legendre) = {create, destroy, synthesise, analyse};
