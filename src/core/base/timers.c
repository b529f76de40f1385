#include "nacre/timers.h"

#include "nacre/text.h"

#include <petsclog.h>
#include <string.h>
#include <time.h>

enum { DEEPEST = 16 };

typedef struct {
  char *name;
  double seconds;
  PetscLogEvent event;
} Stage;

struct NacreTimers {
  Stage *stages;
  size_t count;
  int open[DEEPEST], depth;
  double since;
  PetscBool petsc;
};

double nacre_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

NacreTimers *nacre_timers_create(void) {
  NacreTimers *timers = nacre_alloc(1, sizeof *timers);
  PetscInitialized(&timers->petsc);
  return timers;
}

void nacre_timers_destroy(NacreTimers *timers) {
  if (!timers)
    return;
  for (size_t i = 0; i < timers->count; i++)
    free(timers->stages[i].name);
  free(timers->stages);
  free(timers);
}

int nacre_timers_stage(NacreTimers *timers, const char *name) {
  if (!timers)
    return 0;
  for (size_t i = 0; i < timers->count; i++)
    if (!strcmp(timers->stages[i].name, name))
      return (int)i;
  Stage stage = {.name = nacre_copy(name)};
  if (timers->petsc)
    PetscLogEventRegister(name, PETSC_OBJECT_CLASSID, &stage.event);
  NACRE_APPEND(timers->stages, timers->count) = stage;
  return (int)timers->count - 1;
}

static void charge_innermost(NacreTimers *timers) {
  double now = nacre_clock();
  if (timers->depth)
    timers->stages[timers->open[timers->depth - 1]].seconds += now - timers->since;
  timers->since = now;
}

void nacre_timers_begin(NacreTimers *timers, int stage) {
  if (!timers)
    return;
  if (timers->depth == DEEPEST)
    nacre_abort("bug: stage %s is nested too deeply", timers->stages[stage].name);
  charge_innermost(timers);
  timers->open[timers->depth++] = stage;
  if (timers->petsc)
    (void)PetscLogEventBegin(timers->stages[stage].event, 0, 0, 0, 0);
}

void nacre_timers_end(NacreTimers *timers, int stage) {
  if (!timers)
    return;
  if (!timers->depth || timers->open[timers->depth - 1] != stage)
    nacre_abort("bug: stage %s ends out of turn", timers->stages[stage].name);
  if (timers->petsc)
    (void)PetscLogEventEnd(timers->stages[stage].event, 0, 0, 0, 0);
  charge_innermost(timers);
  timers->depth--;
}

int nacre_timers_count(const NacreTimers *timers) {
  return timers ? (int)timers->count : 0;
}

const char *nacre_timers_name(const NacreTimers *timers, int stage) {
  return timers->stages[stage].name;
}

double nacre_timers_seconds(const NacreTimers *timers, int stage) {
  return timers ? timers->stages[stage].seconds : 0;
}
