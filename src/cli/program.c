#include "nacre/program.h"

#include "cli/cli.h"
#include "core/run/job.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <string.h>

// Weak, because a cluster's BLAS may be another.
extern void openblas_set_num_threads(int threads) __attribute__((weak));

static const NacreModel **models;
static size_t model_count;

static void append_model(const NacreModel *model) {
  NACRE_APPEND(models, model_count) = model;
}

const NacreModel *const *program_models(void) {
  if (!models)
    for (size_t i = 0; !i || nacre_models[i - 1]; i++)
      append_model(nacre_models[i]);
  return models;
}

void nacre_add_model(const NacreModel *model) {
  if (!model->name || !model->help || !model->keys || !model->tasks || !model->plan)
    nacre_abort("a model needs its name, help, keys, tasks and plan");
  for (const NacreModel *const *other = program_models(); *other; other++)
    if (!strcasecmp((*other)->name, model->name))
      nacre_abort("there is a model named %s already: give yours another name", model->name);
  for (const NacreTask *task = model->tasks; task->name; task++)
    if (!task->compute && !(model->create && model->destroy && model->start && model->save &&
                            model->load && model->step && model->diagnose))
      nacre_abort("task %s of model %s evolves, and so needs the hooks create, destroy, start, "
                  "save, load, step and diagnose",
                  task->name, model->name);
  models[model_count - 1] = model;
  append_model(NULL);
}

static void start_mpi(void) {
  // Open MPI's shared file pointers, which nothing here uses, rest on a semaphore named after the
  // file. A job killed while holding it would hang every later job that opens a file of that name.
  setenv("OMPI_MCA_sharedfp", "^sm,lockedfile", false);
  // Without mpirun, there is no need for a daemon.
  setenv("OMPI_MCA_ess_singleton_isolated", "1", false);
  MPI_Init(NULL, NULL);
  if (openblas_set_num_threads)
    openblas_set_num_threads(1); // The ranks fill the cores.
}

static int report(int status, const char *error) {
  fflush(stdout);
  if (error)
    fprintf(stderr, "nacre: %s\n", error);
  return status;
}

static int parallel_command(int argc, char **argv, bool run) {
  double started = nacre_clock();
  if (run)
    nacre_catch_signals();
  start_mpi();
  NACRE_SCOPED char *error = NULL;
  Arguments arguments;
  int status = !arguments_parse(&arguments, argc, argv, &error) ? EXIT_BAD_INPUT
               : run ? command_run(&arguments, started, &error)
                     : command_check(&arguments, &error);
  arguments_clear(&arguments);
  report(status, nacre_rank(MPI_COMM_WORLD) ? NULL : error);
  MPI_Finalize();
  return status;
}

static int serial_command(int argc, char **argv, char **error) {
  const char *command = argv[1];
  if (!strcmp(command, "--version"))
    return command_version();
  if (!strcmp(command, "status"))
    return command_status(argc, argv, error);
  if (!strcmp(command, "help"))
    return command_help(argv[2], error);
  NACRE_SCOPED char *likely = nacre_closest_word("run check status help --version", command);
  if (likely)
    nacre_set_error(error, "%s is not a command: did you mean %s?", command, likely);
  else
    nacre_set_error(error, "%s is not a command: give run, check, status or help", command);
  return EXIT_BAD_INPUT;
}

int nacre_main(int argc, char **argv) {
  NACRE_SCOPED char *error = NULL;
  if (argc < 2)
    return report(EXIT_BAD_INPUT, "give a command, as in `nacre run CASE.yaml`: see `nacre help`");
  for (int i = 1; i < argc; i++)
    if (!strcmp(argv[i], "--help") || !strcmp(argv[i], "-h"))
      return command_help(NULL, &error);
  if (!strcmp(argv[1], "run") || !strcmp(argv[1], "check"))
    return parallel_command(argc, argv, !strcmp(argv[1], "run"));
  int status = serial_command(argc, argv, &error);
  // A table that was cut short by a full disk must not pass for the whole.
  if (fflush(stdout) || ferror(stdout))
    return report(EXIT_FAILED, "cannot write to standard output");
  return report(status, error);
}
