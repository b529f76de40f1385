#include "models/shell/linear/response.h"

#include "models/shell/linear/periodic.h"
#include "models/shell/shell.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_GRIDS = 16 };

// ---- Grids.

Sector shell_first_response_grid(const ResponseQuestion *question, double scale) {
  Sector grid = question->least;
  for (int k = 0; k < question->forcings.count; k++) {
    const Forcing *part = &question->forcings.parts[k];
    grid.m = part->m;
    grid.lmax = (int)nacre_most(grid.lmax, part->degree + 8);
    grid = shell_wave_sector(&part->physics, grid, scale * part->angular_frequency);
  }
  return grid;
}

static Sector grown(Sector grid, double radii, double degrees) {
  grid.nr = (int)ceil(radii * grid.nr) + 1;
  grid.lmax = (int)ceil(degrees * grid.lmax) + 1;
  return grid;
}

// Beside one solve there are all the waves, the radial operators, and a vector on the plane.
double shell_response_bytes(const ResponseQuestion *question, Sector grid) {
  const double variables = question->physics->variable_count, points = (double)grid.nr * grid.lmax;
  double largest = 120 * points;
  for (int k = 0; k < question->forcings.count; k++)
    largest = fmax(largest, shell_periodic_bytes(&question->forcings.parts[k], grid));
  return largest + 32 * variables * points * question->forcings.count +
         8 * (3 * variables + 24) * grid.nr * grid.nr;
}

// The slowest forcing may have shear layers, and the fastest has the thinnest layers on the walls.
double shell_response_memory(const ResponseQuestion *question) {
  const double *scales = question->scales;
  const Sector slowest = shell_first_response_grid(question, fmin(fmax(0, scales[0]), scales[1]));
  Sector grid = shell_first_response_grid(question, fmax(fabs(scales[0]), fabs(scales[1])));
  grid.nr = (int)nacre_most(grid.nr, slowest.nr);
  grid.lmax = (int)nacre_most(grid.lmax, slowest.lmax);
  const double first = shell_response_bytes(question, grid);
  return shell_memory_budget(fmax(4 * first, fmin(10 * first, 5e8)));
}

// ---- One grid.

static void set_results(const ResponseQuestion *question, const Means *means, int count,
                        const Mode *waves, NacreValues *results) {
  const Physics *physics = question->physics;
  const double energy = means->poloidal_energy + means->toroidal_energy;
  nacre_values_set(results, "kinetic_energy_mean", energy);
  nacre_values_set(results, "dissipation_mean", means->dissipation);
  nacre_values_set(results, "poloidal_energy_mean", means->poloidal_energy);
  nacre_values_set(results, "toroidal_energy_mean", means->toroidal_energy);
  if (question->power_unit > 0)
    nacre_values_set(results, "dissipation_si", question->power_unit * means->dissipation);
  for (int k = 0; k < physics->hook_count; k++)
    if (physics->hooks[k]->respond)
      physics->hooks[k]->respond(physics->hooks[k]->data, physics, count, waves, results);
}

NacreValues shell_blank_response(const ResponseQuestion *question) {
  NacreValues results = {0};
  set_results(question, &(Means){0}, 0, NULL, &results);
  return results;
}

static void release_waves(const ResponseQuestion *question, Response *response) {
  for (int k = 0; response->waves && k < question->forcings.count; k++)
    free(response->waves[k].numbers);
  free(response->waves);
  response->waves = NULL;
}

void shell_response_destroy(const ResponseQuestion *question, Response *response) {
  release_waves(question, response);
  nacre_values_clear(&response->results);
}

static void solve(const ResponseQuestion *question, Journal *journal, Response *response,
                  Means *means) {
  const Forcings *forcings = &question->forcings;
  Operators operators = shell_operators_create(question->physics, response->grid.nr);
  response->waves = nacre_alloc(forcings->count, sizeof *response->waves);
  for (int k = 0; k < forcings->count && !shell_interrupted(journal); k++) {
    response->waves[k] = shell_solve_periodic(forcings, &forcings->parts[k], response->scale,
                                              &operators, response->grid.lmax, journal, means);
    means->dissipation = isnan(creal(response->waves[k].value)) ? NAN : means->dissipation;
  }
  shell_operators_destroy(&operators);
  if (!journal->interrupted)
    set_results(question, means, forcings->count, response->waves, &response->results);
}

static int means_length(const Physics *physics) {
  return (int)(sizeof(Means) / sizeof(double)) + 2 * physics->field_count;
}

// Sets the results, and returns the means, which are released with free(). The journal has both.
static Means *solve_or_recall(const ResponseQuestion *question, Journal *journal,
                              Response *response) {
  const Request request = {RESPONSE, {response->scale, response->grid.nr, response->grid.lmax}};
  const int first = means_length(question->physics), count = (int)response->results.count;
  double *answer = nacre_alloc(first + count, sizeof *answer);
  release_waves(question, response);
  if (shell_recall(journal, request, answer) < 0) {
    solve(question, journal, response, (Means *)answer);
    for (int k = 0; k < count; k++)
      answer[first + k] = response->results.items[k].value;
    shell_record(journal, request, first + count, answer);
  }
  for (int k = 0; k < count; k++)
    response->results.items[k].value = answer[first + k];
  return (Means *)answer;
}

// ---- Refinement.

static double relative(double before, double after, double floor) {
  return before == after ? 0 : fabs(after - before) / (fabs(after) + floor);
}

// The floors are for what vanishes but for round-off, such as a rigid rotation's dissipation.
static double change(const Physics *physics, const Means *before, const Means *after) {
  double all = 0;
  for (int f = 0; f < physics->field_count; f++)
    all += after->fields[f][0];
  double largest =
      relative(before->dissipation, after->dissipation, 1e-3 * after->fields[VELOCITY][0]);
  for (int f = 0; f < physics->field_count; f++)
    for (int k = 0; k <= (f != VELOCITY); k++)
      largest = fmax(largest, relative(before->fields[f][k], after->fields[f][k], 1e-14 * all));
  return largest;
}

// Both directions always grow, so that two grids test them both. The worse one grows faster.
static Sector next_grid(const Response *response, double tail, double tolerance) {
  const bool rough = isfinite(response->error) && response->error > 30 * fmax(tolerance, tail);
  return grown(response->grid, rough ? 1.3 : 1.15, tail > tolerance ? 1.4 : 1.15);
}

Response shell_find_response(const ResponseQuestion *question, double scale, bool shown,
                             Journal *journal) {
  const double tolerance = question->tolerance, memory = shell_response_memory(question);
  Response response = {scale, UNSETTLED, shell_first_response_grid(question, scale), INFINITY,
                       shell_blank_response(question)};
  NACRE_SCOPED Means *before = NULL;
  for (int count = 1; !journal->interrupted; count++) {
    Means *means = solve_or_recall(question, journal, &response);
    const double energy = means->fields[VELOCITY][0];
    const double tail = energy > 0 ? means->finest_energy / energy : 0;
    response.error = before ? change(question->physics, before, means) : INFINITY;
    response.outcome = isnan(means->dissipation)                      ? UNDAMPED
                       : fmax(response.error, tail / 10) <= tolerance ? SETTLED
                                                                      : UNSETTLED;
    free(before);
    before = means;
    if (shown && response.waves && !journal->interrupted)
      nacre_run_log(journal->run,
                    "On %d radii, to degree %d: kinetic energy %.8g, dissipation %.8g; tail %.1e",
                    response.grid.nr, response.grid.lmax, energy, means->dissipation, tail);
    const Sector next = next_grid(&response, tail, tolerance);
    if (response.outcome != UNSETTLED || count == MOST_GRIDS ||
        shell_response_bytes(question, next) > memory)
      break;
    response.grid = next;
  }
  if (shown && !response.waves && response.outcome == SETTLED && !journal->interrupted) {
    NACRE_SCOPED Means *again = nacre_alloc(means_length(question->physics), sizeof(double));
    solve(question, journal, &response, again);
  }
  if (!shown)
    release_waves(question, &response);
  return response;
}
