// A table as a spreadsheet saves it: separated by commas, semicolons or tabs, with any line ends,
// quotes, and perhaps a byte-order mark.
#pragma once

#include "nacre/base.h"

typedef struct {
  size_t line; // Where it starts, from 1.
  size_t count;
  char **cells; // Without quotes or surrounding space.
} CsvRow;

typedef struct {
  size_t count;
  CsvRow *rows; // From the header on, which names x and y. Blank ones are left out.
} Csv;

// On failure sets *error, which names the file and line. Clear the result in either case.
Csv darcy_csv_read(const char *path, char **error);
void darcy_csv_clear(Csv *csv);
