// How a ring's FFT is cut into passes. The first makes interleaved circles of evenly spaced points,
// and the others stay within a circle. The choice rests on a table of costs, never on a timing.
#pragma once

typedef struct {
  int circles, points;
} NacreCut;

enum { NACRE_MOST_PASSES = 10 };

typedef struct {
  int passes, of[NACRE_MOST_PASSES];
} NacreRadices;

// The fastest passes for a circle. There are none if its length has no such factors.
NacreRadices nacre_radices(int points);

// The fastest cut that dealiases products of the waves up to `highest`.
NacreCut nacre_cut(int highest);

// For one field of a cell, in flops of the matrix product.
double nacre_cut_work(NacreCut cut);
