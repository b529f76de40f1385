#include "core/evolution/goal.h"

#include "core/statistics/error.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double DEFAULT_ACCURACY = 0.02;

static bool has_end(const NacreCase *c, const NacrePlan *plan) {
  return plan->steps || nacre_case_has(c, "time.end") || nacre_case_has(c, "time.steps");
}

NacreGoal nacre_goal_of(const NacreCase *c, const NacrePlan *plan) {
  const double accuracy = nacre_case_number_or(c, "time.accuracy", NAN);
  const double tolerance = nacre_case_number_or(c, "time.tolerance", 0);
  if (nacre_case_has(c, "time.accuracy_of"))
    return (NacreGoal){true, DEFAULT_ACCURACY, nacre_case_text(c, "time.accuracy_of"),
                       !isnan(accuracy) ? accuracy
                       : tolerance > 0  ? 0
                                        : DEFAULT_ACCURACY,
                       tolerance};
  return (NacreGoal){!isnan(accuracy) || !has_end(c, plan),
                     isnan(accuracy) ? DEFAULT_ACCURACY : accuracy};
}

// The name that a result's _error goes with: a series may be named with its _mean or without.
static char *stem_of(const NacrePlan *plan, const char *name) {
  const char *ending = strrchr(name, '_');
  char *stem = nacre_copy(name);
  if (ending && !strcmp(ending, "_mean") && nacre_word_position(plan->derived, name) < 0)
    stem[ending - name] = 0;
  return stem;
}

static void check_named(NacreCase *c, const NacrePlan *plan, const char *named) {
  NACRE_SCOPED char *stem = stem_of(plan, named), *known = nacre_copy(plan->derived);
  for (size_t k = 0; k < plan->column_count; k++)
    if (plan->columns[k].averaged)
      nacre_append(&known, "%s ", plan->columns[k].name);
  NACRE_SCOPED char *likely = nacre_closest_word(known, stem), *all = nacre_word_list(known);
  if (!likely)
    nacre_case_refuse(c, "time.accuracy_of", "this run has no such average: choose from %s", all);
  else if (strcmp(likely, stem) != 0)
    nacre_case_refuse(c, "time.accuracy_of", "this run has no such average: did you mean %s?",
                      likely);
}

static void note(const NacreGoal *goal, NacrePlan *plan) {
  NACRE_SCOPED char *text = nacre_copy("goal: settled");
  if (*plan->targets)
    nacre_append(&text, "; %sto %g%%", plan->targets, 100 * goal->accuracy);
  if (goal->named_accuracy > 0)
    nacre_append(&text, "; %s to %g%%", goal->named, 100 * goal->named_accuracy);
  if (goal->named_tolerance > 0)
    nacre_append(&text, "%s %s to +- %g", goal->named_accuracy > 0 ? ", or" : ";", goal->named,
                 goal->named_tolerance);
  nacre_plan_note(plan, "%s", text);
}

void nacre_goal_check(NacreCase *c, NacrePlan *plan) {
  const NacreGoal goal = nacre_goal_of(c, plan);
  const char *asked = goal.named ? "time.accuracy_of" : "time.accuracy";
  if (!goal.named && nacre_case_has(c, "time.tolerance"))
    nacre_case_refuse(c, "time.tolerance", "is that of one result: name it in time.accuracy_of");
  else if (nacre_case_has(c, "%s", asked) && (!plan->averages || plan->steps))
    nacre_case_refuse(c, asked, "does not apply to task %s: remove it", c->task->name);
  else if (goal.named)
    check_named(c, plan, goal.named);
  else if (!*plan->targets && nacre_case_has(c, "time.accuracy"))
    nacre_case_refuse(c, "time.accuracy",
                      "needs a result to apply to: name it in time.accuracy_of");
  else if (!*plan->targets && goal.active)
    nacre_case_refuse(c, "time.end", "is missing: give it, or time.steps");
  if (goal.active)
    note(&goal, plan);
}

char *nacre_goal_series(const NacreGoal *goal, const NacrePlan *plan) {
  NACRE_SCOPED char *stem = stem_of(plan, goal->named ? goal->named : "");
  return nacre_format("%s%s", plan->targets, stem);
}

static double shortfall_of(const NacrePlan *plan, const NacreValues *results, const char *stem,
                           double accuracy, double tolerance) {
  const bool is_series = nacre_plan_column(plan, stem) >= 0;
  NACRE_SCOPED char *name = nacre_format("%s%s", stem, is_series ? "_mean" : "");
  NACRE_SCOPED char *error_name = nacre_format("%s_error", stem);
  const double value = nacre_values_get(results, name),
               error = nacre_values_get(results, error_name);
  if (isnan(value) || error == 0) // One that is undefined in this run cannot be waited for.
    return 0;
  return isnan(error) ? INFINITY : NACRE_95 * error / fmax(accuracy * fabs(value), tolerance);
}

double nacre_goal_shortfall(const NacreGoal *goal, const NacrePlan *plan,
                            const NacreValues *results, char **worst) {
  NACRE_SCOPED char *stem = stem_of(plan, goal->named ? goal->named : "");
  double greatest =
      goal->named ? shortfall_of(plan, results, stem, goal->named_accuracy, goal->named_tolerance)
                  : 0;
  const char *name = stem;
  for (size_t k = 0; k < plan->column_count; k++) {
    const char *target = plan->columns[k].name;
    if (nacre_word_position(plan->targets, target) < 0 || !strcmp(target, stem))
      continue;
    double shortfall = shortfall_of(plan, results, target, goal->accuracy, 0);
    name = shortfall > greatest ? target : name;
    greatest = fmax(greatest, shortfall);
  }
  *worst = nacre_copy(name);
  return greatest;
}
