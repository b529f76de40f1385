// What a model may ask of its run: the log, stops, averages and files.
#include "core/run/run.h"

#include "core/files/disk.h"
#include "core/files/file.h"
#include "core/files/view.h"
#include "nacre/team.h"
#include "nacre/text.h"

void nacre_run_log(NacreRun *run, const char *format, ...) {
  NACRE_SCOPED char *line = NACRE_FORMAT_ARGUMENTS(format);
  nacre_log_line(&nacre_work_of(run)->log, line);
}

void nacre_run_fail(NacreRun *run, const char *format, ...) {
  NACRE_SCOPED char *text = NACRE_FORMAT_ARGUMENTS(format);
  nacre_set_error(&nacre_work_of(run)->error, "%s", text);
}

bool nacre_run_stopping_here(NacreRun *run) {
  NacreWork *work = nacre_work_of(run);
  work->stop_reasons |= nacre_job_stop_reasons(work->job, run->comm, work->wall_limit, 0);
  return work->stop_reasons;
}

bool nacre_run_stopping(NacreRun *run) {
  NacreWork *work = nacre_work_of(run);
  nacre_run_stopping_here(run);
  MPI_Allreduce(MPI_IN_PLACE, &work->stop_reasons, 1, MPI_INT, MPI_BOR, run->comm);
  return !nacre_agree(run->comm, &work->error) || work->stop_reasons;
}

int nacre_run_average(NacreRun *run, const NacreArray *array) {
  return nacre_averages_declare(nacre_work_of(run)->averages, array);
}

NacreFile *nacre_run_create_file(NacreRun *run, const char *name) {
  NacreWork *work = nacre_work_of(run);
  NACRE_SCOPED char *path = nacre_format("%s/%s", work->folder, name);
  NACRE_SCOPED char *parent = nacre_disk_parent(path);
  if (!nacre_rank(run->comm))
    nacre_disk_make_folder(parent, &work->error);
  NacreFile *file = nacre_file_create(run->comm, path, work->case_yaml);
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
