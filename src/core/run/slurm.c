#include "core/run/slurm.h"

#include "nacre/scalar.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// One of squeue's fields for this job, or "" if there is no answer.
static char *ask_squeue(char field) {
  // An array's last task has the array's own number, which alone would list all of the tasks.
  NACRE_SCOPED char *command =
      nacre_format("timeout 20 squeue --noheader --jobs=\"$SLURM_JOB_ID\" --format='%%A %%%c' "
                   "2>/dev/null | sed -n \"s/^$((SLURM_JOB_ID)) //p\"",
                   field);
  FILE *squeue = getenv("SLURM_JOB_ID") ? popen(command, "r") : NULL;
  char answer[32] = "";
  if (squeue) {
    if (!fgets(answer, sizeof answer, squeue))
      *answer = 0;
    pclose(squeue);
  }
  return nacre_format("%.*s", (int)strcspn(answer, "\n"), answer);
}

double nacre_slurm_ask_seconds_left(void) {
  NACRE_SCOPED char *left = ask_squeue('L');
  if (!strcmp(left, "UNLIMITED"))
    return INFINITY;
  // squeue writes [[days-]hours:]minutes:seconds.
  NACRE_SCOPED char *clock =
      nacre_format("%s%s", strchr(left, ':') == strrchr(left, ':') ? "0:" : "", left);
  double seconds;
  return nacre_parse_duration(clock, &seconds) ? seconds : NAN;
}

double nacre_slurm_seconds_left(void) {
  const char *end = getenv("SLURM_JOB_END_TIME"); // Since Slurm 23.02.
  double seconds;
  if (end && nacre_parse_real(end, &seconds) && seconds > 0)
    return seconds - (double)time(NULL);
  return fmin(nacre_slurm_ask_seconds_left(), INFINITY);
}

// A job that is submitted from a task of an array inherits all of the array's variables.
const char *nacre_slurm_array_task(void) {
  const char *task = getenv("SLURM_ARRAY_TASK_ID");
  if (!task || !getenv("SLURM_JOB_ID"))
    return task;
  NACRE_SCOPED char *index = ask_squeue('K');
  bool in_array = *index ? strcmp(index, "N/A") != 0 : getenv("SLURM_ARRAY_JOB_ID") != NULL;
  return in_array ? task : NULL;
}
