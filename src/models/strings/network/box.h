// The periodic lattice, the links on it, and each rank's block of it. Lengths are in lattice steps.
#pragma once

#include "nacre/case.h"

#include <mpi.h>

// A site holds its three coordinates in one word, with x lowest.
typedef uint64_t Site;
enum { COORDINATE_BITS = 18, LONGEST_SIDE = 1 << 17 };

#define COORDINATE(site, axis) ((site) >> (axis)*COORDINATE_BITS & ((1 << COORDINATE_BITS) - 1))

static inline int coordinate(Site site, int axis) {
  return (int)COORDINATE(site, axis);
}

static inline Site site_at(const int x[3]) {
  return (Site)x[0] | (Site)x[1] << COORDINATE_BITS | (Site)x[2] << 2 * COORDINATE_BITS;
}

// For x within one side of the box.
static inline int wrap(int x, int side) {
  return x + (x < 0 ? side : x >= side ? -side : 0);
}

// Directions 0 to 5 are +x, -x, +y, -y, +z and -z.
static inline int component(int direction, int axis) {
  return direction >> 1 == axis ? 1 - 2 * (direction & 1) : 0;
}

// A link's kind holds two directions, a and b. It spans a + b and moves at (b - a)/2, which meets
// the gauge conditions. Along a string, a travels forwards and b backwards, at the speed of light.
typedef uint8_t Kind;

static inline Kind kind_of(int a, int b) {
  return (Kind)(a | b << 3);
}

static inline int forward_mover(Kind kind) {
  return kind & 7;
}

static inline int backward_mover(Kind kind) {
  return kind >> 3 & 7;
}

static inline int span(Kind kind, int axis) {
  return component(forward_mover(kind), axis) + component(backward_mover(kind), axis);
}

// A macro, so that it serves vectors too.
#define IS_CUSP(kind) ((((kind) ^ (kind) >> 3) & 7) == 1)

// A link as it goes between ranks and files. Links are numbered from 0, and keep their numbers.
typedef struct {
  Site end : 56;
  Site kind : 8;
  int64_t number, next;
} Link;

typedef struct {
  int cells, links_per_segment, side;
  int parts[3]; // Blocks along each axis.
  // A rank also holds copies of the links within `halo` of its block. Nothing travels faster than
  // one site a step, so that lets it take `lone_steps` steps without a message.
  int halo, lone_steps;
} Box;

// Uses as many of `ranks` as leave the blocks a useful width.
Box strings_box(const NacreCase *c, int ranks);
int strings_box_ranks(const Box *box);

// The block that holds coordinate x, along `axis`.
static inline int block_along(const Box *box, int axis, int x) {
  return (int)((int64_t)x * box->parts[axis] / box->side);
}

// Where a block starts.
static inline int block_start(const Box *box, int axis, int block) {
  return (int)(((int64_t)block * box->side + box->parts[axis] - 1) / box->parts[axis]);
}

static inline int rank_of_block(const Box *box, int x, int y, int z) {
  return x + box->parts[0] * (y + box->parts[1] * z);
}

int strings_box_owner(const Box *box, Site site);

// The ranks that need a link that ends at `site`, for their blocks or their halos. Returns how
// many.
int strings_box_holders(const Box *box, Site site, int ranks[8]);
