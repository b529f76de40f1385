#include "cli/table.h"

#include "nacre/scalar.h"
#include "nacre/text.h"

#include <stdlib.h>
#include <string.h>

enum { LINE_WIDTH = 120 };

void table_set(Table *table, size_t row, const char *heading, char *text) {
  size_t k = 0;
  while (k < table->count && strcmp(table->columns[k].heading, heading) != 0)
    k++;
  if (k == table->count)
    NACRE_APPEND(table->columns, table->count) =
        (Column){nacre_copy(heading), nacre_alloc(table->rows, sizeof(char *))};
  free(table->columns[k].cells[row]);
  table->columns[k].cells[row] = text;
}

// Line 0 is the headings.
static const char *cell(const Table *table, size_t line, size_t k) {
  const char *text = line ? table->columns[k].cells[line - 1] : table->columns[k].heading;
  return text ? text : "";
}

static void print_block(const Table *table, const int *widths, size_t first, size_t end) {
  for (size_t line = 0; line <= table->rows; line++) {
    printf("%*s", widths[0], cell(table, line, 0));
    for (size_t k = first; k < end; k++)
      printf("  %-*s", k + 1 < end ? widths[k] : 0, cell(table, line, k));
    putchar('\n');
  }
}

static int *column_widths(const Table *table) {
  int *widths = nacre_alloc(table->count, sizeof *widths);
  for (size_t k = 0; k < table->count; k++)
    for (size_t line = 0; line <= table->rows; line++) {
      int width = (int)strlen(cell(table, line, k));
      widths[k] = width > widths[k] ? width : widths[k];
    }
  return widths;
}

bool table_is_one_block(const Table *table) {
  NACRE_SCOPED int *widths = column_widths(table);
  int used = -2;
  for (size_t k = 0; k < table->count; k++)
    used += 2 + widths[k];
  return used <= LINE_WIDTH;
}

void table_print(const Table *table) {
  NACRE_SCOPED int *widths = column_widths(table);
  for (size_t first = 1, end; first < table->count; first = end) {
    int used = widths[0] + 2 + widths[first];
    for (end = first + 1; end < table->count && used + 2 + widths[end] <= LINE_WIDTH; end++)
      used += 2 + widths[end];
    if (first > 1)
      putchar('\n');
    print_block(table, widths, first, end);
  }
}

static void print_csv_cell(const char *text) {
  double number;
  // A spreadsheet would run text that starts like a formula.
  bool formula = *text && strchr("=+-@\t\r", *text) && !nacre_parse_real(text, &number);
  if (!formula && !strpbrk(text, ",\"\r\n")) {
    fputs(text, stdout);
    return;
  }
  fputs(formula ? "\"'" : "\"", stdout);
  for (; *text; text++) {
    if (*text == '"')
      putchar('"');
    putchar(*text);
  }
  putchar('"');
}

void table_print_csv(const Table *table) {
  for (size_t line = 0; line <= table->rows; line++)
    for (size_t k = 0; k < table->count; k++) {
      print_csv_cell(cell(table, line, k));
      putchar(k + 1 < table->count ? ',' : '\n');
    }
}

void table_clear(Table *table) {
  for (size_t k = 0; k < table->count; k++) {
    for (size_t row = 0; row < table->rows; row++)
      free(table->columns[k].cells[row]);
    free(table->columns[k].cells);
    free(table->columns[k].heading);
  }
  free(table->columns);
}
