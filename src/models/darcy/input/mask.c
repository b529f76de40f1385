#include "models/darcy/input/mask.h"

#include "models/darcy/input/raster.h"
#include "models/darcy/input/table.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// A cell is inside if an odd number of the outline's edges pass to the left of its centre.
static void fill_outline(NacreCase *c, const Site *s, bool *active) {
  NACRE_SCOPED char *error = NULL;
  Wells corners = darcy_table_read_points(nacre_case_text(c, "domain.outline"), &error);
  if (error)
    nacre_case_refuse(c, "domain.outline", "%s", error);
  int64_t nx = s->grid.nx;
  for (size_t k = 0; k < corners.count; k++) {
    Well a = corners.items[k], b = corners.items[(k + 1) % corners.count];
    for (int64_t j = 0; j < s->grid.ny; j++) {
      double y = centre_of(s, Y, j);
      if ((a.y <= y) == (b.y <= y))
        continue;
      double crossing = to_unit(s, X, a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y));
      double first = fmax(ceil(crossing * (double)nx - 0.5), 0);
      if (first < (double)nx)
        active[j * nx + (int64_t)first] ^= true;
    }
  }
  for (int64_t k = 0; k < nx * s->grid.ny; k++)
    active[k] ^= k % nx && active[k - 1];
  free(corners.items);
}

static void read_flags(NacreCase *c, const Site *s, bool *active) {
  NacreGridded g = darcy_raster_read(c, s, "domain.mask", "mask", (Rows){0, s->grid.ny});
  for (int64_t k = 0; g.values && k < s->grid.nx * s->grid.ny && !nacre_case_refused(c); k++) {
    active[k] = g.values[k] == 1;
    if (!active[k] && g.values[k] && !isnan(g.values[k]))
      nacre_case_refuse(
          c, "domain.mask", "is %g at x = %.9g, y = %.9g: give 1 in the aquifer, and 0 outside it",
          g.values[k], centre_of(s, X, k % s->grid.nx), centre_of(s, Y, k / s->grid.nx));
  }
  nacre_gridded_clear(&g);
}

// Returns the sides from which the aquifer is entered, a bit for each.
static int flood(const Site *s, const bool *active, bool *reached) {
  int64_t nx = s->grid.nx, ny = s->grid.ny;
  NACRE_SCOPED int *queue = nacre_alloc(nx * ny, sizeof *queue);
  int count = 0, touched = 0;
  for (int k = 0; k < nx * ny; k++) {
    bool beside[] = {k % nx == 0, k % nx == nx - 1, k < nx, k / nx == ny - 1};
    for (Side side = 0; side < SIDES && active[k]; side++) {
      touched |= beside[side] << side;
      reached[k] |= beside[side] && s->open[side];
    }
    if (reached[k])
      queue[count++] = k;
  }
  for (int done = 0; done < count; done++) {
    int64_t k = queue[done];
    int64_t next[] = {k % nx ? k - 1 : k, (k + 1) % nx ? k + 1 : k, k - nx, k + nx};
    for (Side side = 0; side < SIDES; side++)
      if (next[side] >= 0 && next[side] < nx * ny && active[next[side]] && !reached[next[side]])
        reached[queue[count++] = (int)next[side]] = true;
  }
  return touched;
}

bool *darcy_mask_read(NacreCase *c, const Site *s) {
  int64_t cells = s->grid.nx * s->grid.ny;
  bool *active = nacre_alloc(cells, sizeof *active), outlined = nacre_case_has(c, "domain.outline");
  const char *key = outlined ? "domain.outline" : "domain.mask";
  (outlined ? fill_outline : read_flags)(c, s, active);
  NACRE_SCOPED bool *reached = nacre_alloc(cells, sizeof *reached);
  int touched = flood(s, active, reached);
  for (Side side = 0; side < SIDES; side++)
    if (!(touched >> side & 1) && (s->open[side] || darcy_side_value(s, side, 0.5)))
      nacre_case_refuse(c, key,
                        "has no cell of the aquifer on the %s side, whose head or flux would be "
                        "lost: extend it there, or set boundary.%s.flux to 0",
                        SIDE_NAMES[side], SIDE_NAMES[side]);
  for (int64_t k = 0; k < cells && !nacre_case_refused(c); k++)
    if (active[k] && !reached[k])
      nacre_case_refuse(c, key,
                        "cuts off the cell at x = %.9g, y = %.9g from every side that has a head: "
                        "remove that part, or join it, perhaps by a finer grid",
                        centre_of(s, X, k % s->grid.nx), centre_of(s, Y, k / s->grid.nx));
  return active;
}
