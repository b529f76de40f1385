#include "models/chimera/output.h"
#include "models/chimera/steady/search.h"
#include "models/chimera/steady/tasks.h"

#include <stdlib.h>

enum { ROW_FREQUENCY, ROW_PHASE, ROW_FRACTION, ROW_STABLE, ROW_CURVE, ROWS };

static const Quantity quantities[ROWS] = {
    {"frequency", "frequency of the force", "1"},
    {"force_phase", "lead of the force over the field H at the coherent middle", "rad"},
    {"coherent_fraction", "share of the ring that is locked", "1"},
    {"stable", "1 if no discrete eigenvalue grows", "1"},
    {"curve", "number of the unbroken curve that the point is on", "1"}};

// The tongue's points, and one more wherever stability changes between two.
typedef struct {
  int count;
  double *rows[ROWS];
} Table;

void chimera_plan_tongue(NacrePlan *plan) {
  nacre_plan_result(plan, "frequency_min frequency_max width stable_frequency_min "
                          "stable_frequency_max free_frequency folds closed");
}

static void add_point(NacreJournal *journal, Table *table, const Profile *profile, double stable,
                      int curve) {
  double fraction = NAN;
  NACRE_JOURNALED(journal, fraction)
    fraction = profile_coherent_fraction(profile);
  double values[ROWS] = {profile->u[FREQUENCY], profile->u[FORCE_PHASE], fraction, stable, curve};
  for (int row = 0; row < ROWS; row++)
    table->rows[row][table->count] = values[row];
  table->count++;
}

// The last stable chimera on the way from a stable one to its unstable neighbour, to 1e-5 in Ω.
static bool find_edge(NacreJournal *journal, const Branch *stable, const Branch *unstable,
                      Branch *edge) {
  double low = 0, high = 1, beyond = unstable->profile.u[FREQUENCY];
  *edge = *stable;
  while (fabs(beyond - edge->profile.u[FREQUENCY]) > 1e-5 && high - low > 1e-6) {
    Branch middle;
    if (!branch_between(stable, unstable, (low + high) / 2, &middle))
      return false;
    double verdict = spectrum_is_stable(journal, &middle.profile);
    if (isnan(verdict))
      return false;
    *(verdict == 1 ? &low : &high) = (low + high) / 2;
    if (verdict == 1)
      *edge = middle;
    else
      beyond = middle.profile.u[FREQUENCY];
  }
  return true;
}

// False if the run was stopped or has failed.
static bool tabulate(NacreJournal *journal, const Tongue *tongue, Table *table) {
  double before = NAN;
  for (int k = 0, curve = -1; k < tongue->count; k++) {
    const Branch *at = &tongue->points[k].at;
    double stable = spectrum_is_stable(journal, &at->profile);
    bool found = !isnan(stable);
    curve += !tongue->points[k].joined;
    if (found && tongue->points[k].joined && stable != before) {
      const Branch *last = &tongue->points[k - 1].at;
      struct {
        Branch at;
        bool found;
      } edge = {*at};
      NACRE_JOURNALED(journal, edge)
        edge.found = find_edge(journal, stable == 1 ? at : last, stable == 1 ? last : at, &edge.at);
      found = edge.found;
      add_point(journal, table, &edge.at.profile, 1, curve);
    }
    if (journal->stopped)
      return false;
    if (!found) {
      nacre_run_fail(journal->run,
                     "the search for eigenvalues did not converge near the frequency %g",
                     at->profile.u[FREQUENCY]);
      return false;
    }
    add_point(journal, table, &at->profile, stable, curve);
    before = stable;
  }
  return !journal->stopped;
}

static void report(NacreRun *run, const Tongue *tongue, const Table *table) {
  double lowest = NAN, highest = NAN, folds = 0;
  for (int k = 0; k < table->count; k++)
    if (table->rows[ROW_STABLE][k] == 1) {
      lowest = fmin(lowest, table->rows[ROW_FREQUENCY][k]);
      highest = fmax(highest, table->rows[ROW_FREQUENCY][k]);
    }
  for (const struct TonguePoint *p = tongue->points; p < tongue->points + tongue->count; p++)
    folds += p->joined && p[-1].at.tangent[FORCE_PHASE] * p->at.tangent[FORCE_PHASE] < 0;
  nacre_values_set(&run->results, "frequency_min", tongue->frequency_min);
  nacre_values_set(&run->results, "frequency_max", tongue->frequency_max);
  nacre_values_set(&run->results, "width", tongue->frequency_max - tongue->frequency_min);
  nacre_values_set(&run->results, "stable_frequency_min", lowest);
  nacre_values_set(&run->results, "stable_frequency_max", highest);
  nacre_values_set(&run->results, "free_frequency", tongue->free_frequency);
  nacre_values_set(&run->results, "folds", folds);
  nacre_values_set(&run->results, "closed", tongue->closed);
  if (isnan(lowest))
    nacre_run_log(run, "every locked chimera at this amplitude is unstable");

  NacreFile *file = nacre_run_create_file(run, "tongue.h5");
  NacreAxis axis = {"point", table->count, NULL, "number along the curves", "1"};
  for (int row = 0; row < ROWS; row++)
    chimera_write_curve(file, quantities[row], axis, table->rows[row]);
  nacre_run_publish_file(run, file);
}

void chimera_compute_tongue(NacreRun *run) {
  Physics physics = chimera_physics(run->input);
  Tongue tongue;
  NacreJournal journal = nacre_journal_open(run);
  char *reason = chimera_find_tongue(&journal, &physics, &tongue);
  Table table = {0};
  for (int row = 0; row < ROWS; row++)
    table.rows[row] = nacre_alloc(2 * (size_t)tongue.count, sizeof(double));
  if (!reason && tabulate(&journal, &tongue, &table))
    report(run, &tongue, &table);
  if (reason && !journal.stopped)
    nacre_run_fail(run, "%s", reason);
  for (int row = 0; row < ROWS; row++)
    free(table.rows[row]);
  nacre_journal_close(&journal);
  free(tongue.points);
  free(reason);
}
