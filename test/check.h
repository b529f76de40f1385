// cmocka, with a comparison of doubles that fails on NaN.
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "nacre/base.h"
#include "nacre/random.h"

static inline void expect_near(double got, double wanted, double tolerance) {
  if (!(fabs(got - wanted) <= tolerance))
    fail_msg("%.17g is not within %g of %.17g", got, tolerance, wanted);
}

#define TEST(name) static void name(void **state __attribute__((unused)))
