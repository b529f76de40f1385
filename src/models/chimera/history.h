// What a run remembers, on every rank, in bounded memory: a space-time picture of all of it, and a
// finer record of its latest stretch. Neither depends on the end or on the output keys.
#pragma once

#include "models/chimera/survey.h"

// Taken about once in the time that the fastest phase turns by a radian.
typedef struct {
  double time;
  double order, phase; // Of the ring's mean z. The phase is not wrapped.
} Pulse;

enum { MOST_PULSES = 8192 };

typedef struct {
  int64_t pulse_count; // Ever taken. Pulse n is kept at n modulo MOST_PULSES.
  Pulse *pulses;
  int points, frame_count, most_frames;
  int64_t stride; // Pulses to a frame.
  double *times, *phases, *orders;
} History;

double history_bytes(const NacreCase *c);
void history_create(History *history, const NacreCase *c);
void history_destroy(History *history);

// The time between pulses.
double history_interval(const Ring *ring);

// Collective. Takes a pulse and perhaps a frame, if one is due.
void history_update(History *history, Survey *survey, const Ring *ring, double time);

// The pulse `age` before the latest, or NULL if that is not kept.
const Pulse *history_pulse(const History *history, int64_t age);

// The argument of the ring's present mean, without jumps.
double history_unwrap(const History *history, double complex mean);

// Collective. The frames alone, or all that resuming needs.
void history_write(const History *history, const Survey *survey, NacreFile *file,
                   const char *group);
void history_save(const History *history, const Survey *survey, NacreFile *checkpoint);
void history_load(History *history, NacreFile *checkpoint);
