// nacre run
#include "cli/cli.h"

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
  const char *task = member < 0 ? getenv("SLURM_ARRAY_TASK_ID") : NULL;
  if (task && (!nacre_parse_integer(task, &member) || member < 0 || member >= sweep->count)) {
    nacre_set_error(error, "array task %s names no member: submit with --array=0-%d", task,
                    sweep->count - 1);
    return NACRE_REFUSED;
  }
  if (member >= 0 && sweep->chain)
    return refuse(error, "sweep.chain: each member starts from the one before, so a chain cannot "
                         "run as an array or by --member: run it as a single job");
  if (member >= 0 && arguments->ranks_per_member)
    return refuse(error, "--ranks-per-member does not apply to one member, which gets every rank");
  if (arguments->ranks_per_member > nacre_ranks(world))
    return refuse(error, "--ranks-per-member is more than the ranks that were started");
  if (member >= 0)
    return nacre_sweep_run_member(sweep, job, world, arguments->folder, (int)member, error);
  return nacre_sweep_run(sweep, job, world, arguments->folder, arguments->ranks_per_member, error);
}

// With this, no caller of PETSc or SLEPc has a status to check. A solver that does not converge is
// no error to them: its caller asks.
static PetscErrorCode abort_on_error(MPI_Comm comm, int line, const char *function,
                                     const char *file, PetscErrorCode code, PetscErrorType type,
                                     const char *message, void *context) {
  (void)comm, (void)line, (void)file, (void)type, (void)context;
  nacre_abort("PETSc failed in %s, with error %d: %s", function, (int)code, message ? message : "");
}

static void start_petsc(const Arguments *arguments) {
  int argc = (int)arguments->petsc_count - 1;
  char **argv = arguments->petsc;
  // PETSc's handler would turn SIGTERM into an abort.
  if (PetscOptionsSetValue(NULL, "-no_signal_handler", NULL) ||
      SlepcInitialize(&argc, &argv, NULL, NULL) || PetscPushErrorHandler(abort_on_error, NULL))
    nacre_abort("PETSc did not start: check its options");
}

int command_run(const Arguments *arguments, double started, char **error) {
  NacreSweep sweep;
  NacreOutcome outcome = NACRE_REFUSED;
  if (arguments_read_case(arguments, MPI_COMM_WORLD, &sweep, error)) {
    start_petsc(arguments);
    NacreJob job = nacre_job_begin(MPI_COMM_WORLD, nacre_models, started);
    job.lock = !arguments->no_lock;
    outcome = sweep.count ? run_sweep(arguments, &sweep, &job, error)
                          : nacre_run(&job, MPI_COMM_WORLD, &sweep.base, arguments->folder, error);
    if (outcome == NACRE_FINISHED)
      PetscOptionsLeft(NULL); // Names any that nothing used, which may be slips.
    SlepcFinalize();
  }
  nacre_sweep_clear(&sweep);
  static const int statuses[] = {[NACRE_FINISHED] = 0,
                                 [NACRE_MISSED] = EXIT_FAILED,
                                 [NACRE_FAILED] = EXIT_FAILED,
                                 [NACRE_REFUSED] = EXIT_BAD_INPUT,
                                 [NACRE_STALLED] = EXIT_FAILED,
                                 [NACRE_STOPPED] = EXIT_STOPPED};
  return statuses[outcome];
}
