#include "models/darcy/output.h"

#include "models/darcy/field.h"
#include "nacre/lattice/lattice.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// Synthetic pressures from another build of the program differ by round-off.
static const double SAME_DATA = 1e-8;

static NacreAxis axis_of(const Site *s, int axis, int64_t cells) {
  double *centres = nacre_alloc(cells, sizeof *centres);
  for (int64_t i = 0; i < cells; i++)
    centres[i] = centre_of(s, axis, i);
  return (NacreAxis){axis == X ? "x" : "y", cells, centres, "Position of the cell's centre",
                     s->unit};
}

Sheet darcy_sheet_create(const Site *s, Rows rows) {
  return (Sheet){s,
                 axis_of(s, Y, s->grid.ny),
                 axis_of(s, X, s->grid.nx),
                 {{rows.first}, {row_count(rows), s->grid.nx}}};
}

void darcy_sheet_clear(Sheet *s) {
  free((double *)s->y.values);
  free((double *)s->x.values);
}

double *darcy_sheet_masked(const Sheet *s, const double *rows) {
  int64_t nx = s->x.size;
  double *values = nacre_alloc(s->box.count[0] * nx, sizeof *values);
  for (int64_t j = 0; j < s->box.count[0]; j++)
    for (int64_t i = 0; i < nx; i++)
      values[j * nx + i] = is_active(s->site, i, s->box.start[0] + j) ? rows[j * nx + i] : NAN;
  return values;
}

void darcy_sheet_write(const Sheet *s, NacreFile *file, const char *name, const char *long_name,
                       const double *rows) {
  NacreArray array = {name, long_name, "1", 2, {s->y, s->x}, s->box.count[0] > 0, &s->box};
  NACRE_SCOPED double *values = darcy_sheet_masked(s, rows);
  nacre_file_write(file, &array, values);
}

void darcy_survey_lists(const Survey *survey, List lists[SURVEY_LISTS]) {
  lists[0] = (List){"pressure_well", survey->pressure};
  lists[1] = (List){"permeability_well", survey->permeability};
}

void darcy_list_write(List list, NacreFile *file, const char *column, const char *long_name,
                      const double *values) {
  NacreAxis axis = {list.name, (int64_t)list.wells.count, NULL, "Number of the point", "1"};
  NACRE_SCOPED char *name = nacre_format("%s_%s", list.name, column);
  if (list.wells.count)
    nacre_file_write_whole(file, &(NacreArray){name, long_name, "1", 1, {axis}}, values);
}

// The first three are in files of every format.
static const struct {
  const char *name, *long_name;
} COLUMNS[] = {{"x", "Position"},
               {"y", "Position"},
               {"value", "Measured head, drawdown or ln k, or a pump's rate"},
               {"test", "Number of the pumping test"},
               {"is_drawdown", "1 for a drawdown"},
               {"error", "Standard deviation of the measurement"}};

static double column_of(const Well *w, size_t column) {
  return (double[]){w->x, w->y, w->value, w->test, w->kind == DRAWDOWN, w->error}[column];
}

static void write_columns(List list, size_t columns, NacreFile *file) {
  NACRE_SCOPED double *values = nacre_alloc(list.wells.count, sizeof *values);
  for (size_t k = 0; k < columns; k++) {
    for (size_t w = 0; w < list.wells.count; w++)
      values[w] = column_of(&list.wells.items[w], k);
    darcy_list_write(list, file, COLUMNS[k].name, COLUMNS[k].long_name, values);
  }
}

void darcy_survey_write(const Survey *survey, NacreFile *file) {
  List lists[SURVEY_LISTS];
  darcy_survey_lists(survey, lists);
  for (int k = 0; k < SURVEY_LISTS; k++)
    write_columns(lists[k], NACRE_COUNT(COLUMNS), file);
}

static bool column_matches(List list, size_t k, NacreFile *file) {
  NACRE_SCOPED char *name = nacre_format("%s_%s", list.name, COLUMNS[k].name);
  int64_t shape[NACRE_MAX_DIMENSIONS] = {0};
  if (nacre_file_shape(file, name, shape) < 0)
    return k >= 3 || !list.wells.count;
  NACRE_SCOPED double *stored = nacre_file_read_whole(file, name);
  bool same = (size_t)shape[0] == list.wells.count;
  for (size_t w = 0; same && stored && w < list.wells.count; w++)
    same = fabs(stored[w] - column_of(&list.wells.items[w], k)) <=
           SAME_DATA * fmax(1, fabs(stored[w]));
  return same;
}

bool darcy_survey_matches(const Survey *survey, NacreFile *file) {
  List lists[SURVEY_LISTS];
  darcy_survey_lists(survey, lists);
  bool same = true;
  for (int list = 0; list < SURVEY_LISTS; list++)
    for (size_t k = 0; k < NACRE_COUNT(COLUMNS); k++)
      same &= column_matches(lists[list], k, file);
  return same;
}

static void write_paths(const Problem *p, const Path *paths, int draws, NacreFile *file) {
  size_t count = draws * p->paths.count;
  NACRE_SCOPED double *values = nacre_alloc(count * PATH_POINTS, sizeof *values);
  for (int axis = X; axis <= Y && count; axis++) {
    for (size_t k = 0; k < count * PATH_POINTS; k++)
      values[k] = paths[k / PATH_POINTS].points[axis][k % PATH_POINTS];
    NacreArray array = {axis == X ? "path_x" : "path_y",
                        "Position along a path",
                        p->site.unit,
                        3,
                        {{"path_draw", draws, NULL, "Number of the field", "1"},
                         {"path", (int64_t)p->paths.count, NULL, "Number of the path", "1"},
                         {"path_point", PATH_POINTS, NULL, "Number of the point", "1"}}};
    nacre_file_write_whole(file, &array, values);
  }
}

void darcy_site_write(const Problem *p, const Path *paths, int draws, NacreFile *file) {
  Wells pumps = {0};
  for (int k = 0; k < p->site.pump_count; k++) {
    Pump pump = p->site.pumps[k];
    NACRE_APPEND(pumps.items, pumps.count) = (Well){pump.x, pump.y, pump.rate, .test = pump.test};
  }
  write_columns((List){"pump", pumps}, 4, file);
  free(pumps.items);
  write_columns((List){"prediction", p->points}, 2, file);
  write_paths(p, paths, draws, file);
}

double darcy_conditioning_error(const Problem *p, Rows rows, const double *ln_k) {
  double largest = 0;
  for (size_t w = 0; w < p->survey.permeability.count; w++) {
    const Well *well = &p->survey.permeability.items[w];
    if (has_row(rows, cell_of(&p->site, Y, well->y)) && (!well->error || p->task == SOLVE))
      largest = fmax(largest, fabs(darcy_field_at(p, rows, ln_k, well) - well->value));
  }
  return largest;
}

void darcy_report_resolution(NacreRun *run, Energy energy) {
  double gap = relative_gap(energy);
  nacre_values_set(&run->results, "discretisation_error", gap);
  nacre_values_set(&run->results, "resolved", gap <= RESOLVED_GAP);
  if (gap > RESOLVED_GAP)
    nacre_run_log(run,
                  "warning: the flow is NOT resolved: in this medium the true one may be up to "
                  "%.3g times the grid's. Use more cells, above all where ln k jumps",
                  1 + gap);
}

void darcy_view(NacreFile *file, NacreView *view) {
  nacre_lattice_view(file, view, 1,
                     (const char *[]){"ln_permeability", "pressure", "velocity_x", "velocity_y",
                                      "ln_permeability_deviation", "pressure_deviation",
                                      "reference_ln_permeability", NULL});
}
