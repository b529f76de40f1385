// The harmonics of one array of a user's file, by radius, latitude and longitude.
// Nothing here communicates.
#pragma once

#include "nacre/complex.h"
#include "sphere/radial.h"

#include <stdbool.h>

typedef struct {
  const char *path, *name;
  const NacreRadial *radial; // The radii to interpolate to.
  int lmax, symmetry;
  // Of a component along θ or φ. Its harmonics are then those of v/sin θ, up to degree lmax + 1.
  bool horizontal;
  bool (*wants)(void *context, int m);
  // Adds weights[i] × harmonics[l - m] to what is wanted at radius i, up to the file's `degree`.
  // It is called for each radius r of the file.
  void (*add)(void *context, int m, int degree, double r, const double complex *harmonics,
              const double *weights);
  void *context;
} VolumeRequest;

// Returns whether the file has the array. After a failure it is false, and *error is set as
// nacre_set_error does.
bool shell_read_volume(const VolumeRequest *request, char **error);
