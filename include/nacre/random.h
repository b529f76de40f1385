// Counter-based random numbers (Philox). A draw is a pure function of its arguments,
// so it depends neither on the rank that makes it nor on earlier draws.
//
// `site` is any global index, and `stream` tells apart the uses that one model has at a site.
// A uniform and a normal draw with the same arguments are not independent.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Uniform on the open interval (0, 1).
double nacre_random_uniform(uint64_t seed, uint64_t stream, uint64_t site, uint64_t step);

// Normal with mean 0 and variance 1.
double nacre_random_normal(uint64_t seed, uint64_t stream, uint64_t site, uint64_t step);

// Fills `normals` for the `count` sites from `first` on, far faster than the above and with other
// values. A site's value does not depend on the run that it is part of, and has the same bits on
// every processor and compiler. In units of `deviation`, the values are good to 4e-6, and reach to
// 6.66, beyond which a normal falls once in 4e10 draws. Runs are fastest if they are long, and
// start and end at multiples of NACRE_NORMALS_GROUP.
void nacre_random_normals(uint64_t seed, uint64_t stream, uint64_t first, uint64_t step,
                          size_t count, float deviation, float *normals);
enum { NACRE_NORMALS_GROUP = 32 };
