#include "models/shell/linear/response_task.h"

#include "models/shell/linear/projection.h"
#include "models/shell/linear/questions.h"
#include "models/shell/linear/response_file.h"
#include "models/shell/linear/tasks.h"
#include "models/shell/physics/units.h"
#include "models/shell/terms/terms.h"
#include "nacre/team.h"

#include <math.h>

static const char *const RANGE = "response.frequencies";

// clang-format off
const NacreKey shell_response_keys[] = {
  {"response.frequencies", NACRE_REALS,
   "Lowest and highest frequency to scan, in place of the forcing's own", "Omega", .tasks = "response"},
  {"response.tolerance", NACRE_REAL,
   "Largest relative change of energy and dissipation on refining the grid",
   .range = "[1e-8, 0.01]", .fallback = "1e-4", .tasks = "response"},
  {0}};
// clang-format on

static bool scans(const NacreCase *c) {
  return nacre_case_has(c, "%s", RANGE);
}

static ResponseQuestion question_of(const NacreCase *c, const Physics *physics) {
  const Units units = shell_units(c, physics);
  ResponseQuestion question = {physics,
                               shell_forcings_create(physics),
                               shell_least_sector(c, 0),
                               nacre_case_real(c, "response.tolerance"),
                               {1, 1},
                               4 * M_PI * shell_volume(physics) * units.energy * units.rate};
  const double unit = shell_frequency_unit(physics);
  for (int k = 0; k < 2 && scans(c) && unit != 0; k++)
    question.scales[unit > 0 ? k : !k] = nacre_case_real(c, "%s[%d]", RANGE, k) / unit;
  return question;
}

// ---- The case.

static void check_range(NacreCase *c, const Forcings *forcings) {
  const double leading = fabs(shell_leading_frequency(&forcings->physics));
  if (leading == 0)
    nacre_case_refuse(c, RANGE, "nothing oscillates: give the forcing any frequency but 0");
  for (int k = 0; k < forcings->count; k++) {
    const double frequency = fabs(forcings->parts[k].angular_frequency);
    if (frequency != 0 && fabs(frequency - leading) > 1e-9 * leading)
      nacre_case_refuse(c, RANGE, "the forcings have different periods: scan one at a time");
  }
}

void shell_check_response(NacreCase *c, const Physics *physics) {
  if (scans(c) && (nacre_case_length(c, "%s", RANGE) != 2 ||
                   nacre_case_real(c, "%s[0]", RANGE) >= nacre_case_real(c, "%s[1]", RANGE)))
    nacre_case_refuse(c, RANGE, "must be the two ends of a range, as [0.1, 2]");
  if (nacre_case_refused(c))
    return;
  ResponseQuestion question = question_of(c, physics);
  const Sector first = shell_first_response_grid(&question, question.scales[0]);
  if (!question.forcings.count)
    nacre_case_refuse(c, NULL,
                      "task response needs a forcing that is not 0, such as outer.tide, "
                      "outer.libration, physics.precession or physics.body_force");
  else if (question.forcings.highest_order > 3 * SAMPLED_ORDERS / 4)
    nacre_case_refuse(c, NULL,
                      "a force or source has orders above %d, as one with a jump or kink in phi "
                      "does: make it smoother",
                      3 * SAMPLED_ORDERS / 4);
  else if (scans(c))
    check_range(c, &question.forcings);
  if (first.nr > MOST_NR || shell_response_memory(&question) >= SHELL_MOST_BYTES)
    nacre_case_refuse(
        c, NULL,
        "the response would start on %d radii and %d degrees, and could pass the limit "
        "of %g GB: raise the Ekman number, or lower any grid.nr and grid.lmax",
        first.nr, first.lmax, SHELL_MOST_BYTES / 1e9);
  shell_forcings_destroy(&question.forcings);
}

// ---- Results.

static void set_results(const NacreCase *c, const Physics *physics, const Response *response,
                        const Scan *scan, NacreValues *results) {
  const double frequency = response->scale * shell_leading_frequency(physics);
  for (size_t k = 0; k < response->results.count; k++)
    nacre_values_set(results, response->results.items[k].name, response->results.items[k].value);
  nacre_values_set(results, "frequency",
                   physics->rotation > 0 ? frequency / physics->rotation : NAN);
  nacre_values_set(results, "angular_frequency", frequency);
  if (scans(c)) {
    nacre_values_set(results, "resonance_count", scan->resonance_count);
    nacre_values_set(results, "resonance_width",
                     scan->resonance_count ? fabs(shell_frequency_unit(physics)) *
                                                 shell_resonance_width(scan, scan->resonances[0])
                                           : NAN);
    nacre_values_set(results, "frequency_count", scan->count);
  }
  shell_set_grid(results, physics, response->grid, response->error);
}

void shell_plan_response(const NacreCase *c, NacrePlan *plan) {
  SCOPED_PHYSICS *physics = shell_physics_create(c);
  ResponseQuestion question = question_of(c, physics);
  Response blank = {.results = shell_blank_response(&question)};
  NacreValues results = {0};
  set_results(c, physics, &blank, &(Scan){0}, &results);
  shell_plan_linear(plan, physics, shell_first_response_grid(&question, question.scales[0]),
                    &results);
  nacre_plan_memory(plan, shell_response_memory(&question));
  nacre_plan_use_ranks(plan, scans(c) ? shell_scan_width(&question) : 1);
  shell_response_destroy(&question, &blank);
  shell_forcings_destroy(&question.forcings);
}

// ---- The run.

typedef struct {
  const ResponseQuestion *question;
  Journal *journal;
  Response response;
} Shown;

static void find_shown(void *context) {
  Shown *shown = context;
  shell_response_destroy(shown->question, &shown->response);
  if (!nacre_rank(shown->journal->run->comm))
    shown->response =
        shell_find_response(shown->question, shown->response.scale, true, shown->journal);
}

// The strongest resonance, or else the highest point.
static const Response *chosen_point(const Scan *scan) {
  const Response *highest = scan->points;
  for (const Response *point = scan->points + 1; point < scan->points + scan->count; point++)
    highest = shell_point_energy(point) > shell_point_energy(highest) ? point : highest;
  return scan->resonance_count ? &scan->points[scan->resonances[0]] : highest;
}

static bool is_settled(NacreRun *run, const Physics *physics, const Response *response) {
  const double frequency = response->scale * shell_frequency_unit(physics);
  if (response->outcome == UNDAMPED)
    nacre_run_fail(
        run,
        "at frequency %.6g the forcing turns the fluid as a whole, which no wall resists, "
        "so the flow grows without bound: avoid that frequency, or make a wall no_slip",
        frequency);
  else if (response->outcome == UNSETTLED)
    nacre_run_fail(
        run,
        "at frequency %.6g the response still changes by %.1e on %d radii and %d degrees: "
        "start from those as grid.nr and grid.lmax, or raise response.tolerance",
        frequency, response->error, response->grid.nr, response->grid.lmax);
  return response->outcome == SETTLED;
}

static void log_resonances(NacreRun *run, const Physics *physics, const Scan *scan) {
  const double unit = shell_frequency_unit(physics);
  for (const int *k = scan->resonances; k < scan->resonances + scan->resonance_count; k++)
    nacre_run_log(run, "Resonance at frequency %.6g, %.3g wide: kinetic energy %.6g",
                  unit * scan->points[*k].scale, fabs(unit) * shell_resonance_width(scan, *k),
                  shell_point_energy(&scan->points[*k]));
}

static void show(const ResponseQuestion *question, Journal *journal, double scale,
                 const Scan *scan) {
  NacreRun *run = journal->run;
  Shown shown = {question, journal, {scale}};
  Response *response = &shown.response;
  if (shell_complete(journal, find_shown, &shown)) {
    MPI_Bcast(response, offsetof(Response, results), MPI_BYTE, 0, run->comm);
    if (is_settled(run, question->physics, response)) {
      set_results(run->input, question->physics, response, scan, &run->results);
      shell_write_response(run, question, response, scan);
    }
  }
  shell_response_destroy(question, response);
}

// The estimate of onset is good to a few times, and a search for it can cost more than the
// response.
static void warn_of_convection(NacreRun *run, const Physics *physics) {
  for (int k = THERMAL; k <= COMPOSITIONAL; k++)
    if (physics->rayleigh[k] > 0 && physics->rayleigh[k] > shell_guess_rayleigh(physics, k) / 5) {
      nacre_run_log(run, "warning: this is the response of an ocean at rest, and this one may "
                         "convect: task onset tells, and task evolve takes both");
      return;
    }
}

void shell_report_response(NacreRun *run) {
  SCOPED_PHYSICS *physics = shell_physics_create(run->input);
  ResponseQuestion question = question_of(run->input, physics);
  warn_of_convection(run, physics);
  Journal journal = shell_journal_open(run);
  Scan scan = scans(run->input) ? shell_scan(&question, &journal) : (Scan){0};
  log_resonances(run, physics, &scan);
  if (!scans(run->input))
    show(&question, &journal, 1, &scan);
  else if (scan.count && is_settled(run, physics, chosen_point(&scan)))
    show(&question, &journal, chosen_point(&scan)->scale, &scan);
  shell_journal_close(&journal);
  shell_scan_destroy(&question, &scan);
  shell_forcings_destroy(&question.forcings);
}
