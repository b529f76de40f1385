#include "nacre/random.h"

#include "core/base/philox.h"

#include <math.h>

// The middles of 2^52 equal cells are exact doubles, and exclude both 0 and 1.
static double open_unit(uint64_t bits) {
  return ((double)(bits >> 12) + 0.5) * 0x1p-52;
}

double nacre_random_uniform(uint64_t seed, uint64_t stream, uint64_t site, uint64_t step) {
  return open_unit(nacre_philox(seed, stream, (NacreWords){{site, step}}).v[0]);
}

// Box and Muller's transform.
double nacre_random_normal(uint64_t seed, uint64_t stream, uint64_t site, uint64_t step) {
  NacreWords bits = nacre_philox(seed, stream, (NacreWords){{site, step}});
  return sqrt(-2 * log(open_unit(bits.v[0]))) * cos(2 * M_PI * open_unit(bits.v[1]));
}
