#include "models/chimera/history.h"

#include "models/chimera/output.h"

#include <stdlib.h>
#include <string.h>

enum { SAMPLE_NUMBERS = sizeof(Sample) / sizeof(double) };

double history_bytes(const NacreCase *c) {
  return 24.0 * (double)nacre_case_integer(c, "history.points") *
         (double)nacre_case_integer(c, "history.frames");
}

void history_create(History *history, const NacreCase *c) {
  size_t points = nacre_case_integer(c, "history.points");
  size_t frames = nacre_case_integer(c, "history.frames");
  *history = (History){.samples = nacre_alloc(MOST_SAMPLES, sizeof(Sample)),
                       .points = (int)points,
                       .most_frames = (int)frames,
                       .stride = 1,
                       .times = nacre_alloc(frames, sizeof(double)),
                       .phases = nacre_alloc(frames * points, sizeof(double)),
                       .orders = nacre_alloc(frames * points, sizeof(double))};
}

void history_destroy(History *history) {
  free(history->samples);
  free(history->times);
  free(history->phases);
  free(history->orders);
}

const Sample *history_sample(const History *history, int64_t age) {
  if (age >= history->sample_count || age >= MOST_SAMPLES)
    return NULL;
  return &history->samples[(history->sample_count - 1 - age) % MOST_SAMPLES];
}

double history_unwrap(const History *history, double complex mean) {
  double before = history->sample_count ? history_sample(history, 0)->phase : 0;
  return before + remainder(carg(mean) - before, 2 * M_PI);
}

static void drop_every_other_frame(History *history) {
  size_t points = history->points, bytes = points * sizeof(double);
  history->frame_count = (history->frame_count + 1) / 2;
  history->stride *= 2;
  for (size_t k = 1; k < (size_t)history->frame_count; k++) {
    history->times[k] = history->times[2 * k];
    memcpy(history->phases + k * points, history->phases + 2 * k * points, bytes);
    memcpy(history->orders + k * points, history->orders + 2 * k * points, bytes);
  }
}

static void add_frame(History *history, Coarse *coarse, const Ring *ring, double time) {
  size_t first = (size_t)history->frame_count * history->points;
  coarse_smooth(coarse);
  coarse_pick_phases(coarse, ring);
  history->times[history->frame_count++] = time;
  for (int k = 0; k < history->points; k++) {
    double phase = coarse->phases[k] - ring->physics.force_frequency * time;
    history->phases[first + k] = phase - 2 * M_PI * rint(phase / (2 * M_PI));
    history->orders[first + k] = coarse->orders[k];
  }
}

// A power of two, so that round steps give evenly spaced samples.
double history_interval(const Ring *ring) {
  return exp2(-round(log2(ring_fastest_rate(ring))));
}

void history_update(History *history, Coarse *coarse, const Ring *ring, double time) {
  if (time < ((double)history->sample_count - 1e-6) * history_interval(ring))
    return;
  coarse_measure(coarse, ring);
  if (history->sample_count == history->most_frames * history->stride)
    drop_every_other_frame(history);
  if (history->sample_count % history->stride == 0)
    add_frame(history, coarse, ring, time);
  Sample sample = {time, cabs(coarse->mean), history_unwrap(history, coarse->mean)};
  history->samples[history->sample_count++ % MOST_SAMPLES] = sample;
}

void history_write(const History *history, const Coarse *coarse, NacreFile *file,
                   const char *group) {
  static const Quantity quantities[] = {
      {"phase", "phase at one point, less that of the force", "rad"},
      {"local_order", "modulus of the local order parameter Z", "1"}};
  const double *values[] = {history->phases, history->orders};
  for (size_t k = 0; k < NACRE_COUNT(quantities); k++) {
    char *name = nacre_format("%s%s", group, quantities[k].name);
    NacreArray array = {name,
                        quantities[k].long_name,
                        quantities[k].units,
                        2,
                        {{"time", history->frame_count, history->times, "time", "1"},
                         chimera_position_axis(coarse->count, coarse->x)}};
    nacre_file_write_whole(file, &array, values[k]);
    free(name);
  }
}

static int64_t samples_kept(const History *history) {
  return nacre_least(history->sample_count, MOST_SAMPLES);
}

void history_save(const History *history, const Coarse *coarse, NacreFile *checkpoint) {
  history_write(history, coarse, checkpoint, "history/");
  NacreArray samples = {"history/pulses",
                        "time, and modulus and argument of the mean z",
                        "1",
                        2,
                        {{"slot", samples_kept(history)}, {"quantity", SAMPLE_NUMBERS}}};
  nacre_file_write_whole(checkpoint, &samples, (const double *)history->samples);
  nacre_file_set_number(checkpoint, "pulse_count", (double)history->sample_count);
  nacre_file_set_number(checkpoint, "pulses_per_frame", (double)history->stride);
}

static void read_rows(NacreFile *file, const char *name, int64_t rows, int columns, void *values) {
  NacreArray array = {name, .dimensions = columns ? 2 : 1, .box_count = 1,
                      &(NacreBox){{0}, {rows, columns}}};
  nacre_file_read(file, &array, values);
}

void history_load(History *history, NacreFile *checkpoint) {
  history->sample_count = (int64_t)nacre_file_number(checkpoint, "pulse_count");
  history->stride = (int64_t)nacre_file_number(checkpoint, "pulses_per_frame");
  int frames = history->frame_count = (int)((history->sample_count - 1) / history->stride + 1);
  read_rows(checkpoint, "history/pulses", samples_kept(history), SAMPLE_NUMBERS, history->samples);
  read_rows(checkpoint, "history/time", frames, 0, history->times);
  read_rows(checkpoint, "history/phase", frames, history->points, history->phases);
  read_rows(checkpoint, "history/local_order", frames, history->points, history->orders);
}
