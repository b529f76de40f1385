// C's complex numbers, with the CMPLX that glibc keeps from clang.
#pragma once

#include <complex.h>

#ifndef CMPLX
#define CMPLX(real, imaginary) __builtin_complex((double)(real), (double)(imaginary))
#endif
