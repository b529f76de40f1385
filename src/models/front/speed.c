#include "models/front/speed.h"

#include "models/front/mode.h"

#include <math.h>

static const double PROBE = 0.02; // In ln k.
// A grid that moves the speed by so many tolerances may move k too.
static const double DRIFTED = 300;
static const double REFINEMENT = 1.5;
enum { MOST_MOVES = 40, ROWS_PER_RANK = 48, FEWEST_ROWS = 12 };

typedef struct {
  double speed, error, decay, columns;
} Answer;

static bool grid_is_given(const NacreCase *c) {
  return nacre_case_has(c, "grid.points_per_unit");
}

// The coarsest grid above `columns` among those that lead up to a given one. The last of them gives
// its error, and the others find k cheaply.
static double next_grid(const NacreCase *c, const Scales *scales, double columns) {
  double given = (double)nacre_case_integer(c, "grid.points_per_unit"), grid = given;
  for (;;) {
    double lower = 4 * ceil(grid / (4 * REFINEMENT));
    if (lower <= columns || (grid < given && lower < scales->coarse))
      return grid;
    grid = lower;
  }
}

static double first_columns(const NacreCase *c, const Scales *scales) {
  return grid_is_given(c) ? next_grid(c, scales, 0) : scales->coarse;
}

static double last_columns(const NacreCase *c, const Flow *flow, const Scales *scales) {
  if (grid_is_given(c))
    return (double)nacre_case_integer(c, "grid.points_per_unit");
  return 8 * ceil(fmax(6 * scales->coarse, 768 / sqrt(fmax(1, flow->period))) / 8);
}

void front_speed_plan(NacreCase *c, const Flow *flow, const Scales *scales, int ranks,
                      NacrePlan *plan) {
  double first = first_columns(c, scales), last = last_columns(c, flow, scales);
  double costly = grid_is_given(c) ? last / REFINEMENT : first;
  ranks = (int)fmin(ranks, ceil(fmin(front_mode_rows(flow, scales, costly) / ROWS_PER_RANK,
                                     front_mode_rows(flow, scales, first) / FEWEST_ROWS)));
  nacre_plan_use_ranks(plan, ranks);
  nacre_plan_memory(plan, 1.5 * front_mode_bytes(front_mode_rows(flow, scales, last), last, ranks));
  nacre_plan_note(plan, "points per unit: %.0f, refined to at most %.0f", first, last);
  nacre_plan_result(plan, "speed speed_error decay_rate growth_rate points_per_unit");
  if (nacre_case_boolean(c, "speed.gain"))
    nacre_plan_result(plan, "incompressible_speed gain gain_error");
}

// Newton's method on ln k, by parabolas. Returns the least speed, or NAN.
static double minimise(Mode *mode, double *decay) {
  for (int moves = 0; moves < MOST_MOVES; moves++) {
    double speeds[3];
    for (int k = 0; k < 3; k++) {
      double trial = *decay * exp((k - 1) * PROBE);
      speeds[k] = front_mode_growth(mode, trial) / trial;
      if (isnan(speeds[k]))
        return NAN;
    }
    double derivative = (speeds[2] - speeds[0]) / (2 * PROBE);
    double curvature = (speeds[2] - 2 * speeds[1] + speeds[0]) / (PROBE * PROBE);
    double move = -derivative / fmax(curvature, fabs(derivative));
    *decay *= exp(move);
    if (fabs(move) < PROBE)
      return speeds[1] + derivative * move / 2;
  }
  return NAN;
}

// Refines the grid until two in turn agree. Returns the last mode.
static Mode *find_speed(NacreJournal *journal, const Flow *flow, const Scales *scales,
                        Answer *answer) {
  NacreRun *run = journal->run;
  const NacreCase *c = run->input;
  double last = last_columns(c, flow, scales);
  double tolerance = grid_is_given(c) ? 0 : nacre_case_real(c, "speed.tolerance");
  // A coarse grid fails at too large a k in cells, and at too small a one in a shear flow.
  // A shear flow hardly lengthens a tail that is short beside the channel.
  double stirred = 1 / (1 / scales->decay + scales->most_speed / (4 * scales->rate));
  *answer =
      (Answer){NAN, NAN, flow->kind == SHEAR && scales->decay > 2 * M_PI ? scales->decay : stirred};
  Mode *mode = NULL;
  for (double columns = first_columns(c, scales);;
       columns = grid_is_given(c) ? next_grid(c, scales, columns)
                                  : fmin(last, 8 * ceil(REFINEMENT * columns / 8))) {
    Mode *coarser = mode;
    double before = answer->speed;
    MPI_Comm comm = front_flow_is_parallel(flow) ? MPI_COMM_SELF : run->comm; // It has one row.
    mode = front_mode_create(comm, journal, flow, (int64_t)front_mode_rows(flow, scales, columns),
                             (int64_t)columns, coarser);
    front_mode_destroy(coarser);
    answer->speed = isnan(before) ? NAN : front_mode_growth(mode, answer->decay) / answer->decay;
    if (!(fabs(answer->speed - before) <
          DRIFTED * (tolerance > 0 ? fmin(tolerance, 1e-6) : 1e-8) * before))
      answer->speed = minimise(mode, &answer->decay);
    // At third order, the slowest that a kink allows, 0.42 of the change is still to come.
    answer->error = fabs(answer->speed - before) / 2;
    answer->columns = columns;
    if (journal->stopped)
      return mode;
    if (isnan(answer->speed))
      nacre_run_log(run, "%.0f points per unit: too coarse", columns);
    else
      nacre_run_log(run, "%.0f points per unit: speed %.9g", columns, answer->speed);
    if (answer->error < tolerance * answer->speed || columns == last)
      break;
  }
  if (isnan(answer->speed))
    nacre_run_fail(run,
                   "no positive mode was found with %.0f points per unit: give a larger "
                   "grid.points_per_unit",
                   last);
  else if (!grid_is_given(c) && !(answer->error <= tolerance * answer->speed))
    nacre_run_fail(run,
                   "the speed has not settled at %.0f points per unit: raise speed.tolerance, "
                   "or give a larger grid.points_per_unit",
                   last);
  return mode;
}

static void report(NacreRun *run, Mode *mode, Answer answer) {
  nacre_values_set(&run->results, "speed", answer.speed);
  nacre_values_set(&run->results, "speed_error", answer.error);
  nacre_values_set(&run->results, "decay_rate", answer.decay);
  nacre_values_set(&run->results, "growth_rate", answer.speed * answer.decay);
  nacre_values_set(&run->results, "points_per_unit", answer.columns);
  NacreFile *file = nacre_run_create_file(run, "mode.h5");
  front_mode_write(mode, file);
  nacre_run_publish_with_view(run, file);
}

static void report_gain(NacreRun *run, Answer answer, Answer plain) {
  nacre_values_set(&run->results, "incompressible_speed", plain.speed);
  nacre_values_set(&run->results, "gain", 100 * (answer.speed / plain.speed - 1));
  nacre_values_set(&run->results, "gain_error", 100 * (answer.error + plain.error) / plain.speed);
}

// The mode that is written comes last, so that no job finds it complete in the journal.
void front_speed_compute(NacreRun *run) {
  Flow flow = front_flow(run->input), uniform = flow;
  Scales scales = front_scales(&flow);
  NacreJournal journal = nacre_journal_open(run);
  bool gain = nacre_case_boolean(run->input, "speed.gain");
  Answer answer, plain = {NAN};
  uniform.compressibility = 0; // The same mass flux at the mean density, on the same grids.
  if (gain && flow.compressibility != 0)
    front_mode_destroy(find_speed(&journal, &uniform, &scales, &plain));
  Mode *mode = find_speed(&journal, &flow, &scales, &answer);
  if (!journal.stopped && !isnan(answer.speed)) {
    report(run, mode, answer);
    if (gain)
      report_gain(run, answer, flow.compressibility != 0 ? plain : answer);
  }
  front_mode_destroy(mode);
  nacre_journal_close(&journal);
  front_flow_clear(&flow);
}
