#include "models/shell/linear/start.h"

#include "models/shell/linear/questions.h"

#include <math.h>

static bool needs_onset(const NacreCase *c) {
  return nacre_case_has(c, "physics.rayleigh_over_critical") ||
         (shell_starts_from_mode(c) && !nacre_case_has(c, "initial.eigenmode.m"));
}

double shell_linear_start_memory(const NacreCase *c, const Physics *physics) {
  const OnsetQuestion onset = shell_onset_question(c, physics);
  if (needs_onset(c))
    return shell_onset_memory(&onset);
  return shell_starts_from_mode(c) ? shell_growth_memory(physics, shell_growth_question(c)) : 0;
}

static void add_eigenmode(Shell *s, GrowthQuestion question) {
  Growth growth = shell_find_growth(s->run, &s->physics, question);
  if (!growth.count) {
    if (!nacre_run_stopping(s->run))
      nacre_run_fail(s->run, "the eigenmode still changes on the finest grid: start from noise");
    return;
  }
  Mode *mode = &growth.modes[0];
  shell_share_mode(mode, s->run->comm);
  shell_add_mode(s, mode, nacre_case_real(s->run->input, "initial.eigenmode.amplitude"));
  nacre_run_log(s->run, "Starting from the %s mode of order %d, which grows at the rate %.7g.",
                mode->sector.symmetric ? "symmetric" : "antisymmetric", mode->sector.m,
                creal(mode->value));
  shell_growth_destroy(&growth);
}

void shell_start_linear(Shell *s) {
  NacreCase *c = s->run->input;
  const Neutral critical = needs_onset(c) ? shell_find_critical(s->run, &s->physics) : (Neutral){0};
  if (isnan(critical.rayleigh))
    return;
  shell_use_critical(s->run, &s->physics, critical.rayleigh);
  if (!shell_starts_from_mode(c))
    return;
  GrowthQuestion question = shell_growth_question(c);
  const int m = question.least.m = question.least.m < 0 ? (int)critical.m : question.least.m;
  if (m % s->layout.sphere.symmetry || m > s->layout.sphere.lmax)
    nacre_case_refuse(c, "initial.eigenmode.amplitude",
                      "the grid cannot hold the critical order, %d: change grid.symmetry or "
                      "grid.lmax, or give initial.eigenmode.m",
                      m);
  else
    add_eigenmode(s, question);
}
