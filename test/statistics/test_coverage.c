// Calibration of the verdict and the errors, on signals whose true mean is 1. With an argument,
// that many trials of each are run and tabulated, as for doc/averages.md.
#include "check.h"

#include "core/statistics/error.h"
#include "core/statistics/verdict.h"
#include "nacre/text.h"

enum { SAMPLES_PER_TIME = 4, MEMORIES = 12 };

// Time is in correlation times of the noise.
typedef enum { RED, WHITE, TWO_TIMES, OSCILLATING, SMOOTH, WAVES, BURSTS, LONG_MEMORY } Noise;

typedef struct {
  const char *name;
  Noise noise;
  double duration; // 0: until the mean is known to 2%.
  double transient,
      relaxation; // Its first size, in standard deviations of the noise, and its time.
} Signal;

static const double DEVIATION = 0.15;

typedef struct {
  Noise noise;
  uint64_t seed, draws;
  double x[MEMORIES];
} Source;

static double normal(Source *s) {
  return nacre_random_normal(s->seed, s->noise, 0, s->draws++);
}

// A step of an Ornstein-Uhlenbeck process of unit variance.
static double relax(Source *s, int k, double time) {
  double memory = exp(-1 / (SAMPLES_PER_TIME * time));
  return s->x[k] = memory * s->x[k] + sqrt(1 - memory * memory) * normal(s);
}

// That process after three more filters of the same time, about of unit variance again.
static double smooth(Source *s, int k, double time) {
  double memory = exp(-1 / (SAMPLES_PER_TIME * time));
  relax(s, k, time);
  for (int j = k + 1; j <= k + 3; j++)
    s->x[j] += (1 - memory) * (s->x[j - 1] - s->x[j]);
  return 1.8 * s->x[k + 3];
}

// The next sample of a noise of zero mean and unit variance.
static double draw(Source *s, double time) {
  double sum = 0, variance = 0;
  switch (s->noise) {
  case RED:
    return relax(s, 0, 1);
  case WHITE:
    return normal(s);
  case TWO_TIMES:
    return sqrt(0.9) * relax(s, 0, 0.3) + sqrt(0.1) * relax(s, 1, 10);
  case OSCILLATING:
    return sqrt(0.7) * (relax(s, 0, 3) * cos(1.5 * time) + relax(s, 1, 3) * sin(1.5 * time)) +
           sqrt(0.3) * relax(s, 2, 1);
  case SMOOTH:
    return smooth(s, 0, 1);
  case WAVES:
    sum = smooth(s, 0, 4) * cos(0.7 * time);
    sum += smooth(s, 4, 4) * sin(0.7 * time);
    return sqrt(0.8) * sum + sqrt(0.2) * smooth(s, 8, 1);
  case BURSTS: // Log-normal, with a skewness of 6.
    return (exp(relax(s, 0, 1) - 0.5) - 1) / sqrt(M_E - 1);
  default: // Memories of all lengths, which make a Hurst exponent of 0.7.
    for (int k = 0; k < MEMORIES; k++) {
      sum += pow(3, -0.3 * k) * relax(s, k, 0.3 * pow(3, k));
      variance += pow(3, -0.6 * k);
    }
    return sum / sqrt(variance);
  }
}

typedef struct {
  double settled, covered; // Shares of the trials, and of those that settled.
  double ratio, duration;  // Of the mean stated error to the true one; and the mean.
} Outcome;

typedef struct {
  double mean, error; // NAN unless settled.
} Estimate;

static Estimate estimate(const NacreHistory *history) {
  NacreVerdict verdict = nacre_verdict_find(history, 0, NULL, 0);
  free(verdict.reason);
  return verdict.settled ? (Estimate){nacre_window_mean(history, 0, verdict.edge),
                                      nacre_verdict_error(history, &verdict, 0)}
                         : (Estimate){NAN, NAN};
}

static bool is_within(const NacreHistory *history, double accuracy) {
  Estimate e = estimate(history);
  return NACRE_95 * e.error <= accuracy * e.mean;
}

static bool is_finished(const Signal *signal, const NacreHistory *history, int64_t step) {
  if (signal->duration > 0)
    return nacre_history_end(history) >= signal->duration;
  NacreHistory earlier = nacre_verdict_earlier(history);
  return nacre_step_is_checked(step) && is_within(history, 0.02) && is_within(&earlier, 0.02);
}

static void simulate(const Signal *signal, int trial, NacreHistory *history) {
  Source source = {signal->noise,
                   trial + 10000 * (uint64_t)(signal->duration + signal->relaxation)};
  for (int k = 0; k < MEMORIES; k++)
    source.x[k] = normal(&source);
  nacre_history_restart(history, (NacreMoment){0});
  double before = 1 + DEVIATION * (draw(&source, 0) + signal->transient);
  for (int64_t step = 0; !is_finished(signal, history, step);) {
    step += 10;
    double time = (double)step / 10 / SAMPLES_PER_TIME;
    double transient =
        signal->relaxation > 0 ? signal->transient * exp(-time / signal->relaxation) : 0;
    double now = 1 + DEVIATION * (draw(&source, time) + transient);
    nacre_history_add(history, (NacreMoment){time, (double)step}, &(double){(before + now) / 2});
    before = now;
  }
}

static Outcome study(const Signal *signal, int trials) {
  NacrePlan plan = {
      .targets = "", .column_count = 1, .columns = &(NacreColumn){"x", .averaged = true}};
  NacreHistory history = nacre_history_create(&plan);
  double settled = 0, covered = 0, stated = 0, actual = 0, duration = 0;
  for (int trial = 0; trial < trials; trial++) {
    simulate(signal, trial, &history);
    duration += nacre_history_end(&history) / trials;
    Estimate e = estimate(&history);
    if (isnan(e.error))
      continue;
    settled++;
    covered += fabs(e.mean - 1) <= NACRE_95 * e.error;
    stated += e.error;
    actual += pow(e.mean - 1, 2);
  }
  nacre_history_destroy(&history);
  return (Outcome){settled / trials, covered / settled, stated / sqrt(actual * settled), duration};
}

static const Signal settling[] = {
    {"white", WHITE, 100},
    {"red, 30 times", RED, 30},
    {"red, 60 times", RED, 60},
    {"red, 200 times", RED, 200},
    {"red, 2000 times", RED, 2000},
    {"two times", TWO_TIMES, 300},
    {"oscillating", OSCILLATING, 200},
    {"smooth", SMOOTH, 100},
    {"smooth", SMOOTH, 600},
    {"smooth waves", WAVES, 100},
    {"smooth waves", WAVES, 400},
    {"bursts", BURSTS, 100},
    {"bursts", BURSTS, 500},
    {"long memory", LONG_MEMORY, 500},
    {"fast transient", RED, 200, 30, 3},
    {"slow transient", RED, 400, 10, 40},
    {"weak transient", RED, 400, 2, 60},
    {"red, to 2%", RED, 0},
    {"oscillating, to 2%", OSCILLATING, 0},
    {"two times, to 2%", TWO_TIMES, 0},
    {"smooth waves, to 2%", WAVES, 0},
    {"bursts, to 2%", BURSTS, 0},
    {"slow transient, to 2%", RED, 0, -5, 100},
    {"slower transient, to 2%", RED, 0, -5, 400},
};

static const Signal cut_short[] = {
    {"cut at 0.3", RED, 100, 20, 300},       {"cut at 1", RED, 100, 10, 100},
    {"cut at 1, weak", RED, 400, 3, 400},    {"cut at 1, short", RED, 20, 10, 20},
    {"cut at 2", RED, 100, 10, 50},          {"cut at 3", RED, 150, 20, 50},
    {"cut at 1, white", WHITE, 100, 3, 100}, {"cut at 1, smooth", SMOOTH, 200, 10, 200},
    {"cut at 1, waves", WAVES, 100, 5, 100}, {"cut at 1, bursts", BURSTS, 100, 10, 100},
};

// Few enough trials to be quick, so the bounds allow for three of their standard deviations.
TEST(intervals_cover_the_truth) {
  for (size_t k = 0; k < NACRE_COUNT(settling); k++) {
    if (!settling[k].duration)
      continue;
    Outcome o = study(&settling[k], 100);
    if (!(o.settled > 0.6 && o.covered > 0.81 && o.ratio > 0.7 && o.ratio < 2.5))
      fail_msg("%s: %g settled, %g covered, ratio %g", settling[k].name, o.settled, o.covered,
               o.ratio);
  }
}

TEST(transients_are_not_called_settled) {
  for (size_t k = 0; k < NACRE_COUNT(cut_short); k++)
    assert_true(study(&cut_short[k], 100).settled <= 0.05);
}

static void tabulate(const Signal *signals, size_t count, int trials) {
  for (size_t k = 0; k < count; k++) {
    Outcome o = study(&signals[k], trials);
    printf("%-26s time %6.0f  settled %5.1f%%  covered %5.1f%%  stated/true error %.2f\n",
           signals[k].name, o.duration, 100 * o.settled, 100 * o.covered, o.ratio);
  }
}

int main(int argc, char **argv) {
  if (argc > 1) {
    tabulate(settling, NACRE_COUNT(settling), (int)strtol(argv[1], NULL, 10));
    tabulate(cut_short, NACRE_COUNT(cut_short), (int)strtol(argv[1], NULL, 10));
    return 0;
  }
  const struct CMUnitTest tests[] = {cmocka_unit_test(intervals_cover_the_truth),
                                     cmocka_unit_test(transients_are_not_called_settled)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
