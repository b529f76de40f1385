#include "models/darcy/csv.h"

#include "nacre/disk.h"
#include "nacre/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 64 << 20, MOST_TITLE_LINES = 200 };
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define SEPARATORS ",;\t"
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

typedef enum { TITLE, HEADER, DATA } RowKind;

// Three numbers could be a well, which must not pass for a title in a sheet sorted with its header.
static RowKind kind_of_row(Reader r) {
  NACRE_SCOPED char *error = NULL;
  r.error = &error;
  Csv csv = {0};
  read_row(&r, &csv);
  int axes = 0, numbers = 0;
  for (size_t k = 0; csv.count && k < csv.rows->count; k++) {
    const char *cell = csv.rows->cells[k];
    axes += nacre_word_position("x y", cell) >= 0;
    numbers += *cell && !cell[strspn(cell, "0123456789+-.,eE")];
  }
  darcy_csv_clear(&csv);
  return numbers >= 3 ? DATA : axes >= 2 ? HEADER : TITLE;
}

// Moves to the first row that names x and y, and takes its separator. Returns whether there is one.
static bool find_header(Reader *start) {
  for (Reader r = *start; *r.at && r.line <= MOST_TITLE_LINES;) {
    r.at += *r.at == '#'; // As NumPy writes a header.
    for (const char *separator = SEPARATORS; *separator; separator++) {
      r.ends[0] = *separator;
      RowKind kind = kind_of_row(r);
      if (kind == HEADER)
        *start = r;
      if (kind != TITLE)
        return kind == HEADER;
    }
    for (size_t line = r.line; *r.at && r.line == line;)
      advance(&r);
  }
  return false;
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
  // Without a header, the first row stands for it, so that an error can say what it lacks.
  const char *separator = strpbrk(r.at + strspn(r.at, " \t\r\n"), SEPARATORS);
  if (!find_header(&r) && separator)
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
