// A given force: F = f(r, θ, φ) cos(ωt + phase). Pressure takes up any part that is a gradient.
#include "models/shell/terms/terms.h"

// clang-format off
static const NacreKey keys[] = {
  VECTOR_KEYS_FOR(FORCED, "physics.body_force", "A force on each unit of mass", "nu^2/D^3"),
  {"physics.body_force.frequency", NACRE_REAL, "Makes it oscillate as cos(frequency t + phase)",
   "Omega", POSITIVE, FORCED},
  {"physics.body_force.angular_frequency", NACRE_REAL, "In place of frequency, as without rotation",
   "nu/D^2", POSITIVE, FORCED},
  {"physics.body_force.phase", NACRE_REAL, "Its phase at time 0", "rad", FORCED},
  {0}};
// clang-format on

static bool has(const NacreCase *c, const char *name) {
  return nacre_case_has(c, "physics.body_force.%s", name);
}

static void check(NacreCase *c) {
  const bool oscillates = has(c, "frequency") || has(c, "angular_frequency");
  if (oscillates && !has(c, "r") && !has(c, "theta") && !has(c, "phi"))
    nacre_case_refuse(c, NULL, "physics.body_force needs a formula for r, theta or phi");
  shell_check_frequency(c, "physics.body_force");
  if (has(c, "phase") && !oscillates)
    nacre_case_refuse(c, "physics.body_force.phase", "has no effect without a frequency");
}

static void describe(const NacreCase *c, Physics *physics) {
  const char *block = "physics.body_force";
  const VectorFormula *force = shell_vector_formula(physics, c, block);
  if (force)
    nacre_physics_add_source(physics,
                             (NacreSource){VELOCITY, shell_vector_function, force,
                                           .angular_frequency = shell_given_frequency(c, block),
                                           .phase = shell_real_or_zero(c, block, "phase")});
}

const NacreTerm shell_body_force_term = {"body_force", keys, check, describe};
