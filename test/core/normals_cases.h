// The bits of nacre_random_normals, which stored results depend on.
#include "check.h"

#include <string.h>

TEST(bits_never_change) {
  enum { COUNT = 1600 };
  float normals[COUNT];
  uint64_t hash = 0;
  for (uint64_t run = 0; run < 1000; run++) {
    nacre_random_normals(1, 2, run, run, COUNT, normals);
    for (int k = 0; k < COUNT; k++) {
      uint32_t bits;
      memcpy(&bits, &normals[k], sizeof bits);
      hash = 31 * hash + bits;
    }
  }
  assert_int_equal(hash, 0x322586f4119b6a92);
}
