#include "models/darcy/csv.h"

#include "core/disk.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 64 << 20 };
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define NO_BREAK_SPACE "\xC2\xA0"

typedef struct {
  const char *path, *at;
  char ends[4]; // What ends a cell: the separator, or a line end.
  size_t line;
  char **error;
} Reader;

static bool ends_cell(const Reader *r) {
  return strchr(r->ends, *r->at); // Which the end of the text does too.
}

static size_t space_at(const char *text) {
  return nacre_starts_with(text, NO_BREAK_SPACE) ? 2 : *text == ' ' || *text == '\t';
}

static void skip_space(Reader *r) {
  while (!ends_cell(r) && space_at(r->at))
    r->at += space_at(r->at);
}

static void advance(Reader *r) {
  r->line += *r->at == '\n' || (*r->at == '\r' && r->at[1] != '\n');
  r->at++;
}

static char *trimmed(const char *from, const char *to) {
  while (from < to && space_at(from))
    from += space_at(from);
  const char *end = from;
  for (const char *at = from; at < to; at += space_at(at) ? space_at(at) : 1)
    end = space_at(at) ? end : at + 1;
  return strndup(from, end - from);
}

// A doubled quote stays doubled, which matters to no name or number.
static char *read_cell(Reader *r) {
  skip_space(r);
  const char *from = r->at;
  if (*from != '"') {
    r->at += strcspn(from, r->ends);
    return trimmed(from, r->at);
  }
  size_t line = r->line;
  for (advance(r); *r->at && (*r->at != '"' || r->at[1] == '"'); advance(r))
    r->at += *r->at == '"';
  const char *to = r->at;
  r->at += *to == '"';
  skip_space(r);
  if (!*to || !ends_cell(r))
    nacre_set_error(r->error, "%s:%zu: a quoted cell does not end with its quote", r->path, line);
  return trimmed(from + 1, to);
}

static void clear_row(CsvRow *row) {
  for (size_t k = 0; k < row->count; k++)
    free(row->cells[k]);
  free(row->cells);
}

static void read_row(Reader *r, Csv *csv) {
  CsvRow row = {r->line};
  bool blank = true;
  for (bool more = true; more && !*r->error;) {
    char *cell = NACRE_APPEND(row.cells, row.count) = read_cell(r);
    blank &= !*cell;
    more = *r->at == r->ends[0];
    if (*r->at)
      advance(r);
  }
  if (blank)
    clear_row(&row);
  else
    NACRE_APPEND(csv->rows, csv->count) = row;
}

Csv darcy_csv_read(const char *path, char **error) {
  Csv csv = {0};
  size_t size;
  NACRE_SCOPED char *text = nacre_disk_read(path, MOST_BYTES, &size, error);
  if (!text)
    return csv;
  if (strlen(text) != size) {
    nacre_set_error(error, "%s:1: this is not UTF-8 text: save the sheet as CSV UTF-8", path);
    return csv;
  }
  Reader r = {path, text + (nacre_starts_with(text, BYTE_ORDER_MARK) ? 3 : 0), ",\r\n", 1, error};
  // A header holds no separator but the table's own.
  const char *separator = strpbrk(r.at + strspn(r.at, " \t\r\n"), ",;\t");
  if (separator)
    r.ends[0] = *separator;
  while (*r.at && !*error)
    read_row(&r, &csv);
  return csv;
}

void darcy_csv_clear(Csv *csv) {
  for (size_t k = 0; k < csv->count; k++)
    clear_row(&csv->rows[k]);
  free(csv->rows);
  *csv = (Csv){0};
}
