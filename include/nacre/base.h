// What every layer needs: memory, text, and a way out when one rank cannot go on.
//
// In all of Nacre's headers, a function marked "Collective" must be called by every rank of its
// object's communicator. The others never communicate.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NACRE_PRINTF(position) __attribute__((format(printf, position, (position) + 1)))
#define NACRE_COUNT(array) (sizeof(array) / sizeof *(array))

// Ends every rank with exit status 1 and one message, whether one rank calls it or all do.
// It is for faults that leave no way on. Bad input goes to nacre_case_refuse instead.
_Noreturn void nacre_abort(const char *format, ...) NACRE_PRINTF(1);

// Zeroed memory aligned to 64 bytes, released with free(). Never NULL: a failure aborts.
void *nacre_alloc(size_t count, size_t size) __attribute__((malloc, returns_nonnull));

// A formatted string, released with free().
char *nacre_format(const char *format, ...) NACRE_PRINTF(1);

// Narrows a count for MPI or BLAS, and aborts if it does not fit.
int nacre_int(int64_t value);

static inline int64_t nacre_least(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static inline int64_t nacre_most(int64_t a, int64_t b) {
  return a > b ? a : b;
}

// Where part `part` of `parts` nearly equal parts of `total` items starts.
// It ends where part + 1 starts.
int64_t nacre_split(int64_t total, int parts, int part);
