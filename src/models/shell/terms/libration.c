// A no-slip wall swings in longitude, at the angular velocity amplitude × fΩ sin(fΩt).
#include "models/shell/terms/terms.h"

#include "nacre/text.h"

#include <math.h>

// clang-format off
#define WALL_KEYS(wall)                                                                            \
  {wall ".libration.amplitude", NACRE_REAL, "Angle of a no-slip wall's swing in longitude", "rad", \
   EVOLVE},                                                                                        \
  {wall ".libration.frequency", NACRE_REAL, "Frequency of that swing", "Omega", POSITIVE, EVOLVE}
// clang-format on

static const NacreKey keys[] = {WALL_KEYS("inner"), WALL_KEYS("outer"), {0}};

static void check(NacreCase *c) {
  for (int w = INNER; w <= OUTER; w++) {
    NACRE_SCOPED char *block = nacre_format("%s.libration", shell_wall_names[w]);
    NACRE_SCOPED char *amplitude = nacre_format("%s.amplitude", block);
    NACRE_SCOPED char *frequency = nacre_format("%s.frequency", block);
    shell_require_both(c, block, "amplitude", "frequency");
    if (!nacre_case_has(c, "%s", amplitude))
      continue;
    if (!shell_has_no_slip(c, w))
      nacre_case_refuse(c, amplitude,
                        "a stress_free wall cannot drag the fluid: set %s.velocity to no_slip",
                        shell_wall_names[w]);
    if (!shell_rotates(c))
      nacre_case_refuse(c, frequency, "is in units of the rotation rate, and there is no rotation");
  }
}

// A rotation ω about z has Z = ω r²/√3 at degree 1 and order 0.
static void describe(const NacreCase *c, Physics *physics) {
  for (int w = INNER; w <= OUTER; w++) {
    const double angle = shell_real_or_zero(c, shell_wall_names[w], "libration.amplitude");
    const double frequency =
        shell_real_or_zero(c, shell_wall_names[w], "libration.frequency") * physics->rotation;
    if (angle == 0)
      continue;
    shell_add_wave(physics, (WallWave){shell_datum(physics, VELOCITY, TOROIDAL, w), 1, 0,
                                       I * angle * frequency * pow(physics->radius[w], 2) / sqrt(3),
                                       frequency});
    physics->wall_power = "libration_power";
  }
}

const NacreTerm shell_libration_term = {"libration", keys, check, describe};
