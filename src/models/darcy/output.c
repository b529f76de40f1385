#include "models/darcy/output.h"

#include "nacre/lattice/lattice.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

static NacreAxis axis_of(const char *name, int64_t cells, const char *long_name) {
  double *centres = nacre_alloc(cells, sizeof *centres);
  for (int64_t i = 0; i < cells; i++)
    centres[i] = cell_centre(i, cells);
  return (NacreAxis){name, cells, centres, long_name, "1"};
}

Sheet darcy_sheet_create(Grid grid, Rows rows) {
  return (Sheet){axis_of("y", grid.ny, "Position across the flow"),
                 axis_of("x", grid.nx, "Position along the flow"),
                 {{rows.first}, {row_count(rows), grid.nx}}};
}

void darcy_sheet_clear(Sheet *s) {
  free((double *)s->y.values);
  free((double *)s->x.values);
}

void darcy_sheet_write(const Sheet *s, NacreFile *file, const char *name, const char *long_name,
                       const double *rows) {
  NacreArray array = {name, long_name, "1", 2, {s->y, s->x}, s->box.count[0] > 0, &s->box};
  nacre_file_write(file, &array, rows);
}

char *darcy_well_column_name(const char *name, int column) {
  return nacre_format("%s_%s", name, (const char *[]){"x", "y", "value"}[column]);
}

static void write_wells(Wells wells, NacreFile *file, const char *name, const char *quantity) {
  const char *long_names[] = {"Position along the flow", "Position across the flow", quantity};
  NacreAxis axis = {name, (int64_t)wells.count, NULL, "Number of the well", "1"};
  NACRE_SCOPED double *column = nacre_alloc(wells.count, sizeof *column);
  for (int k = 0; k < WELL_COLUMNS && wells.count; k++) {
    for (size_t w = 0; w < wells.count; w++)
      column[w] = well_column(wells.items[w], k);
    NACRE_SCOPED char *full = darcy_well_column_name(name, k);
    nacre_file_write_whole(file, &(NacreArray){full, long_names[k], "1", 1, {axis}}, column);
  }
}

void darcy_survey_write(const Survey *survey, NacreFile *file) {
  write_wells(survey->pressure, file, "pressure_well", "Measured pressure");
  write_wells(survey->permeability, file, "permeability_well", "Measured ln k");
}

double darcy_conditioning_error(const Problem *p, Rows rows, const double *ln_k) {
  double largest = 0;
  for (size_t w = 0; w < p->survey.permeability.count; w++) {
    Well well = p->survey.permeability.items[w];
    int64_t i = cell_at(well.x, p->grid.nx), j = cell_at(well.y, p->grid.ny);
    if (has_row(rows, j))
      largest = fmax(largest, fabs(ln_k[(j - rows.first) * p->grid.nx + i] - well.value));
  }
  return largest;
}

void darcy_view(NacreFile *file, NacreView *view) {
  nacre_lattice_view(file, view, 1,
                     (const char *[]){"ln_permeability", "pressure", "velocity_x", "velocity_y",
                                      "ln_permeability_deviation", "reference_ln_permeability",
                                      NULL});
}
