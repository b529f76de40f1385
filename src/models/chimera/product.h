// Complex arithmetic without C's care for infinities, which costs a branch and stops vectorisation.
#pragma once

#include <complex.h>

// The C library hides CMPLX from clang.
static inline double complex complex_of(double real, double imaginary) {
  return __builtin_complex(real, imaginary);
}

static inline double complex times(double complex a, double complex b) {
  return complex_of(creal(a) * creal(b) - cimag(a) * cimag(b),
                    creal(a) * cimag(b) + cimag(a) * creal(b));
}

static inline double square(double complex a) {
  return creal(a) * creal(a) + cimag(a) * cimag(a);
}

static inline double complex reciprocal(double complex a) {
  return conj(a) * (1 / square(a));
}
