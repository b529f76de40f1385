// What lies between two blocks of the linear operator, from the physics' lists.
#pragma once

#include "models/shell/linear/operator.h"

// Whether any entries lie between two blocks.
bool shell_are_tied(const Linear *linear, Block row, Block column);

// Work space for the entries of mass × M + terms × A.
typedef struct {
  const Linear *linear;
  double complex mass;
  double terms;
  Equation equation;
  Entries result, of_variables;
} Assembly;

Assembly shell_assembly_create(const Linear *linear, double complex mass, double terms);
void shell_assembly_destroy(Assembly *assembly);

// They last until the next call. A boundary's unknowns take the place of interior radii.
Entries shell_entries_between(Assembly *assembly, Block row, Block column);

// Adds to each block of a vector its entries for one wall datum of `column`, times `value`.
void shell_add_datum(Assembly *assembly, Block column, int wall, double complex value,
                     double complex *vector);

// Adds one block's rows of the entries times `in`, to `out`.
void shell_apply_row(Assembly *assembly, int block, const double complex *in, double complex *out);
