// A segment runs from the middle of a cell to the middle of its neighbour. Segments are numbered by
// the cell that they leave, x fastest, and then by direction. Each rank makes some planes of cells.
#include "models/strings/network/initial.h"

#include "nacre/random.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <stdlib.h>

enum { PHASE_STREAM, PAIRING_STREAM };

// Bit d of a mask stands for the face in direction d.
typedef struct {
  int64_t first; // The number of the first segment that leaves.
  uint8_t exits, entries;
} Cell;

// This rank's planes, and one more on each side. Here z counts from the lower of those.
typedef struct {
  int cells, below, planes;
  uint64_t seed;
  uint32_t *phases; // In 2^-32 turns, so that a difference wraps to the shorter way round.
  Cell *grid;
} Slab;

static size_t place_of(const Slab *slab, const int at[3]) {
  int n = slab->cells;
  return ((size_t)at[2] * n + wrap(at[1], n)) * n + wrap(at[0], n);
}

// The same on every rank.
static uint64_t global_place(const Slab *slab, const int at[3]) {
  return place_of(slab, (int[]){at[0], at[1], (slab->below + at[2] + slab->cells) % slab->cells});
}

// To the next cell, x fastest.
static void advance(const Slab *slab, int at[3]) {
  for (int axis = 0; ++at[axis] >= slab->cells && axis < 2; axis++)
    at[axis] = 0;
}

// The turns of the phase, anticlockwise about its axis, around a cell's face.
static int winding(const Slab *slab, const int cell[3], int direction) {
  int axis = direction >> 1, at[3] = {cell[0], cell[1], cell[2]};
  at[axis] += !(direction & 1);
  int64_t sum = 0;
  for (int edge = 0; edge < 4; edge++) {
    uint32_t from = slab->phases[place_of(slab, at)];
    at[(axis + 1 + edge % 2) % 3] += edge < 2 ? 1 : -1;
    uint32_t to = slab->phases[place_of(slab, at)];
    // Always measured up the axis, so that exactly half a turn is the same from both sides.
    sum += edge < 2 ? (int64_t)(int32_t)(to - from) : -(int64_t)(int32_t)(from - to);
  }
  return (int)(sum / ((int64_t)1 << 32));
}

static void find_strings(Slab *slab, bool three_phases) {
  for (int at[3] = {0, 0, 0}; at[2] < slab->planes + 3; advance(slab, at)) {
    double turn = nacre_random_uniform(slab->seed, PHASE_STREAM, global_place(slab, at), 0);
    slab->phases[place_of(slab, at)] =
        three_phases ? (uint32_t)(3 * turn) * (UINT32_MAX / 3) : (uint32_t)(turn * 0x1p32);
  }
  for (int at[3] = {0, 0, 0}; at[2] < slab->planes + 2; advance(slab, at))
    for (int direction = 0; direction < 6; direction++) {
      int outwards = winding(slab, at, direction) * component(direction, direction >> 1);
      slab->grid[place_of(slab, at)].exits |= (outwards > 0) << direction;
      slab->grid[place_of(slab, at)].entries |= (outwards < 0) << direction;
    }
}

// Collective. Returns how many segments leave this rank's cells.
static int64_t number_segments(Slab *slab, MPI_Comm comm) {
  int n = slab->cells;
  NACRE_SCOPED int64_t *before = nacre_alloc(n + 1, sizeof *before);
  for (int at[3] = {0, 0, 1}; at[2] < slab->planes + 1; advance(slab, at))
    before[slab->below + at[2] + 1] += __builtin_popcount(slab->grid[place_of(slab, at)].exits);
  strings_sum(comm, before, n + 1);
  for (int z = 0; z < n; z++)
    before[z + 1] += before[z];
  for (int z = 0; z < slab->planes + 2; z++) {
    int64_t number = before[(slab->below + z + n) % n];
    for (int at[3] = {0, 0, z}; at[2] < z + 1; advance(slab, at)) {
      slab->grid[place_of(slab, at)].first = number;
      number += __builtin_popcount(slab->grid[place_of(slab, at)].exits);
    }
  }
  return before[slab->below + 1 + slab->planes] - before[slab->below + 1];
}

static int count_below(int mask, int direction) {
  return __builtin_popcount(mask & ((1 << direction) - 1));
}

// The segment that carries on from the one that leaves `from` in `direction`. Up to three strings
// cross a cell, and each way of pairing their ends is as likely: a rotation, reflected or not.
static int64_t next_segment(const Slab *slab, const int from[3], int direction) {
  int at[3];
  for (int axis = 0; axis < 3; axis++)
    at[axis] = from[axis] + component(direction, axis);
  const Cell *cell = &slab->grid[place_of(slab, at)];
  int strings = __builtin_popcount(cell->entries),
      entry = count_below(cell->entries, direction ^ 1);
  int draw = (int)(6 * nacre_random_uniform(slab->seed, PAIRING_STREAM, global_place(slab, at), 0));
  return cell->first + (draw + (draw < 3 ? entry : strings - entry)) % strings;
}

static Link *divide_segment(const Slab *slab, const Box *box, const int at[3], int direction,
                            Link *link) {
  const Cell *cell = &slab->grid[place_of(slab, at)];
  int links = box->links_per_segment, axis = direction >> 1;
  int64_t number = links * (cell->first + count_below(cell->exits, direction));
  int x[3] = {(2 * at[0] + 1) * links, (2 * at[1] + 1) * links,
              (2 * (slab->below + at[2]) + 1) * links};
  for (int k = 0; k < links; k++, number++) {
    x[axis] = wrap(x[axis] + 2 * component(direction, axis), box->side);
    *link++ = (Link){site_at(x), kind_of(direction, direction), number, number + 1};
  }
  link[-1].next = links * next_segment(slab, at, direction);
  return link;
}

void strings_initial_network(Network *network, uint64_t seed, bool three_phases) {
  const Box *box = &network->box;
  Share share = strings_share(network->comm, box->cells);
  Slab slab = {box->cells, (int)share.first - 1, (int)share.count, seed};
  size_t plane = (size_t)box->cells * box->cells;
  slab.phases = nacre_alloc(plane * (slab.planes + 3), sizeof *slab.phases);
  slab.grid = nacre_alloc(plane * (slab.planes + 2), sizeof *slab.grid);
  find_strings(&slab, three_phases);
  size_t count = number_segments(&slab, network->comm) * box->links_per_segment;
  Link *links = nacre_alloc(count, sizeof *links), *link = links;
  for (int at[3] = {0, 0, 1}; at[2] < slab.planes + 1; advance(&slab, at))
    for (int direction = 0; direction < 6; direction++)
      if (slab.grid[place_of(&slab, at)].exits >> direction & 1)
        link = divide_segment(&slab, box, at, direction, link);
  free(slab.phases);
  free(slab.grid);
  strings_network_fill(network, links, count);
}
