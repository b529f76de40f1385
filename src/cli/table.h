// A table of text, printed for people or as CSV.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  char *heading;
  char **cells;
} Column;

// Set `rows`, and leave the rest 0.
typedef struct {
  size_t rows, count;
  Column *columns;
} Table;

// Sets a cell to `text`, which it takes over, and adds the column if it is new.
void table_set(Table *table, size_t row, const char *heading, char *text);

// Columns that would make lines too long follow in further blocks, each led by the first column.
void table_print(const Table *table);
bool table_is_one_block(const Table *table);
void table_print_csv(const Table *table);
void table_clear(Table *table);
