#include "core/run/job.h"

#include "nacre/scalar.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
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
  size_t count = NACRE_COUNT(stops) - (hangup.sa_handler == SIG_IGN); // As nohup asks.
  for (size_t i = 0; i < count; i++)
    sigaction(stops[i], &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART},
              NULL);
  // A closed log must not end a run, and a file over its quota must give a message.
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
}

static double slurm_seconds_left(void) {
  const char *end = getenv("SLURM_JOB_END_TIME"); // Since Slurm 23.02.
  double seconds;
  if (end && nacre_parse_real(end, &seconds) && seconds > 0)
    return seconds - (double)time(NULL);
  if (!getenv("SLURM_JOB_ID"))
    return INFINITY;
  // An array's last task has the array's own number, which alone would list all of the tasks.
  FILE *squeue = popen("timeout 20 squeue --noheader --jobs=\"$SLURM_JOB_ID\" --format='%A %L' "
                       "2>/dev/null | sed -n \"s/^$((SLURM_JOB_ID)) //p\"",
                       "r");
  char left[32] = "";
  if (squeue) {
    if (!fgets(left, sizeof left, squeue))
      *left = 0;
    pclose(squeue);
  }
  left[strcspn(left, "\n")] = 0;
  // squeue writes [[days-]hours:]minutes:seconds, or a word if there is no limit.
  NACRE_SCOPED char *clock =
      nacre_format("%s%s", strchr(left, ':') == strrchr(left, ':') ? "0:" : "", left);
  return nacre_parse_duration(clock, &seconds) ? seconds : INFINITY;
}

NacreJob nacre_job_begin(MPI_Comm world, const NacreModel *const *models, double started) {
  double left = nacre_rank(world) ? 0 : slurm_seconds_left();
  MPI_Bcast(&left, 1, MPI_DOUBLE, 0, world);
  // The margin covers a slow file system, and what the job script does afterwards.
  double deadline = nacre_clock() + left - fmin(60, left / 3);
  return (NacreJob){models, started, deadline, started, nacre_node_memory(world), 1, .lock = true};
}

static bool signal_reached_job(NacreJob *job, MPI_Comm comm, double now) {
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
  return (signal_reached_job(job, comm, now) ? NACRE_SIGNAL : 0) |
         (now + needed >= job->started + wall_limit ? NACRE_WALL_LIMIT : 0) |
         (now + needed >= job->deadline ? NACRE_SLURM_LIMIT : 0);
}

const char *nacre_stop_reason_text(int reasons) {
  return reasons & NACRE_SIGNAL       ? "a signal"
         : reasons & NACRE_WALL_LIMIT ? "time.wall_limit"
                                      : "Slurm's time limit";
}
