// What a run remembers, on every rank, in bounded memory: a space-time picture of all of it, and a
// finer record of its latest stretch. Neither depends on the end or on the output keys.
#pragma once

#include "models/chimera/coarse.h"

// The mean of the ring, taken about once in the time that the fastest phase turns by a radian.
typedef struct {
  double time;
  double order, phase; // Of the ring's mean z. The phase is not wrapped.
} Sample;

enum { MOST_SAMPLES = 8192 };

typedef struct {
  int64_t sample_count; // Ever taken. Sample n is kept at n modulo MOST_SAMPLES.
  Sample *samples;
  int points, frame_count, most_frames;
  int64_t stride; // Samples to a frame.
  double *times, *phases, *orders;
} History;

double history_bytes(const NacreCase *c);
void history_create(History *history, const NacreCase *c);
void history_destroy(History *history);

// The time between samples.
double history_interval(const Ring *ring);

// Collective. Takes a sample and perhaps a frame, if one is due.
void history_update(History *history, Coarse *coarse, const Ring *ring, double time);

// The sample `age` before the latest, or NULL if that is not kept.
const Sample *history_sample(const History *history, int64_t age);

// The argument of the ring's present mean, without jumps.
double history_unwrap(const History *history, double complex mean);

// Collective. The frames alone, or all that resuming needs.
void history_write(const History *history, const Coarse *coarse, NacreFile *file,
                   const char *group);
void history_save(const History *history, const Coarse *coarse, NacreFile *checkpoint);
void history_load(History *history, NacreFile *checkpoint);
