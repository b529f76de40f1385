// The choice of the rank grid, from a model of each rank's load.
#include "sphere/rank_grid.h"

#include "sphere/cell.h"

#include <math.h>
#include <stdlib.h>

// The cluster that is assumed, as doc/clusters.md gives it. `make bench` checks these.
static const struct {
  double legendre, fourier, radial; // Operations a second in each stage, as they are counted below.
  double rank_memory, rank_exchange; // Bytes a second that a rank reads, and sends within its node.
  double node_memory, node_link;     // Bytes a second that a node's ranks share.
  double latency;                    // Seconds a message.
  int node_ranks;
} CLUSTER = {78e9, 85e9, 80e9, 16e9, 3e9, 200e9, 12.5e9, 3e-6, 64};

// Those rates are with AVX2. Wider vectors shorten the estimate, but do not change the rank grid.
static const double BUILD_SPEED = NACRE_VECTOR_BYTES == 64 ? 1.55 : 1;

// A rank's load, with its work and its bytes told apart by what they cost.
typedef struct {
  NacreLoad load;
  double legendre, fourier, radial, remote_bytes;
} Tally;

// Of the bytes that `count` ranks, `stride` apart, exchange, the share that leaves the node.
static double remote_share(int count, int stride) {
  return fmax(1 - fmax((double)CLUSTER.node_ranks / stride, 1) / count, 0) * count /
         fmax(count - 1, 1);
}

static int most_order_ranks(const NacreLayout *layout) {
  return layout->orders < layout->rings ? layout->orders : layout->rings;
}

int nacre_layout_most_ranks(const NacreLayout *layout) {
  int busy = layout->rows * most_order_ranks(layout);
  int promised = (layout->sphere.nr * layout->sphere.lmax + 3) / 4;
  return busy > promised ? busy : promised;
}

// The radial operators, and the transpose between modes and orders.
static void add_modes(const NacreLayout *layout, int radial_rank, int order_rank, Tally *tally) {
  const NacreSphere *sphere = &layout->sphere;
  NacreLoad *load = &tally->load;
  double modes = 0, order_modes = 0;
  for (int l = 0; l <= sphere->lmax; l++) {
    int count = nacre_layout_modes_of_degree(layout, order_rank, l);
    order_modes += count;
    if (nacre_snake_owner(sphere->lmax - l, layout->radial_ranks) == radial_rank) {
      modes += count;
      load->field_bytes += 8.0 * sphere->nr * nacre_layout_width(count);
    }
  }
  // Each field takes about one product with a radial matrix, and sums worth 50 more rows.
  tally->radial = 2.0 * sphere->spectral_fields * (layout->rows + 50) * load->field_bytes / 8;

  double mode_bytes = NACRE_CELL_BYTES * sphere->spectral_fields, all_batches = 0;
  for (int peer = 0; peer < layout->radial_ranks; peer++) {
    all_batches += nacre_layout_batches(layout, peer);
    if (peer != radial_rank)
      load->messages += (modes > 0) + (nacre_layout_modes(layout, peer, order_rank) > 0);
  }
  int batches = nacre_layout_batches(layout, radial_rank);
  double received = mode_bytes * batches * (order_modes - modes);
  load->memory += mode_bytes * all_batches * modes + received;
  double bytes = mode_bytes * (all_batches - batches) * modes + received;
  load->bytes += bytes;
  tally->remote_bytes += bytes * remote_share(layout->radial_ranks, layout->order_ranks);
}

// The Legendre transforms and FFTs, and the transpose between orders and rings.
static void add_transforms(const NacreLayout *layout, int radial_rank, int order_rank,
                           Tally *tally) {
  const NacreSphere *sphere = &layout->sphere;
  NacreLoad *load = &tally->load;
  int owners = layout->order_ranks, batches = nacre_layout_batches(layout, radial_rank);
  double table = 0, by_order = 0, by_ring = 0, kept = 0, fourier = 0;
  for (int order = 0; order < layout->orders; order++) {
    int reach = layout->reach[order], own_rings = nacre_snake_count(reach, order_rank, owners);
    by_ring += own_rings;
    if (nacre_snake_owner(order, owners) == order_rank) {
      table += (double)reach * (sphere->lmax + 2 - order * sphere->symmetry);
      by_order += reach;
      kept += own_rings;
    }
  }
  for (int k = 0; k < nacre_snake_count(layout->rings, order_rank, owners); k++)
    fourier += nacre_cut_work(layout->cuts[nacre_snake_item(k, order_rank, owners)]);
  double fields = 2 * sphere->grid_fields, entry_bytes = fields * NACRE_CELL_BYTES;
  // Moving an order's entry for a ring costs as much as 15 more degrees.
  tally->legendre = fields * batches * 16 * (table + 15 * by_order);
  tally->fourier = fields * batches * fourier;
  load->memory += table * (sphere->single || layout->shares_table ? 4 : 8) + entry_bytes * by_order;
  if (owners == 1)
    return;
  load->memory += entry_bytes * by_ring;
  double bytes = entry_bytes * batches * (by_order + by_ring - 2 * kept);
  load->bytes += bytes;
  tally->remote_bytes += bytes * remote_share(owners, 1);
  // An owner's first order reaches furthest, and its first ring has the most orders.
  for (int peer = 0; peer < owners; peer++)
    if (peer != order_rank)
      load->messages +=
          batches * ((layout->reach[order_rank] > peer) + (layout->reach[peer] > order_rank));
}

static Tally tally_of(const NacreLayout *layout, int rank) {
  Tally tally = {0};
  div_t place = div(rank, layout->order_ranks);
  add_modes(layout, place.quot, place.rem, &tally);
  add_transforms(layout, place.quot, place.rem, &tally);
  tally.load.work = tally.legendre + tally.fourier + tally.radial;
  return tally;
}

NacreLoad nacre_layout_load(const NacreLayout *layout, int rank) {
  return tally_of(layout, rank).load;
}

// Rank 0 has the most rows and the dearest degree, order and ring, so it is the slowest.
static NacreCost cost_with_avx2(const NacreLayout *layout) {
  const Tally t = tally_of(layout, 0);
  return (NacreCost){t.legendre / CLUSTER.legendre + t.fourier / CLUSTER.fourier +
                         t.radial / CLUSTER.radial,
                     t.load.bytes / CLUSTER.rank_exchange +
                         t.remote_bytes * CLUSTER.node_ranks / CLUSTER.node_link,
                     t.load.messages * CLUSTER.latency};
}

NacreCost nacre_layout_cost(const NacreLayout *layout) {
  NacreCost cost = cost_with_avx2(layout);
  cost.computing /= BUILD_SPEED;
  return cost;
}

double nacre_streaming_seconds(double bytes, int ranks) {
  return bytes / fmin(CLUSTER.rank_memory, CLUSTER.node_memory / fmin(ranks, CLUSTER.node_ranks));
}

// Takes the fastest grid that uses from `fewest` to `ranks` ranks, if there is one.
static bool choose(NacreLayout *layout, int fewest, int ranks) {
  NacreLayout trial = *layout;
  double least = INFINITY;
  for (int radial = 1; radial <= layout->rows && radial <= ranks; radial++) {
    trial.radial_ranks = radial;
    trial.order_ranks = ranks / radial;
    if (trial.order_ranks > most_order_ranks(layout))
      trial.order_ranks = most_order_ranks(layout);
    if (radial * trial.order_ranks < fewest)
      continue;
    double cost = nacre_cost_seconds(cost_with_avx2(&trial));
    if (cost < least) {
      least = cost;
      *layout = trial;
    }
  }
  return least < INFINITY;
}

// Users ask for ranks to have them used, so grids that leave at most a tenth idle come first.
void nacre_layout_choose_ranks(NacreLayout *layout, int ranks) {
  for (int fewest = ranks - ranks / 10; !choose(layout, fewest, ranks);)
    fewest -= 1 + fewest / 10;
  // Asking for just the ranks that it uses must give the same grid.
  if (layout->radial_ranks * layout->order_ranks < ranks)
    nacre_layout_choose_ranks(layout, layout->radial_ranks * layout->order_ranks);
}
