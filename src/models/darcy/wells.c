#include "models/darcy/wells.h"

#include "models/darcy/csv.h"
#include "nacre/scalar.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COLUMNS "x y pressure permeability ln_permeability"
#define SYMBOLS "x y p k ln_k"
#define LABELS "well name id well_name well_id label note notes comment comments"
enum { X, Y, PRESSURE, PERMEABILITY, LN_PERMEABILITY, QUANTITIES };

typedef struct {
  const char *path;
  const CsvRow *header;
  int column[QUANTITIES]; // -1 for one that the file lacks.
  char decimal_mark;      // The first that was seen.
  char *error;
} Table;

NACRE_PRINTF(3) static void reject(Table *t, const CsvRow *row, const char *format, ...) {
  NACRE_SCOPED char *text = NACRE_FORMAT_ARGUMENTS(format);
  for (char *at = text; (at = strpbrk(at, "\r\n"));)
    *at = ' ';
  nacre_set_error(&t->error, "%s:%zu: %s", t->path, row->line, text);
}

// With either decimal mark, which becomes a point.
static bool parse_number(char *text, double *value) {
  char *comma = strchr(text, ',');
  if (comma)
    *comma = '.';
  return nacre_parse_real(text, value) && isfinite(*value);
}

// A column of text is a remark, but one of numbers may be a quantity under another name.
static bool has_numbers(const Csv *csv, size_t column) {
  for (const CsvRow *row = csv->rows + 1; row < csv->rows + csv->count; row++) {
    NACRE_SCOPED char *text = nacre_copy(column < row->count ? row->cells[column] : "");
    double value;
    if (parse_number(text, &value))
      return true;
  }
  return false;
}

static void read_header(Table *t, const Csv *csv) {
  const CsvRow *header = t->header;
  memset(t->column, -1, sizeof t->column);
  for (size_t k = 0; k < header->count; k++) {
    NACRE_SCOPED char *name = nacre_copy(header->cells[k]);
    for (char *at = name; (at = strpbrk(at, " -"));)
      *at = '_';
    int quantity = nacre_word_position(COLUMNS, name);
    quantity = quantity < 0 ? nacre_word_position(SYMBOLS, name) : quantity;
    if (quantity >= 0 && t->column[quantity] >= 0)
      reject(t, header, "the column %s is there twice: remove one", name);
    else if (quantity >= 0)
      t->column[quantity] = (int)k;
    else if (!*name || nacre_word_position(LABELS, name) >= 0 || !has_numbers(csv, k))
      continue;
    else if (!strncasecmp(name, "log", 3))
      reject(t, header,
             "\"%.60s\" could be to base e or 10: give permeability itself, or ln_permeability",
             header->cells[k]);
    else
      reject(t, header,
             "\"%.60s\" is not a known column. A header must name the columns x, y, and "
             "pressure, permeability or ln_permeability. Remove other numbers, or head them note",
             header->cells[k]);
  }
  if (t->column[X] < 0 || t->column[Y] < 0)
    reject(t, header, "there is no column %s: a row above the wells must name the columns",
           t->column[X] < 0 ? "x" : "y");
  if (t->column[PERMEABILITY] >= 0 && t->column[LN_PERMEABILITY] >= 0)
    reject(t, header, "give permeability or ln_permeability, not both");
}

// NAN for an empty cell. With one decimal mark to a file, and coordinates below 1 that show which
// it is, no thousands separator can pass for it.
static double read_number(Table *t, const CsvRow *row, int quantity) {
  int column = t->column[quantity];
  if (column < 0 || !*row->cells[column])
    return NAN;
  const char *name = t->header->cells[column], *cell = row->cells[column];
  NACRE_SCOPED char *text = nacre_copy(cell);
  const char *mark = strpbrk(cell, ".,");
  if (mark && !t->decimal_mark)
    t->decimal_mark = *mark;
  bool mixed = mark && *mark != t->decimal_mark;
  double value = NAN;
  if (!parse_number(text, &value))
    reject(t, row, "%s = \"%.60s\" is not a number: give one, or leave the cell empty", name, cell);
  else if (mixed)
    reject(t, row, "%s = \"%.60s\" is ambiguous, as other numbers have the decimal mark '%c'", name,
           cell, t->decimal_mark);
  else if (quantity <= Y && (value < 0 || value > 1))
    reject(t, row, "%s = %.60s lies outside the domain: scale it to the unit square", name, cell);
  else if (quantity == PERMEABILITY && value <= 0)
    reject(t, row, "%s = %.60s is not positive. For logarithms, name the column ln_permeability",
           name, cell);
  return value;
}

// A row of another length may have lost a cell, or split one at a decimal comma.
static bool fits_header(Table *t, const CsvRow *row) {
  if (row->count != t->header->count)
    reject(t, row, "this row has %zu cells, and the header %zu", row->count, t->header->count);
  for (size_t k = 0; k < row->count && !t->error; k++)
    if (*row->cells[k] && !*t->header->cells[k])
      reject(t, row, "\"%.60s\" is in a column without a name", row->cells[k]);
  return !t->error;
}

static void add_well(Wells *wells, Well well) {
  NACRE_APPEND(wells->items, wells->count) = well;
}

static void read_well(Table *t, const CsvRow *row, Survey *survey) {
  double values[QUANTITIES];
  for (int quantity = 0; quantity < QUANTITIES; quantity++)
    values[quantity] = read_number(t, row, quantity);
  double x = values[X], y = values[Y];
  double log_k = t->column[PERMEABILITY] < 0 ? values[LN_PERMEABILITY] : log(values[PERMEABILITY]);
  if (isnan(x) || isnan(y))
    reject(t, row, "%s is empty", isnan(x) ? "x" : "y");
  if (isnan(values[PRESSURE]) && isnan(log_k))
    reject(t, row, "this well has neither a pressure nor a permeability: give one, or remove it");
  if (!isnan(values[PRESSURE]))
    add_well(&survey->pressure, (Well){x, y, values[PRESSURE], row->line});
  if (!isnan(log_k))
    add_well(&survey->permeability, (Well){x, y, log_k, row->line});
}

static int by_position(const void *left, const void *right) {
  const Well *a = left, *b = right;
  if (a->x != b->x)
    return a->x < b->x ? -1 : 1;
  if (a->y != b->y)
    return a->y < b->y ? -1 : 1;
  return a->origin < b->origin ? -1 : a->origin > b->origin;
}

// Sorting also makes the results independent of the order of the rows.
static void sort_wells(Table *t, Wells wells, const char *quantity) {
  if (wells.count)
    qsort(wells.items, wells.count, sizeof(Well), by_position);
  for (const Well *w = wells.items; w && w + 1 < wells.items + wells.count; w++)
    if (w[0].x == w[1].x && w[0].y == w[1].y)
      reject(t, &(CsvRow){w[1].origin}, "line %zu has a %s at this point already: keep one",
             w[0].origin, quantity);
}

Survey darcy_survey_read_file(const char *path, char **error) {
  Survey survey = {0};
  Table t = {path};
  Csv csv = darcy_csv_read(t.path, &t.error);
  t.header = csv.rows;
  if (csv.count)
    read_header(&t, &csv);
  if (csv.count < 2)
    nacre_set_error(&t.error, "%s has no wells: give a header, and a row for each", t.path);
  for (size_t k = 1; k < csv.count && !t.error && fits_header(&t, &csv.rows[k]); k++)
    read_well(&t, &csv.rows[k], &survey);
  sort_wells(&t, survey.pressure, "pressure");
  sort_wells(&t, survey.permeability, "permeability");
  darcy_csv_clear(&csv);
  *error = t.error;
  return survey;
}

static void read_list(const NacreCase *c, const char *list, Wells *wells) {
  for (int k = 0; k < nacre_case_length(c, "%s", list); k++)
    add_well(wells, (Well){nacre_case_real(c, "%s[%d].x", list, k),
                           nacre_case_real(c, "%s[%d].y", list, k), NAN, k});
}

Survey darcy_survey_read(NacreCase *c) {
  Survey survey = {0};
  NACRE_SCOPED char *error = NULL;
  if (nacre_case_has(c, "observations.file"))
    survey = darcy_survey_read_file(nacre_case_text(c, "observations.file"), &error);
  if (error)
    nacre_case_refuse(c, "observations.file", "%s", error);
  read_list(c, PRESSURE_WELLS, &survey.pressure);
  read_list(c, PERMEABILITY_WELLS, &survey.permeability);
  return survey;
}

void darcy_survey_clear(Survey *survey) {
  free(survey->pressure.items);
  free(survey->permeability.items);
  *survey = (Survey){0};
}

void darcy_well_refuse(NacreCase *c, const char *list, const Well *well, const char *format, ...) {
  NACRE_SCOPED char *text = NACRE_FORMAT_ARGUMENTS(format);
  NACRE_SCOPED char *entry = nacre_format("%s[%zu]", list, well->origin);
  if (nacre_case_has(c, "observations.file"))
    nacre_case_refuse(c, "observations.file", "%s:%zu: %s", nacre_case_text(c, "observations.file"),
                      well->origin, text);
  else
    nacre_case_refuse(c, entry, "%s", text);
}

double darcy_squared_misfit(Wells wells, const double *readings) {
  double sums[4] = {0}; // Separate, so that the additions do not queue.
#pragma GCC unroll 4
  for (size_t w = 0; w < wells.count; w++) {
    double miss = readings[w] - wells.items[w].value;
    sums[w % 4] += miss * miss;
  }
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}
