// libFuzzer's entry to the tables of wells and outlines. Whatever is accepted must be usable.
#include "models/darcy/input/table.h"
#include "nacre/text.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool is_usable(const Well *w, const Well *before) {
  return isfinite(w->x) && isfinite(w->y) && isfinite(w->value) && isfinite(precision_of(w)) &&
         !(w->error < 0) && w->test >= 0 && w->test <= MOST_TESTS && w->kind >= before->kind;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  int file = memfd_create("wells", 0);
  if (write(file, data, size) < 0)
    abort();
  NACRE_SCOPED char *path = nacre_format("/proc/self/fd/%d", file), *error = NULL;
  Wells wells = (size % 4 ? darcy_table_read_wells : darcy_table_read_points)(path, &error);
  for (size_t w = 0; w < wells.count && !error; w++)
    if (!is_usable(&wells.items[w], &wells.items[w ? w - 1 : 0]))
      abort();
  if (!error && !wells.count)
    abort();
  free(wells.items);
  close(file);
  return 0;
}
