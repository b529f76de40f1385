// The problem that a case poses, as data: its fields, and the parts that its terms add to their
// equations. The stepper, the step limit, checkpoints, diagnostics and the linear operator all work
// from these lists. nacre/shell.h has the parts that users can add too. Nothing here communicates.
#pragma once

#include "models/shell/physics/field.h"
#include "models/shell/physics/walls.h"
#include "nacre/model.h"

// Each part knows the term that added it, and the series that its power goes to, or -1.
typedef struct {
  NacreCoupling shown;
  int power;
} Coupling;

typedef struct {
  NacreSource shown;
  const char *term;
  int power;
  int frequency_exponent;                     // As for a WallWave.
  double (*mean)(const void *data, double r); // Over a sphere. NULL leaves it to quadrature.
} Source;

typedef struct {
  NacreKernel shown;
  const char *term;
  int series[NACRE_MOST_OUTPUTS]; // For each force or mean.
} Kernel;

// A series that parts add up: a power in the energy budget, or a kernel's mean.
typedef struct {
  const char *name, *long_name, *units;
  bool is_power;
} TermSeries;

// Linear terms that tie one degree to its neighbours: see linear/operator.h.
typedef struct LinearTerm LinearTerm;

// What a term does beside its equations: see shell.h.
typedef struct Hooks Hooks;

enum { THERMAL, COMPOSITIONAL };

// A copy shares the lists, and may change `rayleigh`. Only the original is destroyed.
struct NacrePhysics {
  double radius[2];
  double rotation;    // Ω = 1/E
  double rayleigh[2]; // Of temperature and composition. One that is yet to be found is 0.
  double critical;    // The critical Rayleigh number, once a case's multiple of it is in use.
  Formula *gravity;
  NacreGathering gathering; // Of a simulation's radii.
  bool no_slip[2];
  bool torqued; // Something other than a wall can change the angular momentum.
  // Under a stress-free wall: whether a field ties the fluid to a conducting core, and the rate at
  // which that is turned, or starts.
  bool core_grips;
  double core_spin;

  int field_count, variable_count;
  Field *fields;
  Variable *variables;

  int coupling_count, source_count, kernel_count, linear_count;
  Coupling *couplings;
  Source *sources;
  Kernel *kernels;
  const LinearTerm **linear_terms;

  int pattern_count, wave_count, boundary_count;
  Pattern *patterns;
  WallWave *waves;
  Boundary *boundaries;
  int imposed_rows, wall_unknowns; // In all the wall data, and in all the boundaries.

  int series_count, hook_count, formula_count, kept_count;
  TermSeries *series;
  const Hooks **hooks;
  Formula **formulas;
  void **kept;
  const char *term; // The one being described.
};

// The physics of a case that has passed its terms' checks.
Physics *shell_physics_create(const NacreCase *c);
void shell_physics_destroy(Physics *physics);

// Declares a pointer whose physics is destroyed when it goes out of scope.
#define SCOPED_PHYSICS __attribute__((cleanup(shell_physics_release))) Physics
void shell_physics_release(Physics **physics);

// ---- For Nacre's own terms, beside nacre/shell.h.

// Returns the field's number. Its variables are added too.
int shell_add_field(Physics *physics, Field field);
void shell_add_linear_term(Physics *physics, const LinearTerm *term);
void shell_add_hooks(Physics *physics, const Hooks *hooks);

// A formatted string that lives as long as the physics.
const char *shell_keep_text(Physics *physics, const char *format, ...) NACRE_PRINTF(2);

// ---- Questions about it.

// The volume over 4π.
double shell_volume(const Physics *physics);

// Whether no torque can act, so that angular momentum is conserved.
bool shell_conserves_momentum(const Physics *physics);

// The radial force for each unit of a scalar's departure from conduction.
double shell_buoyancy(const Physics *physics, int field, double r);

// The fastest angular frequency of any forcing, on the walls or in the volume.
double shell_forcing_frequency(const Physics *physics);

// The name of a term that has no linearisation about rest and conduction, or NULL. With
// `with_forcing`, one that stirs the fluid is passed over, as wall patterns are.
const char *shell_nonlinear_term(const Physics *physics, bool with_forcing);

// The row of the imposed data for one part of a field on one wall.
static inline int shell_datum(const Physics *physics, int field, int part, int wall) {
  return physics->variables[physics->fields[field].variable + part].datum + wall;
}

static inline const Field *shell_field_of(const Physics *physics, int variable) {
  return &physics->fields[physics->variables[variable].field];
}
