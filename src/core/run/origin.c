#include "core/run/origin.h"

#include "core/files/checkpoint.h"
#include "core/run/folder.h"
#include "core/run/inputs.h"
#include "core/run/summary.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <string.h>

#define KEY "initial.from"

// Why the checkpoint in `folder` is not the end of its run, or NULL. It could be that of step 0.
static char *why_unfinished(const char *folder) {
  json_auto_t *summary = nacre_summary_read(folder);
  const char *status = nacre_json_text(summary, "status");
  const char *message = nacre_json_text(summary, "message");
  if (!strcmp(status, "stopped"))
    return nacre_copy("that run is still going, or was stopped before its end");
  if (!strcmp(status, "failed") && !nacre_starts_with(message, "missed an expect"))
    return nacre_format("that run failed (%s)", message);
  return NULL;
}

NacreOrigin nacre_origin_open(const NacreJob *job, MPI_Comm comm, NacreCase *c) {
  const NacreEntry *entry = nacre_case_entry(c, KEY);
  if (!entry)
    return (NacreOrigin){0};
  NACRE_SCOPED char *unfinished = nacre_rank(comm) ? NULL : why_unfinished(entry->text);
  if (!nacre_agree(comm, &unfinished))
    nacre_case_refuse(c, KEY, "%s. To start from its latest state even so, name %s/%s", unfinished,
                      entry->text, NACRE_CHECKPOINT);
  NACRE_SCOPED char *passed_over = NULL;
  NacreFile *from = nacre_checkpoint_open(comm, entry->text, &passed_over);
  NacreCase *from_case = nacre_checkpoint_case(job->models, from);
  if (passed_over) // Falling back would start the new run from a state that nobody asked for.
    nacre_case_refuse(c, KEY, "%s. To start from an earlier state, name the %s beside it",
                      passed_over, NACRE_PREVIOUS_CHECKPOINT);
  else if (from->error || from_case->refusal)
    nacre_case_refuse(c, KEY, "%s", from->error ? from->error : from_case->refusal);
  else if (from_case->model != c->model)
    nacre_case_refuse(c, KEY, "is a run of the model %s", from_case->model->name);
  return (NacreOrigin){from, from_case};
}

void nacre_origin_close(NacreOrigin *origin) {
  nacre_case_destroy(origin->c);
  nacre_file_close(origin->checkpoint);
}

bool nacre_origin_check(const NacreJob *job, MPI_Comm comm, NacreCase *c, const char *folder) {
  if (!nacre_agree(comm, &c->refusal) || (folder && nacre_checkpoint_exists(comm, folder)))
    return !c->refusal;
  NacreOrigin origin = nacre_origin_open(job, comm, c);
  if (!c->refusal && c->model->check_inputs)
    c->model->check_inputs(comm, c, origin.checkpoint, origin.c);
  if (origin.checkpoint && origin.checkpoint->error)
    nacre_case_refuse(c, KEY, "%s", origin.checkpoint->error);
  nacre_origin_close(&origin);
  return nacre_agree(comm, &c->refusal);
}

// `state` reads "time T, step N".
static void note_state(NacreWork *work, const char *state) {
  NacreRun *run = &work->shown;
  nacre_inputs_set(run->input, KEY, state);
  free(work->case_yaml);
  work->case_yaml = nacre_case_yaml(run->input, NULL);
  nacre_values_set(&run->results, "started_from_time", strtod(strchr(state, ' '), NULL));
  nacre_values_set(&run->results, "started_from_step", strtod(strrchr(state, ' '), NULL));
}

void nacre_origin_record(NacreWork *work, NacreFile *checkpoint) {
  double time = nacre_file_number(checkpoint, "time");
  NACRE_SCOPED char *exact = nacre_real_text(time);
  NACRE_SCOPED char *state =
      nacre_format("time %s, step %.0f", exact, nacre_file_number(checkpoint, "step"));
  note_state(work, state);
  nacre_run_log(&work->shown, "starting from %s, at its time %g", checkpoint->path, time);
}

void nacre_origin_recall(NacreWork *work, const char *stored) {
  NacreRun *run = &work->shown;
  const NacreEntry *entry = nacre_case_entry(run->input, KEY);
  NACRE_SCOPED char *state = nacre_inputs_find(stored, KEY);
  if (!entry || !state || !strchr(state, ' '))
    return;
  note_state(work, state);
  nacre_run_log(run, "this run started from %s at its %s, and keeps that start", entry->text,
                state);
}
