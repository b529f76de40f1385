// A gridded array from a text table, with one row for each point, in any order.
#include "core/input/gridded.h"

#include "core/input/axes.h"
#include "nacre/csv.h"
#include "nacre/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const NacreGriddedReader *reader;
  NacreCsv csv;
  int dimensions;
  size_t count;
  const NacreCsvRow *rows; // Those below the header.
  char **names;            // Of the columns.
  // For each axis, and then for the values.
  int column[NACRE_GRIDDED_DIMENSIONS + 1];
  double *numbers[NACRE_GRIDDED_DIMENSIONS + 1];
} Table;

// A row of another length may have lost a cell, or split one at a decimal comma.
static bool is_rectangular(const Table *t) {
  for (const NacreCsvRow *row = t->rows; row < t->rows + t->count; row++)
    if (row->count != t->csv.rows->count)
      return REFUSE(t->reader, ":%zu: this row has %zu cells, and line %zu has %zu", row->line,
                    row->count, t->csv.rows->line, t->csv.rows->count);
  return true;
}

static double largest_in(const Table *t, int column) {
  double largest = 0, value;
  for (const NacreCsvRow *row = t->rows; row < t->rows + t->count; row++)
    if (!nacre_csv_number(&t->csv, row->cells[column], &value))
      largest = fmax(largest, fabs(value));
  return largest;
}

// Numbers that cannot be read, such as 1,200.5, must not pass for remarks.
static bool has_digits(const Table *t, int column) {
  for (const NacreCsvRow *row = t->rows; row < t->rows + t->count; row++)
    if (isdigit((unsigned char)row->cells[column][strspn(row->cells[column], "+-.,(")]))
      return true;
  return false;
}

static bool refuse_header(const Table *t) {
  const NacreGriddedRequest *request = t->reader->request;
  NACRE_SCOPED char *axes = NULL, *names = nacre_word_list(request->names);
  for (int d = 0; d < t->dimensions; d++)
    nacre_append(&axes, "%s, ", request->axes[d]);
  return REFUSE(t->reader, ":%zu: a row above the numbers must name the columns %sand %s",
                t->csv.rows->line, axes, names);
}

// Only a map can do without a header, since only its longitudes pass 90.
static bool name_columns(Table *t) {
  const NacreCsvRow *header = t->csv.rows;
  for (size_t k = 0; k < header->count; k++)
    t->names[k] = t->csv.has_header ? nacre_csv_name(header->cells[k]) : NULL;
  if (t->csv.has_header)
    return true;
  if (header->count != 3 || t->dimensions != 2 ||
      strcmp(t->reader->request->axes[0], "latitude") != 0)
    return refuse_header(t);
  int longitude = largest_in(t, 1) > 90;
  if (longitude == (largest_in(t, 0) > 90))
    return refuse_header(t);
  t->names[longitude] = nacre_copy("longitude");
  t->names[!longitude] = nacre_copy("latitude");
  t->names[2] = nacre_copy("value");
  return true;
}

static bool find_columns(Table *t) {
  int count = nacre_int((int64_t)t->csv.rows->count);
  NACRE_SCOPED bool *eligible = nacre_alloc(count, sizeof *eligible);
  for (int k = 0; k < count; k++)
    eligible[k] = *t->names[k] && !nacre_names_time(t->names[k]) &&
                  nacre_word_position("index id", t->names[k]) < 0 && has_digits(t, k);
  for (int d = 0; d < t->dimensions; d++) {
    t->column[d] = -1;
    for (int k = 0; k < count; k++) {
      if (!nacre_names_axis(t->names[k], t->reader->request->axes[d]))
        continue;
      if (t->column[d] >= 0)
        return REFUSE(t->reader, ":%zu: %s and %s are the same axis: remove one", t->csv.rows->line,
                      t->names[t->column[d]], t->names[k]);
      t->column[d] = k;
      eligible[k] = false;
    }
    if (t->column[d] < 0)
      return refuse_header(t);
  }
  t->column[t->dimensions] = nacre_gridded_choose(t->reader, t->names, eligible, count);
  return t->column[t->dimensions] >= 0;
}

static bool read_columns(Table *t) {
  for (int d = 0; d <= t->dimensions; d++) {
    int column = t->column[d];
    t->numbers[d] = nacre_alloc(t->count, sizeof(double));
    for (size_t i = 0; i < t->count; i++) {
      const char *cell = t->rows[i].cells[column];
      if (d == t->dimensions && t->reader->request->with_gaps &&
          (!*cell || nacre_word_position("nan na", cell) >= 0)) {
        t->numbers[d][i] = NAN;
        continue;
      }
      const char *fault = nacre_csv_number(&t->csv, cell, &t->numbers[d][i]);
      if (fault)
        return REFUSE(t->reader, ":%zu: %.60s = \"%.60s\" %s", t->rows[i].line, t->names[column],
                      cell, fault);
    }
    if (d < t->dimensions)
      nacre_axis_convert(t->reader->request->axes[d], t->names[column],
                         strpbrk(t->csv.rows->cells[column], "(["), t->numbers[d], t->count);
  }
  return true;
}

static int by_value(const void *left, const void *right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

static bool find_grid(const Table *t) {
  NacreGridded *result = t->reader->result;
  double points = 1;
  for (int d = 0; d < t->dimensions; d++) {
    double *at = result->at[d] = nacre_alloc(t->count, sizeof *at);
    memcpy(at, t->numbers[d], t->count * sizeof *at);
    qsort(at, t->count, sizeof *at, by_value);
    for (size_t i = 0; i < t->count; i++)
      if (!result->size[d] || at[i] != at[result->size[d] - 1])
        at[result->size[d]++] = at[i];
    points *= (double)result->size[d];
  }
  return points <= (t->reader->request->with_gaps ? 20 : 4) * (double)t->count ||
         REFUSE(t->reader, "its %zu points are scattered: interpolate them onto a grid first",
                t->count);
}

static bool place_values(const Table *t) {
  NacreGridded *result = t->reader->result;
  int64_t first, count, stride = 1;
  if (!nacre_gridded_allocate(t->reader, &first, &count))
    return false;
  for (int d = 1; d < t->dimensions; d++)
    stride *= result->size[d];
  NACRE_SCOPED size_t *lines = nacre_alloc(count * stride, sizeof *lines);
  for (int64_t k = 0; k < count * stride; k++)
    result->values[k] = NAN;
  for (size_t i = 0; i < t->count; i++) {
    int64_t k = 0;
    for (int d = 0; d < t->dimensions; d++) {
      const double *at =
          bsearch(&t->numbers[d][i], result->at[d], result->size[d], sizeof *at, by_value);
      k = k * result->size[d] + (at - result->at[d]);
    }
    k -= first * stride;
    if (k < 0 || k >= count * stride)
      continue;
    if (lines[k])
      return REFUSE(t->reader, ":%zu: this is the point of line %zu again: keep one",
                    t->rows[i].line, lines[k]);
    lines[k] = t->rows[i].line;
    result->values[k] = t->numbers[t->dimensions][i];
  }
  return true;
}

static bool read_table(Table *t) {
  t->rows = t->csv.rows + t->csv.has_header;
  t->count = t->csv.count - t->csv.has_header;
  t->names = nacre_alloc(t->csv.rows->count, sizeof *t->names);
  bool good = (t->csv.has_header || t->csv.rows->count == 3 || refuse_header(t)) &&
              is_rectangular(t) && name_columns(t) && find_columns(t) && read_columns(t) &&
              find_grid(t) && place_values(t);
  for (size_t k = 0; k < t->csv.rows->count; k++)
    free(t->names[k]);
  for (int d = 0; d <= t->dimensions; d++)
    free(t->numbers[d]);
  free(t->names);
  return good;
}

bool nacre_gridded_from_table(const NacreGriddedReader *reader) {
  Table t = {reader, .dimensions = reader->request->dimensions};
  NACRE_SCOPED char *aliases = NULL;
  for (int d = 0; d < t.dimensions; d++)
    nacre_append(&aliases, "%s ", nacre_axis_aliases(reader->request->axes[d]));
  t.csv = nacre_csv_read(reader->path, aliases, t.dimensions, reader->error);
  bool good = !*reader->error &&
              (t.csv.count > 1 ? read_table(&t) : REFUSE(reader, "it has no rows of numbers"));
  nacre_csv_clear(&t.csv);
  return good;
}
