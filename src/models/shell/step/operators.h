// The radial operators of each variable, with its wall conditions built in.
#pragma once

#include "models/shell/physics/physics.h"
#include "sphere/derivative.h"

// order[k] gives a column's k-th derivative on the whole grid. Those past the second exist only
// with two conditions on each wall. For a variable that is stepped as Y, they act on its potential.
typedef struct {
  NacreMatrix order[5];
  // On a stress-free wall, W'' - 2W'/r = -l(l+1) W/r². That right side depends on the degree, so it
  // is left out above. These are its own derivatives for l(l+1) W = 1, with a column for each wall.
  NacreMatrix slip[5];
} Derivatives;

typedef struct {
  NacreRadial radial;
  int variable_count;
  Derivatives *of; // By variable.

  // These know nothing of wall conditions, and give derivatives at the interior radii.
  NacreDerivative open;   // d/dr of a function that is unknown on the walls, from its interior.
  NacreDerivative closed; // d/dr of a function that is zero on closed walls, from its interior.
  NacreDerivative whole;  // d/dr of a function that is given on the whole grid.
  NacreMatrix whole_first, whole_second; // d/dr and d²/dr² of such a function.
  NacreMatrix to_walls; // The values on the two walls of a function that is known between them.
  NacreMatrix open_at_walls; // The open d/dr on the two walls, of a whole column.
} Operators;

Operators shell_operators_create(const Physics *physics, int nr);
void shell_operators_destroy(Operators *operators);

NacreWalls shell_variable_walls(const Physics *physics, int variable);

// Row i of the column of `order` that takes a wall's datum, for one degree.
double shell_datum_weight(const Operators *operators, int variable, int l, int order, int i,
                          int wall);

// Whether any fluid passes through the walls, as under a tide. Otherwise W's data are 0.
bool shell_has_open_walls(const Physics *physics);

// Completes a derivative on the whole grid that `order` gave from a panel's column.
void shell_add_slip(const Operators *operators, int variable, int l, int order, int width,
                    const double *column, double *derivative);

// One variable's equation at one degree, as mass × dx/dt = terms × x for its column x. Each has a
// row for each interior radius.
typedef struct {
  NacreMatrix mass, terms;
} Equation;

Equation shell_equation_create(const Operators *operators);
void shell_equation_destroy(Equation *equation);

// The terms are diffusion and the field's couplings to itself: for a time step, or for the problem
// that is linearised about rest.
void shell_fill_equation(const Physics *physics, const Operators *operators, int variable, int l,
                         bool linearised, Equation equation);
