// The accuracy at which a run finishes.
#pragma once

#include "core/run/plan.h"

typedef struct {
  bool active;       // Otherwise the run goes on to its end.
  double accuracy;   // Of the model's own targets: the half-width of a 95% interval over the value.
  const char *named; // From time.accuracy_of, or NULL.
  double named_accuracy, named_tolerance; // Either suffices: relative, or absolute. 0 if not asked.
} NacreGoal;

// The case's strings must outlive it.
NacreGoal nacre_goal_of(const NacreCase *c, const NacrePlan *plan);

// Refuses a case that has no end and no goal, or names a result without an error. Else notes the
// goal.
void nacre_goal_check(NacreCase *c, NacrePlan *plan);

// The series whose errors it needs, between spaces.
char *nacre_goal_series(const NacreGoal *goal, const NacrePlan *plan);

// The greatest ratio of an error in `results` to what the goal allows, whose result goes to *worst.
// It is infinite where an error is missing.
double nacre_goal_shortfall(const NacreGoal *goal, const NacrePlan *plan,
                            const NacreValues *results, char **worst);
