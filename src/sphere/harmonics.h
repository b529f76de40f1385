// Spherical harmonics Y_lm = P_lm(cos θ) exp(imφ), scaled so that |Y_lm|² has mean 1 on the sphere,
// without the Condon-Shortley sign. A real field is Σ f_l0 Y_l0 + 2 Re Σ_{m>0} f_lm Y_lm.
#pragma once

#include <stdbool.h>

// The northern half of a Gauss-Legendre grid. Each ring stands for its southern mirror too.
typedef struct {
  long double cosine, sine; // Of the colatitude. Near a pole, P_lm needs the extra digits.
  double weight;            // The share of the sphere's area of one of the two circles.
} NacreRing;

// `count` rings, from the equator to the pole. Released with free().
NacreRing *nacre_rings_create(int count);

// ε_lm, where cos θ P_lm = ε_(l+1)m P_(l+1)m + ε_lm P_(l-1)m.
double nacre_harmonic_coupling(int l, int m);

// P_lm for l = m..lmax on each ring, as values[ring * (lmax - m + 1) + l - m].
void nacre_harmonic_table(int m, int lmax, int count, const NacreRing *rings, double *values);

// Whether P_lm is negligible, at about `tolerance`, from this colatitude up to the pole.
bool nacre_harmonic_vanishes(int l, int m, double colatitude, double tolerance);

// The coefficient f_lm of the Schmidt semi-normalised P_l^m(cos θ) cos mφ.
double nacre_harmonic_from_schmidt(int l, int m);
