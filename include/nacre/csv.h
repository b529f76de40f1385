// A table as a spreadsheet or a script saves it: separated by commas, semicolons, tabs or spaces,
// with any line ends, and perhaps with quotes, titles, comments and a byte-order mark.
#pragma once

#include "nacre/base.h"

typedef struct {
  size_t line; // Where it starts, from 1.
  size_t count;
  char **cells; // Without quotes or surrounding space.
} NacreCsvRow;

typedef struct {
  size_t count;
  NacreCsvRow *rows; // From the header on, or else from the first row of numbers. None is blank.
  bool has_header;
  char decimal_mark;
} NacreCsv;

// The header is the last row, above the numbers, that has `needed` of the space-separated `names`.
// A row of numbers has more than `needed` of them. On failure sets *error, which names the file and
// line. Clear the result in either case.
NacreCsv nacre_csv_read(const char *path, const char *names, int needed, char **error);
void nacre_csv_clear(NacreCsv *csv);

// A header's cell as one word, without its units: "Heat flux (W/m2)" gives "Heat_flux".
char *nacre_csv_name(const char *cell);

// Reads a finite number and returns NULL, or else says what is wrong, as "is not a number".
const char *nacre_csv_number(const NacreCsv *csv, const char *cell, double *value);
