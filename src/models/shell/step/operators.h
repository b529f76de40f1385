// The radial operators of each variable, with its wall conditions built in.
#pragma once

#include "models/shell/physics/physics.h"
#include "sphere/derivative.h"

// order[k] gives a column's k-th derivative on the whole grid. Those past the second exist only
// with two conditions on each wall. For a variable that is stepped as Y, they act on its potential.
typedef struct {
  NacreMatrix order[5];
} Derivatives;

typedef struct {
  NacreRadial radial;
  int variable_count;
  Derivatives *of; // By variable.

  // These know nothing of wall conditions, and give derivatives at the interior radii.
  NacreDerivative open;   // d/dr of a function that is unknown on the walls, from its interior.
  NacreDerivative closed; // d/dr of a function that is zero on both walls, from its interior.
  NacreDerivative whole;  // d/dr of a function that is given on the whole grid.
  NacreMatrix whole_first, whole_second; // d/dr and d²/dr² of such a function.
} Operators;

Operators shell_operators_create(const Physics *physics, int nr);
void shell_operators_destroy(Operators *operators);

NacreWalls shell_variable_walls(const Physics *physics, int variable);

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
