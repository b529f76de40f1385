// The terms that are formed on the grid: advection, and the kernels. This part owns the transform,
// and knows what is in it.
#pragma once

#include "models/shell/shell.h"
#include "models/shell/step/recipes.h"

typedef struct Nonlinear Nonlinear;

// Collective.
Nonlinear *shell_nonlinear_create(const Shell *s);
void shell_nonlinear_destroy(Nonlinear *nonlinear);

// The transform, for other work. The state will be sent anew when it is next needed, so this is
// also what to call after changing the state.
NacreTransform *shell_borrow_transform(const Shell *s);

const NacreRing *shell_rings(const Shell *s);

// What the grid showed, over this rank's part of it.
typedef struct {
  // Maxima: of the squared rate of advection across the finest scales, of the kernels' rates, and
  // then of each field and of its negative.
  double *extremes;
  double *means; // Of the physics' series that come from kernels.
} Findings;
enum { ADVECTION_SQUARED, KERNEL_RATE, FIELD_EXTREMES };

// Collective. Leaves the products of the present state in the transform, unless they are there
// already. The means are found only when asked for.
const Findings *shell_evaluate(const Shell *s, bool with_means);

// After that: a panel of a field's force, flux or emf, as RETURN_RADIAL and so on name its parts,
// before any curl is taken. They last until the next call here. `work` has a panel for each
// variable.
double *const *shell_grid_vector(const Shell *s, const NacrePanel *panel, int field,
                                 double *const *work);

// ---- For the stages of a step, which keep the transform busy themselves.

// Sets each variable's rate of change at the interior radii, from the products.
void shell_receive(const Shell *s, const NacrePanel *panel, double *const *tendency,
                   NacreLookahead *ahead);

// Replaces them with the state. One that `ends_step` is also shown to the step limit.
void shell_send(const Shell *s, const NacrePanel *panel, bool ends_step, NacreLookahead *ahead);

// Once every panel is sent: collectively forms the products within a step, or notes that it ended.
void shell_form_products(const Shell *s, double time);
void shell_note_state_sent(const Shell *s);

// Adds the transform's storage for a panel to `ahead`.
void shell_look_ahead_to_products(const Shell *s, const NacrePanel *panel, NacreLookahead *ahead);

// What this rank has sent to others in forming products, and how often it has formed them.
NacreTraffic shell_product_traffic(const Shell *s, int64_t *count);

// From the radial part, divergence and curl of a force, as RETURN_RADIAL and so on name them, to
// the rates of change that its second curl and its curl give. The result is in the radial part and
// the curl, and the divergence is used up.
void shell_take_curls(const Shell *s, const NacrePanel *panel, double *const parts[3],
                      NacreLookahead *ahead);
