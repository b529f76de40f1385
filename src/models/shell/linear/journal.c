#include "models/shell/linear/journal.h"

#include "nacre/progress.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { KEY_LENGTH = 1 + sizeof(((Request *)0)->numbers) / sizeof(double) };

// In seconds. Short work is let finish, so that even a job with no time to spare gets further.
static const double GRACE = 1.5;

// A pause makes ranks wait for one another's solves, so it must be rare beside those.
static const double SECONDS_UNSAVED = 5, SOLVES_UNSAVED = 30;

static void append(Journal *journal, size_t count, const double *numbers) {
  for (size_t k = 0; k < count; k++)
    NACRE_APPEND(journal->entries, journal->size) = numbers[k];
}

Journal shell_journal_open(NacreRun *run) {
  Journal journal = {run, .saved_at = nacre_clock()};
  NacreFile *file = nacre_progress_open(run);
  if (!file)
    return journal;
  int64_t shape[NACRE_MAX_DIMENSIONS];
  NACRE_SCOPED double *entries = nacre_file_read_whole(file, "solves");
  if (entries && nacre_file_shape(file, "solves", shape) == 1)
    append(&journal, shape[0], entries);
  journal.saved = journal.size;
  journal.has_file = true;
  nacre_progress_close(run, file);
  return journal;
}

// Every rank gets the others' new entries.
static void save(Journal *journal) {
  NacreRun *run = journal->run;
  const int ranks = nacre_ranks(run->comm),
            own = nacre_int((int64_t)(journal->size - journal->saved));
  NACRE_SCOPED int *counts = nacre_alloc(2 * (size_t)ranks + 1, sizeof *counts);
  int *starts = counts + ranks;
  MPI_Allgather(&own, 1, MPI_INT, counts, 1, MPI_INT, run->comm);
  for (int rank = 0; rank < ranks; rank++)
    starts[rank + 1] = starts[rank] + counts[rank];
  if (!starts[ranks])
    return;
  NACRE_SCOPED double *all = nacre_alloc(starts[ranks], sizeof *all);
  MPI_Allgatherv(own ? journal->entries + journal->saved : NULL, own, MPI_DOUBLE, all, counts,
                 starts, MPI_DOUBLE, run->comm);
  journal->size = journal->saved;
  append(journal, starts[ranks], all);
  journal->saved = journal->size;
  journal->cursor = 0;

  const NacreAxis axis = {"entry", (int64_t)journal->size, NULL, "position", "1"};
  NacreFile *file = nacre_progress_create(run);
  nacre_file_write_whole(file, &(NacreArray){"solves", "requests and answers", "1", 1, {axis}},
                         journal->entries);
  nacre_progress_publish(run, file);
  journal->has_file = true;
  journal->saved_at = nacre_clock();
}

// Another search may follow, and add to the same file.
void shell_journal_close(Journal *journal) {
  if (journal->has_file)
    save(journal);
  free(journal->entries);
}

static bool is_due(const Journal *journal) {
  return nacre_clock() - journal->saved_at >
         fmin(nacre_case_number_or(journal->run->input, "output.checkpoint_every", INFINITY),
              fmax(SECONDS_UNSAVED, SOLVES_UNSAVED * journal->longest_solve));
}

// Asking whether to stop makes the run a stopped one, so work that was only recalled never asks.
bool shell_complete(Journal *journal, void (*work)(void *context), void *context) {
  NacreRun *run = journal->run;
  while (!nacre_case_refused(run->input)) {
    const size_t before = journal->size;
    journal->interrupted = false;
    journal->began = journal->recorded_at = nacre_clock();
    work(context);
    enum { INTERRUPTED, ADVANCED, DUE };
    int any[] = {journal->interrupted, journal->size > before, is_due(journal)};
    MPI_Allreduce(MPI_IN_PLACE, any, NACRE_COUNT(any), MPI_INT, MPI_MAX, run->comm);
    const bool stopping = (any[INTERRUPTED] || any[ADVANCED]) && nacre_run_stopping(run);
    if (stopping || any[DUE])
      save(journal);
    if (stopping || !any[INTERRUPTED])
      return !stopping;
  }
  return false;
}

static bool is_past_grace(const Journal *journal) {
  return nacre_clock() > journal->began + GRACE;
}

bool shell_interrupted(Journal *journal) {
  if (!journal->interrupted && is_past_grace(journal))
    journal->interrupted = nacre_run_stopping_here(journal->run);
  return journal->interrupted;
}

static bool answers(const double *entry, const Request *request) {
  bool same = entry[0] == request->kind;
  for (int k = 1; k < KEY_LENGTH && same; k++)
    same = entry[k] == request->numbers[k - 1];
  return same;
}

// Requests mostly come in the order that they did before.
int shell_recall(Journal *journal, Request request, double *answer) {
  for (size_t passed = 0; passed < journal->size;) {
    const double *entry = journal->entries + journal->cursor;
    const int length = (int)entry[KEY_LENGTH];
    passed += KEY_LENGTH + 1 + length;
    journal->cursor = (journal->cursor + KEY_LENGTH + 1 + length) % journal->size;
    if (answers(entry, &request)) {
      memcpy(answer, entry + KEY_LENGTH + 1, length * sizeof *answer);
      return length;
    }
  }
  return -1;
}

void shell_record(Journal *journal, Request request, int length, const double *answer) {
  if (journal->interrupted)
    return;
  append(journal, 1, &(double){request.kind});
  append(journal, NACRE_COUNT(request.numbers), request.numbers);
  append(journal, 1, &(double){length});
  append(journal, length, answer);
  const double now = nacre_clock();
  journal->longest_solve = fmax(journal->longest_solve, now - journal->recorded_at);
  journal->recorded_at = now;
  journal->interrupted = is_past_grace(journal) && is_due(journal);
}
