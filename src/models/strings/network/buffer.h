// Work space that is kept between steps, and grows as needed. {0} is empty.
#pragma once

#include "nacre/base.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  void *items; // To be released with free().
  size_t bytes;
} Buffer;

// Loops over a buffer would mostly wait for memory, so they prefetch for the item this far on.
enum { PREFETCH_DISTANCE = 96 };

// With PREFETCH_DISTANCE words to spare. What the buffer held may be lost.
static inline void *reserve(Buffer *buffer, size_t bytes) {
  if (!buffer->items || bytes > buffer->bytes) {
    free(buffer->items);
    buffer->bytes = bytes + bytes / 8;
    buffer->items = nacre_alloc(buffer->bytes + PREFETCH_DISTANCE * sizeof(int64_t), 1);
  }
  return buffer->items;
}

static inline void *cleared(Buffer *buffer, size_t bytes) {
  return memset(reserve(buffer, bytes), 0, bytes);
}
