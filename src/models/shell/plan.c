#include "models/shell/plan.h"

#include "models/shell/case/ocean.h"
#include "models/shell/diagnostics/derived.h"
#include "models/shell/diagnostics/measure.h"
#include "models/shell/diagnostics/series.h"
#include "models/shell/diagnostics/verdict.h"
#include "models/shell/linear/response_task.h"
#include "models/shell/linear/tasks.h"
#include "models/shell/physics/critical.h"
#include "models/shell/start/eigenmode.h"
#include "models/shell/step/implicit.h"
#include "models/shell/step/implicit_coriolis.h"
#include "models/shell/step/recipes.h"
#include "models/shell/step/sources.h"
#include "models/shell/step/stepper.h"
#include "models/shell/terms/terms.h"

#include <math.h>

// A checkpoint packs one variable at a time, and a snapshot one batch of radii of each component.
static double output_memory(const NacreLayout *layout, int variables) {
  double batch = 8.0 * layout->batch * layout->longitudes * 2 *
                 nacre_snake_count(layout->rings, 0, layout->order_ranks);
  double field = nacre_layout_load(layout, 0).field_bytes;
  return fmax((1 + variables) * batch, field) +
         fmin(3 * fmax(batch, field), NACRE_FILE_BUFFER_BYTES);
}

static void plan_ranks(const NacreCase *c, const NacreLayout *layout, const Physics *physics,
                       NacrePlan *plan) {
  const Scheme *scheme = shell_scheme(c);
  double most_factors = 0;
  const int ranks = layout->radial_ranks * layout->order_ranks, fields = physics->variable_count;
  NacreLoad most = {0}, sum = {0};
  for (int rank = 0; rank < ranks; rank++) {
    NacreLoad load = nacre_layout_load(layout, rank);
    double stepper = shell_stepper_memory(c, physics, load.field_bytes) +
                     shell_implicit_memory(layout, fields, rank / layout->order_ranks) +
                     load.field_bytes * (shell_source_fields(physics) +
                                         (double)physics->imposed_rows / layout->sphere.nr);
    double factors = shell_coriolis_is_implicit(c) ? shell_coriolis_memory(layout, rank) : 0;
    most_factors = fmax(most_factors, factors);
    most.memory = fmax(most.memory, load.memory + stepper + factors);
    most.work = fmax(most.work, load.work);
    most.bytes = fmax(most.bytes, load.bytes);
    most.messages = fmax(most.messages, load.messages);
    sum.work += load.work;
    sum.bytes += load.bytes;
    sum.messages += load.messages;
  }
  double operators = 8.0 * (3 * fields + 8) * pow(layout->sphere.nr, 2);
  nacre_plan_memory(plan,
                    most.memory + operators +
                        fmax(output_memory(layout, fields), shell_linear_start_memory(c, physics)) +
                        8.0 * NACRE_AVERAGE_COPIES * shell_details_size(layout, physics));
  nacre_plan_use_ranks(plan, ranks);
  if (most_factors > 0)
    nacre_plan_note(plan, "implicit Coriolis: %.1f MB of that memory", most_factors / 1e6);
  nacre_plan_note(plan, "rank grid: %d in radius x %d in order", layout->radial_ranks,
                  layout->order_ranks);
  nacre_plan_note(plan, "load balance: %.3f (mean work over the most)",
                  sum.work / ranks / most.work);
  nacre_plan_note(plan, "bytes per step: %.0f in all, at most %.0f from one rank",
                  scheme->stages * sum.bytes, scheme->stages * most.bytes);
  nacre_plan_note(plan, "messages per step: %.0f in all, at most %.0f from one rank",
                  scheme->stages * sum.messages, scheme->stages * most.messages);
}

static void plan_evolution(NacreCase *c, int ranks, NacrePlan *plan) {
  SCOPED_PHYSICS *physics = shell_physics_create(c);
  NacreLayout layout = nacre_layout_create(shell_sphere(c, physics));
  int most = nacre_layout_most_ranks(&layout);
  if (ranks > most) {
    nacre_case_refuse(
        c, NULL, "%d ranks are too many for nr = %d and lmax = %d: any count from 1 to %d works",
        ranks, layout.sphere.nr, layout.sphere.lmax, most);
  } else {
    if (shell_coriolis_is_implicit(c))
      layout.order_ranks = (int)fmin(ranks, fmin(layout.orders, layout.rings));
    else
      nacre_layout_choose_ranks(&layout, ranks);
    nacre_plan_note(plan, "ekman: %.6g (ekman_2omega: %.6g)", 1 / physics->rotation,
                    0.5 / physics->rotation);
    nacre_plan_note(plan, "grid: %d x %d x %d, to degree %d", layout.sphere.nr, 2 * layout.rings,
                    layout.longitudes, layout.sphere.lmax);
    plan_ranks(c, &layout, physics, plan);
  }
  nacre_layout_destroy(&layout);
  shell_plan_series(physics, plan);
  shell_plan_derived(c, physics, plan);
  shell_plan_verdict(plan);
  nacre_plan_result(plan, "ekman");
  nacre_plan_result(plan, "ekman_2omega");
}

void shell_plan(NacreCase *c, int ranks, NacrePlan *plan) {
  if (shell_task_is(c, "evolve"))
    plan_evolution(c, ranks, plan);
  else if (shell_task_is(c, "growth"))
    shell_plan_growth(c, plan);
  else if (shell_task_is(c, "onset"))
    shell_plan_onset(c, plan);
  else if (shell_task_is(c, "response"))
    shell_plan_response(c, plan);
  else
    nacre_plan_use_ranks(plan, 1);
  shell_plan_critical(c, plan);
  shell_plan_regime(c, plan);
}
