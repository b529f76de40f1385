// A gridded array from netCDF or HDF5: which variable, which dimension is which axis, and which way
// each runs.
#include "core/input/gridded.h"

#include "core/input/axes.h"
#include "core/input/variable.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { AXES = NACRE_GRIDDED_DIMENSIONS, MOST_POINTS = 1 << 24 };

typedef struct {
  const NacreGriddedReader *reader;
  const NacreGriddedRequest *request;
  int count;
  NacreVariable *variables;
  const NacreVariable *array;
  bool on_edges; // Whether the coordinates are of the edges of cells, and so one more than these.
  // For each axis.
  const NacreVariable *coordinates[AXES]; // NULL if it has none.
  int dimension[AXES];                    // Of the array, or -1 while that is not known.
  int64_t *order[AXES];                   // The stored indices, by rising coordinate.
} Source;

static bool is_coordinate_of(const NacreVariable *v, const char *axis) {
  NACRE_SCOPED char *standard = nacre_variable_text(v, "standard_name");
  NACRE_SCOPED char *units = nacre_variable_text(v, "units");
  NACRE_SCOPED char *letter = nacre_variable_text(v, "axis");
  return nacre_names_axis(v->name, axis) || nacre_names_axis(standard, axis) ||
         nacre_names_axis(units, axis) || nacre_names_axis(letter, axis);
}

// Whether it could be data, and not coordinates or the bounds of their cells.
static bool is_eligible(const Source *s, const NacreVariable *v) {
  const char *suffix = strrchr(v->name, '_');
  if (v->dimensions < s->request->dimensions || nacre_names_time(v->name) ||
      (suffix && nacre_word_position("_bnds _bounds", suffix) >= 0))
    return false;
  for (int a = 0; a < s->request->dimensions; a++)
    if (is_coordinate_of(v, s->request->axes[a]))
      return false;
  return true;
}

static bool choose_array(Source *s) {
  NACRE_SCOPED char **names = nacre_alloc(s->count, sizeof *names);
  NACRE_SCOPED bool *eligible = nacre_alloc(s->count, sizeof *eligible);
  for (int k = 0; k < s->count; k++) {
    names[k] = s->variables[k].name;
    eligible[k] = is_eligible(s, &s->variables[k]);
  }
  int chosen = nacre_gridded_choose(s->reader, names, eligible, s->count);
  if (chosen < 0 || !s->variables)
    return false;
  s->array = &s->variables[chosen];
  return s->array->dimensions >= s->request->dimensions ||
         REFUSE(s->reader, "%s must be an array of numbers in %d dimensions", s->array->name,
                s->request->dimensions);
}

// The array's dimension along which coordinates lie, or -1 if the names do not say.
static int dimension_of(const Source *s, const NacreVariable *coordinates) {
  for (int d = 0; d < s->array->dimensions; d++) {
    const char *name = s->array->dimension_names[d];
    if (*name &&
        (!strcmp(name, coordinates->name) || !strcmp(name, coordinates->dimension_names[0])))
      return d;
  }
  return -1;
}

// A file may have several grids, so coordinates that lie along the array come before any others.
// Then come those whose name is the more usual, so that latitude is preferred to y.
static int merit(const Source *s, const NacreVariable *v, const char *axis) {
  int position = nacre_word_position(nacre_axis_aliases(axis), v->name);
  return 100 * (dimension_of(s, v) >= 0) + (position < 0 ? 0 : 99 - position);
}

// For coordinates with a value at every point, as NumPy's meshgrid makes: the one dimension along
// which they vary, or -1.
static int varying_dimension(const NacreVariable *v, const NacreVariable *array) {
  double total = 1;
  for (int d = 0; d < v->dimensions; d++)
    total *= (double)v->shape[d];
  if (v->dimensions != array->dimensions || memcmp(v->shape, array->shape, sizeof v->shape) != 0 ||
      (!v->is_plain && strcmp(v->dimension_names[0], array->dimension_names[0]) != 0) ||
      total > NACRE_GRIDDED_MOST_VALUES)
    return -1;
  NACRE_SCOPED double *at = nacre_alloc((size_t)total, sizeof *at);
  if (nacre_variable_read(v, (size_t[NACRE_VARIABLE_DIMENSIONS]){0}, v->shape, at))
    return -1;
  size_t stride = 1;
  for (int d = v->dimensions - 1; d >= 0; stride *= v->shape[d--]) {
    bool alone = v->shape[d] > 1;
    for (size_t k = 0; alone && k < (size_t)total; k++)
      alone = at[k] == at[k / stride % v->shape[d] * stride];
    if (alone)
      return d;
  }
  return -1;
}

static bool find_axis(Source *s, int a) {
  const char *axis = s->request->axes[a];
  const NacreVariable *best = NULL;
  for (const NacreVariable *v = s->variables; v < s->variables + s->count; v++) {
    if (v == s->array || !v->dimensions || !is_coordinate_of(v, axis))
      continue;
    if (!best ||
        (v->dimensions == 1 && (best->dimensions > 1 || merit(s, v, axis) > merit(s, best, axis))))
      best = v;
  }
  if (!best && s->request->with_coordinates)
    return REFUSE(s->reader, "it needs a list of coordinates named %s", axis);
  s->coordinates[a] = best;
  if (best && best->dimensions > 1) {
    s->dimension[a] = varying_dimension(best, s->array);
    return s->dimension[a] >= 0 ||
           REFUSE(s->reader, "its %s must be a list, or vary along just one dimension of %s",
                  best->name, s->array->name);
  }
  s->dimension[a] = best ? dimension_of(s, best) : -1;
  for (int d = 0; d < s->array->dimensions && s->dimension[a] < 0; d++)
    if (nacre_names_axis(s->array->dimension_names[d], axis))
      s->dimension[a] = d;
  return true;
}

// Counts the ways to give dimensions to the axes from `a` on, and keeps the first in `found`. A
// dimension that is left over must have one point. Ways that differ only in those count as one.
static int count_layouts(const Source *s, int a, int *trial, unsigned taken, int *found, int ways) {
  const NacreVariable *v = s->array;
  if (a == s->request->dimensions) {
    bool differs = !ways;
    for (int d = 0; d < v->dimensions; d++)
      if (!(taken >> d & 1) && v->shape[d] != 1)
        return ways;
    for (int b = 0; b < a; b++) {
      differs |= ways && trial[b] != found[b] && v->shape[trial[b]] > 1;
      found[b] = ways ? found[b] : trial[b];
    }
    return ways + differs;
  }
  for (int d = 0; d < v->dimensions; d++) {
    const NacreVariable *at = s->coordinates[a];
    bool fits = !at || at->dimensions > 1 || at->shape[0] == v->shape[d] + s->on_edges;
    bool allowed =
        s->dimension[a] < 0 ? !nacre_names_time(v->dimension_names[d]) : d == s->dimension[a];
    // Where nothing else tells, a leading dimension of one point is a time and not an axis.
    bool spare = s->dimension[a] < 0 && !at && v->shape[d] == 1 &&
                 d < v->dimensions - s->request->dimensions;
    trial[a] = d;
    if (fits && allowed && !spare && !(taken >> d & 1))
      ways = count_layouts(s, a + 1, trial, taken | 1U << d, found, ways);
  }
  return ways;
}

static bool refuse_shape(const Source *s) {
  const NacreVariable *v = s->array;
  NACRE_SCOPED char *has = NULL, *needs = NULL;
  for (int d = 0; d < v->dimensions; d++)
    nacre_append(&has, "[%s%s%zu]", v->dimension_names[d], *v->dimension_names[d] ? ": " : "",
                 v->shape[d]);
  for (int a = 0; a < s->request->dimensions; a++)
    if (s->coordinates[a])
      nacre_append(&needs, "[%s: %zu]", s->request->axes[a], s->coordinates[a]->shape[0]);
    else
      nacre_append(&needs, "[%s]", s->request->axes[a]);
  return REFUSE(
      s->reader, "it has %s%s, and needs %s%s in some order%s", v->name, has, v->name, needs,
      v->dimensions > s->request->dimensions ? ": keep a single time or level, or save their mean"
                                             : "");
}

static bool find_layout(Source *s) {
  for (int a = 0; a < s->request->dimensions; a++)
    if (!find_axis(s, a))
      return false;
  int trial[AXES], found[AXES], ways = count_layouts(s, 0, trial, 0, found, 0);
  s->on_edges = !ways && !s->request->with_coordinates;
  if (s->on_edges)
    ways = count_layouts(s, 0, trial, 0, found, 0);
  if (!ways)
    return refuse_shape(s);
  if (ways > 1 && !s->request->in_order)
    return REFUSE(s->reader,
                  "its %s is square, so its axes could be in either order: say "
                  "which, as with file[\"%s\"].dims[0].label = \"%s\" in h5py",
                  s->array->name, s->array->name, s->request->axes[0]);
  memcpy(s->dimension, found, s->request->dimensions * sizeof *found);
  return true;
}

static int by_coordinate(const void *left, const void *right, void *at) {
  double a = ((double *)at)[*(const int64_t *)left], b = ((double *)at)[*(const int64_t *)right];
  return (a > b) - (a < b);
}

static bool read_axis(Source *s, int a) {
  const char *axis = s->request->axes[a];
  const NacreVariable *v = s->coordinates[a];
  size_t size = s->array->shape[s->dimension[a]];
  if (!size || size > MOST_POINTS)
    return REFUSE(s->reader, "%s has %zu points along %s, and needs from 1 to 2^24", s->array->name,
                  size, axis);
  s->reader->result->size[a] = (int64_t)size;
  int64_t *order = s->order[a] = nacre_alloc(size, sizeof *order);
  for (size_t i = 0; i < size; i++)
    order[i] = (int64_t)i;
  if (!v)
    return true;
  size_t start[NACRE_VARIABLE_DIMENSIONS] = {0}, line[NACRE_VARIABLE_DIMENSIONS];
  bool edges = s->on_edges && v->dimensions == 1;
  for (int d = 0; d < v->dimensions; d++)
    line[d] = v->dimensions == 1 || d == s->dimension[a] ? size + edges : 1;
  NACRE_SCOPED double *stored = nacre_alloc(size + 1, sizeof *stored);
  const char *fault = nacre_variable_read(v, start, line, stored);
  for (size_t i = 0; edges && i < size; i++)
    stored[i] = (stored[i] + stored[i + 1]) / 2;
  if (fault)
    return REFUSE(s->reader, "cannot read %s: %s", v->name, fault);
  for (size_t i = 0; i < size; i++)
    if (!isfinite(stored[i]))
      return REFUSE(s->reader, "%s[%zu] is missing", v->name, i);
  NACRE_SCOPED char *units = nacre_variable_text(v, "units");
  nacre_axis_convert(axis, v->name, units, stored, size);
  qsort_r(order, size, sizeof *order, by_coordinate, stored);
  double *at = s->reader->result->at[a] = nacre_alloc(size, sizeof *at);
  for (size_t i = 0; i < size; i++) {
    at[i] = stored[order[i]];
    if (i && at[i] == at[i - 1])
      return REFUSE(s->reader, "it has %s = %.9g twice", axis, at[i]);
  }
  return true;
}

// Copies from a stored block, whose axes have `strides`, in the order of the result.
static double *gather(const Source *s, int a, const double *from, const int64_t *strides,
                      double *to) {
  if (a == s->request->dimensions || a == AXES) {
    *to = *from;
    return to + 1;
  }
  for (int64_t i = 0; i < s->reader->result->size[a]; i++)
    to = gather(s, a + 1, from + s->order[a][i] * strides[a], strides, to);
  return to;
}

static bool read_values(const Source *s) {
  int64_t first, count, low = INT64_MAX, high = 0, total = 1, strides[AXES] = {0};
  if (!nacre_gridded_allocate(s->reader, &first, &count))
    return false;
  if (!count || !s->order[0])
    return true;
  for (int64_t i = first; i < first + count; i++) {
    low = nacre_least(low, s->order[0][i]);
    high = nacre_most(high, s->order[0][i]);
  }
  size_t start[NACRE_VARIABLE_DIMENSIONS] = {0}, block[NACRE_VARIABLE_DIMENSIONS];
  memcpy(block, s->array->shape, sizeof block);
  start[s->dimension[0]] = low;
  block[s->dimension[0]] = high - low + 1;
  for (int d = s->array->dimensions - 1; d >= 0; total *= (int64_t)block[d--])
    for (int a = 0; a < s->request->dimensions; a++)
      strides[a] = s->dimension[a] == d ? total : strides[a];
  NACRE_SCOPED double *stored = nacre_alloc(total, sizeof *stored);
  const char *fault = nacre_variable_read(s->array, start, block, stored);
  if (fault)
    return REFUSE(s->reader, "cannot read %s: %s", s->array->name, fault);
  double *to = s->reader->result->values;
  for (int64_t i = first; i < first + count; i++)
    to = gather(s, 1, stored + (s->order[0][i] - low) * strides[0], strides, to);
  return true;
}

static void list_variables(Source *s, int file, int64_t hdf5) {
  int count = 0;
  nc_inq_nvars(file, &count);
  for (int id = 0; id < count; id++) {
    NacreVariable v = nacre_variable(file, hdf5, id);
    if (v.dimensions || hdf5 < 0)
      NACRE_APPEND(s->variables, s->count) = v;
  }
  NACRE_SCOPED char *names = nacre_copy(s->request->names);
  for (char *rest = names, *name; hdf5 >= 0 && (name = strtok_r(rest, " ", &rest));) {
    bool listed = false;
    for (int k = 0; k < s->count; k++)
      listed |= !strcmp(s->variables[k].name, name);
    NacreVariable v = nacre_variable_unlisted(file, hdf5, name);
    if (!listed && *v.name)
      NACRE_APPEND(s->variables, s->count) = v;
  }
}

bool nacre_gridded_from_netcdf(const NacreGriddedReader *reader, int file, int64_t hdf5) {
  Source s = {reader, reader->request};
  list_variables(&s, file, hdf5);
  bool good = choose_array(&s) && find_layout(&s);
  for (int a = 0; good && a < s.request->dimensions; a++)
    good = read_axis(&s, a);
  good = good && read_values(&s);
  for (int a = 0; a < AXES; a++)
    free(s.order[a]);
  free(s.variables);
  return good;
}
