#include "models/shell/linear/tasks.h"

#include "models/shell/linear/mode_file.h"
#include "models/shell/linear/neutral_file.h"
#include "models/shell/linear/questions.h"
#include "models/shell/linear/reach.h"
#include "models/shell/physics/critical.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

static void set_mode(NacreValues *results, const Physics *physics, const Mode *mode, int number,
                     bool grows) {
  const NacreValue values[] = {
      {"growth_rate", creal(mode->value)},
      {"frequency", shell_frequency(physics, mode->sector.m, mode->value)},
      {"angular_frequency", shell_angular_frequency(physics, mode->sector.m, mode->value)},
      {"symmetric", mode->sector.symmetric}};
  for (size_t k = !grows; k < NACRE_COUNT(values); k++) {
    NACRE_SCOPED char *name = shell_numbered(values[k].name, number);
    nacre_values_set(results, name, values[k].value);
  }
}

void shell_set_grid(NacreValues *results, const Physics *physics, Sector sector, double error) {
  nacre_values_set(results, "nr", sector.nr);
  nacre_values_set(results, "lmax", sector.lmax);
  nacre_values_set(results, "resolution_error", error);
  nacre_values_set(results, "resolved", 1);
  nacre_values_set(results, "ekman", 1 / physics->rotation);
  nacre_values_set(results, "ekman_2omega", 0.5 / physics->rotation);
}

static void set_growth(NacreValues *results, const Physics *physics, const Growth *growth) {
  for (int k = 0; k < growth->count; k++)
    set_mode(results, physics, &growth->modes[k], k, true);
  shell_set_grid(results, physics, growth->modes[0].sector, growth->error);
}

static void set_onset(NacreValues *results, const OnsetQuestion *question, const Onset *onset,
                      const Mode *mode) {
  const Physics *physics = &question->physics;
  nacre_values_set(results,
                   question->scalar ? "rayleigh_composition_critical" : "rayleigh_critical",
                   onset->critical.rayleigh);
  nacre_values_set(results, "m_critical", onset->critical.m);
  if (!shell_has_axis(physics))
    nacre_values_set(results, "l_critical", onset->critical.m);
  set_mode(results, physics, mode, 0, false);
  shell_set_grid(results, physics, mode->sector, onset->error);
}

void shell_plan_linear(NacrePlan *plan, const Physics *physics, Sector first,
                       NacreValues *results) {
  for (size_t k = 0; k < results->count; k++)
    nacre_plan_result(plan, results->items[k].name);
  nacre_values_clear(results);
  nacre_plan_note(plan, "ekman: %.6g (ekman_2omega: %.6g)", 1 / physics->rotation,
                  0.5 / physics->rotation);
  nacre_plan_note(plan, "first grid: %d radii, to degree %d for order %d", first.nr, first.lmax,
                  first.m);
}

// Waves are not sought among the diffusive modes of a scalar that has no part in them. The list of
// fields is released with free().
static Physics growth_physics(const Physics *physics, const GrowthQuestion *question) {
  NACRE_SCOPED bool *wanted = nacre_alloc(physics->field_count, sizeof *wanted);
  for (int f = 0; f < physics->field_count; f++)
    wanted[f] = !question->nearby || physics->fields[f].kind != SCALAR;
  return shell_narrow(physics, wanted);
}

void shell_plan_growth(const NacreCase *c, NacrePlan *plan) {
  SCOPED_PHYSICS *whole = shell_physics_create(c);
  const GrowthQuestion question = shell_growth_question(c);
  const bool multiple = nacre_case_has(c, "physics.rayleigh_over_critical");
  if (multiple) // An estimate serves to size the grid.
    whole->rayleigh[THERMAL] =
        nacre_case_real(c, "physics.rayleigh_over_critical") * shell_guess_rayleigh(whole, THERMAL);
  const Physics narrow = growth_physics(whole, &question), *physics = &narrow;
  const OnsetQuestion onset = shell_onset_question(c, whole);
  NacreValues results = {0};
  set_growth(&results, physics, &(Growth){question.count});
  shell_plan_linear(plan, physics, shell_growth_sector(physics, &question, 0), &results);
  nacre_plan_memory(plan, fmax(shell_growth_memory(physics, question),
                               multiple ? shell_onset_memory(&onset) : 0));
  nacre_plan_use_ranks(plan, 1);
  free(narrow.fields);
}

void shell_plan_onset(const NacreCase *c, NacrePlan *plan) {
  SCOPED_PHYSICS *physics = shell_physics_create(c);
  const OnsetQuestion question = shell_onset_question(c, physics);
  NacreValues results = {0};
  set_onset(&results, &question, &(Onset){0}, &(Mode){0});
  shell_plan_linear(plan, physics, shell_onset_sector(&question, shell_guess_order(physics), 0),
                    &results);
  nacre_plan_memory(plan, shell_onset_memory(&question));
  nacre_plan_use_ranks(plan, shell_onset_width(&question));
}

void shell_report_growth(NacreRun *run) {
  SCOPED_PHYSICS *physics = shell_physics_create(run->input);
  const GrowthQuestion question = shell_growth_question(run->input);
  if (nacre_case_has(run->input, "physics.rayleigh_over_critical")) {
    const double critical = shell_find_critical(run, physics).rayleigh;
    if (isnan(critical))
      return;
    shell_use_critical(run, physics, critical);
    shell_report_critical(run, physics);
  }
  const Physics narrow = growth_physics(physics, &question);
  Growth growth = shell_find_growth(run, &narrow, question);
  if (growth.count) {
    set_growth(&run->results, physics, &growth);
    shell_write_modes(run, &narrow, growth.modes[0].sector, growth.count, growth.modes);
    if (growth.count < question.count)
      nacre_run_log(run,
                    "Only %d of the %d modes are given. The next still changes on the finest grid: "
                    "raise grid.nr and grid.lmax, or growth.tolerance.",
                    growth.count, question.count);
  } else if (!nacre_run_stopping(run)) {
    nacre_run_fail(run, "the first mode still changes on the finest grid: raise grid.nr and "
                        "grid.lmax, or growth.tolerance");
  }
  shell_growth_destroy(&growth);
  free(narrow.fields);
}

typedef struct {
  const OnsetQuestion *question;
  const Neutral *point;
  Journal *journal;
  Mode mode;
} Critical;

static void find_critical_mode(void *context) {
  Critical *critical = context;
  Spectrum *spectrum =
      shell_neutral_spectrum(critical->question, critical->point, critical->journal);
  critical->mode = nacre_rank(critical->journal->run->comm)
                       ? (Mode){spectrum->sector}
                       : shell_mode_nearest(spectrum, I * critical->point->imaginary);
  shell_spectrum_destroy(spectrum);
}

void shell_report_onset(NacreRun *run) {
  SCOPED_PHYSICS *physics = shell_physics_create(run->input);
  const OnsetQuestion question = shell_onset_question(run->input, physics);
  Journal journal = shell_journal_open(run);
  const Onset onset = shell_search_onset(&journal, &question);
  Critical critical = {&question, &onset.critical, &journal};
  if (onset.found && shell_complete(&journal, find_critical_mode, &critical)) {
    const Mode *mode = &critical.mode;
    set_onset(&run->results, &question, &onset, mode);
    shell_write_modes(run, physics, mode->sector, 1, mode->numbers ? mode : NULL);
    shell_write_curves(run, &question, &onset);
  }
  shell_journal_close(&journal);
  free(critical.mode.numbers);
  free(onset.points);
}
