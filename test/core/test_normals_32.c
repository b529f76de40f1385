// The generator again, on vectors of 32 bytes.
#define NACRE_VECTOR_BYTES 32
#define nacre_random_normals normals_of_this_width
#include "core/normals.c" // NOLINT(bugprone-suspicious-include)

#include "normals_cases.h"

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(bits_never_change)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
