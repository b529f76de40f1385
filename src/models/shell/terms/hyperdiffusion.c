// Above a degree l₀, the viscosity or the scalars' diffusivities grow as factor^(l - l₀).
#include "models/shell/terms/terms.h"

// Degree 1 has the rigid rotations and degree 0 the mean profiles, which must not change.
// clang-format off
#define KEYS(name, what)                                                                           \
  {"physics." name ".from_degree", NACRE_INTEGER, "Degree above which " what " grows",             \
   .range = BETWEEN(1, MOST_LMAX), FLOWS},                                                         \
  {"physics." name ".factor", NACRE_REAL, "Its growth with each further degree",                   \
   .range = "[1, 10]", FLOWS}

static const NacreKey keys[] = {
  KEYS("hyperviscosity", "the viscosity"),
  KEYS("hyperdiffusivity", "each scalar's diffusivity"),
  {0}};
// clang-format on

static void check(NacreCase *c) {
  shell_require_both(c, "physics.hyperviscosity", "from_degree", "factor");
  shell_require_both(c, "physics.hyperdiffusivity", "from_degree", "factor");
}

static void describe(const NacreCase *c, Physics *physics) {
  for (Field *field = physics->fields; field < physics->fields + physics->field_count; field++) {
    const char *block = field->kind == SCALAR ? "hyperdiffusivity" : "hyperviscosity";
    if (nacre_case_has(c, "physics.%s.factor", block)) {
      field->hyper_degree = (int)nacre_case_integer(c, "physics.%s.from_degree", block);
      field->hyper_factor = nacre_case_real(c, "physics.%s.factor", block);
    }
  }
}

const NacreTerm shell_hyperdiffusion_term = {"hyperdiffusion", keys, check, describe};
