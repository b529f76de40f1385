#include "models/shell/linear/progress.h"

#include "nacre/team.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_SECONDS_UNSAVED = 5 };

typedef struct {
  double numbers[10];
} Question;

static Question question_of(const Progress *progress) {
  const Physics *p = progress->physics;
  const double *settings = progress->settings;
  return (Question){{settings[0], settings[1], settings[2], progress->least.m, progress->least.nr,
                     progress->least.lmax, p->radius[INNER], p->rotation, p->rayleigh[THERMAL],
                     p->fields[TEMPERATURE].diffusivity}};
}

static void save(const Progress *progress, int rows, const double *table) {
  const Question question = question_of(progress);
  const NacreAxis number = {"number", NACRE_COUNT(question.numbers), NULL, "number", "1"};
  const NacreAxis row = {"row", rows, NULL, "row", "1"};
  const NacreAxis column = {"column", progress->columns, NULL, progress->heading, "1"};
  NacreFile *file = nacre_run_create_file(progress->run, progress->file);
  nacre_file_write_whole(file, &(NacreArray){"question", "what was asked", "1", 1, {number}},
                         question.numbers);
  nacre_file_write_whole(file, &(NacreArray){"table", "what is known", "1", 2, {row, column}},
                         table);
  nacre_run_publish_sealed(progress->run, file);
}

bool shell_note_progress(Progress *progress, int rows, const double *table) {
  const bool stopping = nacre_run_stopping(progress->run);
  const double interval = // The file is tiny.
      fmin(MOST_SECONDS_UNSAVED, nacre_case_real(progress->run->input, "output.checkpoint_every"));
  const bool due = stopping || nacre_clock() > progress->saved_at + interval;
  if (nacre_share(progress->run->comm, due)) {
    save(progress, rows, table);
    progress->saved_at = nacre_clock();
  }
  return stopping;
}

static bool answers(const Progress *progress, NacreFile *file) {
  const Question question = question_of(progress);
  int64_t shape[NACRE_MAX_DIMENSIONS];
  if (nacre_file_error(file) || nacre_file_shape(file, "question", shape) != 1 ||
      shape[0] != NACRE_COUNT(question.numbers))
    return false;
  double *stored = nacre_file_read_whole(file, "question");
  bool same = stored;
  for (size_t k = 0; same && k < NACRE_COUNT(question.numbers); k++)
    same = stored[k] == question.numbers[k];
  free(stored);
  return same;
}

double *shell_load_progress(Progress *progress, int *rows) {
  progress->saved_at = nacre_clock();
  NacreFile *file = nacre_run_open_sealed(progress->run, progress->file);
  int64_t shape[NACRE_MAX_DIMENSIONS];
  double *table = NULL;
  *rows = 0;
  if (answers(progress, file) && nacre_file_shape(file, "table", shape) == 2 &&
      shape[1] == progress->columns)
    table = nacre_file_read_whole(file, "table");
  if (table) {
    *rows = (int)shape[0];
    nacre_run_log(progress->run, "resuming from %s", progress->file);
  }
  nacre_file_close(file);
  return table;
}
