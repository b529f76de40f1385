// One time step.
#pragma once

#include "models/shell/shell.h"
#include "models/shell/step/scheme.h"

typedef struct Stepper Stepper;

// That force then ties an order's degrees together, so ranks can share out only the orders.
bool shell_coriolis_is_implicit(const NacreCase *c);
bool shell_solves_for_coriolis(const Shell *s); // The same, without asking the case.
const Scheme *shell_scheme(const NacreCase *c);

Stepper *shell_stepper_create(const Shell *s);
void shell_stepper_destroy(Stepper *stepper);

// The bytes of a rank's state and of what a step keeps, given those of one variable there.
double shell_stepper_memory(const NacreCase *c, const Physics *physics, double field_bytes);

// Collective: the model's hooks.
double shell_step_limit(void *self);
void shell_step(void *self, double time, double dt);

// Sets each variable's explicit terms at the interior radii, from the products in the transform.
void shell_tendency(const Shell *s, const NacrePanel *panel, double time, double *const *tendency,
                    NacreLookahead *ahead);

// What a multistep scheme carries from one step to the next.
typedef struct {
  double dt;         // Of the last step, or 0 if there is none to use.
  double **tendency; // For each variable, shaped like its state, and then for the wall unknowns.
} History;

History *shell_history(const Shell *s);
