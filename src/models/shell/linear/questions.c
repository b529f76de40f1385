#include "models/shell/linear/questions.h"

#include "models/shell/linear/response_task.h"
#include "models/shell/terms/scalars.h"

#include <math.h>
#include <stdlib.h>

bool shell_starts_from_mode(const NacreCase *c) {
  return nacre_case_has(c, "initial.eigenmode.m") ||
         nacre_case_has(c, "initial.eigenmode.amplitude") ||
         nacre_case_has(c, "initial.eigenmode.equator");
}

Sector shell_least_sector(const NacreCase *c, int m) {
  return (Sector){m, true, (int)nacre_case_number_or(c, "grid.nr", 0),
                  (int)nacre_case_number_or(c, "grid.lmax", 0)};
}

// A simulation's order is -1 if it is to be the critical one.
GrowthQuestion shell_growth_question(const NacreCase *c) {
  if (shell_task_is(c, "evolve"))
    return (GrowthQuestion){{(int)nacre_case_number_or(c, "initial.eigenmode.m", -1)},
                            nacre_case_choice(c, "initial.eigenmode.equator"),
                            1,
                            SHELL_TOLERANCE};
  return (GrowthQuestion){shell_least_sector(c, (int)nacre_case_integer(c, "growth.m")),
                          nacre_case_choice(c, "growth.equator"),
                          (int)nacre_case_integer(c, "growth.modes"),
                          nacre_case_real(c, "growth.tolerance"),
                          nacre_case_has(c, "growth.frequency") ||
                              nacre_case_has(c, "growth.angular_frequency"),
                          -I * shell_given_frequency(c, "growth")};
}

OnsetQuestion shell_onset_question(const NacreCase *c, const Physics *physics) {
  if (!shell_task_is(c, "onset"))
    return (OnsetQuestion){*physics, .tolerance = SHELL_TOLERANCE};
  return (OnsetQuestion){*physics, nacre_case_choice(c, "onset.parameter"),
                         shell_least_sector(c, 0), nacre_case_choice(c, "onset.equator"),
                         nacre_case_real(c, "onset.tolerance")};
}

static void check_drive(NacreCase *c, const OnsetQuestion *question) {
  const ScalarNames *names = &shell_scalar_names[question->scalar];
  if (isinf(shell_guess_rayleigh(&question->physics, question->scalar)))
    nacre_case_refuse(c, NULL,
                      "no positive physics.%s is critical, because the conducted %s nowhere falls "
                      "outwards: check the walls and physics.%s",
                      names->rayleigh, names->field, names->source);
}

Neutral shell_find_critical(NacreRun *run, const Physics *physics) {
  NacreCase *c = run->input;
  const OnsetQuestion question = shell_onset_question(c, physics);
  check_drive(c, &question);
  const Onset onset = nacre_case_refused(c) ? (Onset){0} : shell_find_onset(run, &question);
  free(onset.points);
  if (onset.found && onset.critical.rayleigh <= 0 &&
      nacre_case_has(c, "physics.rayleigh_over_critical"))
    nacre_case_refuse(c, "physics.rayleigh_over_critical",
                      "composition alone drives convection, and the critical Rayleigh number is "
                      "%.6g: give physics.rayleigh instead",
                      onset.critical.rayleigh);
  return onset.found && !nacre_case_refused(c) ? onset.critical : (Neutral){.rayleigh = NAN};
}

static void check_size(NacreCase *c, const Physics *physics, Sector sector) {
  if (sector.nr > MOST_NR || shell_spectrum_bytes(physics, sector, 0) > SHELL_MOST_BYTES)
    nacre_case_refuse(
        c, NULL,
        "the eigenproblem would need %d radii and %d degrees, past the limit of %g GB "
        "for one order: raise the Ekman number, or lower any grid.nr and grid.lmax",
        sector.nr, sector.lmax - sector.m + 1, SHELL_MOST_BYTES / 1e9);
}

static void check_onset(NacreCase *c, const Physics *physics) {
  const OnsetQuestion question = shell_onset_question(c, physics);
  if (!nacre_case_has(c, "inner.pattern_map") && !nacre_case_has(c, "outer.pattern_map"))
    check_drive(c, &question); // A map's mean is known only when it is read.
  if (!shell_has_axis(physics) && question.equator != BOTH)
    nacre_case_refuse(c, "onset.equator", "has no effect without rotation: remove it");
  if (shell_guess_order(physics) >= MOST_LMAX / 2)
    nacre_case_refuse(
        c, NULL,
        "onset would be near order %d or more, past the limit: lower the radius ratio "
        "or raise the Ekman number",
        MOST_LMAX / 2);
  check_size(c, physics, shell_sector(physics, question.least, 0));
  check_size(c, physics, shell_onset_sector(&question, shell_guess_order(physics), 1));
}

static void check_growth(NacreCase *c, const Physics *physics) {
  shell_check_frequency(c, "growth");
  const GrowthQuestion question = shell_growth_question(c);
  check_size(c, physics, shell_growth_sector(physics, &question, 1));
}

static void check_eigenmode(NacreCase *c, const Physics *physics) {
  nacre_case_derive(c, "initial.eigenmode.amplitude", "0.001");
  nacre_case_derive(c, "initial.eigenmode.equator", "both");
  const Sector least = shell_growth_question(c).least;
  if (least.m < 0)
    check_onset(c, physics);
  else if (least.m % nacre_case_integer(c, "grid.symmetry"))
    nacre_case_refuse(c, "initial.eigenmode.m", "must be a multiple of grid.symmetry, which is %d",
                      (int)nacre_case_integer(c, "grid.symmetry"));
  else if (least.m > (int)nacre_case_number_or(c, "grid.lmax", MOST_LMAX))
    nacre_case_refuse(c, "initial.eigenmode.m",
                      "the grid cannot hold this order: raise grid.lmax well above it");
  else
    check_size(c, physics, shell_sector(physics, least, 1));
}

void shell_check_linear(NacreCase *c, const Physics *physics) {
  const bool evolves = shell_task_is(c, "evolve");
  const bool responds = shell_task_is(c, "response");
  const char *term = shell_nonlinear_term(physics, evolves || responds);
  const char *asker = shell_starts_from_mode(c) ? "initial.eigenmode"
                      : nacre_case_has(c, "physics.rayleigh_over_critical")
                          ? "physics.rayleigh_over_critical"
                      : !evolves ? "this task"
                                 : NULL;
  if (term && asker)
    nacre_case_refuse(
        c, NULL, "%s needs the linear problem, and that cannot take the term %s, which %s", asker,
        term,
        shell_nonlinear_term(physics, true)
            ? "has no linearisation"
            : "varies with latitude, longitude or time, so that rest is no steady state");
  if (shell_task_is(c, "onset") || nacre_case_has(c, "physics.rayleigh_over_critical"))
    check_onset(c, physics);
  if (shell_task_is(c, "growth"))
    check_growth(c, physics);
  if (responds)
    shell_check_response(c, physics);
  if (shell_starts_from_mode(c))
    check_eigenmode(c, physics);
}
