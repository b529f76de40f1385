// The closing lines of a run's log: where its time went, its results, and its expectations.
#include "core/run/run.h"

#include "core/run/results.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// getrusage would also count the peak of whatever started this program.
static double peak_memory(void) {
  double peak = 0;
  FILE *status = fopen("/proc/self/status", "r");
  if (!status)
    return peak;
  for (char line[256]; fgets(line, sizeof line, status);)
    if (nacre_starts_with(line, "VmHWM:"))
      peak = 1024 * strtod(line + sizeof "VmHWM:", NULL);
  fclose(status);
  return peak;
}

void nacre_report_timing(NacreWork *work) {
  NacreRun *run = &work->shown;
  int stages = nacre_timers_count(run->timers), ranks = nacre_ranks(run->comm);
  NACRE_SCOPED double *seconds = nacre_alloc(stages, sizeof *seconds);
  for (int k = 0; k < stages; k++)
    seconds[k] = nacre_timers_seconds(run->timers, k) / ranks;
  MPI_Allreduce(MPI_IN_PLACE, seconds, stages, MPI_DOUBLE, MPI_SUM, run->comm);
  double peak = peak_memory(), wall = nacre_clock() - work->began;
  MPI_Allreduce(MPI_IN_PLACE, &peak, 1, MPI_DOUBLE, MPI_MAX, run->comm);
  nacre_values_set(&run->timing, "wall_seconds", wall);
  nacre_values_set(&run->timing, "ranks", ranks);
  nacre_values_set(&run->timing, "peak_memory_bytes", peak);

  NACRE_SCOPED char *memory = nacre_bytes_text(peak), *total = nacre_seconds_text(wall);
  nacre_run_log(run, "wall time %s, of which start-up %.2g s; peak memory %s a rank", total,
                nacre_values_get(&run->timing, "startup_seconds"), memory);
  if (nacre_values_has(&run->timing, "seconds_per_step"))
    nacre_run_log(run, "%.3g s a step", nacre_values_get(&run->timing, "seconds_per_step"));
  for (int k = 0; k < stages; k++) {
    const char *stage = nacre_timers_name(run->timers, k);
    NACRE_SCOPED char *name = nacre_format("%s_seconds", stage);
    nacre_values_set(&run->timing, name, seconds[k]);
    nacre_run_log(run, "  %-26s %10.3f s %5.1f%%", stage, seconds[k], 100 * seconds[k] / wall);
  }
}

void nacre_report_results(NacreWork *work) {
  NacreRun *run = &work->shown;
  NACRE_SCOPED char *table = nacre_results_table(&run->results);
  nacre_run_log(run, "%s", table);
  if (nacre_results_caveat(&run->results))
    nacre_run_log(run, "%s", nacre_results_caveat(&run->results));
}

bool nacre_report_expectations(NacreWork *work) {
  NacreRun *run = &work->shown;
  NACRE_SCOPED char *misses = NULL;
  for (size_t i = 0; !nacre_rank(run->comm) && i < run->input->expect_count; i++) {
    const NacreEntry *expect = &run->input->expects[i];
    const char *name = expect->name + sizeof "expect";
    const NacreEntry *value = nacre_entry_field(expect, "value");
    const NacreEntry *tolerance = nacre_entry_field(expect, "tolerance");
    double result = nacre_values_get(&run->results, name);
    NACRE_SCOPED char *found =
        isfinite(result) ? nacre_format("%.10g", result) : nacre_copy("undefined");
    NACRE_SCOPED char *line =
        nacre_format("%s = %s, expected %s +- %s", name, found, value->yaml, tolerance->yaml);
    bool met = fabs(result - value->real) <= tolerance->real;
    nacre_run_log(run, "%s: %s", met ? "pass" : "MISS", line);
    if (!met)
      nacre_append(&misses, "%s%s (%s)", misses ? "; " : "", line, value->origin);
  }
  if (misses)
    nacre_run_fail(run, "missed an expect: %s", misses);
  return nacre_work_healthy(work);
}
