// What a model may ask of its run: the log, stops, averages and files.
#include "core/run/run.h"

#include "core/files/checkpoint.h"
#include "core/files/disk.h"
#include "core/files/file.h"
#include "core/files/view.h"
#include "core/run/contents.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <math.h>
#include <string.h>

void nacre_run_log(NacreRun *run, const char *format, ...) {
  NACRE_SCOPED char *line = NACRE_FORMAT_ARGUMENTS(format);
  nacre_log_line(&nacre_work_of(run)->log, line);
}

void nacre_run_fail(NacreRun *run, const char *format, ...) {
  NACRE_SCOPED char *text = NACRE_FORMAT_ARGUMENTS(format);
  nacre_set_error(&nacre_work_of(run)->error, "%s", text);
}

double nacre_run_memory(NacreRun *run) {
  const NacreWork *work = nacre_work_of(run);
  return nacre_plan_allowance(&work->plan, work->job->memory, work->job->runs_at_once);
}

static void note_stop_reasons(NacreWork *work) {
  work->stop_reasons |= nacre_job_stop_reasons(work->job, work->shown.comm, work->wall_limit, 0);
}

// Rank 0 watches Slurm's limit, but it may be waiting for this rank's work to end.
bool nacre_run_stopping_here(NacreRun *run) {
  NacreWork *work = nacre_work_of(run);
  note_stop_reasons(work);
  if (nacre_clock() >= work->job->slurm_end - work->job->slurm_margin / 2)
    work->stop_reasons |= NACRE_SLURM_LIMIT;
  return work->stop_reasons;
}

bool nacre_run_stopping(NacreRun *run) {
  NacreWork *work = nacre_work_of(run);
  note_stop_reasons(work);
  // One exchange also spreads rank 0's knowledge of Slurm's limit, since tasks ask often.
  bool root = !nacre_rank(run->comm);
  double now = nacre_clock(), left = root ? work->job->slurm_end - now : -INFINITY;
  double state[] = {work->stop_reasons, work->error != NULL, left};
  MPI_Allreduce(MPI_IN_PLACE, state, NACRE_COUNT(state), MPI_DOUBLE, MPI_MAX, run->comm);
  work->stop_reasons = (int)state[0];
  if (!root)
    work->job->slurm_end = now + state[2];
  return work->stop_reasons || state[1] != 0;
}

int nacre_run_average(NacreRun *run, const NacreArray *array) {
  return nacre_averages_declare(nacre_work_of(run)->averages, array, false);
}

int nacre_run_average_bulky(NacreRun *run, const NacreArray *array) {
  return nacre_averages_declare(nacre_work_of(run)->averages, array, true);
}

NacreFile *nacre_run_create_file(NacreRun *run, const char *name) {
  NacreWork *work = nacre_work_of(run);
  NACRE_SCOPED char *path = nacre_format("%s/%s", work->folder, name);
  NACRE_SCOPED char *parent = nacre_disk_parent(path);
  // These two are Nacre's even if they are damaged beyond recognition.
  bool own = !strcmp(name, NACRE_CHECKPOINT) || !strcmp(name, NACRE_PROGRESS);
  NACRE_SCOPED char *error = NULL;
  if (!nacre_rank(run->comm) && nacre_disk_make_folder(parent, &error) && !own)
    nacre_may_replace(path, &error);
  NacreFile *file = nacre_agree(run->comm, &error)
                        ? nacre_file_create(run->comm, path, work->case_yaml)
                        : nacre_file_new(run->comm, path);
  if (error)
    file->error = nacre_copy(error);
  if (!run->input->task->compute) {
    nacre_file_set_number(file, "time", run->time);
    nacre_file_set_number(file, "step", (double)run->step);
  }
  return file;
}

void nacre_run_publish_file(NacreRun *run, NacreFile *file) {
  nacre_file_complete(file);
  nacre_file_publish(file, &nacre_work_of(run)->error);
}

void nacre_run_publish_with_view(NacreRun *run, NacreFile *file) {
  NACRE_SCOPED char *path = nacre_copy(file->path);
  nacre_run_publish_file(run, file);
  if (!nacre_rank(run->comm) && !nacre_work_of(run)->error)
    nacre_view_write(run->input->model, path, &nacre_work_of(run)->error);
}
