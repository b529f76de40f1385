#include "nacre/csv.h"

#include "nacre/disk.h"
#include "nacre/scalar.h"
#include "nacre/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 64 << 20, MOST_TITLE_LINES = 200 };
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define SEPARATORS ";\t, " // In this order, since a comma may be decimal and a space within a name.
#define NO_BREAK_SPACE "\xC2\xA0"

typedef struct {
  const char *path, *at;
  char ends[5]; // What ends a cell: the separator, or a line end. With a space, a tab does too.
  size_t line;
  char **error;
} Reader;

static void use_separator(Reader *r, char separator) {
  snprintf(r->ends, sizeof r->ends, "%c\r\n%s", separator, separator == ' ' ? "\t" : "");
}

static bool ends_cell(const Reader *r) {
  return strchr(r->ends, *r->at); // Which the end of the text does too.
}

static size_t space_at(const char *text) {
  return nacre_starts_with(text, NO_BREAK_SPACE) ? 2 : *text == ' ' || *text == '\t';
}

static void skip_space(Reader *r) {
  while (space_at(r->at) && (r->ends[0] == ' ' || !ends_cell(r)))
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
    if (r->at[0] == ' ' && (r->at[1] == '(' || r->at[1] == '[')) // Units belong to their name.
      r->at += 1 + strcspn(r->at + 1, r->ends);
    return trimmed(from, r->at);
  }
  size_t line = r->line;
  for (advance(r); *r->at && (*r->at != '"' || r->at[1] == '"'); advance(r))
    r->at += *r->at == '"';
  const char *to = r->at;
  r->at += *to == '"';
  skip_space(r);
  if (!*to || !(ends_cell(r) || (r->ends[0] == ' ' && r->at > to + 1)))
    nacre_set_error(r->error, "%s:%zu: a quoted cell does not end with its quote", r->path, line);
  return trimmed(from + 1, to);
}

static void clear_row(NacreCsvRow *row) {
  for (size_t k = 0; k < row->count; k++)
    free(row->cells[k]);
  free(row->cells);
}

// Passes over the separator or the line end after a cell, and tells whether another cell follows.
static bool end_cell(Reader *r) {
  if (r->ends[0] == ' ') {
    skip_space(r);
    if (!ends_cell(r))
      return true;
  }
  bool more = *r->at == r->ends[0];
  if (*r->at)
    advance(r);
  return more;
}

static NacreCsvRow read_row(Reader *r) {
  NacreCsvRow row = {r->line};
  do {
    char *cell = read_cell(r);
    NACRE_APPEND(row.cells, row.count) = cell;
  } while (end_cell(r) && !*r->error);
  return row;
}

typedef struct {
  size_t from, to;
} Span;

// The next word of a line that is separated by spaces. It is empty at the line's end.
static Span next_word(const char *line, Span last) {
  size_t from = last.to + strspn(line + last.to, " ");
  return (Span){from, from + strcspn(line + from, " \r\n")};
}

// Spaces cannot show an empty cell, except by where the others stand. Under an aligned header a
// cell belongs to the name above it. Under any other, each space ends a cell. A row that fits
// neither stays short.
static void fill_gaps(NacreCsvRow *row, const char *line, const char *header, size_t columns) {
  size_t length = strcspn(header, "\r\n"), column = 0, placed = 0;
  if (strcspn(header, "\t\"([") < length || strcspn(line, "\t\"\r\n") < strcspn(line, "\r\n"))
    return;
  bool aligned = memmem(header, length, "  ", 2);
  NACRE_SCOPED size_t *places = nacre_alloc(row->count, sizeof *places);
  Span name = next_word(header, (Span){0}), word = {0};
  for (; placed < row->count; placed++) {
    size_t end = word.to;
    word = next_word(line, word);
    for (; aligned && column < columns && name.to <= word.from; name = next_word(header, name))
      column++;
    column += aligned ? 0 : word.from - end;
    bool under_one =
        name.from < word.to && (column + 1 == columns || next_word(header, name).from >= word.to);
    if (column >= columns || (aligned && !under_one) || (placed && places[placed - 1] == column))
      return;
    places[placed] = column;
  }
  char **cells = nacre_alloc(columns, sizeof *cells);
  for (size_t k = 0, next = 0; k < columns; k++)
    cells[k] = next < row->count && places[next] == k ? row->cells[next++] : nacre_copy("");
  free(row->cells);
  *row = (NacreCsvRow){row->line, columns, cells};
}

// With either decimal mark.
static bool parse_number(const char *cell, double *value) {
  const char *comma = strchr(cell, ',');
  if (!comma)
    return nacre_parse_real(cell, value) && isfinite(*value);
  NACRE_SCOPED char *text = nacre_copy(cell);
  text[comma - cell] = '.';
  return isdigit((unsigned char)comma[1]) && nacre_parse_real(text, value);
}

static size_t count_numbers(const NacreCsvRow *row) {
  size_t numbers = 0;
  double value;
  for (size_t k = 0; k < row->count; k++)
    numbers += parse_number(row->cells[k], &value);
  return numbers;
}

// Beside numbers, "#3" may be the name of a well and "#N/A" a spreadsheet's error.
static bool is_comment(const NacreCsvRow *row) {
  const char *first = row->cells[0];
  return *first == '#' && (!first[1] || first[1] == ' ' || !count_numbers(row));
}

static bool is_blank(const NacreCsvRow *row) {
  for (size_t k = 0; k < row->count; k++)
    if (*row->cells[k])
      return false;
  return true;
}

char *nacre_csv_name(const char *cell) {
  char *name = trimmed(cell, cell + strcspn(cell, "(["));
  for (char *at = name; (at = strpbrk(at, " -"));)
    *at = '_';
  return name;
}

typedef enum { TITLE, HEADER, DATA } RowKind;

// Enough numbers could be data, which must not pass for a title in a sheet sorted with its header.
static RowKind kind_of_row(Reader r, const char *names, size_t needed) {
  NACRE_SCOPED char *error = NULL;
  r.error = &error;
  NacreCsvRow row = read_row(&r);
  size_t named = 0, numbers = is_comment(&row) ? 0 : count_numbers(&row);
  for (size_t k = 0; k < row.count; k++) {
    const char *cell = row.cells[k];
    char *name = nacre_csv_name(cell + (k ? 0 : strspn(cell, "# ")));
    named += nacre_word_position(names, name) >= 0;
    free(name);
  }
  bool prose = r.ends[0] == ' ' && numbers + 1 < row.count;
  clear_row(&row);
  return numbers > needed && !prose ? DATA : named >= needed ? HEADER : TITLE;
}

// Moves to the header or, failing that, the first row of numbers, and takes its separator.
static bool find_header(Reader *start, const char *names, size_t needed) {
  bool found = false;
  for (Reader r = *start; *r.at && r.line <= MOST_TITLE_LINES;) {
    RowKind kind = TITLE;
    for (const char *separator = SEPARATORS; *separator && kind == TITLE; separator++) {
      use_separator(&r, *separator);
      kind = kind_of_row(r, names, needed);
    }
    if (kind == HEADER || (kind == DATA && !found))
      *start = r;
    if (kind == DATA)
      break;
    found |= kind == HEADER;
    for (size_t line = r.line; *r.at && r.line == line;)
      advance(&r);
  }
  start->at += found && *start->at == '#'; // As NumPy writes a header.
  return found;
}

// The mark of the first number in which it cannot be a separator of thousands, as it can in 1,200.
static char find_decimal_mark(const NacreCsv *csv) {
  for (size_t i = 0; i < csv->count; i++)
    for (size_t k = 0; k < csv->rows[i].count; k++) {
      const char *cell = csv->rows[i].cells[k], *digits = cell + strspn(cell, "+-");
      const char *mark = strpbrk(digits, ".,");
      double value;
      if (mark && parse_number(digits, &value) &&
          (*digits == '0' || mark == digits || mark > digits + 3 || strlen(mark) != 4))
        return *mark;
    }
  return '.';
}

const char *nacre_csv_number(const NacreCsv *csv, const char *cell, double *value) {
  if (!parse_number(cell, value))
    return "is not a number";
  if (!strchr(cell, csv->decimal_mark == '.' ? ',' : '.'))
    return NULL;
  return csv->decimal_mark == '.'
             ? "is ambiguous: write it with a decimal point, and no separator of thousands"
             : "is ambiguous, as other numbers have a decimal comma";
}

NacreCsv nacre_csv_read(const char *path, const char *names, int needed, char **error) {
  NacreCsv csv = {0};
  size_t size;
  NACRE_SCOPED char *text = nacre_disk_read(path, MOST_BYTES, &size, error);
  if (!text)
    return csv;
  if (strlen(text) != size) {
    nacre_set_error(error, "%s:1: this is not UTF-8 text: save the sheet as CSV UTF-8", path);
    return csv;
  }
  Reader r = {path, text + (nacre_starts_with(text, BYTE_ORDER_MARK) ? 3 : 0), ",\r\n", 1, error};
  csv.has_header = find_header(&r, names, needed);
  for (const char *header = r.at; *r.at && !*error;) {
    const char *line = r.at;
    NacreCsvRow row = read_row(&r);
    if (is_blank(&row) || (csv.count && is_comment(&row))) {
      clear_row(&row);
      continue;
    }
    if (r.ends[0] == ' ' && csv.has_header && csv.count && row.count < csv.rows->count)
      fill_gaps(&row, line, header, csv.rows->count);
    NACRE_APPEND(csv.rows, csv.count) = row;
  }
  csv.decimal_mark = find_decimal_mark(&csv);
  return csv;
}

void nacre_csv_clear(NacreCsv *csv) {
  for (size_t k = 0; k < csv->count; k++)
    clear_row(&csv->rows[k]);
  free(csv->rows);
  *csv = (NacreCsv){0};
}
