// What a case asks for.
#pragma once

#include "nacre/case.h"

typedef enum { EVOLVE, DATABASE, ESTIMATE } Task;

enum { MOST_CONTROLS = 16, MOST_THETAS = MOST_CONTROLS + 1 };
// Rank 0 holds the observables of each path at each theta: so many sets of them at most.
enum { MOST_RECORDS = 1 << 24 };

// A path is one history of the noise. It drives a lattice at each of the thetas.
typedef struct {
  int64_t nx, ny;
  double dx, chi;
  int thetas;
  double theta[MOST_THETAS];
} Equation;

typedef struct {
  Task task;
  Equation equation; // An estimate has its own theta first, and then any controls that it runs.
  int controls;
  double control[MOST_CONTROLS];
  bool fresh;
  double start, dt;     // The step is 0 if it follows the field.
  int64_t paths, batch; // A batch of paths advances together.
  int64_t path_steps;   // Not for evolve, which may be extended.
} Problem;

extern const NacreKey tdgl_keys[];

void tdgl_check(NacreCase *c);

// Of a checked case.
Problem tdgl_problem(const NacreCase *c);

// An accurate and stable step for a field that nowhere exceeds `amplitude`, apart from its noise.
double tdgl_good_step(const Equation *equation, double amplitude);

// Refuses a fixed step that is too long for a starting field of that amplitude.
void tdgl_refuse_overshoot(NacreCase *c, const Problem *problem, double amplitude);
