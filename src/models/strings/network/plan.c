// What task evolve accepts, needs and gives.
#include "models/strings/network/evolve.h"

#include "models/strings/network/network.h"

#include <math.h>

// The most is needed while a snapshot's links are on their way between ranks.
enum { BYTES_PER_LINK = 128 };

static void check_time(NacreCase *c, double side) {
  nacre_case_derive(c, "time.dt", "1");
  if (nacre_case_real(c, "time.dt") != 1)
    nacre_case_refuse(c, "time.dt", "a step on the lattice always lasts 1: leave this out");
  if (nacre_case_has(c, "time.dt_max"))
    nacre_case_refuse(c, "time.dt_max", "a step on the lattice always lasts 1: leave this out");
  if (!nacre_case_has(c, "time.steps"))
    nacre_case_derive(c, "time.end", "%.0f", side / 2);
  if (nacre_case_has(c, "time.end") && fmod(nacre_case_real(c, "time.end"), 1) != 0)
    nacre_case_refuse(c, "time.end", "must be a whole number of steps, each of which lasts 1");
}

void strings_evolve_check(NacreCase *c) {
  double segment = 2 * (double)nacre_case_integer(c, "initial.links_per_segment");
  double side = segment * (double)nacre_case_integer(c, "initial.cells");
  if (side > LONGEST_SIDE)
    nacre_case_refuse(c, "initial.cells",
                      "makes the box %.0f lattice steps wide, over the limit of %d: "
                      "lower it, or initial.links_per_segment",
                      side, LONGEST_SIDE);
  check_time(c, side);
  nacre_case_derive(c, "long_strings.length", "%.0f", 8 * side);
  nacre_case_derive(c, "output.fit_to", "%.0f", side / 2);
  double to = nacre_case_real(c, "output.fit_to");
  nacre_case_derive(c, "output.fit_from", "%.17g", fmin(2 * segment, to / 4));
  if (2 * nacre_case_real(c, "output.fit_from") > to)
    nacre_case_refuse(c, "output.fit_from", "must be at most half of output.fit_to = %g", to);
}

void strings_evolve_plan(NacreCase *c, int ranks, NacrePlan *plan) {
  Box box = strings_box(c, ranks);
  ranks = strings_box_ranks(&box);
  // At most a third of the faces hold a string, and a cell has three to itself.
  double links = pow(box.cells, 3) * box.links_per_segment, held = links;
  for (int axis = 0; axis < 3; axis++)
    held *= box.parts[axis] > 1 ? 1.0 / box.parts[axis] + 2.0 * box.halo / box.side : 1;
  double made = links * ceil((double)box.cells / ranks) / box.cells;
  if (links > ldexp(1, NUMBER_BITS))
    nacre_case_refuse(c, "initial.cells",
                      "makes about %.2g links, over the limit of 2^%d: lower it", links,
                      NUMBER_BITS);
  if (fmax(held, made) > MOST_LINKS_PER_RANK)
    nacre_case_refuse(c, "initial.cells",
                      "puts about %.2g links on a rank, over the limit of 2^%d: use more ranks",
                      fmax(held, made), INDEX_BITS);
  nacre_plan_use_ranks(plan, ranks);
  nacre_plan_memory(plan, BYTES_PER_LINK * fmax(held, made / 2));
  nacre_plan_note(plan, "box: %d lattice steps wide, with up to about %.2g links", box.side, links);
  nacre_plan_note(plan, "blocks: %d x %d x %d, regrouped every %d steps", box.parts[0],
                  box.parts[1], box.parts[2], box.lone_steps);
  nacre_plan_series(plan, "long_string_fraction", "share of the length in long strings", "1");
  nacre_plan_series(plan, "loops", "strings that are not long", "1");
  nacre_plan_progress(plan, "reconnections", "reconnections so far", "1");
  nacre_plan_series(plan, "long_string_density", "length of long string in a volume", "1/delta^2");
  nacre_plan_series(plan, "long_strings", "long strings", "1");
  nacre_plan_series(plan, "mean_squared_speed", "mean of v^2 over all the length", "c^2");
  nacre_plan_progress(plan, "length", "invariant length of all strings", "delta");
  nacre_plan_result(plan,
                    "strings_per_face fractal_exponent fractal_exponent_error fit_from fit_to");
}
