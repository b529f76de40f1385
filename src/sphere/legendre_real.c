// For one order m, the Legendre transform is a matrix product for each parity about the equator,
// batched over fields and radii. Recurrences in l turn potentials into components and back.
//
// Both parities can share the table of the odd harmonics over cos θ, since each even harmonic is
// a sum of two of those: cos θ P_l = ε_(l+1) P_(l+1) + ε_l P_(l-1). Odd entries then lack a cos θ.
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
  Real *coupling; // ε_lm by n.
  Real *table[2]; // By parity, as [ring][n / 2]. Rows are degrees[0] long.
  int *first;     // For each ring, the first n that does not vanish there.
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
  // By 1 + n, for one order: where its coefficients are, and its rows of the work.
  Cell **modes_at, **work_at;
  NacreLookahead ahead;
};

static size_t table_size(const NacreLayout *layout, const Order *order) {
  return (size_t)order->rings * order->degrees[0] * (layout->shares_table ? 1 : 2);
}

static void fill_order(Order *order, const NacreLayout *layout, const NacreRing *rings) {
  const int count = 2 * order->degrees[0];
  double *values = nacre_alloc((size_t)order->rings * count, sizeof *values);
  nacre_harmonic_table(order->m, order->m + count - 1, order->rings, rings, values);
  order->first = nacre_alloc(order->rings, sizeof *order->first);
  double tolerance = nacre_layout_tolerance(layout);
  for (size_t j = 0; j < (size_t)order->rings; j++) {
    double *row = values + j * count;
    for (int n = 0; n < count && layout->shares_table; n += 2)
      row[n] = row[n + 1] = (double)(row[n + 1] / rings[j].cosine);
    int first = j ? order->first[j - 1] : 0;
    while (first < count && fabs(row[first]) < tolerance)
      first++;
    order->first[j] = first;
    order->kept += count - first;
    for (int n = first; n < count; n++)
      order->table[n % 2][j * order->degrees[0] + n / 2] = (Real)row[n];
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
    size += table_size(layout, &self->orders[k]);
  }
  Real *next = self->tables = nacre_alloc(size, sizeof(Real));
  for (Order *order = self->orders; order < self->orders + self->order_count; order++) {
    order->table[0] = next;
    next += table_size(layout, order);
    order->table[1] = next - (size_t)order->rings * order->degrees[0];
    fill_order(order, layout, rings);
  }
  const size_t fields = nacre_most(layout->sphere.spectral_fields, layout->sphere.grid_fields);
  self->work = nacre_alloc((layout->sphere.lmax + 2) * fields, sizeof(Cell));
  self->nothing = nacre_alloc(fields, sizeof(Cell));
  self->modes_at = nacre_alloc(layout->sphere.lmax + 4, sizeof(Cell *));
  self->work_at = nacre_alloc(layout->sphere.lmax + 4, sizeof(Cell *));
  self->ahead.spans = nacre_alloc(3, sizeof(NacreSpan));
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
  free(self->modes_at);
  free(self->work_at);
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

// Lists an order's degrees from m - 1 to lmax + 2.
static void list_degrees(NacreLegendre *self, int batch, int position, int fields) {
  const Order *order = &self->orders[position];
  const int count = order->degrees[0] + order->degrees[1];
  self->modes_at[0] = self->work_at[0] = self->modes_at[count + 1] = self->nothing;
  for (int n = 0; n < count; n++) {
    self->modes_at[1 + n] = mode(self, batch, position, order->m + n);
    self->work_at[1 + n] = work_row(self, order, fields, n);
  }
}

// A few degrees of one order, with lists of cells by n.
typedef struct {
  const Order *order;
  Cell *const *in, *const *out;
  int first, end;
} Degrees;

// out[f] = along_theta × sin θ ∂/∂θ in[of_theta] + along_phi × ∂/∂φ in[of_phi], or on the way back
// the adjoint's negative.
NACRE_INLINE void differentiate(Degrees d, int f, Real along_theta, int of_theta, Real along_phi,
                                int of_phi, const bool to_grid) {
  const Real *coupling = d.order->coupling;
  const Vector times_m = along_phi * (Real)d.order->m * vector_pairs(-1, 1);
  const int l = d.order->m + d.first;
  Vector lower = vector_splat(along_theta * (Real)(to_grid ? l - 1 : l + 1));
  Vector upper = vector_splat(along_theta * (Real)(to_grid ? -l - 2 : -l));
  for (int n = d.first; n < d.end; n++, lower += along_theta, upper -= along_theta) {
    const Cell *below = d.in[n - 1] + of_theta, *above = d.in[n + 1] + of_theta,
               *at = d.in[n] + of_phi;
    const Vector from_below = lower * coupling[n], from_above = upper * coupling[n + 1];
    Cell *out = d.out[n] + f;
    for (int v = 0; v < CELL_VECTORS; v++)
      out->vector[v] = from_below * below->vector[v] + from_above * above->vector[v] +
                       times_m * vector_swap(at->vector[v]);
  }
}

NACRE_INLINE void scale(Degrees d, int f, int of, const bool by_laplacian) {
  Vector l = vector_splat((Real)(d.order->m + d.first));
  for (int n = d.first; n < d.end; n++, l += 1) {
    const Cell *at = d.in[n] + of;
    Cell *out = d.out[n] + f;
    for (int v = 0; v < CELL_VECTORS; v++)
      if (by_laplacian)
        out->vector[v] = (l * l + l) * at->vector[v];
      else
        out->vector[v] = at->vector[v];
  }
}

// The divergence and curl are adjoint to the components, and so share their formulae.
static void follow(const NacreRecipe *recipes, int count, Degrees d) {
  enum { CACHED_DEGREES = 24 };
  for (const int end = d.end; d.first < end; d.first = d.end) {
    d.end = (int)nacre_least(d.first + CACHED_DEGREES, end);
    for (int f = 0; f < count; f++) {
      const int a = recipes[f].a, b = recipes[f].b;
      switch (recipes[f].operation) {
      // clang-format off
      case RECIPE_VALUE:           scale(d, f, a, false); break;
      case RECIPE_MINUS_LAPLACIAN: scale(d, f, a, true); break;
      case RECIPE_THETA:           differentiate(d, f, 1, a, 1, b, true); break;
      case RECIPE_PHI:             differentiate(d, f, -1, b, 1, a, true); break;
      case RECIPE_DIVERGENCE:      differentiate(d, f, 1, a, 1, b, false); break;
      case RECIPE_CURL:            differentiate(d, f, 1, b, -1, a, false); break;
        // clang-format on
      }
    }
  }
}

// Turns the work's even coefficients into those of the shared table, or does the adjoint.
NACRE_INLINE void fold_even(const NacreLegendre *self, const Order *order, int fields,
                            const bool to_grid) {
  const int count = order->degrees[0], width = fields * CELL_VECTORS, step = to_grid ? 1 : -1;
  for (ptrdiff_t k = to_grid ? 0 : count - 1, last = count - 1 - k; k != last + step; k += step) {
    Vector *row = self->work->vector + k * width;
    const Vector *beside = k == last ? self->nothing->vector : row + (ptrdiff_t)step * width;
    const Real own = order->coupling[2 * k + 1], other = order->coupling[2 * k + 1 + step];
    for (int v = 0; v < width; v++)
      row[v] = own * row[v] + other * beside[v];
  }
}

static Real *entries(const NacreLegendre *self, int position, int parity) {
  return (Real *)self->entries->order_start[2 * position + parity];
}

// While one parity's products run, the next one's entries are on their way, with half of the next
// order's table.
static void look_ahead(NacreLegendre *self, int position, int parity, int columns) {
  NacreLookahead *ahead = &self->ahead;
  nacre_lookahead_clear(ahead);
  if (position + 1 == self->order_count)
    return;
  const Order *next = &self->orders[position + 1];
  const size_t half = table_size(self->layout, next) / 2;
  nacre_lookahead_add(ahead, next->table[0] + parity * half, sizeof(Real) * half);
  nacre_lookahead_add(ahead, entries(self, position + parity, !parity),
                      sizeof(Cell) * next->rings * self->layout->sphere.grid_fields);
  if (parity)
    nacre_lookahead_add(ahead, next->first, sizeof(int) * next->rings);
  else
    nacre_lookahead_add(ahead, next->coupling, sizeof(Real) * 2 * next->degrees[0]);
  nacre_lookahead_spread(ahead, nacre_product_pieces(self->orders[position].kept / 2, columns));
}

// So are the next order's listed modes, between the products of a synthesis: those of one parity
// from its `first` to its `end`.
static void fetch_modes(const NacreLegendre *self, int parity, int first, int end) {
  for (int k = first; k < end; k++) {
    const char *start = (const char *)self->modes_at[1 + 2 * k + parity];
    nacre_span_fetch((NacreSpan){start, start + self->modes->mode_bytes});
  }
}

static void synthesise(NacreLegendre *self, const NacrePass *pass, int batch) {
  const int columns = pass->to_grid_count * CELL_REALS;
  const ptrdiff_t stride = (ptrdiff_t)self->layout->sphere.grid_fields * CELL_REALS;
  if (self->order_count)
    list_degrees(self, batch, 0, pass->to_grid_count);
  for (int position = 0; position < self->order_count; position++) {
    const Order *order = &self->orders[position];
    const int next = position + (position + 1 < self->order_count);
    const ptrdiff_t length = order->degrees[0];
    follow(pass->to_grid, pass->to_grid_count,
           (Degrees){order, self->modes_at + 1, self->work_at + 1, 0,
                     order->degrees[0] + order->degrees[1]});
    if (self->layout->shares_table)
      fold_even(self, order, pass->to_grid_count, true);
    list_degrees(self, batch, next, pass->to_grid_count);
    for (int parity = 0; parity < 2; parity++) {
      const int degrees = order->degrees[parity], coming = self->orders[next].degrees[parity];
      const Real *work = work_row(self, order, pass->to_grid_count, parity)->real;
      look_ahead(self, position, parity, columns);
      for (int j = 0, rows, fetched = 0; j < order->rings; j += rows) {
        const ptrdiff_t skip = (order->first[j] + 1 - parity) / 2;
        rows = nacre_tile_size(order->rings - j, NACRE_PRODUCT_ROWS);
        const int due = coming * (j + rows) / order->rings;
        fetch_modes(self, parity, fetched, due);
        fetched = due;
        multiply(&(Product){rows, columns, (int)nacre_most(degrees - skip, 0),
                            order->table[parity] + j * length + skip, length, 1,
                            work + skip * columns, columns,
                            entries(self, position, parity) + j * stride, stride, &self->ahead});
      }
    }
  }
}

// Takes the rings from `first` to `end` into one parity's rows of the work.
static void analyse_rings(NacreLegendre *self, int position, int parity, int fields, int first,
                          int end) {
  const Order *order = &self->orders[position];
  const int columns = fields * CELL_REALS, degrees = order->degrees[parity];
  const ptrdiff_t stride = (ptrdiff_t)self->layout->sphere.grid_fields * CELL_REALS;
  const ptrdiff_t length = order->degrees[0];
  Real *work = work_row(self, order, fields, parity)->real;
  for (int k = 0, rows, reach = first; k < degrees; k += rows) {
    rows = nacre_tile_size(degrees - k, nacre_product_rows(columns));
    while (reach < end && order->first[reach] <= 2 * (k + rows - 1) + parity)
      reach++;
    if (first == 0)
      fetch_modes(self, parity, k, k + rows);
    if (first == 0 || reach > first)
      multiply(&(Product){rows, columns, reach - first, order->table[parity] + first * length + k,
                          1, length, entries(self, position, parity) + first * stride, stride,
                          work + (ptrdiff_t)k * columns, columns, &self->ahead, first > 0});
  }
}

static void analyse(NacreLegendre *self, const NacrePass *pass, int batch) {
  enum { CACHED_RINGS = 170 }; // A tile's part of the table then stays in the nearest cache.
  for (int position = 0; position < self->order_count; position++) {
    const Order *order = &self->orders[position];
    const int parts = (order->rings - 1) / CACHED_RINGS + 1;
    list_degrees(self, batch, position, pass->product_count);
    for (int parity = 0; parity < 2; parity++) {
      look_ahead(self, position, parity, pass->product_count * CELL_REALS);
      for (int part = 0; part < parts; part++)
        analyse_rings(self, position, parity, pass->product_count, order->rings * part / parts,
                      order->rings * (part + 1) / parts);
    }
    if (self->layout->shares_table)
      fold_even(self, order, pass->product_count, false);
    follow(pass->from_grid, pass->from_grid_count,
           (Degrees){order, self->work_at + 1, self->modes_at + 1, 0,
                     order->degrees[0] + order->degrees[1] - 1});
  }
}

const NacreLegendreStage REAL(nacre_legendre) = {create, destroy, synthesise, analyse};
