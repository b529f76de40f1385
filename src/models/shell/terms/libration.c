// A no-slip wall swings in longitude, at the angular velocity amplitude × fΩ sin(fΩt).
#include "models/shell/step/momentum.h"
#include "models/shell/terms/spin.h"
#include "models/shell/terms/terms.h"
#include "nacre/text.h"

// clang-format off
#define WALL_KEYS(wall)                                                                            \
  {wall ".libration.amplitude", NACRE_REAL, "Angle of a no-slip wall's swing in longitude", "rad", \
   FORCED},                                                                                        \
  {wall ".libration.frequency", NACRE_REAL, "Frequency of that swing", "Omega", POSITIVE, FORCED}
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
    shell_require_no_slip(c, amplitude, w);
    shell_require_rotation(c, frequency);
  }
}

static void describe(const NacreCase *c, Physics *physics) {
  for (int w = INNER; w <= OUTER; w++) {
    const double angle = shell_real_or_zero(c, shell_wall_names[w], "libration.amplitude");
    const double frequency =
        shell_real_or_zero(c, shell_wall_names[w], "libration.frequency") * physics->rotation;
    if (angle == 0)
      continue;
    shell_add_wave(physics, (WallWave){shell_datum(physics, VELOCITY, TOROIDAL, w), 1, 0,
                                       I * angle * frequency *
                                           shell_rigid_rotation(AXIS_Z, physics->radius[w]),
                                       frequency, 1});
  }
}

const NacreTerm shell_libration_term = {"libration", keys, check, describe};
