#include "check.h"

#include "core/base/philox.h"

#include <string.h>

static void philox4x32_7(uint32_t x[4], uint32_t key0, uint32_t key1) {
  for (int round = 0; round < 7; round++, key0 += 0x9E3779B9, key1 += 0xBB67AE85) {
    uint64_t a = 0xD2511F53ULL * x[0], b = 0xCD9E8D57ULL * x[2];
    uint32_t next[] = {(b >> 32) ^ x[1] ^ key0, b, (a >> 32) ^ x[3] ^ key1, a};
    memcpy(x, next, sizeof next);
  }
}

// The known answers are Random123's.
TEST(generators_are_the_published_ones) {
  uint32_t x[] = {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344};
  philox4x32_7(x, 0xa4093822, 0x299f31d0);
  const uint32_t known[] = {0x4dfccaba, 0x190a87f0, 0xc47362ba, 0xb6b5242a};
  assert_memory_equal(x, known, sizeof x);
  assert_int_equal(nacre_philox(0, 0, (NacreWords){0}).v[0], 0x16554d9eca36314c);
}

static double plain_normal(uint64_t seed, uint64_t stream, uint64_t site, uint64_t step) {
  NacreWords words = nacre_philox(seed, stream, (NacreWords){{0, step, 1}});
  uint64_t counter = site / 32 * 8 + site % 16 / 2;
  uint32_t x[] = {counter, words.v[2], words.v[3], counter >> 32};
  philox4x32_7(x, words.v[0], words.v[1]);
  uint32_t radius_bits = x[1 - site % 2], angle_bits = x[3 - site % 2];
  double radius = sqrt(-2 * log((float)(radius_bits | 1) * 0x1p-32));
  double angle = M_PI_2 * (1 - (angle_bits % (1 << 23) | 1) * 0x1p-23);
  bool first = site % 32 < 16, negative = angle_bits >> (first ? 31 : 30) & 1;
  return (negative ? -radius : radius) * (first ? cos(angle) : sin(angle));
}

TEST(any_run_matches_the_plain_formula_and_stays_in_bounds) {
  for (uint64_t trial = 0; trial < 2000; trial++) {
    NacreWords any = nacre_philox(trial, 0, (NacreWords){0});
    // Some runs cross the site at which the counter carries into another word.
    uint64_t first = trial % 4 ? any.v[0] >> trial % 64 : (1ULL << 34) - trial / 4;
    size_t count = any.v[1] % 700;
    float normals[702] = {9};
    normals[count + 1] = 9;
    nacre_random_normals(any.v[2], any.v[3], first, trial, count, 0.3f, normals + 1);
    for (size_t k = 0; k < count; k++)
      expect_near(normals[k + 1] / 0.3, plain_normal(any.v[2], any.v[3], first + k, trial), 4e-6);
    assert_true(normals[0] == 9 && normals[count + 1] == 9);
  }
}

enum { RUN = 4096 };

// Fails beyond 4.5 standard errors.
static void expect_mean(double sum, double count, double mean, double variance) {
  expect_near(sum / count, mean, 4.5 * sqrt(variance / count));
}

TEST(moments_and_tails_are_normal) {
  enum { STEPS = 1 << 15, BINS = 24 }; // Half a unit wide, from -6 to 6.
  const double moments[] = {1, 0, 1, 0, 3, 0, 15, 0, 105, 0, 945, 0, 10395};
  double sums[7] = {0}, bins[BINS] = {0}, count = (double)STEPS * RUN;
  for (int step = 0; step < STEPS; step++) {
    float normals[RUN];
    nacre_random_normals(1, 0, 0, step, RUN, 1, normals);
    for (int k = 0; k < RUN; k++) {
      double power = 1;
      for (int p = 1; p <= 6; p++)
        sums[p] += power *= normals[k];
      int bin = (int)(2. * normals[k] + BINS / 2.);
      bins[bin < 0 ? 0 : bin < BINS ? bin : BINS - 1]++;
    }
  }
  for (int p = 1; p <= 6; p++)
    expect_mean(sums[p], count, moments[p], moments[2 * p] - moments[p] * moments[p]);
  for (int bin = 0; bin < BINS; bin++) {
    double low = (bin - BINS / 2.) / 2;
    double share = (erfc(low * M_SQRT1_2) - erfc((low + 0.5) * M_SQRT1_2)) / 2;
    expect_mean(bins[bin], count, share, share);
  }
}

// Between draws whose arguments differ by these amounts, and between their squares.
static void expect_uncorrelated(uint64_t seed, uint64_t stream, uint64_t site, uint64_t step) {
  enum { RUNS = 512 };
  double products = 0, squares = 0;
  for (int run = 0; run < RUNS; run++) {
    float a[RUN], b[RUN];
    nacre_random_normals(1, 0, 0, 2 * run, RUN, 1, a);
    nacre_random_normals(1 + seed, stream, site, 2 * run + step, RUN, 1, b);
    for (int k = 0; k < RUN; k++) {
      products += a[k] * b[k];
      squares += (a[k] * a[k] - 1) * (b[k] * b[k] - 1);
    }
  }
  expect_mean(products, RUNS * RUN, 0, 1);
  expect_mean(squares, RUNS * RUN, 0, 4);
}

TEST(neighbouring_draws_are_uncorrelated) {
  for (uint64_t lag = 1; lag <= 64; lag++)
    expect_uncorrelated(0, 0, lag, 0);
  for (int bit = 7; bit < 64; bit++)
    expect_uncorrelated(0, 0, 1ULL << bit, 0);
  expect_uncorrelated(1, 0, 0, 0);
  expect_uncorrelated(0, 1, 0, 0);
  expect_uncorrelated(0, 0, 0, 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(generators_are_the_published_ones),
      cmocka_unit_test(any_run_matches_the_plain_formula_and_stays_in_bounds),
      cmocka_unit_test(moments_and_tails_are_normal),
      cmocka_unit_test(neighbouring_draws_are_uncorrelated),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
