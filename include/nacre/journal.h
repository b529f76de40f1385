// Progress for a deterministic search, whose loops need not be written as a state to save. Each
// costly result is recorded in turn. The next job runs the same code from the top, and is given the
// recorded results in place of computing them, until it reaches the place where the last one
// stopped.
//
//   double root = NAN; // What a failure would give.
//   NACRE_JOURNALED(journal, root) root = find_root(...);
//
// Blocks may nest, and a finished block replaces the records of those inside it. A block must
// change nothing but its result, which holds no pointer. After a stop every block is skipped, so
// the search unwinds as if they had failed. All is collective, and every rank gets rank 0's
// results.
#pragma once

#include "nacre/progress.h"

typedef struct {
  NacreRun *run;
  // Optional. Saves more state, for a caller that pauses within a block and reads it from `saved`.
  void (*save)(void *context, NacreFile *file);
  void *context;
  NacreFile *saved; // The earlier job's progress, or NULL.
  bool stopped;
  double first_pause;
  // A record is its length and then its result. An unfinished block has the length 0.
  double *words;
  size_t count, next;
} NacreJournal;

NacreJournal nacre_journal_open(NacreRun *run);
void nacre_journal_close(NacreJournal *journal);

// Saves the journal if that is due or the run must stop. Returns `stopped`. The end of each block
// does this too, unless the journal has a `save`.
bool nacre_journal_pause(NacreJournal *journal);

#define NACRE_JOURNALED(journal, result)                                                           \
  for (int64_t record_ = nacre_journal_begin(journal, &(result), sizeof(result)); record_ >= 0;    \
       nacre_journal_end(journal, record_, &(result), sizeof(result)), record_ = -1)

// For that macro. A NULL journal records nothing. Begin returns -1 if the block is to be skipped.
int64_t nacre_journal_begin(NacreJournal *journal, void *result, size_t bytes);
void nacre_journal_end(NacreJournal *journal, int64_t record, void *result, size_t bytes);
