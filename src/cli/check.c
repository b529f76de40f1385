// nacre check. What it prints is a case file, with the plan in comments.
#include "cli/cli.h"

#include "core/run/folder.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <string.h>

static void append_comments(char **report, const char *lines) {
  for (const char *end; (end = strchr(lines, '\n')); lines = end + 1)
    nacre_append(report, "# %.*s\n", (int)(end - lines), lines);
}

// Sets *report to the resolved case and its plan, and *bytes to the memory per rank.
static bool check_case(const Arguments *arguments, const NacreSettings *settings,
                       const char *folder, NacreNodeMemory memory, char **report, double *bytes,
                       char **error) {
  int ranks = arguments->ranks ? arguments->ranks : nacre_ranks(MPI_COMM_WORLD);
  NacreCase *c = nacre_folder_resolve(nacre_models, MPI_COMM_WORLD, settings,
                                      arguments->folder_given ? folder : NULL);
  NacrePlan plan = nacre_plan_make(c, ranks);
  if (!arguments->ranks) // With --ranks, the question is about some other machine.
    nacre_plan_require_memory(&plan, memory, 1, c);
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

static bool check_sweep(const Arguments *arguments, const NacreSweep *sweep, NacreNodeMemory memory,
                        char **report, char **error) {
  NACRE_SCOPED char *members = nacre_format("members: %d\n", sweep->count);
  for (int member = 0; member < sweep->count && !*error; member++) {
    const char *name = nacre_sweep_name(sweep, member);
    NACRE_SCOPED char *folder = nacre_format("%s/%s", arguments->folder, name);
    NacreSettings settings = nacre_sweep_settings(sweep, member, arguments->folder);
    double bytes;
    if (!check_case(arguments, &settings, folder, memory,
                    member == arguments->member ? report : NULL, &bytes, error))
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
  NacreNodeMemory memory = nacre_node_memory(MPI_COMM_WORLD);
  double bytes;
  bool good = arguments_read_case(arguments, MPI_COMM_WORLD, &sweep, error) &&
              (sweep.count ? check_sweep(arguments, &sweep, memory, &report, error)
                           : check_case(arguments, &sweep.base, arguments->folder, memory, &report,
                                        &bytes, error));
  if (good && !nacre_rank(MPI_COMM_WORLD))
    fputs(report, stdout);
  nacre_sweep_clear(&sweep);
  return good ? 0 : EXIT_BAD_INPUT;
}
