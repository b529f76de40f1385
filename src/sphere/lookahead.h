// Memory that the next piece of work will need, fetched a few lines at a time during this one.
// The solver alternates between arithmetic in cache and scattered reads that hardware cannot
// foresee. Without this, it waits on memory for a third of its time.
#pragma once

#include <stddef.h>

typedef struct {
  const char *start, *end;
} NacreSpan;

typedef struct {
  NacreSpan *spans; // With room for all that is added.
  int count, next;
  ptrdiff_t bytes, share;
} NacreLookahead;

static inline void nacre_lookahead_clear(NacreLookahead *ahead) {
  *ahead = (NacreLookahead){ahead->spans};
}

static inline void nacre_lookahead_add(NacreLookahead *ahead, const void *start, size_t bytes) {
  ahead->spans[ahead->count++] = (NacreSpan){start, (const char *)start + bytes};
  ahead->bytes += (ptrdiff_t)bytes;
}

// Divides what was added into shares, one for each of so many pieces of work.
static inline void nacre_lookahead_spread(NacreLookahead *ahead, ptrdiff_t pieces) {
  ahead->share = ahead->bytes / (pieces + 1) + 1;
}

static inline void nacre_span_fetch(NacreSpan span) {
  for (const char *line = span.start; line < span.end; line += 64)
    __builtin_prefetch(line);
}

// Takes the next `bytes`. The last stretch is left to the caller, who can fetch it between
// arithmetic: a burst of fetches would stall. It is NULL when all is taken.
static inline NacreSpan nacre_lookahead_take(NacreLookahead *ahead, ptrdiff_t bytes) {
  for (; ahead->next < ahead->count; ahead->next++) {
    NacreSpan *span = &ahead->spans[ahead->next];
    if (span->end - span->start >= bytes) {
      span->start += bytes;
      return (NacreSpan){span->start - bytes, span->start};
    }
    nacre_span_fetch(*span);
    bytes -= span->end - span->start;
  }
  return (NacreSpan){0};
}
