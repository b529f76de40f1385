#include "models/shell/check.h"

#include "models/shell/linear/questions.h"
#include "models/shell/ocean.h"
#include "models/shell/resolution.h"

#include <math.h>
#include <stdio.h>

typedef struct {
  char text[96];
} Key;

static Key key_of(const char *block, const char *name) {
  Key key;
  snprintf(key.text, sizeof key.text, "%s.%s", block, name);
  return key;
}

static bool has(const NacreCase *c, Key key) {
  return nacre_case_has(c, "%s", key.text);
}

static void check_rotation(NacreCase *c) {
  if (nacre_case_has(c, "physics.ekman") && nacre_case_has(c, "physics.ekman_2omega"))
    nacre_case_refuse(c, "physics.ekman_2omega",
                      "conflicts with physics.ekman, which is twice it: give only one");
  if (!nacre_case_has(c, "physics.ekman") && !nacre_case_has(c, "physics.ekman_2omega"))
    nacre_case_refuse(c, NULL,
                      "physics.ekman or physics.ekman_2omega is needed; .inf means no rotation");
}

static void check_rayleigh(NacreCase *c) {
  const bool onset = shell_task_is(c, "onset");
  const int sought = onset ? nacre_case_choice(c, "onset.parameter") : -1;
  const bool multiple = nacre_case_has(c, "physics.rayleigh_over_critical");
  if (onset && has(c, key_of("physics", shell_scalar_names[sought].rayleigh)))
    nacre_case_refuse(c, key_of("physics", shell_scalar_names[sought].rayleigh).text,
                      "is what task onset finds: remove it");
  if (multiple && nacre_case_has(c, "physics.rayleigh"))
    nacre_case_refuse(c, "physics.rayleigh_over_critical",
                      "conflicts with physics.rayleigh: give only one");
  if (sought != 0 && !multiple && !nacre_case_has(c, "physics.rayleigh"))
    nacre_case_refuse(c, "physics.rayleigh", "is missing: give %s",
                      onset ? "the thermal Rayleigh number, which may be 0"
                            : "a number, or physics.rayleigh_over_critical");
}

static void check_scalar_wall(NacreCase *c, const ScalarNames *names, int w) {
  Key value = key_of(shell_wall_names[w], names->field);
  Key flux = key_of(shell_wall_names[w], names->flux);
  if (has(c, value) && has(c, flux))
    nacre_case_refuse(c, flux.text, "conflicts with %s: a wall fixes the value or the flux",
                      value.text);
  if (!has(c, flux))
    nacre_case_derive(c, value.text, "%d", w == INNER);
}

static void refuse_unused(NacreCase *c, const char *block, const char *name) {
  if (has(c, key_of(block, name)))
    nacre_case_refuse(c, key_of(block, name).text,
                      "has no effect without composition: give physics.rayleigh_composition");
}

static void check_scalars(NacreCase *c) {
  const ScalarNames *names = &shell_scalar_names[1];
  bool composition = shell_has_composition(c);
  if (composition && !has(c, key_of("physics", names->prandtl)))
    nacre_case_refuse(c,
                      has(c, key_of("physics", names->rayleigh)) ? "physics.rayleigh_composition"
                                                                 : "onset.parameter",
                      "needs physics.schmidt as well");
  for (int w = INNER; w <= OUTER; w++)
    for (int k = 0; k <= composition; k++)
      check_scalar_wall(c, &shell_scalar_names[k], w);
  if (composition)
    return;
  refuse_unused(c, "physics", names->prandtl);
  refuse_unused(c, "physics", names->source);
  refuse_unused(c, "initial", names->field);
  const char *on_walls[] = {names->field, names->flux, names->pattern, names->map};
  for (size_t k = 0; k < 2 * NACRE_COUNT(on_walls); k++)
    refuse_unused(c, shell_wall_names[k % 2], on_walls[k / 2]);
}

static void check_libration(NacreCase *c, const Physics *physics, int w) {
  Key amplitude = key_of(shell_wall_names[w], "libration.amplitude");
  Key frequency = key_of(shell_wall_names[w], "libration.frequency");
  if (has(c, amplitude) != has(c, frequency))
    nacre_case_refuse(c, has(c, amplitude) ? amplitude.text : frequency.text,
                      "libration needs both an amplitude and a frequency");
  else if (has(c, amplitude) && !physics->no_slip[w])
    nacre_case_refuse(c, amplitude.text,
                      "a stress_free wall cannot drag the fluid: set %s.velocity to no_slip",
                      shell_wall_names[w]);
  else if (has(c, amplitude) && physics->rotation == 0)
    nacre_case_refuse(c, frequency.text,
                      "is in units of the rotation rate, and there is no rotation");
}

// What the lists of harmonics ask of the grid.
typedef struct {
  int highest_degree, initial_terms;
  double stirring[MAX_SCALARS];
} Terms;

static void check_terms(NacreCase *c, Key list, int scalar, Terms *terms) {
  int symmetry = (int)nacre_case_integer(c, "grid.symmetry");
  for (int k = 0; k < nacre_case_length(c, "%s", list.text); k++) {
    char entry[sizeof list.text + 16];
    snprintf(entry, sizeof entry, "%s[%d]", list.text, k);
    int l = (int)nacre_case_integer(c, "%s.l", entry),
        m = (int)nacre_case_integer(c, "%s.m", entry);
    if (m > l)
      nacre_case_refuse(c, entry, "the order m cannot exceed the degree l");
    else if (m % symmetry)
      nacre_case_refuse(c, entry, "m must be a multiple of grid.symmetry, which is %d", symmetry);
    else if (nacre_case_has(c, "grid.lmax") && l > nacre_case_integer(c, "grid.lmax"))
      nacre_case_refuse(c, entry, "the grid cannot hold this degree: raise grid.lmax to %d or more",
                        l);
    terms->highest_degree = l > terms->highest_degree ? l : terms->highest_degree;
    terms->stirring[scalar] += fabs(nacre_case_real(c, "%s.amplitude", entry));
  }
}

static Terms check_all_terms(NacreCase *c, const Physics *physics) {
  Terms terms = {0};
  for (int k = 0; k < physics->scalars; k++) {
    const ScalarNames *names = physics->scalar[k].names;
    check_terms(c, key_of("initial", names->field), k, &terms);
    terms.initial_terms += nacre_case_length(c, "initial.%s", names->field);
    for (int w = INNER; w <= OUTER; w++)
      check_terms(c, key_of(shell_wall_names[w], names->pattern), k, &terms);
  }
  return terms;
}

void shell_check_balance(NacreCase *c, const Physics *physics, const Scalar *scalar) {
  if (!scalar->fixed_flux[INNER] || !scalar->fixed_flux[OUTER])
    return;
  double needed = shell_balancing_flux(physics, scalar, scalar->mean[INNER]);
  double scale = fabs(scalar->mean[INNER]) + fabs(scalar->mean[OUTER]) + fabs(scalar->source);
  // Five typed digits are enough.
  if (fabs(scalar->mean[OUTER] - needed) > 1e-5 * scale + 1e-12)
    nacre_case_refuse(c, key_of("outer", scalar->names->flux).text,
                      "the fluxes do not balance, so the mean %s would drift for ever: the outer "
                      "wall's mean flux is %.8g, and must be %.8g",
                      scalar->names->field, scalar->mean[OUTER], needed);
}

static void derive_size(NacreCase *c, const char *key, int size, int most) {
  if (nacre_case_has(c, "%s", key))
    return;
  if (size > most)
    nacre_case_refuse(c, NULL,
                      "this physics would need %s = %d, past the limit of %d: lower the Rayleigh "
                      "number or raise the Ekman number",
                      key, size, most);
  else
    nacre_case_derive(c, key, "%d", size);
}

static void check_evolution(NacreCase *c, Physics physics) {
  if (physics.rotation == 0 && shell_coriolis_is_implicit(c))
    nacre_case_refuse(c, "time.coriolis", "has no effect without rotation: remove it");
  if (physics.rotation == 0 && nacre_case_has(c, "ocean.depth"))
    nacre_case_refuse(c, "ocean.depth",
                      "speeds in m/s come from the Rossby number, so need rotation");

  Terms terms = check_all_terms(c, &physics);
  bool seeded =
      terms.initial_terms || nacre_case_has(c, "initial.from") || shell_starts_from_mode(c);
  nacre_case_derive(c, "initial.noise", "%s", seeded ? "0" : "0.001");
  if (nacre_case_has(c, "initial.eigenmode.m"))
    terms.highest_degree =
        (int)fmax(terms.highest_degree, (double)nacre_case_integer(c, "initial.eigenmode.m"));
  if (nacre_case_has(c, "physics.rayleigh_over_critical")) { // An estimate serves to size the grid.
    const double critical = shell_guess_rayleigh(&physics, 0);
    physics.scalar[0].buoyancy = nacre_case_real(c, "physics.rayleigh_over_critical") *
                                 physics.scalar[0].diffusivity * (isinf(critical) ? 0 : critical);
  }
  int lmax = shell_choose_lmax(&physics, terms.stirring);
  derive_size(c, "grid.nr", shell_choose_nr(&physics, terms.stirring), MOST_NR);
  derive_size(c, "grid.lmax", (int)fmax(lmax, 2 * terms.highest_degree), MOST_LMAX);
}

void shell_check(NacreCase *c) {
  shell_check_ocean(c);
  if (shell_task_is(c, "regime"))
    return;
  check_rotation(c);
  check_rayleigh(c);
  check_scalars(c);
  if (nacre_case_refused(c))
    return;
  Physics physics = shell_physics(c);
  for (int w = INNER; w <= OUTER; w++)
    check_libration(c, &physics, w);
  for (int k = 0; k < physics.scalars; k++) { // A map's mean is known only when it is read.
    const char *map = physics.scalar[k].names->map;
    if (!has(c, key_of("inner", map)) && !has(c, key_of("outer", map)))
      shell_check_balance(c, &physics, &physics.scalar[k]);
  }
  shell_check_linear(c, &physics);
  if (shell_task_is(c, "evolve"))
    check_evolution(c, physics);
}
