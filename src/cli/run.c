// nacre run
#include "cli/cli.h"

#include "core/run/slurm.h"
#include "core/run/sweep_run.h"
#include "nacre/scalar.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <slepcsys.h>

static NacreOutcome refuse(char **error, const char *text) {
  nacre_set_error(error, "%s", text);
  return NACRE_REFUSED;
}

static NacreOutcome run_sweep(const Arguments *arguments, const NacreSweep *sweep, NacreJob *job,
                              char **error) {
  MPI_Comm world = MPI_COMM_WORLD;
  int64_t member = arguments->member;
  int each = member < 0 && arguments->members_per_task ? arguments->members_per_task : 1;
  NACRE_SCOPED char *task =
      member < 0 && !nacre_rank(world) ? nacre_copy(nacre_slurm_array_task()) : NULL;
  nacre_share_text(world, &task);
  int last_task = (sweep->count - 1) / each;
  if (task && (!nacre_parse_integer(task, &member) || member < 0 || member > last_task)) {
    nacre_set_error(error, "array task %s names no member: submit with --array=0-%d", task,
                    last_task);
    return NACRE_REFUSED;
  }
  if (arguments->members_per_task && !task)
    return refuse(error, "--members-per-task applies only to a job array, without --member");
  if (member >= 0 && sweep->chain)
    return refuse(error, "sweep.chain: each member starts from the one before, so a chain cannot "
                         "run as an array or by --member: run it as a single job");
  if (member >= 0 && arguments->ranks_per_member)
    return refuse(error, "--ranks-per-member does not apply to one member, which gets every rank");
  if (arguments->ranks_per_member > nacre_ranks(world))
    return refuse(error, "--ranks-per-member is more than the ranks that were started");
  if (sweep->inherited && !nacre_rank(world))
    fputs(sweep->inherited, stdout);
  int first = (int)member * each;
  if (member >= 0)
    return nacre_sweep_run_part(sweep, job, world, arguments->folder, first,
                                (int)nacre_least(each, sweep->count - first), error);
  return nacre_sweep_run(sweep, job, world, arguments->folder, arguments->ranks_per_member, error);
}

int command_run(const Arguments *arguments, double started, char **error) {
  NacreSweep sweep = {0};
  NacreOutcome outcome = NACRE_REFUSED;
  if (nacre_check_launcher(MPI_COMM_WORLD, error) &&
      arguments_read_case(arguments, MPI_COMM_WORLD, &sweep, error)) {
    arguments_start_petsc(arguments);
    NacreJob job = nacre_job_begin(MPI_COMM_WORLD, program_models(), started);
    job.lock = !arguments->no_lock;
    outcome = sweep.count ? run_sweep(arguments, &sweep, &job, error)
                          : nacre_run(&job, MPI_COMM_WORLD, &sweep.base, arguments->folder, error);
    if (outcome == NACRE_FINISHED)
      PetscOptionsLeft(NULL); // Names any that nothing used, which may be slips.
    nacre_job_end(&job);
    SlepcFinalize();
  }
  nacre_sweep_clear(&sweep);
  static const int statuses[] = {[NACRE_FINISHED] = 0,          [NACRE_MISSED] = EXIT_FAILED,
                                 [NACRE_FAILED] = EXIT_FAILED,  [NACRE_REFUSED] = EXIT_BAD_INPUT,
                                 [NACRE_STALLED] = EXIT_FAILED, [NACRE_STOPPED] = EXIT_STOPPED};
  return statuses[outcome];
}
