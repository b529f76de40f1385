// The forces on the flow in the present state, each by itself. Together they are ∂u/∂t.
#pragma once

#include "models/shell/diagnostics/profiles.h"

// A panel of F = R r̂ + (∇₁S - r̂ × ∇₁T)/r - ∇φ. The velocity itself has R = l(l+1) W/r², S = ∂W/∂r
// and T = Z.
enum { RADIAL_PART, SPHEROIDAL_PART, TOROIDAL_PART, FORCE_PARTS };
typedef struct {
  double *part[FORCE_PARTS]; // At the interior radii.
  double *potential;         // φ on the whole grid: u²/2, the pressure, or NULL.
} Force;

// Inertia is -u·∇u. These are followed by one force for each term that has a power.
enum { PRESSURE, INERTIA, CORIOLIS, VISCOSITY, TERM_FORCES };

int shell_force_count(const Physics *physics);
// Released with free().
char *shell_force_name(const Physics *physics, int force);
// How many fields' worth of memory a Forces takes.
int shell_force_fields(const Physics *physics);

typedef struct Forces {
  int count;
  Force *of;
  Profiles state;
  double *viscous;      // The viscous force's poloidal potential, on the whole grid.
  NacreMatrix integral; // From the interior of ∂f/∂r to the whole f that has a volume mean of 0.
  double *work[2];      // Panels.
  struct Stored *stored; // What came from the grid.
} Forces;

void shell_forces_destroy(Forces *forces);

// Collective. Takes the present state through the grid, for which it borrows the transform. Unless
// they are wanted `apart`, inertia includes the Coriolis force, which saves a pass. The result
// lives as long as the grid.
Forces *shell_evaluate_forces(const Shell *s, bool apart);

// After that: sets a panel of the state's profiles, and of every force but the pressure.
void shell_find_forces(const Shell *s, const NacrePanel *panel, Forces *forces);

// Sets the wall rows of a panel on the whole grid, from its interior.
void shell_extend_to_walls(const Shell *s, int width, double *profile);

// Moves -∇φ into R and S.
void shell_expand_gradient(const Shell *s, const NacrePanel *panel, const Forces *forces,
                           const Force *force);
