// nacre check. What it prints is a case file, with the plan in comments.
#include "cli/cli.h"

#include "core/run/folder.h"
#include "core/run/origin.h"
#include "core/run/sweep_folder.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <slepcsys.h>
#include <string.h>

enum { DEFAULT_MAX_ARRAY_SIZE = 1001 }; // Slurm's.

static void append_comments(char **report, const char *lines) {
  for (const char *end; (end = strchr(lines, '\n')); lines = end + 1)
    nacre_append(report, "# %.*s\n", (int)(end - lines), lines);
}

// Sets *report to the resolved case and its plan, and *bytes to the memory per rank.
static bool check_case(const Arguments *arguments, const NacreSettings *settings,
                       const char *folder, NacreJob *job, char **report, double *bytes,
                       char **error) {
  int ranks = arguments->ranks ? arguments->ranks : nacre_ranks(MPI_COMM_WORLD);
  folder = arguments->folder_given ? folder : NULL;
  NacreCase *c = nacre_folder_resolve(job, MPI_COMM_WORLD, settings, folder);
  NacrePlan plan = nacre_plan_make(c, ranks);
  if (!arguments->ranks) // With --ranks, the question is about some other machine.
    nacre_plan_require_memory(&plan, job->memory, 1, c);
  const NacreEntry *from = nacre_case_entry(c, "initial.from");
  if (!from || from->layer != NACRE_CHAIN) // A chain has yet to make that state.
    nacre_origin_check(job, MPI_COMM_WORLD, c, folder);
  if (c->refusal) {
    nacre_set_error(error, "%s", c->refusal);
  } else if (report) {
    NACRE_SCOPED char *text = nacre_plan_text(&plan, ranks);
    *report = nacre_case_yaml(c, NULL);
    append_comments(report, text);
  }
  *bytes = plan.bytes;
  nacre_plan_clear(&plan);
  nacre_case_destroy(c);
  return !*error;
}

static bool check_sweep(const Arguments *arguments, const NacreSweep *sweep, NacreJob *job,
                        char **report, char **error) {
  NACRE_SCOPED char *members = nacre_format("members: %d\n", sweep->count);
  int each = (sweep->count + DEFAULT_MAX_ARRAY_SIZE - 1) / DEFAULT_MAX_ARRAY_SIZE;
  if (each > 1 && !sweep->chain)
    nacre_append(&members, "as a job array: --array=0-%d, with --members-per-task %d\n",
                 (sweep->count - 1) / each, each);
  if (arguments->folder_given)
    nacre_sweep_check_index(&(NacreSweepFolder){sweep, job, MPI_COMM_WORLD, arguments->folder},
                            error);
  for (int member = 0; member < sweep->count && !*error; member++) {
    const char *name = nacre_sweep_name(sweep, member);
    NACRE_SCOPED char *folder = nacre_format("%s/%s", arguments->folder, name);
    NacreSettings settings = nacre_sweep_settings(sweep, member, arguments->folder);
    double bytes;
    if (!check_case(arguments, &settings, folder, job, member == arguments->member ? report : NULL,
                    &bytes, error))
      nacre_append(error, " (in member %d)", member);
    nacre_settings_clear(&settings);
    NACRE_SCOPED char *need = nacre_bytes_text(bytes);
    nacre_append(&members, "%s: memory per rank %s\n", name, need);
  }
  if (!*report) {
    *report = nacre_copy(sweep->case_yaml);
    append_comments(report, members);
  }
  return !*error;
}

int command_check(const Arguments *arguments, char **error) {
  NacreSweep sweep;
  NACRE_SCOPED char *report = NULL;
  NacreJob job = {program_models(), .memory = nacre_node_memory(MPI_COMM_WORLD)};
  arguments_start_petsc(arguments);
  double bytes;
  bool good = arguments_read_case(arguments, MPI_COMM_WORLD, &sweep, error) &&
              (sweep.count ? check_sweep(arguments, &sweep, &job, &report, error)
                           : check_case(arguments, &sweep.base, arguments->folder, &job, &report,
                                        &bytes, error));
  if (good && !nacre_rank(MPI_COMM_WORLD))
    fputs(report, stdout);
  nacre_sweep_clear(&sweep);
  nacre_job_end(&job);
  SlepcFinalize();
  return good ? 0 : EXIT_BAD_INPUT;
}
