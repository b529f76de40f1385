#include "models/shell/physics/physics.h"

#include "nacre/text.h"

#include <math.h>

void shell_add_pattern(Physics *physics, const NacreCase *c, Pattern pattern) {
  if (pattern.key && !nacre_case_has(c, "%s", pattern.key))
    pattern.key = NULL;
  if (pattern.map_key && !nacre_case_has(c, "%s", pattern.map_key))
    pattern.map_key = NULL;
  if (!pattern.key && !pattern.map_key)
    return;
  if (pattern.key && nacre_case_is_formula(c, "%s", pattern.key)) {
    pattern.formula = shell_formula(physics, c, "%s", pattern.key);
    pattern.formula->wall = pattern.wall;
  }
  NACRE_APPEND(physics->patterns, physics->pattern_count) = pattern;
  if (pattern.field >= 0)
    physics->fields[pattern.field].wall[pattern.wall].mean +=
        shell_pattern_mean(physics, c, &pattern);
}

double shell_pattern_mean(const Physics *physics, const NacreCase *c, const Pattern *pattern) {
  if (pattern->formula)
    return shell_formula_mean(pattern->formula, physics->radius[pattern->wall]);
  double mean = 0;
  for (int k = 0; pattern->key && k < nacre_case_length(c, "%s", pattern->key); k++)
    if (nacre_case_integer(c, "%s[%d].l", pattern->key, k) == 0)
      mean += nacre_case_real(c, "%s[%d].amplitude", pattern->key, k);
  return mean;
}

void shell_add_wave(Physics *physics, WallWave wave) {
  NACRE_APPEND(physics->waves, physics->wave_count) = wave;
}

bool shell_is_bounded(const Physics *physics, int variable) {
  bool bounded = false;
  for (const Boundary *b = physics->boundaries; b < physics->boundaries + physics->boundary_count;
       b++) {
    for (int k = 0; k < b->probe_count; k++)
      bounded |= b->probes[k].variable == variable;
    for (int k = 0; k < b->unknown_count; k++)
      bounded |= b->unknowns[k].is_offset && b->unknowns[k].variable == variable;
  }
  return bounded;
}

Boundary shell_add_boundary(Physics *physics, Boundary boundary) {
  for (int k = 0; k < boundary.probe_count; k++)
    if (shell_is_bounded(physics, boundary.probes[k].variable))
      nacre_abort("the term %s breaks a rule: a variable is in only one boundary", physics->term);
  boundary.unknowns = nacre_physics_keep(physics, boundary.unknowns,
                                         boundary.unknown_count * sizeof *boundary.unknowns);
  boundary.probes =
      nacre_physics_keep(physics, boundary.probes, boundary.probe_count * sizeof *boundary.probes);
  boundary.first_unknown = physics->wall_unknowns;
  boundary.first_imposed = physics->imposed_rows;
  physics->wall_unknowns += boundary.unknown_count;
  physics->imposed_rows += boundary.unknown_count;
  return NACRE_APPEND(physics->boundaries, physics->boundary_count) = boundary;
}

// A rotation ω about z has Z = ω r²/√3 at degree 1.
WallMotion shell_wall_motion(const Physics *physics, int wall) {
  WallMotion motion = {0};
  for (const WallWave *wave = physics->waves; wave < physics->waves + physics->wave_count; wave++)
    if (wave->row == shell_datum(physics, VELOCITY, TOROIDAL, wall)) {
      motion.speed += sqrt(3) * cabs(wave->amplitude) / physics->radius[wall];
      motion.angular_frequency = fmax(motion.angular_frequency, fabs(wave->angular_frequency));
    }
  return motion;
}
