#include "models/shell/plan.h"

#include "models/shell/case/ocean.h"
#include "models/shell/diagnostics/balances.h"
#include "models/shell/diagnostics/derived.h"
#include "models/shell/diagnostics/measure.h"
#include "models/shell/diagnostics/series.h"
#include "models/shell/linear/response_task.h"
#include "models/shell/linear/tasks.h"
#include "models/shell/output/output.h"
#include "models/shell/physics/critical.h"
#include "models/shell/resolution/sizes.h"
#include "models/shell/resolution/verdict.h"
#include "models/shell/start/eigenmode.h"
#include "models/shell/step/implicit.h"
#include "models/shell/step/implicit_coriolis.h"
#include "models/shell/step/recipes.h"
#include "models/shell/step/sources.h"
#include "models/shell/step/stepper.h"
#include "models/shell/terms/terms.h"
#include "nacre/text.h"
#include "sphere/rank_grid.h"

#include <math.h>

// A checkpoint packs one variable at a time, and a snapshot one batch of radii of each component.
static double writing_memory(const NacreLayout *layout, int variables) {
  double batch = 8.0 * layout->batch * layout->longitudes * 2 *
                 nacre_snake_count(layout->rings, 0, layout->order_ranks);
  double field = nacre_layout_load(layout, 0).field_bytes;
  return fmax((1 + variables) * batch, field) +
         fmin(3 * fmax(batch, field), NACRE_FILE_BUFFER_BYTES);
}

NacreLayout shell_layout(const NacreCase *c, const Physics *physics, GridSize size, int ranks) {
  NacreLayout layout =
      nacre_layout_create(shell_sphere(c, physics, size.of[IN_RADIUS], size.of[IN_DEGREE]));
  if (shell_coriolis_is_implicit(c))
    layout.order_ranks = (int)fmin(ranks, fmin(layout.orders, layout.rings));
  else
    nacre_layout_choose_ranks(&layout, ranks);
  return layout;
}

// The most that any rank has, and the sum over all of them.
typedef struct {
  NacreLoad most, sum;
  double factors; // The most bytes of an implicit Coriolis force.
  int ranks;
} Loads;

static Loads find_loads(const NacreCase *c, const Physics *physics, const NacreLayout *layout) {
  const int variables = physics->variable_count;
  Loads loads = {.ranks = layout->radial_ranks * layout->order_ranks};
  // Sources, the walls' data, and the copy on which a step is judged.
  const double more_fields =
      shell_source_fields(physics) + (double)physics->imposed_rows / layout->sphere.nr;
  const double copies = nacre_case_number_or(c, "time.steps", INFINITY) <= 8
                            ? 0
                            : variables * (1 + shell_scheme(c)->keeps_tendency);
  for (int rank = 0; rank < loads.ranks; rank++) {
    const NacreLoad load = nacre_layout_load(layout, rank);
    const double factors = shell_coriolis_is_implicit(c) ? shell_coriolis_memory(layout, rank) : 0;
    loads.factors = fmax(loads.factors, factors);
    loads.most.memory =
        fmax(loads.most.memory,
             load.memory + factors + load.field_bytes * more_fields +
                 shell_stepper_memory(c, physics, load.field_bytes) +
                 shell_implicit_memory(layout, variables, rank / layout->order_ranks));
    loads.most.field_bytes = fmax(loads.most.field_bytes, load.field_bytes);
    loads.most.work = fmax(loads.most.work, load.work);
    loads.most.bytes = fmax(loads.most.bytes, load.bytes);
    loads.most.messages = fmax(loads.most.messages, load.messages);
    loads.sum.work += load.work;
    loads.sum.bytes += load.bytes;
    loads.sum.messages += load.messages;
  }
  const double for_a_while =
      fmax(fmax(writing_memory(layout, variables), copies * loads.most.field_bytes),
           shell_linear_start_memory(c, physics));
  loads.most.memory += 8.0 * (3 * variables + 8) * pow(layout->sphere.nr, 2) + for_a_while +
                       8.0 * NACRE_AVERAGE_COPIES * shell_details_size(layout, physics);
  loads.most.memory += shell_balances_memory(c, physics, layout) + shell_output_memory(c, layout);
  return loads;
}

static Loads loads_of(const NacreCase *c, const Physics *physics, GridSize size, int ranks) {
  NacreLayout layout = shell_layout(c, physics, size, ranks);
  const Loads loads = find_loads(c, physics, &layout);
  nacre_layout_destroy(&layout);
  return loads;
}

double shell_grid_memory(const NacreCase *c, const Physics *physics, GridSize size, int ranks) {
  return loads_of(c, physics, size, ranks).most.memory;
}

static void note_layout(const NacreCase *c, const NacreLayout *layout, Loads loads,
                        NacrePlan *plan) {
  const int stages = shell_scheme(c)->stages;
  nacre_plan_note(plan, "grid: %d x %d x %d, to degree %d", layout->sphere.nr, 2 * layout->rings,
                  layout->longitudes, layout->sphere.lmax);
  if (loads.factors > 0)
    nacre_plan_note(plan, "implicit Coriolis: %.1f MB of that memory", loads.factors / 1e6);
  nacre_plan_note(plan, "rank grid: %d in radius x %d in order", layout->radial_ranks,
                  layout->order_ranks);
  nacre_plan_note(plan, "load balance: %.3f (mean work over the most)",
                  loads.sum.work / loads.ranks / loads.most.work);
  nacre_plan_note(plan, "bytes per step: %.0f in all, at most %.0f from one rank",
                  stages * loads.sum.bytes, stages * loads.most.bytes);
  nacre_plan_note(plan, "messages per step: %.0f in all, at most %.0f from one rank",
                  stages * loads.sum.messages, stages * loads.most.messages);
}

// An implicit Coriolis force adds a pass over its factors to each stage.
static NacreCost step_cost(const NacreCase *c, const NacreLayout *layout) {
  const int stages = shell_scheme(c)->stages;
  NacreCost cost = nacre_layout_cost(layout);
  if (shell_coriolis_is_implicit(c))
    cost.computing +=
        nacre_streaming_seconds(shell_coriolis_memory(layout, 0), layout->order_ranks);
  return (NacreCost){stages * cost.computing, stages * cost.transfer, stages * cost.latency};
}

// Idle ranks count against the efficiency, since they are paid for.
static void note_estimate(const NacreCase *c, const NacreLayout *layout, int ranks,
                          NacrePlan *plan) {
  NacreLayout alone = *layout;
  alone.radial_ranks = alone.order_ranks = 1;
  const NacreCost cost = step_cost(c, layout);
  const double seconds = nacre_cost_seconds(cost);
  nacre_plan_note(plan, "estimated step: %.3g s (computing %.3g, transfer %.3g, latency %.3g)",
                  seconds, cost.computing, cost.transfer, cost.latency);
  nacre_plan_note(plan, "estimated efficiency: %.2f, on the cluster that doc/clusters.md assumes",
                  nacre_cost_seconds(step_cost(c, &alone)) / (ranks * seconds));
}

static void note_range(const NacreCase *c, const Physics *physics, const GridSizes *sizes,
                       int ranks, NacrePlan *plan) {
  nacre_plan_note(
      plan,
      "the grid follows the flow: it starts at %d radii and degree %d%s, and the plan is "
      "for the likeliest",
      sizes->first.of[IN_RADIUS], sizes->first.of[IN_DEGREE],
      nacre_case_has(c, "initial.from") ? " or on the other run's finer grid" : "");
  for (int k = 0; k < 2; k++) {
    const GridSize size = shell_likely_size(sizes, k);
    const Loads loads = loads_of(c, physics, size, ranks);
    NACRE_SCOPED char *memory = nacre_bytes_text(loads.most.memory);
    nacre_plan_note(plan, "%s likely: %d radii and degree %d, with %s a rank and %.2g Gflop a step",
                    k ? "largest" : "smallest", size.of[IN_RADIUS], size.of[IN_DEGREE], memory,
                    shell_scheme(c)->stages * loads.sum.work / 1e9);
  }
}

static void plan_grid(NacreCase *c, const Physics *physics, int ranks, NacrePlan *plan) {
  const GridSizes sizes = shell_grid_sizes(c, physics);
  const bool adapts = sizes.adapts[IN_RADIUS] || sizes.adapts[IN_DEGREE];
  const GridSize largest = shell_likely_size(&sizes, true);
  NacreLayout layout = shell_layout(c, physics, largest, 1);
  const int most = nacre_layout_most_ranks(&layout);
  nacre_layout_destroy(&layout);
  if (ranks > most) {
    nacre_case_refuse(
        c, NULL, "%d ranks are too many for nr = %d and lmax = %d: any count from 1 to %d works",
        ranks, largest.of[IN_RADIUS], largest.of[IN_DEGREE], most);
    return;
  }
  layout = shell_layout(c, physics, sizes.expected, ranks);
  const Loads loads = find_loads(c, physics, &layout);
  nacre_plan_memory(plan, loads.most.memory);
  nacre_plan_use_ranks(plan, adapts ? ranks : loads.ranks);
  nacre_plan_note(plan, "ekman: %.6g (ekman_2omega: %.6g)", 1 / physics->rotation,
                  0.5 / physics->rotation);
  if (adapts)
    note_range(c, physics, &sizes, ranks, plan);
  note_layout(c, &layout, loads, plan);
  note_estimate(c, &layout, ranks, plan);
  nacre_layout_destroy(&layout);
}

static void plan_evolution(NacreCase *c, int ranks, NacrePlan *plan) {
  SCOPED_PHYSICS *physics = shell_physics_create(c);
  plan_grid(c, physics, ranks, plan);
  shell_plan_output(c, physics, plan);
  shell_plan_series(physics, plan);
  nacre_plan_progress(plan, "nr", "radial points", "1");
  nacre_plan_progress(plan, "lmax", "highest degree", "1");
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
