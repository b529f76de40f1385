// libFuzzer's entry to formulas and gridded tables. Whatever is refused must come with a message,
// and a formula's must have a position.
#include "nacre/formula.h"
#include "nacre/gridded.h"
#include "nacre/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_formula(const char *text) {
  NACRE_SCOPED char *error = NULL;
  NacreFormula *formula = nacre_formula_create(text, "r theta", &error);
  if (formula)
    nacre_formula_value(formula, (double[]){1, 2});
  else if (!nacre_starts_with(error, "at character"))
    nacre_abort("%s: %s", text, error);
  nacre_formula_destroy(formula);
}

static void check_table(const char *text, size_t size) {
  int file = memfd_create("table", 0);
  if (write(file, text, size) < 0)
    abort();
  NACRE_SCOPED char *path = nacre_format("/proc/self/fd/%d", file), *error = NULL;
  NacreGriddedRequest request = {"k", 2, {"latitude", "longitude"}, .with_gaps = size % 2};
  NacreGridded table = nacre_gridded_read(path, &request, &error);
  if (!table.values == !error)
    abort();
  nacre_gridded_clear(&table);
  close(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  NACRE_SCOPED char *text = memcpy(nacre_alloc(size + 1, 1), data, size);
  check_formula(text);
  if (!nacre_starts_with(text, "CDF") && !memmem(text, size, "HDF", 3)) // Not tests of Nacre.
    check_table(text, size);
  return 0;
}
