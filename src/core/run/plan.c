#include "core/run/plan.h"

#include "core/evolution/goal.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void nacre_plan_memory(NacrePlan *plan, double bytes) {
  plan->bytes = bytes;
}

void nacre_plan_use_ranks(NacrePlan *plan, int ranks) {
  if (ranks >= 1 && ranks < plan->ranks)
    plan->ranks = ranks;
}

void nacre_plan_steps(NacrePlan *plan, int64_t steps) {
  plan->steps = steps;
}

void nacre_plan_no_snapshots(NacrePlan *plan) {
  plan->no_snapshots = true;
}

void nacre_plan_note(NacrePlan *plan, const char *format, ...) {
  NACRE_SCOPED char *line = NACRE_FORMAT_ARGUMENTS(format);
  nacre_append(&plan->notes, "%s\n", line);
}

void nacre_plan_result(NacrePlan *plan, const char *names) {
  nacre_append(&plan->results, "%s ", names);
}

void nacre_plan_progress(NacrePlan *plan, const char *name, const char *long_name,
                         const char *units) {
  const NacreColumn column = {nacre_copy(name), nacre_copy(long_name), nacre_copy(units),
                              .scale = plan->column_count};
  NACRE_APPEND(plan->columns, plan->column_count) = column;
  nacre_plan_result(plan, name);
}

void nacre_plan_series(NacrePlan *plan, const char *name, const char *long_name,
                       const char *units) {
  nacre_plan_progress(plan, name, long_name, units);
  plan->columns[plan->column_count - 1].averaged = true;
  nacre_append(&plan->results, "%s_mean %s_error ", name, name);
  if (!plan->averages)
    nacre_plan_result(plan, "settled average_from time_needed");
  plan->averages = true;
}

int nacre_plan_column(const NacrePlan *plan, const char *name) {
  for (size_t k = 0; k < plan->column_count; k++)
    if (plan->columns[k].averaged && !strcmp(plan->columns[k].name, name))
      return (int)k;
  return -1;
}

static size_t declared_column(const NacrePlan *plan, const char *name) {
  int column = nacre_plan_column(plan, name);
  if (column < 0)
    nacre_abort("bug: the model names the series %s before it has declared it", name);
  return column;
}

void nacre_plan_settling(NacrePlan *plan, const char *name) {
  plan->columns[declared_column(plan, name)].decides = plan->names_deciders = true;
}

void nacre_plan_target(NacrePlan *plan, const char *name) {
  nacre_plan_settling(plan, name);
  nacre_append(&plan->targets, "%s ", name);
}

void nacre_plan_scale(NacrePlan *plan, const char *name, const char *scale) {
  plan->columns[declared_column(plan, name)].scale = declared_column(plan, scale);
}

void nacre_plan_budget(NacrePlan *plan, const char *name, const char *content,
                       const char *throughput) {
  NACRE_APPEND(plan->budgets, plan->budget_count) = (NacreBudget){
      nacre_copy(name), declared_column(plan, content), declared_column(plan, throughput)};
}

void nacre_plan_period(NacrePlan *plan, double period) {
  plan->period = period;
}

void nacre_plan_derived(NacrePlan *plan, const char *name) {
  nacre_append(&plan->derived, "%s ", name);
  nacre_append(&plan->results, "%s %s_error ", name, name);
}

static void check_expect(NacreCase *c, const NacrePlan *plan, const char *key) {
  const char *name = strchr(key, '.') + 1;
  NACRE_SCOPED char *likely = nacre_closest_word(plan->results, name);
  NACRE_SCOPED char *all = nacre_word_list(plan->results);
  if (!likely)
    nacre_case_refuse(c, key, "this run has no such result: choose from %s", all);
  else if (strcmp(likely, name) != 0)
    nacre_case_refuse(c, key, "this run has no such result: did you mean %s?", likely);
}

NacrePlan nacre_plan_make(NacreCase *c, int ranks) {
  NacrePlan plan = {.ranks = ranks,
                    .notes = nacre_copy(""),
                    .results = nacre_copy(""),
                    .targets = nacre_copy(""),
                    .derived = nacre_copy("")};
  if (c->refusal)
    return plan;
  if (!c->task->compute)
    nacre_plan_result(&plan, "time steps");
  c->model->plan(c, ranks, &plan);
  if (!c->task->compute && !c->refusal)
    nacre_goal_check(c, &plan);
  for (size_t i = 0; i < c->expect_count && !c->refusal; i++)
    check_expect(c, &plan, c->expects[i].name);
  return plan;
}

void nacre_plan_clear(NacrePlan *plan) {
  for (size_t i = 0; i < plan->column_count; i++) {
    free(plan->columns[i].name);
    free(plan->columns[i].long_name);
    free(plan->columns[i].units);
  }
  free(plan->columns);
  for (size_t i = 0; i < plan->budget_count; i++)
    free(plan->budgets[i].name);
  free(plan->budgets);
  free(plan->targets);
  free(plan->derived);
  free(plan->notes);
  free(plan->results);
  *plan = (NacrePlan){0};
}

char *nacre_plan_text(const NacrePlan *plan, int ranks) {
  NACRE_SCOPED char *memory = nacre_bytes_text(plan->bytes);
  char *text = nacre_format("ranks: %d", ranks);
  if (plan->ranks < ranks)
    nacre_append(&text, ", of which %d idle", ranks - plan->ranks);
  nacre_append(&text, "\nmemory per rank: %s (%.0f bytes)\n%s", memory, plan->bytes, plan->notes);
  return text;
}

double nacre_plan_allowance(const NacrePlan *plan, NacreNodeMemory node, int copies) {
  double working = fmin(node.ranks, (double)plan->ranks * copies);
  return fmin(node.bytes / working, node.bytes_per_process);
}

void nacre_plan_require_memory(const NacrePlan *plan, NacreNodeMemory node, int copies,
                               NacreCase *c) {
  double allowed = nacre_plan_allowance(plan, node, copies);
  if (plan->bytes <= allowed)
    return;
  NACRE_SCOPED char *need = nacre_bytes_text(plan->bytes), *have = nacre_bytes_text(allowed);
  nacre_case_refuse(c, NULL,
                    "the grid needs %s of memory on each of %d ranks, and only %s a rank is there: "
                    "use more nodes or a smaller grid. `nacre check --ranks N` gives the need",
                    need, plan->ranks, have);
}
