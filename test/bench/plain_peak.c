// Prints the flop/s of one core on multiply-adds that need no memory: its arithmetic limit.
#include "simd/vector.h"

#include <stdio.h>
#include <time.h>

enum { CHAINS = 12, REPEATS = 10000000, TRIALS = 20 };

int main(int count, char **arguments) {
  (void)arguments;
  Vector sums[CHAINS];
  for (int k = 0; k < CHAINS; k++)
    sums[k] = (Vector){0} + (double)k;
  double factor = 0.5 / count, least = 1e9, total = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    clock_t began = clock();
    for (int repeat = 0; repeat < REPEATS; repeat++)
#pragma GCC unroll 12
      for (int k = 0; k < CHAINS; k++)
        sums[k] = sums[k] * factor + 1;
    double seconds = (double)(clock() - began) / CLOCKS_PER_SEC;
    least = seconds < least ? seconds : least;
  }
  for (int k = 0; k < CHAINS * LANES; k++)
    total += sums[k / LANES][k % LANES];
  printf("%g %g\n", 2.0 * LANES * CHAINS * REPEATS / least, total);
  return 0;
}
