#include "core/run/job.h"

#include "core/run/slurm.h"
#include "nacre/scalar.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static volatile sig_atomic_t signalled;

static void note_signal(int number) {
  (void)number;
  signalled = 1;
}

void nacre_catch_signals(void) {
  const int stops[] = {SIGTERM, SIGINT, SIGUSR1, SIGUSR2, SIGHUP};
  struct sigaction hangup;
  sigaction(SIGHUP, NULL, &hangup);
  size_t count =
      NACRE_COUNT(stops) - (hangup.sa_handler == SIG_IGN); // Under nohup, SIGHUP stays ignored.
  for (size_t i = 0; i < count; i++)
    sigaction(stops[i], &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART},
              NULL);
  // A closed log must not end a run, and a file over its quota must give a message.
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
}

// The variable in which the launcher gives its count of ranks, or NULL. The first that is set
// decides, since mpirun may itself run within srun. An interactive srun starts only a shell.
static const char *launcher_variable(void) {
  const char *names[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
  for (size_t i = 0; i < NACRE_COUNT(names); i++)
    if (getenv(names[i]))
      return i && getenv("SLURM_PTY_PORT") ? NULL : names[i];
  return NULL;
}

bool nacre_check_launcher(MPI_Comm world, char **error) {
  const char *name = launcher_variable(), *text = name ? getenv(name) : NULL;
  int64_t count;
  if (nacre_ranks(world) > 1 || !text || !nacre_parse_integer(text, &count) || count <= 1)
    return true;
  return nacre_set_error(error,
                         "the launcher started %lld ranks, but MPI sees each one alone: use the "
                         "mpirun of the MPI that Nacre was built with, or srun --mpi=pmix. For "
                         "separate runs on purpose, unset %s",
                         (long long)count, name);
}

NacreJob nacre_job_begin(MPI_Comm world, const NacreModel *const *models, double started) {
  double left = nacre_rank(world) ? 0 : nacre_slurm_seconds_left();
  MPI_Bcast(&left, 1, MPI_DOUBLE, 0, world);
  // The margin covers a slow file system, and what the job script does afterwards.
  return (NacreJob){models,
                    started,
                    nacre_clock() + left,
                    fmin(60, left / 3),
                    .next_run_began = started,
                    nacre_node_memory(world),
                    1,
                    .lock = true};
}

void nacre_job_end(NacreJob *job) {
  json_decref(job->fingerprints);
}

// The limit may have been raised, by a minute at least, since it was read.
static bool slurm_limit_near(NacreJob *job, double now, double needed) {
  if (now + needed < job->slurm_end - job->slurm_margin)
    return false;
  if (!job->slurm_end_stands) {
    double end = now + nacre_slurm_ask_seconds_left();
    job->slurm_end_stands = !(end > job->slurm_end + 30);
    if (!job->slurm_end_stands)
      job->slurm_end = end;
  }
  return now + needed >= job->slurm_end - job->slurm_margin;
}

bool nacre_job_signalled(NacreJob *job, MPI_Comm comm) {
  double now = nacre_clock();
  if (job->stop_file && !job->stop_file_exists) {
    if (signalled) {
      mkdir(job->stop_file, 0777);
      job->stop_file_exists = true;
    } else if (!nacre_rank(comm) && now > job->stop_file_seen + 1) {
      job->stop_file_seen = now;
      job->stop_file_exists = !access(job->stop_file, F_OK);
    }
  }
  return signalled || job->stop_file_exists;
}

int nacre_job_stop_reasons(NacreJob *job, MPI_Comm comm, double wall_limit, double needed) {
  double now = nacre_clock();
  int reasons = (nacre_job_signalled(job, comm) ? NACRE_SIGNAL : 0) |
                (now + needed >= job->started + wall_limit ? NACRE_WALL_LIMIT : 0);
  // Only one rank of a run asks the scheduler.
  return !reasons && !nacre_rank(comm) && slurm_limit_near(job, now, needed) ? NACRE_SLURM_LIMIT
                                                                             : reasons;
}

const char *nacre_stop_reason_text(int reasons) {
  return reasons & NACRE_SIGNAL       ? "a signal"
         : reasons & NACRE_WALL_LIMIT ? "time.wall_limit"
                                      : "Slurm's time limit";
}
