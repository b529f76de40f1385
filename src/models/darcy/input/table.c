#include "models/darcy/input/table.h"

#include "nacre/csv.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define X_NAMES "x easting"
#define Y_NAMES "y northing"
#define LABELS "well name id well_name well_id label note notes comment comments date"

typedef enum {
  HEADS = Y + 1,
  DRAWDOWNS,
  HEAD_ERRORS,
  TESTS,
  KS,
  LN_KS,
  LN_K_ERRORS,
  COLUMNS
} Column;

static const char *const NAMES[COLUMNS] = {
    [X] = X_NAMES,
    [Y] = Y_NAMES,
    [HEADS] = "head pressure h p",
    [DRAWDOWNS] = "drawdown",
    [HEAD_ERRORS] = "error head_error pressure_error drawdown_error",
    [TESTS] = "test",
    [KS] = "permeability transmissivity k",
    [LN_KS] = "ln_permeability ln_transmissivity ln_k",
    [LN_K_ERRORS] = "ln_permeability_error ln_transmissivity_error ln_k_error"};

typedef struct {
  const char *path;
  char **error;
  NacreCsv csv;
  int place[COLUMNS]; // -1 for a column that the file lacks.
} Table;

NACRE_PRINTF(3) static void reject(Table *t, size_t line, const char *format, ...) {
  NACRE_SCOPED char *text = NACRE_FORMAT_ARGUMENTS(format);
  for (char *at = text; (at = strpbrk(at, "\r\n"));)
    *at = ' ';
  nacre_set_error(t->error, "%s:%zu: %s", t->path, line, text);
}

// A column of text is a remark, but one of numbers may be a quantity under another name.
static bool has_numbers(const NacreCsv *csv, size_t place) {
  double value;
  for (const NacreCsvRow *row = csv->rows + 1; row < csv->rows + csv->count; row++)
    if (place < row->count && !nacre_csv_number(csv, row->cells[place], &value))
      return true;
  return false;
}

static void reject_unknown(Table *t, const char *heading, const char *name) {
  if (!strncasecmp(name, "log", 3))
    reject(t, t->csv.rows->line,
           "\"%.60s\" could be to base e or 10: give permeability itself, or ln_permeability",
           heading);
  else
    reject(t, t->csv.rows->line,
           "\"%.60s\" is not a known column. A header must name the columns x, y, and any of head, "
           "drawdown, error, test, permeability, ln_permeability and ln_permeability_error. Remove "
           "other numbers, or head them note",
           heading);
}

// A unit may be spelt out or have a datum, as m is in metres and in masl.
static bool is_same_unit(const char *one, const char *other) {
  static const char *const unlike_metres[] = {"mm", "mi", "mbar", "mpa"};
  for (size_t k = 0; k < NACRE_COUNT(unlike_metres); k++) {
    size_t length = strlen(unlike_metres[k]);
    if (!strncasecmp(one, unlike_metres[k], length) !=
        !strncasecmp(other, unlike_metres[k], length))
      return false;
  }
  return !strncasecmp(one, other,
                      nacre_least((int64_t)strcspn(one, ")] "), (int64_t)strcspn(other, ")] ")));
}

// Nothing is converted, so quantities that are compared must not state different units.
static void require_same_unit(Table *t, int one, int other) {
  if (t->place[one] < 0 || t->place[other] < 0)
    return;
  const char *a = t->csv.rows->cells[t->place[one]], *b = t->csv.rows->cells[t->place[other]];
  const char *unit_a = strpbrk(a, "(["), *unit_b = strpbrk(b, "([");
  if (unit_a && unit_b && !is_same_unit(unit_a + 1, unit_b + 1))
    reject(t, t->csv.rows->line, "\"%.60s\" and \"%.60s\" have different units: convert one", a, b);
}

// Looks for the first `wanted` columns. With all of them wanted, no other may have numbers.
static Table open_table(const char *path, int wanted, char **error) {
  Table t = {path, error, nacre_csv_read(path, X_NAMES " " Y_NAMES, 2, error)};
  memset(t.place, -1, sizeof t.place);
  if (!t.csv.count) {
    nacre_set_error(error, "%s is empty: give a header, and a row for each point", path);
    return t;
  }
  const NacreCsvRow *header = t.csv.rows;
  for (size_t k = 0; k < header->count; k++) {
    NACRE_SCOPED char *name = nacre_csv_name(header->cells[k]);
    int column = 0;
    while (column < wanted && nacre_word_position(NAMES[column], name) < 0)
      column++;
    if (column < wanted && t.place[column] >= 0)
      reject(&t, header->line, "the column %s is there twice: remove one", name);
    else if (column < wanted)
      t.place[column] = (int)k;
    else if (wanted == COLUMNS && *name && nacre_word_position(LABELS, name) < 0 &&
             has_numbers(&t.csv, k))
      reject_unknown(&t, header->cells[k], name);
  }
  if (t.place[X] < 0 || t.place[Y] < 0)
    reject(&t, header->line, "there is no column %s: a row above the points must name the columns",
           t.place[X] < 0 ? "x" : "y");
  if (t.csv.count < 2)
    reject(&t, header->line, "there are no points below the header");
  require_same_unit(&t, X, Y);
  return t;
}

// NAN where nothing was measured.
static double read_number(Table *t, const NacreCsvRow *row, int column) {
  const char *cell = t->place[column] < 0 ? "" : row->cells[t->place[column]];
  if (!*cell || nacre_word_position("nan na n/a -", cell) >= 0)
    return NAN;
  double value = NAN;
  const char *fault = nacre_csv_number(&t->csv, cell, &value);
  if (!fault && column == KS && value <= 0)
    fault = "is not positive. For logarithms, name the column ln_permeability";
  if (!fault && (column == HEAD_ERRORS || (column == LN_K_ERRORS && value)) && value < 1e-100)
    fault = "is not positive, as a standard deviation must be";
  if (!fault && column == TESTS && (value != floor(value) || value < 0 || value > MOST_TESTS))
    fault = "is not the number of a pumping test";
  if (fault)
    reject(t, row->line, "%s = \"%.60s\" %s", t->csv.rows->cells[t->place[column]], cell, fault);
  return fault ? NAN : value;
}

// A row of another length may have lost a cell, or split one at a decimal comma.
static bool read_row(Table *t, const NacreCsvRow *row, double values[COLUMNS]) {
  const NacreCsvRow *header = t->csv.rows;
  if (row->count != header->count)
    reject(t, row->line,
           "this row has %zu cells, and the header %zu: write nan for a missing value", row->count,
           header->count);
  for (size_t k = 0; k < row->count && !*t->error; k++)
    if (*row->cells[k] && !*header->cells[k])
      reject(t, row->line, "\"%.60s\" is in a column without a name", row->cells[k]);
  if (nacre_word_position("total totals sum mean average median", row->cells[0]) >= 0)
    reject(t, row->line, "this row sums up the others: remove it");
  if (*t->error)
    return false;
  for (int column = 0; column < COLUMNS; column++)
    values[column] = read_number(t, row, column);
  if (isnan(values[X]) || isnan(values[Y]))
    reject(t, row->line, "%s is empty", isnan(values[X]) ? "x" : "y");
  return !*t->error;
}

static void add_measurements(Table *t, size_t line, const double v[COLUMNS], Wells *wells) {
  int test = isnan(v[TESTS]) ? 0 : (int)v[TESTS];
  Well found[] = {
      {v[X], v[Y], v[HEADS], v[HEAD_ERRORS], HEAD, test, line},
      {v[X], v[Y], v[DRAWDOWNS], v[HEAD_ERRORS], DRAWDOWN, test, line},
      {v[X], v[Y], t->place[KS] < 0 ? v[LN_KS] : log(v[KS]), v[LN_K_ERRORS], LN_K, 0, line}};
  size_t before = wells->count;
  for (size_t k = 0; k < NACRE_COUNT(found); k++)
    if (!isnan(found[k].value))
      NACRE_APPEND(wells->items, wells->count) = found[k];
  if (wells->count == before)
    reject(t, line, "this well has neither a head nor a permeability: give one, or remove it");
  if (!isnan(v[HEADS]) && !isnan(v[DRAWDOWNS]))
    reject(t, line,
           "this row has a head and a drawdown, which may be one measurement twice: keep one, or "
           "give the head before pumping a row of its own");
}

// Compares all that says which measurement it is.
static int by_identity(const Well *a, const Well *b) {
  double keys[][2] = {{a->kind, b->kind}, {a->test, b->test}, {a->x, b->x}, {a->y, b->y}};
  for (size_t k = 0; k < NACRE_COUNT(keys); k++)
    if (keys[k][0] != keys[k][1])
      return keys[k][0] < keys[k][1] ? -1 : 1;
  return 0;
}

static int by_identity_and_line(const void *left, const void *right) {
  const Well *a = left, *b = right;
  return by_identity(a, b) ? by_identity(a, b) : (a->origin > b->origin) - (a->origin < b->origin);
}

Wells darcy_table_read_wells(const char *path, char **error) {
  Table t = open_table(path, COLUMNS, error);
  if (t.place[KS] >= 0 && t.place[LN_KS] >= 0)
    reject(&t, t.csv.rows->line, "give permeability or ln_permeability, not both");
  require_same_unit(&t, HEADS, DRAWDOWNS);
  require_same_unit(&t, HEAD_ERRORS, HEADS);
  require_same_unit(&t, HEAD_ERRORS, DRAWDOWNS);
  if (t.place[HEAD_ERRORS] >= 0 && t.place[HEADS] < 0 && t.place[DRAWDOWNS] < 0)
    reject(&t, t.csv.rows->line, "error is that of a head: for ln k, give ln_permeability_error");
  Wells wells = {0};
  double values[COLUMNS];
  for (size_t k = 1; k < t.csv.count && read_row(&t, &t.csv.rows[k], values); k++)
    add_measurements(&t, t.csv.rows[k].line, values, &wells);
  if (wells.count)
    qsort(wells.items, wells.count, sizeof(Well), by_identity_and_line);
  for (size_t w = 1; w < wells.count; w++)
    if (!by_identity(&wells.items[w - 1], &wells.items[w]))
      reject(&t, wells.items[w].origin,
             "line %zu has this measurement at this point already: keep one",
             wells.items[w - 1].origin);
  nacre_csv_clear(&t.csv);
  return wells;
}

Wells darcy_table_read_points(const char *path, char **error) {
  Table t = open_table(path, Y + 1, error);
  Wells points = {0};
  double values[COLUMNS];
  for (size_t k = 1; k < t.csv.count && read_row(&t, &t.csv.rows[k], values); k++)
    NACRE_APPEND(points.items, points.count) = (Well){values[X], values[Y]};
  nacre_csv_clear(&t.csv);
  return points;
}
