#include "models/darcy/input/raster.h"

#include "models/darcy/input/table.h"
#include "nacre/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NAMES "permeability ln_permeability transmissivity ln_transmissivity"

// Keeps products of conductances within the range of doubles.
static const double LARGEST_LOGARITHM = 150;

// On the unit square, coordinates in any unit say only which way the axes run.
static void check_coordinates(const NacreCase *c, const Site *s, int axis, const double *at,
                              int64_t cells, char **error) {
  char name = "xy"[axis];
  double cell = s->size[axis] / (double)cells;
  for (int64_t k = 0; at && k < cells && !*error; k++) {
    bool placed = nacre_case_has(c, "domain.%c", name);
    double even = at[0] + (at[cells - 1] - at[0]) * (double)k / (double)nacre_most(cells - 1, 1);
    if (placed && fabs(at[k] - centre_of(s, axis, k)) > 0.501 * cell)
      nacre_set_error(error, "has %c = %.9g for the cell whose centre is at %.9g: check domain.%c",
                      name, at[k], centre_of(s, axis, k), name);
    else if (fabs(at[k] - even) > (at[cells - 1] - at[0]) / (double)nacre_most(cells - 1, 1))
      nacre_set_error(error, "is not evenly spaced at %c = %.9g: interpolate it to even cells",
                      name, at[k]);
  }
}

NacreGridded darcy_raster_read(NacreCase *c, const Site *s, const char *key, const char *names,
                               Rows rows) {
  NacreGriddedRequest request = {names,         2, {"y", "x"}, .in_order = true, .with_gaps = true,
                                 .partly = true};
  NACRE_SCOPED char *error = NULL;
  const char *path = nacre_case_text(c, "%s", key);
  NacreGridded g = nacre_gridded_read(path, &request, &error);
  if (!error && (g.size[0] != s->grid.ny || g.size[1] != s->grid.nx))
    nacre_set_error(&error,
                    "%s has the shape (y, x) = (%lld, %lld): set grid.ny and grid.nx to that",
                    g.name, (long long)g.size[0], (long long)g.size[1]);
  check_coordinates(c, s, Y, g.at[0], s->grid.ny, &error);
  check_coordinates(c, s, X, g.at[1], s->grid.nx, &error);
  nacre_gridded_clear(&g);
  request.first = rows.first;
  request.count = row_count(rows);
  g = error ? (NacreGridded){0} : nacre_gridded_read(path, &request, &error);
  if (error)
    nacre_case_refuse(c, key, "%s", error);
  return g;
}

// A table of wells, with a row anywhere in each cell.
static NacreGridded read_table(NacreCase *c, const Site *s, const char *path, Rows rows) {
  NACRE_SCOPED char *error = NULL;
  Wells wells = darcy_table_read_wells(path, &error);
  int64_t nx = s->grid.nx;
  NacreGridded g = {nacre_copy("ln_k"),
                    .values = nacre_alloc(row_count(rows) * nx, sizeof(double))};
  for (int64_t k = 0; k < row_count(rows) * nx; k++)
    g.values[k] = NAN;
  for (size_t w = 0; w < wells.count && !error; w++) {
    Well well = wells.items[w];
    int64_t j = cell_of(s, Y, well.y), k = (j - rows.first) * nx + cell_of(s, X, well.x);
    if (!in_rectangle(s, well.x, well.y))
      nacre_set_error(&error, "%s:%zu: this cell lies outside the domain", path, well.origin);
    else if (well.kind == LN_K && has_row(rows, j) && !isnan(g.values[k]))
      nacre_set_error(&error, "%s:%zu: this cell has another row too: check grid.nx and grid.ny",
                      path, well.origin);
    else if (well.kind == LN_K && has_row(rows, j))
      g.values[k] = well.value;
  }
  if (error)
    nacre_case_refuse(c, "field.file", "%s", error);
  free(wells.items);
  return g;
}

// Any other name could be that of a logarithm to an unknown base, or of something else.
static NacreGridded read_permeability(NacreCase *c, const Site *s, Rows rows) {
  const char *path = nacre_case_text(c, "field.file"), *ending = strrchr(path, '.');
  if (ending && nacre_word_position(".csv .tsv .txt", ending) >= 0)
    return read_table(c, s, path, rows);
  NacreGridded g = darcy_raster_read(c, s, "field.file", NAMES, rows);
  if (g.values &&
      nacre_word_position(NAMES " k ln_k lnk conductivity hydraulic_conductivity", g.name) < 0)
    nacre_case_refuse(c, "field.file",
                      "has only %s: call it permeability, or ln_permeability if it is the natural "
                      "logarithm of that",
                      g.name);
  return g;
}

// A cell outside the aquifer needs no value. It gets the least that any cell may have.
void darcy_raster_read_field(NacreCase *c, const Site *s, Rows rows, double *ln_k) {
  NacreGridded g = read_permeability(c, s, rows);
  for (int64_t k = 0; g.name && k < row_count(rows) * s->grid.nx && !nacre_case_refused(c); k++) {
    int64_t i = k % s->grid.nx, j = rows.first + k / s->grid.nx;
    ln_k[k] = tolower(*g.name) == 'l' ? g.values[k] : log(g.values[k]);
    if (fabs(ln_k[k]) <= LARGEST_LOGARITHM)
      continue;
    ln_k[k] = -LARGEST_LOGARITHM;
    if (is_active(s, i, j))
      nacre_case_refuse(c, "field.file", "the permeability at x = %.9g, y = %.9g is %s",
                        g.at[1] ? g.at[1][i] : centre_of(s, X, i),
                        g.at[0] ? g.at[0][j] : centre_of(s, Y, j),
                        isnan(g.values[k]) ? "missing" : "not between 1e-65 and 1e65");
  }
  nacre_gridded_clear(&g);
}

void darcy_raster_check_field(NacreCase *c, const Site *s) {
  int64_t block = nacre_least((1 << 23) / s->grid.nx, s->grid.ny);
  NACRE_SCOPED double *ln_k = nacre_alloc(block * s->grid.nx, sizeof *ln_k);
  for (int64_t first = 0; first < s->grid.ny && !nacre_case_refused(c); first += block)
    darcy_raster_read_field(c, s, (Rows){first, nacre_least(first + block, s->grid.ny)}, ln_k);
}
