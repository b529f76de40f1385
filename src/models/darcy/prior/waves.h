// A stationary field as a sum of plane waves: a quadrature of the covariance's spectrum.
//
// It serves any Matérn covariance at any angle. The waves stay the same when the lengths change,
// and only their amplitudes follow, so the lengths can be unknown at no great cost. Modes 2w and
// 2w + 1 are the cosine and the sine of wave w, and the longest waves come first.
#pragma once

#include "models/darcy/prior/prior.h"

// settings->modes of them or, if that is 0, those that keep a share `energy` of the variance. There
// may be fewer, as none is shorter than two cells. With no rows it makes no fields.
Waves *darcy_waves_create(const PriorSettings *settings, Rows rows, double energy);
void darcy_waves_destroy(Waves *waves);

int darcy_waves_modes(const Waves *waves);
double darcy_waves_bytes(const Waves *waves, int64_t rows);

// The share of the variance that the waves keep, at the stated lengths.
double darcy_waves_energy(const Waves *waves);

// From now on the two lengths are the stated ones times exp(stretch).
void darcy_waves_stretch(Waves *waves, const double stretch[2]);

// What becomes of a mode's amplitude if the stated lengths are multiplied by `factors`.
double darcy_waves_gain(const Waves *waves, int mode, const double factors[2]);

// As in prior.h.
void darcy_waves_at(const Waves *waves, int64_t i, int64_t j, double *modes);
void darcy_waves_field(Waves *waves, const double *coefficients, double *field);
void darcy_waves_project(Waves *waves, const double *field, double *coefficients);
