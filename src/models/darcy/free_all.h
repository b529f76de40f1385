#pragma once

#include "nacre/base.h"

#include <stdlib.h>

// Frees each pointer. All are read first, so one may hold the others.
#define FREE_ALL(...) free_each((void *[]){__VA_ARGS__}, NACRE_COUNT(((void *[]){__VA_ARGS__})))

static inline void free_each(void *const *pointers, size_t count) {
  for (size_t k = 0; k < count; k++)
    free(pointers[k]);
}
