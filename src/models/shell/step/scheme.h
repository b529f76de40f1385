// Implicit-explicit time schemes, for dy/dt = tendency(y) + diffusion(y).
//
// A stage has one tendency and at most one solve, and is otherwise a set of weighted sums:
//
//   RIGHT  = Σ right × operand
//   SOLVED = RIGHT + implicit × dt × diffusion(SOLVED)
//   STORED + k = Σ stored[k] × operand, and last STATE = Σ state × operand
#pragma once

#include <stdbool.h>

enum { MAX_STORED = 3, MAX_ROUNDS = 3 };
enum { STATE, TENDENCY, RIGHT, SOLVED, STORED, OPERANDS = STORED + MAX_STORED };

typedef struct {
  double right[OPERANDS]; // All 0 in a stage with no solve.
  double stored[MAX_STORED][OPERANDS], state[OPERANDS];
  bool solves;
  double solved_time, state_time; // What these stand for, as fractions of the step.
} Stage;

typedef struct Scheme {
  int order, stages, stored;
  bool keeps_tendency; // STORED carries the last step's tendency into the next.
  double implicit;
  // The largest ω dt, for advection and for waves.
  double advection_limit, wave_limit;
  // last_dt is 0 if there is no last tendency.
  Stage (*stage)(int number, double dt, double last_dt);
  // For a field that diffuses within a step, and must end it in balance with its tendency: second
  // order, with the same matrices. Each stage then has several rounds, with one tendency.
  int stiff_rounds;
  Stage (*stiff_stage)(int number, int round, double dt, double last_dt);
  const struct Scheme *first; // Takes its place while there is no last tendency. Optional.
} Scheme;

// out = Σ weights × operands, over `size` doubles in whole vectors. It may be one of the operands.
// With no weights, it is left as it is.
void shell_combine(const double weights[OPERANDS], double *const operands[OPERANDS], int size,
                   double *out);

// In the order of time.scheme's choices.
extern const Scheme shell_schemes[];
#define SHELL_SCHEMES "ars343 cnab2"
