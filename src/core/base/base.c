#include "nacre/base.h"

#include "nacre/text.h"

#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

// Ranks that fail together cannot agree on who reports it, so each waits longer than the one before
// and the first abort ends the rest. The delays repeat after 16 ranks, which bounds them.
static void wait_for_turn(int rank) {
  struct timespec delay = {.tv_sec = rank ? 2 * (1 + (rank - 1) % 16) : 0};
  while (nanosleep(&delay, &delay))
    ;
}

void nacre_abort(const char *format, ...) {
  char message[1024]; // Not allocated: memory may be what ran out.
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);

  int started, ended, rank = 0, ranks = 1;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started && !ended) {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  }
  fflush(stdout);
  wait_for_turn(rank);
  if (ranks == 1) {
    fprintf(stderr, "nacre: %s\n", message);
  } else {
    fprintf(stderr, "nacre: rank %d: %s\n", rank, message);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  _Exit(1);
}

void *nacre_alloc(size_t count, size_t size) {
  enum { HUGE_PAGE = 2 << 20 };
  size_t bytes;
  void *memory;
  if (__builtin_mul_overflow(count, size, &bytes) ||
      posix_memalign(&memory, bytes < HUGE_PAGE ? 64 : HUGE_PAGE, bytes ? bytes : 1))
    nacre_abort("out of memory for %.3g bytes: use more nodes or a smaller grid",
                (double)count * (double)size);
#ifdef MADV_HUGEPAGE // Strided passes over large arrays would otherwise wait on the TLB.
  if (bytes >= HUGE_PAGE)
    madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memset(memory, 0, bytes);
}

char *nacre_format(const char *format, ...) {
  return NACRE_FORMAT_ARGUMENTS(format);
}

int nacre_int(int64_t value) {
  if (value < INT_MIN || value > INT_MAX)
    nacre_abort("the count %lld does not fit 32 bits: use more ranks", (long long)value);
  return (int)value;
}

int64_t nacre_split(int64_t total, int parts, int part) {
  int64_t extra = total % parts;
  return total / parts * part + (part < extra ? part : extra);
}
