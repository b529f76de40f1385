// What a search has solved so far, kept as the run's progress.
//
// A search depends on nothing but the answers to its solves. So after a stop or a kill it starts
// again from the top, on any ranks, and finds the old answers here until it comes to new ground.
#pragma once

#include "nacre/model.h"

// All that tells one solve of a case from another.
typedef struct {
  enum { NEAREST_VALUE, DISC, NEARBY_VALUES, RESPONSE } kind;
  double numbers[10];
} Request;

typedef struct {
  NacreRun *run;
  // The work in hand must end, to save or to stop. Solves then return nonsense at once.
  bool interrupted;

  double *entries; // Each is a request, the length of its answer, and that answer.
  size_t size, saved, cursor;
  bool has_file;
  double began, saved_at, recorded_at, longest_solve; // On the clock.
} Journal;

// Collective.
Journal shell_journal_open(NacreRun *run);
void shell_journal_close(Journal *journal);

// Collective. Calls `work`, which must not communicate, until every rank has got through it without
// an interruption. Returns false if the run is to stop instead.
bool shell_complete(Journal *journal, void (*work)(void *context), void *context);

// Within that work. Copies an earlier answer and returns its length, or else returns -1.
int shell_recall(Journal *journal, Request request, double *answer);

// Keeps an answer, unless it was interrupted.
void shell_record(Journal *journal, Request request, int length, const double *answer);

// For a solve to ask at least every second or so.
bool shell_interrupted(Journal *journal);
