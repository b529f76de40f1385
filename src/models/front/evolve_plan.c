// What task evolve will need: the length of its window, and a tail that doubles can hold.
#include "models/front/evolve.h"
#include "models/front/mode.h"
#include "models/front/start.h"

#include <math.h>

enum { ROWS_PER_RANK = 8 };
static const double DIFFUSION_NUMBER = 0.25; // About that of the stable step on a square grid.

static double end_time(const NacreCase *c, double dt) {
  double end = nacre_case_number_or(c, "time.end", INFINITY);
  dt = nacre_case_number_or(c, "time.dt", dt);
  if (nacre_case_has(c, "time.steps"))
    end = fmin(end, dt * (double)nacre_case_integer(c, "time.steps"));
  return end;
}

// A start with a shallower tail than the front's own outruns it. Its front at time t has then grown
// from the depth (μ − k μ′) t of that tail, and doubles must hold that.
static void require_deep_enough(NacreCase *c, const Flow *flow, const Scales *scales, double end) {
  double decay = 2 / front_start(c).width, usable = 0.75 * DEEPEST;
  if (decay >= scales->decay || scales->rate * end < usable)
    return;
  Mode *mode = front_mode_create(MPI_COMM_SELF, NULL, flow,
                                 (int64_t)front_mode_rows(flow, scales, 2 * scales->coarse),
                                 (int64_t)(2 * scales->coarse), NULL);
  double growth = front_mode_growth(mode, decay);
  double sinking = growth - 100 * (front_mode_growth(mode, 1.01 * decay) - growth);
  front_mode_destroy(mode);
  if (!(sinking * end < usable))
    nacre_case_refuse(c, "initial.width",
                      "is so wide that the start's own tail sets the speed, and doubles hold that "
                      "tail only until time %.3g: end by then, or give a width under %.3g",
                      usable / (isnan(sinking) ? scales->rate : sinking), 2 / scales->decay);
}

void front_evolve_plan(NacreCase *c, const Flow *flow, const Scales *scales, int ranks,
                       NacrePlan *plan) {
  int64_t columns = nacre_case_integer(c, "grid.points_per_unit");
  double period_rows = (double)nacre_case_integer(c, "grid.points_per_period");
  double dx = flow->period / period_rows;
  Start start = front_start(c);
  double diffusive_step = DIFFUSION_NUMBER * flow->peclet * scales->least_density * dx * dx;
  double end = end_time(c, fmin(front_accurate_step(scales), diffusive_step));
  require_deep_enough(c, flow, scales, end);
  double depth = front_depth(scales, front_start_depth(scales, start.width), end);
  double length = front_window_length(flow, scales, depth, end) + front_start_reach(start, depth);
  if (start.length > 0)
    length = 2 * (length + scales->speed * fmin(end, 1e100));
  ranks = (int)fmin(ranks, (double)fewest_rows(columns) / ROWS_PER_RANK);
  nacre_plan_use_ranks(plan, ranks);
  // While the window moves there are two, of two fields each.
  double own_rows = length / dx / ranks + 4 * STEP_REACH + (double)fewest_rows(columns) / ranks;
  nacre_plan_memory(plan, 4 * sizeof(double) * own_rows * ((double)columns + 24) +
                              front_stencil_bytes(front_flow_is_parallel(flow) ? 1 : period_rows,
                                                  (double)columns));
  nacre_plan_note(plan, "window: up to about %.3g units long", length);
  nacre_plan_series(plan, "burning_rate", "integral of Da rho^2 theta (1 - theta)", "1");
  nacre_plan_progress(plan, "burnt_mass", "mass burnt since the start", "1");
  nacre_plan_series(plan, "front_thickness", "integral of 4 theta (1 - theta)", "1");
  nacre_plan_series(plan, "front_extent", "from the last theta under 0.99 to the tip at 0.01", "1");
  nacre_plan_progress(plan, "position", "of a step with the same mass", "1");
  nacre_plan_progress(plan, "window_length", "length of the computed stretch", "1");
  nacre_plan_progress(plan, "overshoot", "how far theta leaves 0 to 1", "1");
  nacre_plan_settling(plan, "burning_rate");
  nacre_plan_result(plan, "speed speed_error");
}
