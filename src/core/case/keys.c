#include "core/case/keys.h"

#include "nacre/text.h"

#include <stdlib.h>
#include <string.h>

// Core's keys cannot name a model's tasks, so they are for a kind of task.
static const char EVOLVING[] = "those that evolve";
static const char SAVING[] = "those that evolve, or save a search's progress";

static const NacreKey leading_keys[] = {
    {"model", NACRE_CHOICE, "The model to run", .required = true},
    {"task", NACRE_CHOICE, "What to compute", .derived = "the model's first task"},
    {"seed", NACRE_INTEGER, "Source of all randomness, whatever the number of ranks",
     .range = "[0, inf)", .fallback = "1"},
    {0}};

static const NacreKey trailing_keys[] = {
    {"initial.from", NACRE_PATH, "Another run's folder or checkpoint, to start from at time 0",
     .tasks = EVOLVING},
    {"time.end", NACRE_REAL, "Time at which the run finishes", "model time", "[0, inf)",
     .derived = "none, where the model can run until it has settled", .tasks = EVOLVING},
    {"time.steps", NACRE_INTEGER, "Steps after which the run finishes, if that comes first",
     .range = "[0, 9e15]", .tasks = EVOLVING},
    {"time.accuracy", NACRE_REAL,
     "Finish once settled, with 95% intervals within this share of the main averages", "1",
     "(0, 1)", .derived = "0.02 in a run with no end", .tasks = EVOLVING},
    {"time.accuracy_of", NACRE_NAME, "A result that time.accuracy or time.tolerance is for",
     .tasks = EVOLVING},
    {"time.tolerance", NACRE_REAL, "Half-width of a 95% interval that is enough for that result",
     .range = "(0, inf)", .tasks = EVOLVING},
    {"time.dt", NACRE_REAL, "A fixed step", "model time", "(0, inf)",
     .derived = "a step that follows the stability limit", .tasks = EVOLVING},
    {"time.dt_max", NACRE_REAL, "Upper bound on the adaptive step", "model time", "(0, inf]",
     .tasks = EVOLVING},
    {"time.average_from", NACRE_REAL, "Start of the time averages; auto is after the transient",
     "model time", "[0, inf)", .choices = "auto half", .fallback = "auto", .tasks = EVOLVING},
    {"output.series_every", NACRE_REAL,
     "Interval between the rows of series.h5; auto is 10 steps, and more in very long runs",
     "model time", "(0, inf)", .choices = "auto", .fallback = "auto", .tasks = EVOLVING},
    {"output.snapshot_every", NACRE_REAL, "Interval between snapshots, besides the final one",
     "model time", "(0, inf]", .fallback = ".inf", .tasks = EVOLVING},
    {"output.checkpoint_every", NACRE_DURATION, "Interval between checkpoints", "wall time",
     "(0, inf]", .fallback = "30m", .tasks = SAVING},
    {"time.wall_limit", NACRE_DURATION,
     "Stop with a checkpoint and exit status 75 this long after the program started", "wall time",
     "(0, inf]"},
    {0}};

const NacreKey nacre_expect_fields[] = {
    {"value", NACRE_REAL, "The value that the result should have", .required = true},
    {"tolerance", NACRE_REAL, "The largest absolute miss that passes", .range = "[0, inf)",
     .required = true},
    {0}};

// The first key that has the name, or is at the index.
static const NacreKey *search(const NacreModel *model, const char *name, size_t index) {
  const NacreKey *tables[] = {leading_keys, model ? model->keys : &(NacreKey){0}, trailing_keys,
                              NULL};
  for (const NacreKey **table = tables; *table; table++)
    for (const NacreKey *key = *table; key->name; key++)
      if (name ? !strcmp(key->name, name) : !index--)
        return key;
  return NULL;
}

const NacreKey *nacre_key_at(const NacreModel *model, size_t index) {
  return search(model, NULL, index);
}

const NacreKey *nacre_key_find(const NacreModel *model, const char *name) {
  return search(model, name, 0);
}

bool nacre_key_applies(const NacreKey *key, const NacreTask *task) {
  if (key->tasks == EVOLVING)
    return !task->compute;
  if (key->tasks == SAVING)
    return !task->compute || task->saves_progress;
  return !key->tasks || nacre_word_position(key->tasks, task->name) >= 0;
}
