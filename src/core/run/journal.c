#include "nacre/journal.h"

#include "nacre/team.h"
#include "nacre/text.h"

#include <stdlib.h>
#include <string.h>

// A job does this much new work before it heeds a stop, however long its replay took.
static const double LEAST_SECONDS = 0.2;

NacreJournal nacre_journal_open(NacreRun *run) {
  NacreJournal journal = {run, .saved = nacre_progress_open(run)};
  int64_t shape[NACRE_MAX_DIMENSIONS] = {0};
  if (!journal.saved || nacre_file_shape(journal.saved, "journal", shape) != 1)
    return journal;
  NACRE_SCOPED double *words = nacre_file_read_whole(journal.saved, "journal");
  for (int64_t k = 0; words && k < shape[0]; k++)
    NACRE_APPEND(journal.words, journal.count) = words[k];
  return journal;
}

static void close_saved(NacreJournal *journal) {
  if (journal->saved)
    nacre_progress_close(journal->run, journal->saved);
  journal->saved = NULL;
}

void nacre_journal_close(NacreJournal *journal) {
  close_saved(journal);
  free(journal->words);
}

bool nacre_journal_pause(NacreJournal *journal) {
  NacreRun *run = journal->run;
  if (!journal->first_pause)
    journal->first_pause = nacre_clock();
  if (journal->stopped ||
      nacre_share(run->comm, nacre_clock() < journal->first_pause + LEAST_SECONDS))
    return journal->stopped;
  journal->stopped = nacre_run_stopping(run);
  if (!journal->stopped && !nacre_progress_due(run))
    return false;
  close_saved(journal);
  NacreFile *file = nacre_progress_create(run);
  NacreArray array = {"journal", "results so far", "1", 1, {{"word", (int64_t)journal->count}}};
  nacre_file_write_whole(file, &array, journal->words);
  if (journal->save)
    journal->save(journal->context, file);
  nacre_progress_publish(run, file);
  return journal->stopped;
}

static size_t words_in(size_t bytes) {
  return (bytes + sizeof(double) - 1) / sizeof(double);
}

int64_t nacre_journal_begin(NacreJournal *journal, void *result, size_t bytes) {
  if (!journal || journal->stopped)
    return journal ? -1 : 0;
  size_t record = journal->next++, length = words_in(bytes);
  if (record + length < journal->count && journal->words[record] == (double)length) {
    memcpy(result, journal->words + journal->next, bytes);
    journal->next += length;
    return -1;
  }
  if (record == journal->count || journal->words[record] != 0) {
    journal->count = record;
    NACRE_APPEND(journal->words, journal->count) = 0;
  }
  return (int64_t)record;
}

void nacre_journal_end(NacreJournal *journal, int64_t record, void *result, size_t bytes) {
  if (!journal || journal->stopped)
    return;
  MPI_Bcast(result, (int)bytes, MPI_BYTE, 0, journal->run->comm);
  journal->count = (size_t)record + 1;
  for (size_t k = 0; k < words_in(bytes); k++)
    NACRE_APPEND(journal->words, journal->count) = 0;
  journal->words[record] = (double)words_in(bytes);
  memcpy(journal->words + record + 1, result, bytes);
  journal->next = journal->count;
  if (!journal->save)
    nacre_journal_pause(journal);
}
