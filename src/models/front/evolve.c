#include "models/front/evolve.h"

#include "models/front/fields.h"
#include "models/front/measures.h"
#include "models/front/passages.h"
#include "models/front/start.h"

#include <math.h>
#include <stdlib.h>

// A stable step carries the front under two rows, so it cannot cross MARGIN between measurements.
enum { MEASURE_EVERY = 10 };
static const double SLACK_SHARE = 0.02; // Of the window, so that a long one seldom moves.
static const double MOST_OVERSHOOT = 0.2, MOST_SHORTFALL = 0.01;
// What the default grid and step, and the deepest tail, may add to a speed's relative error.
static const double SCHEME_ERROR = 3e-5;

typedef struct {
  NacreRun *run;
  Flow flow;
  Scales scales;
  Medium medium;
  Stencil *stencil;
  Window window;
  Passages passages;
  double start_depth, start_mass;
  double own_tail_from; // Until this time, a tail from other physics may be what pulls the front.
  Measures measures;
  int64_t measured_step;
  bool blown_up;
  int stencil_stage, window_stage;
} Front;

void *front_create(NacreRun *run) {
  Front *front = nacre_alloc(1, sizeof *front);
  *front = (Front){run, front_flow(run->input), .measured_step = -1};
  front->scales = front_scales(&front->flow);
  front->medium =
      front_medium(&front->flow, nacre_case_integer(run->input, "grid.points_per_period"),
                   nacre_case_integer(run->input, "grid.points_per_unit"));
  front->stencil = front_stencil_create(&front->flow, &front->medium);
  front->stencil_stage = nacre_timers_stage(run->timers, "stencil");
  front->window_stage = nacre_timers_stage(run->timers, "window");
  return front;
}

void front_destroy(void *self) {
  Front *front = self;
  if (front->window.lattice)
    front_window_clear(&front->window);
  front_passages_clear(&front->passages);
  front_stencil_destroy(front->stencil);
  front_medium_clear(&front->medium);
  front_flow_clear(&front->flow);
  free(front);
}

static const Measures *measure(Front *front, int64_t step, double time) {
  if (front->measured_step != step)
    front->measures = front_measure(&front->window, &front->flow, &front->medium,
                                    front_depth(&front->scales, front->start_depth, time));
  front->measured_step = step;
  return &front->measures;
}

// The rows of a window with room around the rows `first` up to `end`. Its rear needs no slack,
// unless a second front runs that way.
static void frame(const Front *front, bool two_fronts, int64_t *first, int64_t *end) {
  int64_t slack = SLACK + (int64_t)(SLACK_SHARE * (double)(*end - *first));
  *first -= MARGIN + (two_fronts ? slack : SLACK);
  *end += MARGIN + slack;
  *end = nacre_most(*end, *first + fewest_rows(front->medium.columns));
}

static void open_window(Front *front, double left, double right, double behind) {
  int64_t first = (int64_t)floor(left / front->medium.dx),
          end = (int64_t)ceil(right / front->medium.dx);
  frame(front, !behind, &first, &end);
  front->window = front_window(front->run->comm, first, end, front->medium.columns, behind);
}

static void begin_afresh(Front *front) {
  Start start = front_start(front->run->input);
  front->start_depth = front_start_depth(&front->scales, start.width);
  double reach = front_start_reach(start, front->start_depth);
  double rear =
      start.length > 0 ? reach : front_start_reach(start, front_start_depth(&front->scales, 0));
  open_window(front, -rear, reach, start.length == 0);
  front_start_fill(start, false, &front->medium, &front->window);
}

static double mean_rate(const Front *front) {
  return front->flow.damkohler * front->medium.mean_density;
}

static void begin_from(Front *front, NacreFile *from, const NacreCase *from_case) {
  int64_t shape[NACRE_MAX_DIMENSIONS] = {0};
  nacre_file_shape(from, "theta", shape);
  double dx = nacre_file_number(from, "dx"), first = nacre_file_number(from, "first_row");
  front->start_depth = front_depth(&front->scales, nacre_file_number(from, "start_depth"),
                                   nacre_file_number(from, "time"));
  if (nacre_case_real(from_case, "physics.damkohler") < front->flow.damkohler ||
      nacre_case_real(from_case, "physics.peclet") < front->flow.peclet)
    front->own_tail_from = front->start_depth / mean_rate(front);
  open_window(front, first * dx, (first + (double)shape[0]) * dx,
              nacre_file_number(from, "theta_behind"));
  front_start_fill_from(from, &front->medium, &front->window);
}

void front_begin(void *self, NacreFile *from, const NacreCase *from_case) {
  Front *front = self;
  if (from)
    begin_from(front, from, from_case);
  else
    begin_afresh(front);
  const Measures *now = measure(front, 0, 0);
  front->start_mass = now->mass;
  front->passages = front_passages(&front->flow, (TrackPoint){0, now->position, now->velocity});
}

static void write_theta(const Front *front, NacreFile *file) {
  front_write_field(file, "theta", "mass fraction of the products", &front->medium,
                    front->window.lattice, front->window.first, front->window.theta);
}

void front_save(void *self, NacreFile *checkpoint) {
  const Front *front = self;
  write_theta(front, checkpoint);
  nacre_file_set_number(checkpoint, "dx", front->medium.dx);
  nacre_file_set_number(checkpoint, "first_row", (double)front->window.first);
  nacre_file_set_number(checkpoint, "theta_behind", front->window.behind);
  nacre_file_set_number(checkpoint, "start_depth", front->start_depth);
  nacre_file_set_number(checkpoint, "start_mass", front->start_mass);
  nacre_file_set_number(checkpoint, "own_tail_from", front->own_tail_from);
  nacre_file_set_number(checkpoint, "flow_checksum", front_flow_checksum(&front->flow));
  front_passages_save(&front->passages, checkpoint);
}

void front_load(void *self, NacreFile *checkpoint) {
  Front *front = self;
  if (nacre_file_number(checkpoint, "flow_checksum") != front_flow_checksum(&front->flow))
    nacre_case_refuse(front->run->input, "physics.flow_file",
                      "has changed since this run began: put it back, or give -o a new folder");
  NacreArray array = {"theta", .dimensions = 2};
  int64_t shape[NACRE_MAX_DIMENSIONS] = {0};
  nacre_file_shape(checkpoint, array.name, shape);
  int64_t first = (int64_t)nacre_file_number(checkpoint, "first_row");
  front->window = front_window(front->run->comm, first, first + shape[0], front->medium.columns,
                               nacre_file_number(checkpoint, "theta_behind"));
  nacre_lattice_read(front->window.lattice, checkpoint, &array, front->window.theta);
  front->start_depth = nacre_file_number(checkpoint, "start_depth");
  front->start_mass = nacre_file_number(checkpoint, "start_mass");
  front->own_tail_from = fmax(0, nacre_file_number(checkpoint, "own_tail_from"));
  front->passages = front_passages_load(checkpoint);
}

double front_step_limit(void *self) {
  const Front *front = self;
  return front->blown_up ? NAN : front_stencil_limit(front->stencil);
}

static bool is_sound(const Measures *now) {
  return now->overshoot < MOST_OVERSHOOT && isfinite(now->mass);
}

// Moves the window when the tail nears either end, or the burnt rear has grown long.
static void follow(Front *front, const Measures *now) {
  Window *window = &front->window;
  int64_t first = now->first, end = now->end;
  frame(front, !window->behind, &first, &end);
  bool cramped = now->first - window->first < MARGIN || window->end - now->end < MARGIN;
  if (!cramped && window->end - window->first < (end - first) * 9 / 8)
    return;
  front_window_move(window, first, end);
  front->measured_step = -1;
}

// Time 0 shows the plain start, and the steps go on from the more accurate one.
static void sharpen(Front *front) {
  front_start_fill(front_start(front->run->input), true, &front->medium, &front->window);
  front->measured_step = -1;
  front->start_mass = measure(front, 0, 0)->mass;
}

void front_step(void *self, double time, double dt) {
  Front *front = self;
  NacreRun *run = front->run;
  if (run->step == 0 && !nacre_case_has(run->input, "initial.from"))
    sharpen(front);
  nacre_timers_begin(run->timers, front->stencil_stage);
  front_window_step(&front->window, front->stencil, dt);
  nacre_timers_end(run->timers, front->stencil_stage);
  // A pulsing front is watched at every step about a mark, to time its passage well.
  bool near = !front_flow_is_parallel(&front->flow) &&
              front_passage_is_near(&front->passages, time + 2 * dt);
  if ((run->step + 1) % MEASURE_EVERY && !near)
    return;
  nacre_timers_begin(run->timers, front->window_stage);
  const Measures *now = measure(front, run->step + 1, time + dt);
  front->blown_up = !is_sound(now);
  if (!front->blown_up) {
    front_passages_follow(&front->passages, (TrackPoint){time + dt, now->position, now->velocity});
    follow(front, now);
  }
  nacre_timers_end(run->timers, front->window_stage);
}

void front_diagnose(void *self, NacreValues *values, double *const *fields) {
  (void)fields;
  Front *front = self;
  const Measures *now = measure(front, front->run->step, front->run->time);
  nacre_values_set(values, "burning_rate", is_sound(now) ? now->burning_rate : NAN);
  nacre_values_set(values, "burnt_mass", now->mass - front->start_mass);
  nacre_values_set(values, "front_thickness", now->thickness);
  nacre_values_set(values, "front_extent", now->extent);
  nacre_values_set(values, "position", now->position);
  nacre_values_set(values, "window_length",
                   (double)(front->window.end - front->window.first) * front->medium.dx);
  nacre_values_set(values, "overshoot", now->overshoot);
}

void front_snapshot(void *self, NacreFile *file) {
  write_theta(self, file);
  front_write_flow(file, &((Front *)self)->medium);
}

// A grid or a step that is coarser than the default raises the error by the scheme's orders.
static double scheme_error(const Front *front) {
  const Scales *scales = &front->scales;
  double spacing = fmax(scales->needed * fmax(front->medium.dx, front->medium.dy),
                        scales->period_rows / (double)front->medium.rows);
  double dt = nacre_case_number_or(front->run->input, "time.dt_max", INFINITY);
  dt = nacre_case_number_or(front->run->input, "time.dt",
                            fmin(dt, front_stencil_limit(front->stencil)));
  return SCHEME_ERROR * fmax(1, fmax(pow(spacing, 8), pow(dt / front_accurate_step(scales), 4)));
}

static Asymptote asymptote_of(const Front *front) {
  Asymptote asymptote = front_asymptote(&front->passages, mean_rate(front), front->own_tail_from);
  asymptote.error += scheme_error(front) * asymptote.speed;
  return asymptote;
}

// The share by which a mean burning rate may fall short of its limit, or NAN without a speed.
static double shortfall(const Front *front, double burning_rate) {
  Asymptote asymptote = asymptote_of(front);
  double speed = burning_rate / front->medium.mean_density / (front->window.behind ? 1 : 2);
  return (fabs(asymptote.speed - speed) + asymptote.error) / asymptote.speed;
}

// An approach as 1/t soon looks level, while most of the way may be still to come.
const char *front_unsettled(void *self, const NacreValues *series, bool vanished) {
  (void)vanished;
  return shortfall(self, nacre_values_get(series, "burning_rate")) < MOST_SHORTFALL
             ? NULL
             : "the burning rate is not yet within 1% of its limit";
}

// The series approach their limits together, so the errors of all take in that shortfall.
static void widen_errors(Front *front) {
  NacreValues *results = &front->run->results;
  if (nacre_values_get(results, "settled") != 1)
    return;
  double share = shortfall(front, nacre_values_get(results, "burning_rate_mean"));
  const char *names[][2] = {{"burning_rate_mean", "burning_rate_error"},
                            {"front_thickness_mean", "front_thickness_error"},
                            {"front_extent_mean", "front_extent_error"}};
  for (size_t k = 0; k < NACRE_COUNT(names); k++)
    nacre_values_set(results, names[k][1],
                     hypot(nacre_values_get(results, names[k][1]),
                           share * nacre_values_get(results, names[k][0])));
  nacre_run_log(front->run,
                "the means may be %.2g%% from their limits, which is added to their errors",
                100 * share);
}

void front_finish(void *self, const double *const *means, NacreFile *file) {
  (void)means, (void)file;
  Front *front = self;
  Asymptote asymptote = asymptote_of(front);
  nacre_values_set(&front->run->results, "speed", asymptote.speed);
  nacre_values_set(&front->run->results, "speed_error", asymptote.error);
  widen_errors(front);
  if (isnan(asymptote.speed))
    nacre_run_log(front->run, "the run is too short to give an asymptotic speed: raise time.end, "
                              "or use task speed");
}

const char *front_blow_up_cause(void *self) {
  (void)self;
  return "the grid is too coarse for the front: raise grid.points_per_unit";
}
