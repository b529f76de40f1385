// What lies between two blocks of the linear operator, from the physics' lists.
#pragma once

#include "models/shell/linear/operator.h"

typedef enum { EMPTY, DIAGONAL, DENSE } Shape;

Shape shell_shape_between(const Linear *linear, Block row, Block column);

// The numbers of a block that stand for something.
int shell_block_size(const Linear *linear, Block block);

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
