// Complex arithmetic without C's care for infinities, which costs a branch and stops vectorisation.
#pragma once

#include "nacre/complex.h"

static inline double complex times(double complex a, double complex b) {
  return CMPLX(creal(a) * creal(b) - cimag(a) * cimag(b),
               creal(a) * cimag(b) + cimag(a) * creal(b));
}

static inline double square(double complex a) {
  return creal(a) * creal(a) + cimag(a) * cimag(a);
}

static inline double complex reciprocal(double complex a) {
  return conj(a) * (1 / square(a));
}
