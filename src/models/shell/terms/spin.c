// A no-slip wall or a conducting core turns about the axis: at a fixed rate, or from that on as
//
//   inertia × I dω/dt = the fluid's torque
//
// where I is the ocean's moment of inertia.
#include "models/shell/terms/spin.h"

#include "models/shell/start/shapes.h"
#include "models/shell/step/momentum.h"
#include "models/shell/terms/terms.h"
#include "nacre/text.h"

#include <math.h>

// clang-format off
#define WALL_KEYS(wall)                                                                            \
  {wall ".spin", NACRE_REAL, "Eastward rate of a no-slip wall or a core, or a free one's start",   \
   "nu/D^2", FORCED},                                                                              \
  {wall ".inertia", NACRE_REAL, "Moment of inertia over the ocean's, which sets the wall free",    \
   POSITIVE, FORCED}
// clang-format on

static const NacreKey keys[] = {WALL_KEYS("inner"), WALL_KEYS("outer"), {0}};

void shell_require_no_slip(NacreCase *c, const char *key, int wall) {
  if (!shell_has_no_slip(c, wall))
    nacre_case_refuse(c, key,
                      "a stress_free wall cannot drag the fluid: set %s.velocity to no_slip",
                      shell_wall_names[wall]);
}

static void check(NacreCase *c) {
  for (int w = INNER; w <= OUTER; w++) {
    const char *wall = shell_wall_names[w];
    NACRE_SCOPED char *spin = nacre_format("%s.spin", wall);
    NACRE_SCOPED char *inertia = nacre_format("%s.inertia", wall);
    const bool spins = nacre_case_has(c, "%s", spin), is_free = nacre_case_has(c, "%s", inertia);
    const bool is_core = w == INNER && nacre_case_is(c, "inner.magnetic", "conducting");
    if ((spins || is_free) && !(is_core && shell_task_is(c, "evolve")))
      shell_require_no_slip(c, spins ? spin : inertia, w);
    if (is_free && nacre_case_has(c, "%s.libration.amplitude", wall))
      nacre_case_refuse(c, inertia,
                        "conflicts with %s.libration: a wall is either moved or left free", wall);
    if (is_free && spins && !shell_task_is(c, "evolve"))
      nacre_case_refuse(c, spin, "is only where a free wall starts, and a response has no start");
  }
}

enum { UNKNOWNS = 2 }; // One for each wall, free or not. Then come Z and Z' on each.

static void equations(const void *data, const Physics *physics, int l, NacreMatrix a) {
  (void)data;
  for (int w = INNER; w <= OUTER; w++) {
    double *row = nacre_matrix_row(a, w);
    if (l != 1 || shell_spin_unknown(physics, w) < 0) {
      row[w] = -1;
      continue;
    }
    const double gain = physics->no_slip[w] ? shell_spin_gain(physics, w) : 0;
    row[UNKNOWNS + 2 * w] = gain * shell_torque(physics, w, AXIS_Z, 1, 0);
    row[UNKNOWNS + 2 * w + 1] = gain * shell_torque(physics, w, AXIS_Z, 0, 1);
  }
}

static const Boundary *find_boundary(const Physics *physics) {
  for (int k = 0; k < physics->boundary_count; k++)
    if (physics->boundaries[k].equations == equations)
      return &physics->boundaries[k];
  return NULL;
}

double shell_wall_inertia(const Physics *physics, int wall) {
  const Boundary *boundary = find_boundary(physics);
  return boundary ? ((const double *)boundary->data)[wall] : 0;
}

int shell_spin_unknown(const Physics *physics, int wall) {
  return shell_wall_inertia(physics, wall) > 0 ? find_boundary(physics)->first_unknown + wall : -1;
}

double shell_spin_gain(const Physics *physics, int wall) {
  const double *radius = physics->radius;
  const double ocean = 8 * M_PI / 15 * (pow(radius[OUTER], 5) - pow(radius[INNER], 5));
  return shell_rigid_rotation(AXIS_Z, radius[wall]) / (shell_wall_inertia(physics, wall) * ocean);
}

// A free wall's unknown is what it has gained on its `spin`, which the other run's need not equal.
static void inherit(const void *data, Shell *s, const NacreCase *from_case) {
  (void)data;
  const Physics *physics = s->physics;
  for (int w = INNER; w <= OUTER; w++) {
    const char *wall = shell_wall_names[w];
    const Rows gained = {s->on_walls, physics->wall_unknowns, shell_spin_unknown(physics, w)};
    if (gained.row < 0 || !nacre_case_has(from_case, "%s.inertia", wall))
      continue;
    const double difference = shell_real_or_zero(from_case, wall, "spin") -
                              shell_real_or_zero(s->run->input, wall, "spin");
    FOR_PANELS(panel, s)
      if (shell_find_mode(panel, 1, 0) >= 0)
        *shell_row(s, gained, panel) +=
            difference * shell_rigid_rotation(AXIS_Z, physics->radius[w]);
  }
}

static void start(const void *data, Shell *s) {
  (void)data;
  shell_count_wall_momentum(s);
}

static void add_free_walls(Physics *physics, const double inertia[2]) {
  WallUnknown unknowns[UNKNOWNS];
  WallProbe probes[4];
  for (int k = 0; k < 4; k++)
    probes[k] = (WallProbe){TOROIDAL, k / 2, k % 2};
  for (int w = INNER; w <= OUTER; w++)
    unknowns[w] = (WallUnknown){inertia[w] > 0, inertia[w] > 0 && physics->no_slip[w], TOROIDAL, w,
                                shell_keep_text(physics, "spin_%s", shell_wall_names[w])};
  shell_add_boundary(physics, (Boundary){"free_wall", UNKNOWNS, 4, unknowns, probes, equations,
                                         nacre_physics_keep(physics, inertia, 2 * sizeof *inertia),
                                         .only_rotation = true});
  static const Hooks hooks = {.inherit = inherit, .start = start};
  shell_add_hooks(physics, &hooks);
}

static void describe(const NacreCase *c, Physics *physics) {
  double inertia[2];
  for (int w = INNER; w <= OUTER; w++) {
    const double rate = shell_real_or_zero(c, shell_wall_names[w], "spin");
    if (rate != 0 && !physics->no_slip[w])
      physics->core_spin = rate;
    else if (rate != 0)
      shell_add_wave(physics, (WallWave){shell_datum(physics, VELOCITY, TOROIDAL, w), 1, 0,
                                         rate * shell_rigid_rotation(AXIS_Z, physics->radius[w])});
    inertia[w] = shell_real_or_zero(c, shell_wall_names[w], "inertia");
  }
  if (inertia[INNER] + inertia[OUTER] > 0)
    add_free_walls(physics, inertia);
}

const NacreTerm shell_spin_term = {"spin", keys, check, describe};
