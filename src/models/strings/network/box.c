#include "models/strings/network/box.h"

// The margin keeps a block's links right together with their successors, which end two sites on.
enum { NARROWEST_BLOCK = 16, MARGIN = 5, MOST_LONE_STEPS = 32 };

// The most nearly cubic split into exactly `ranks` blocks, if any has at most `most` along an axis.
static bool split(int ranks, int most, int parts[3]) {
  for (int z = 1; z <= most; z++)
    for (int y = 1; y <= z; y++) {
      int x = ranks / (y * z);
      if (x <= y && x * y * z == ranks) {
        parts[0] = x, parts[1] = y, parts[2] = z;
        return true;
      }
    }
  return false;
}

Box strings_box(const NacreCase *c, int ranks) {
  Box box = {(int)nacre_case_integer(c, "initial.cells"),
             (int)nacre_case_integer(c, "initial.links_per_segment")};
  box.side = 2 * box.cells * box.links_per_segment;
  int most = box.side < NARROWEST_BLOCK ? 1 : box.side / NARROWEST_BLOCK;
  while (!split(ranks, most, box.parts))
    ranks--;
  // Wider halos mean more copies to move, and narrower ones more regrouping. Two halos never span a
  // block, so a link is needed in at most two blocks along an axis.
  int steps = ranks == 1 ? MOST_LONE_STEPS : 2 + box.side / box.parts[2] / 20;
  box.lone_steps = steps < MOST_LONE_STEPS ? steps : MOST_LONE_STEPS;
  box.halo = box.lone_steps + MARGIN;
  return box;
}

int strings_box_ranks(const Box *box) {
  return box->parts[0] * box->parts[1] * box->parts[2];
}

int strings_box_owner(const Box *box, Site site) {
  return rank_of_block(box, block_along(box, 0, coordinate(site, 0)),
                       block_along(box, 1, coordinate(site, 1)),
                       block_along(box, 2, coordinate(site, 2)));
}

int strings_box_holders(const Box *box, Site site, int ranks[8]) {
  int blocks[3][2] = {0}, counts[3] = {1, 1, 1}, count = 0;
  for (int axis = 0; axis < 3; axis++)
    if (box->parts[axis] > 1) {
      int x = coordinate(site, axis);
      blocks[axis][0] = block_along(box, axis, wrap(x - box->halo, box->side));
      blocks[axis][1] = block_along(box, axis, wrap(x + box->halo, box->side));
      counts[axis] += blocks[axis][0] != blocks[axis][1];
    }
  for (int z = 0; z < counts[2]; z++)
    for (int y = 0; y < counts[1]; y++)
      for (int x = 0; x < counts[0]; x++)
        ranks[count++] = rank_of_block(box, blocks[0][x], blocks[1][y], blocks[2][z]);
  return count;
}
