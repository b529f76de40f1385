#include "models/chimera/verdict.h"

#include "nacre/statistics.h"

#include <stdlib.h>

typedef enum {
  LOCKED,
  UNLOCKED,
  BREATHING,
  TURBULENT,
  SYNCHRONOUS,
  INCOHERENT,
  UNDECIDED,
  VERDICTS
} Verdict;

static const struct {
  const char *name, *meaning;
} verdicts[VERDICTS] = {
    {"locked", "a steady pattern that turns with the force"},
    {"unlocked", "a pattern that turns at its own frequency"},
    {"breathing", "a pattern that swells and shrinks"},
    {"turbulent", "an irregular state with no lasting coherent part"},
    {"synchronous", "all oscillators move as one, and there is no chimera"},
    {"incoherent", "no part of the ring is coherent, and there is no chimera"},
    {"undecided", "the window is too short to tell: raise time.end"},
};

enum { FEWEST_SAMPLES = 100 };
// The periodicity of a regular rhythm, and the least that tells any rhythm from a slow trend.
static const double REGULAR = 0.9, RECURRENT = 0.2;

// What the ring's mean z did over the window.
typedef struct {
  double span;
  double frequency, slip;         // Its phase's slope, and that phase's range against the force's.
  double modulation, periodicity; // Its modulus' deviation, and how well that repeats.
  double beating; // The share of that variance which follows from the lag behind the force.
} Motion;

void chimera_plan_verdict(NacrePlan *plan) {
  nacre_plan_result(
      plan,
      "collective_frequency collective_frequency_error modulation modulation_error periodicity");
  for (int k = 0; k < VERDICTS; k++)
    nacre_plan_result(plan, verdicts[k].name);
}

// The highest autocorrelation after the first negative one, of a signal whose mean is 0.
static double periodicity_of(const double *signal, int count) {
  double best = 0;
  bool dipped = false;
  for (int lag = 1; lag <= count / 2; lag++) {
    double product = 0, early = 0, late = 0;
    for (int i = 0; i + lag < count; i++) {
      product += signal[i] * signal[i + lag];
      early += signal[i] * signal[i];
      late += signal[i + lag] * signal[i + lag];
    }
    dipped |= product < 0;
    if (dipped)
      best = fmax(best, product / sqrt(early * late));
  }
  return best;
}

// The variance of the signal's means over equal ranges of the lag behind the force.
static double variance_by_lag(const History *history, const double *signal, int count,
                              double force_frequency) {
  enum { RANGES = 16 };
  double sums[RANGES] = {0}, counts[RANGES] = {0}, variance = 0;
  for (int age = 0; age < count; age++) {
    const Sample *sample = history_sample(history, age);
    double turns = (sample->phase - force_frequency * sample->time) / (2 * M_PI);
    int range = (int)(RANGES * (turns - floor(turns))) % RANGES;
    sums[range] += signal[age];
    counts[range]++;
  }
  for (int k = 0; k < RANGES; k++)
    variance += sums[k] * sums[k] / fmax(counts[k], 1) / count;
  return variance;
}

static Motion motion_of(const History *history, int count, double force_frequency) {
  double mean_time = 0, mean_order = 0;
  for (int age = 0; age < count; age++) {
    mean_time += history_sample(history, age)->time / count;
    mean_order += history_sample(history, age)->order / count;
  }
  double *signal = nacre_alloc(count, sizeof *signal);
  double variance = 0, moment = 0, inertia = 0, least = INFINITY, most = -INFINITY;
  for (int age = 0; age < count; age++) {
    const Sample *sample = history_sample(history, age);
    signal[age] = sample->order - mean_order;
    variance += signal[age] * signal[age] / count;
    moment += (sample->time - mean_time) * (sample->phase - history_sample(history, 0)->phase);
    inertia += (sample->time - mean_time) * (sample->time - mean_time);
    least = fmin(least, sample->phase - force_frequency * sample->time);
    most = fmax(most, sample->phase - force_frequency * sample->time);
  }
  Motion motion = {history_sample(history, 0)->time - history_sample(history, count - 1)->time,
                   moment / inertia,
                   most - least,
                   sqrt(variance),
                   periodicity_of(signal, count),
                   variance_by_lag(history, signal, count, force_frequency) / variance};
  free(signal);
  return motion;
}

// Collective. Whether all phases now move at one speed.
static bool is_rigid(Ring *ring, double time) {
  double *speeds = nacre_alloc(ring->layout.box.count[0], sizeof *speeds);
  double extremes[2] = {-INFINITY, -INFINITY};
  layout_gather(&ring->layout, ring_frequencies(ring, time), speeds);
  for (int64_t i = 0; i < ring->layout.box.count[0]; i++) {
    extremes[0] = fmax(extremes[0], speeds[i]);
    extremes[1] = fmax(extremes[1], -speeds[i]);
  }
  free(speeds);
  MPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPI_DOUBLE, MPI_MAX, ring->comm);
  return extremes[0] + extremes[1] < 1e-3 * ring->strength;
}

// The most local order that random phases would show.
static double chance_order(const Ring *ring, const Coarse *coarse) {
  double variance = 0;
  for (int k = 0; !ring->is_field && k <= 2 * coarse->reach; k++)
    variance += pow(coarse->weights[k], 2) * coarse->count / (double)ring->layout.points;
  return fmin(fmax(3 * sqrt(variance), 0.05), 0.5);
}

// The order of a steady chimera of N oscillators wavers by up to 0.4/√N, and so does that of a
// field once its drifting part has sheared down to the grid. But a field shows much finer rhythms.
static bool is_steady(const Ring *ring, const Motion *motion) {
  double points = (double)ring->layout.points;
  bool fine = ring->is_field && motion->periodicity > REGULAR;
  return motion->modulation < fmax(1e-3, fine ? 4 / points : 1 / sqrt(points));
}

// Noise lowers the periodicity. Slips near the edge of the tongue come at irregular times too, but
// the coherent part outlasts them.
static bool is_turbulent(const Ring *ring, const Motion *motion, const Averaged *averaged) {
  double noise = 0.16 / (double)ring->layout.points / pow(motion->modulation, 2);
  return motion->periodicity < REGULAR * (1 - noise) && averaged->highest_order < 0.999;
}

// The lag behind the force relaxes at a rate of about ε. A pattern is locked only once it has held
// that lag for so long, and unlocked only once it has slipped by a whole turn: on its way to being
// locked it may slip by less.
static Verdict judge_locking(const Physics *physics, const Motion *motion) {
  double force = physics->force_amplitude;
  if (motion->slip > 2 * M_PI)
    return UNLOCKED;
  bool held =
      motion->slip < M_PI && fabs(motion->frequency - physics->force_frequency) < 0.05 * force;
  return held && force * motion->span > 0.9 ? LOCKED : UNDECIDED;
}

// A very weak force needs a longer window than the samples cover, but the averages cover all of it.
static Verdict judge_weak_locking(const Physics *physics, const Averaged *averaged, double span) {
  double frequency = averaged->coherent_frequency;
  return judge_locking(
      physics, &(Motion){span, frequency, fabs(frequency - physics->force_frequency) * span});
}

// A pattern counts as steady if it has become so by the window's late half, or is ringing down.
static Verdict judge(const Ring *ring, const Motion *whole, const Motion *late,
                     const Averaged *averaged, bool forced, double span) {
  const Physics *physics = &ring->physics;
  bool steady = is_steady(ring, whole);
  bool settles = is_steady(ring, late) ||
                 (late->periodicity > REGULAR && late->modulation < 0.5 * whole->modulation);
  Verdict locking = forced ? judge_locking(physics, whole) : UNLOCKED;
  if (!steady && is_turbulent(ring, whole, averaged)) {
    if (!settles)
      return TURBULENT;
    locking = forced ? judge_locking(physics, late) : UNLOCKED;
  }
  if (locking == UNDECIDED && judge_locking(physics, late) == LOCKED)
    locking = LOCKED;
  if (locking == UNDECIDED && span > 1.5 * whole->span)
    locking = judge_weak_locking(physics, averaged, span);
  // A force that slips past modulates the pattern too, but that is not a rhythm of its own.
  if (!steady && !settles && (!forced || locking == LOCKED || whole->beating < 0.3))
    return whole->periodicity > RECURRENT ? BREATHING : UNDECIDED;
  return locking;
}

static int samples_since(const History *history, double time) {
  int count = 0;
  while (history_sample(history, count) && history_sample(history, count)->time >= time)
    count++;
  return count;
}

const char *chimera_unsettled(const Physics *physics, const History *history, double time) {
  if (physics->force_amplitude == 0)
    return NULL;
  if (time <= physics->force_start)
    return "the force has not come on yet";
  int count = samples_since(history, (physics->force_start + time) / 2);
  if (count == MOST_SAMPLES)
    return NULL; // Longer runs would tell no more.
  Motion motion =
      count < FEWEST_SAMPLES ? (Motion){0} : motion_of(history, count, physics->force_frequency);
  return judge_locking(physics, &motion) == UNDECIDED
             ? "the ring has neither locked to the force nor slipped past it"
             : NULL;
}

// A least-squares slope is a weighted mean of the phase's speed, which suits a phase that wanders.
// It is also a weighted mean of the phase itself, which suits one that the force holds.
static void set_errors(NacreRun *run, const History *history, int count, const Motion *motion,
                       double span, Verdict verdict) {
  enum { BINS = 96 };
  double frequency = verdict == LOCKED ? nacre_case_real(run->input, "physics.force_frequency")
                                       : motion->frequency;
  double terms[BINS] = {0}, squares[BINS] = {0}, mean_phase = 0, mean_order = 0;
  for (int age = 0; age < count; age++) {
    const Sample *sample = history_sample(history, age);
    mean_phase += (sample->phase - frequency * sample->time) / count;
    mean_order += sample->order / count;
  }
  for (int k = 0; k < BINS; k++) {
    int first = k * (count - 1) / BINS, end = (k + 1) * (count - 1) / BINS;
    double place = (k + 0.5) / BINS;
    for (int age = first; age < end; age++) {
      const Sample *sample = history_sample(history, age),
                   *before = history_sample(history, age + 1);
      double lead = sample->phase - frequency * sample->time - mean_phase;
      double gain = sample->phase - before->phase - frequency * (sample->time - before->time);
      terms[k] += verdict == LOCKED ? 12 * (place - 0.5) * lead / (end - first)
                                    : 6 * place * (1 - place) * BINS * gain;
      squares[k] += pow(sample->order - mean_order, 2) / (end - first);
    }
  }
  // The beat with a force cancels in the mean, so only components slower than it may count.
  double beats =
      fabs(frequency - nacre_case_number_or(run->input, "physics.force_frequency", INFINITY)) *
      motion->span / (2 * M_PI);
  int cosines = verdict == LOCKED ? BINS / 2 : (int)fmin(fmax(beats, 4), 0.5 * BINS);
  double error = nacre_error_of_mean(terms, BINS, cosines) / motion->span;
  nacre_values_set(&run->results, "collective_frequency_error", error);
  if (verdict != TURBULENT && verdict != INCOHERENT) // The coherent part follows the mean.
    nacre_values_set(&run->results, "coherent_frequency_error", error * sqrt(motion->span / span));
  nacre_values_set(&run->results, "modulation_error",
                   nacre_error_of_mean(squares, BINS, BINS / 2) / (2 * motion->modulation));
}

static void set_verdict(NacreRun *run, Verdict verdict) {
  for (Verdict k = 0; k < VERDICTS; k++)
    nacre_values_set(&run->results, verdicts[k].name, k == verdict);
}

void chimera_give_verdict(NacreRun *run, Ring *ring, const Coarse *coarse, const History *history,
                          const Averaged *averaged) {
  const Physics *physics = &ring->physics;
  bool forced = physics->force_amplitude > 0 && physics->force_start < run->time;
  double since = fmax(averaged->since, forced ? physics->force_start : 0);
  int count = samples_since(history, since);
  if (count < FEWEST_SAMPLES) {
    set_verdict(run, UNDECIDED);
    nacre_run_log(run, "no verdict: it needs a window of %g in time, after the force has come on",
                  FEWEST_SAMPLES * history_interval(ring));
    return;
  }
  Motion motion = motion_of(history, count, physics->force_frequency);
  Motion late = motion_of(history, count / 2, physics->force_frequency);
  Verdict verdict = judge(ring, &motion, &late, averaged, forced, run->time - since);
  if (is_rigid(ring, run->time))
    verdict = coarse->least_order > 0.9 ? SYNCHRONOUS : INCOHERENT;
  else if (averaged->highest_order < chance_order(ring, coarse))
    verdict = INCOHERENT;
  nacre_values_set(&run->results, "collective_frequency", motion.frequency);
  nacre_values_set(&run->results, "modulation", motion.modulation);
  nacre_values_set(&run->results, "periodicity", motion.periodicity);
  if (nacre_values_get(&run->results, "settled") == 1)
    set_errors(run, history, count, &motion, run->time - since, verdict);
  set_verdict(run, verdict);
  nacre_run_log(run, "verdict over times %g to %g: %s (%s)",
                history_sample(history, count - 1)->time, run->time, verdicts[verdict].name,
                verdicts[verdict].meaning);
}
