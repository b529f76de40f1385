// A wall of finite conductance: heat leaves the fluid at biot × (T - temperature).
#include "models/shell/terms/terms.h"

#include "nacre/text.h"

// clang-format off
static const NacreKey keys[] = {
  {"inner.biot", NACRE_REAL, "Conductance: the fluid loses this times (T - temperature)", "k/D",
   POSITIVE, FLOWS},
  {"outer.biot", NACRE_REAL, "Conductance: the fluid loses this times (T - temperature)", "k/D",
   POSITIVE, FLOWS},
  {0}};
// clang-format on

static void check(NacreCase *c) {
  for (int w = INNER; w <= OUTER; w++) {
    NACRE_SCOPED char *key = nacre_format("%s.biot", shell_wall_names[w]);
    if (nacre_case_has(c, "%s", key) && nacre_case_has(c, "%s.heat_flux", shell_wall_names[w]))
      nacre_case_refuse(c, key,
                        "conflicts with %s.heat_flux: give the temperature beyond the wall instead",
                        shell_wall_names[w]);
  }
}

// The outward flux is ±biot × (T - temperature), so T ∓ flux/biot is the datum.
static void describe(const NacreCase *c, Physics *physics) {
  for (int w = INNER; w <= OUTER; w++) {
    const double biot = shell_real_or_zero(c, shell_wall_names[w], "biot");
    if (biot > 0)
      physics->fields[TEMPERATURE].wall[w].flux = (w == OUTER ? -1 : 1) / biot;
  }
}

const NacreTerm shell_biot_term = {"biot", keys, check, describe};
