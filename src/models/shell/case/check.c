#include "models/shell/case/check.h"

#include "models/shell/case/formulas.h"
#include "models/shell/case/ocean.h"
#include "models/shell/files/wall_map.h"
#include "models/shell/linear/questions.h"
#include "models/shell/physics/conduction.h"
#include "models/shell/resolution/sizes.h"
#include "models/shell/start/initial_file.h"
#include "models/shell/step/stepper.h"
#include "models/shell/terms/scalars.h"
#include "nacre/text.h"

#include <math.h>

// Two fixed fluxes, with nothing that takes up the difference. A passive scalar may pile up.
static void check_balance(NacreCase *c, const Physics *physics, int f) {
  const Field *field = &physics->fields[f];
  const ScalarWall *wall = field->wall;
  if (field->kind != SCALAR || field->passive || wall[INNER].value != 0 || wall[OUTER].value != 0)
    return;
  const double needed = shell_conducted_flux(physics, f, OUTER), excess = wall[OUTER].mean - needed;
  const double area = pow(physics->radius[OUTER], 2);
  // Five typed digits are enough.
  if (fabs(excess) <=
      1e-5 * (fabs(wall[INNER].mean) + fabs(wall[OUTER].mean) + fabs(needed)) + 1e-12)
    return;
  NACRE_SCOPED char *key = NULL, *otherwise = nacre_copy("");
  if (field->nusselt_name) {
    NACRE_SCOPED char *source =
        nacre_format("physics.%s", shell_scalar_names[f - TEMPERATURE].source);
    const double more = excess * area / shell_volume(physics);
    key = nacre_format("outer.%s", field->flux_name);
    const double given = nacre_case_number_or(c, key, 0);
    if (fabs(given - wall[OUTER].mean) > 1e-12)
      nacre_append(&otherwise, ". That counts its pattern and any ice, so set this key to %.8g",
                   given - excess);
    if (nacre_case_is_formula(c, "%s", source))
      nacre_append(&otherwise, ". Or keep it, and add %.8g to %s", more, source);
    else
      nacre_append(&otherwise, ". Or keep it, and set %s to %.8g", source,
                   nacre_case_number_or(c, source, 0) + more);
  }
  nacre_case_refuse(c, key,
                    "the fluxes do not balance, so the mean %s would drift for ever: the outer "
                    "wall's mean flux is %.8g, and must be %.8g%s",
                    field->name, wall[OUTER].mean, fabs(needed) < 1e-12 ? 0 : needed, otherwise);
}

static bool has_map(const Physics *physics, int field) {
  bool found = false;
  for (int k = 0; k < physics->pattern_count; k++)
    found |= physics->patterns[k].field == field && physics->patterns[k].map_key;
  return found;
}

bool shell_use_map_means(NacreCase *c, Physics *physics) {
  const int symmetry = (int)nacre_case_number_or(c, "grid.symmetry", 1);
  for (const Pattern *p = physics->patterns; p < physics->patterns + physics->pattern_count; p++) {
    NACRE_SCOPED double complex *mean =
        p->map_key ? shell_wall_map(c, p->map_key, 0, symmetry) : NULL;
    if (mean && p->field >= 0)
      physics->fields[p->field].wall[p->wall].mean += creal(*mean);
  }
  for (int f = 0; f < physics->field_count && !nacre_case_refused(c); f++)
    if (has_map(physics, f)) {
      shell_find_conduction(physics, f);
      check_balance(c, physics, f);
    }
  return !nacre_case_refused(c);
}

void shell_check_inputs(MPI_Comm comm, NacreCase *c, NacreFile *from, const NacreCase *from_case) {
  (void)from;
  if (!shell_task_is(c, "evolve"))
    return;
  SCOPED_PHYSICS *physics = shell_physics_create(c);
  if (shell_use_map_means(c, physics))
    shell_check_initial_file(c, physics);
  for (int k = 0; k < physics->hook_count; k++)
    if (physics->hooks[k]->check_inputs)
      physics->hooks[k]->check_inputs(comm, c, from_case);
}

// Whether the start of a field that acts on the flow is other than spherical.
static bool is_seeded(const NacreCase *c, const Physics *physics) {
  bool seeded = nacre_case_has(c, "initial.from") || nacre_case_has(c, "initial.file") ||
                shell_starts_from_mode(c);
  for (const Field *f = physics->fields; f < physics->fields + physics->field_count; f++)
    if (!f->passive)
      seeded |= f->initial_vector || (f->base && !shell_formula_is_spherical(f->base)) ||
                (f->initial && !shell_formula_is_spherical(f->initial)) ||
                (f->kind == SCALAR && f->initial_key && nacre_case_length(c, "%s", f->initial_key));
  return seeded;
}

static void check_step(NacreCase *c, const Physics *physics) {
  // A stored case lists the default too.
  if (nacre_case_has(c, "time.dt") && nacre_case_real(c, "time.courant") != 1)
    nacre_case_refuse(c, "time.courant",
                      "has no effect beside time.dt, which fixes the step: remove one of them");
  for (int k = 0; k < physics->boundary_count && shell_coriolis_is_implicit(c); k++)
    for (int p = 0; p < physics->boundaries[k].probe_count; p++)
      if (physics->boundaries[k].probes[p].variable <= TOROIDAL)
        nacre_case_refuse(c, "time.coriolis", "cannot be implicit with the %s: remove it",
                          physics->boundaries[k].name);
}

static void check_evolution(NacreCase *c, const Physics *physics) {
  check_step(c, physics);
  nacre_case_derive(c, "initial.noise", "%s", is_seeded(c, physics) ? "0" : "0.001");
  shell_grid_sizes(c, physics);
}

void shell_check(NacreCase *c) {
  shell_check_ocean(c);
  if (!shell_task_is(c, "regime") && !nacre_case_has(c, "physics.radius_ratio"))
    nacre_case_refuse(c, NULL,
                      "physics.radius_ratio is missing: give the inner radius over the outer");
  for (const NacreTerm *const *term = shell_terms(); *term && !shell_task_is(c, "regime"); term++)
    if ((*term)->check)
      (*term)->check(c);
  if (nacre_case_refused(c) || shell_task_is(c, "regime"))
    return;
  SCOPED_PHYSICS *physics = shell_physics_create(c);
  shell_check_formulas(c, physics);
  if (nacre_case_refused(c))
    return;
  for (int f = 0; f < physics->field_count; f++)
    if (!has_map(physics, f))
      check_balance(c, physics, f);
  shell_check_linear(c, physics);
  if (shell_task_is(c, "evolve"))
    check_evolution(c, physics);
}
