// A user's array on a grid, from netCDF, plain HDF5 or a text table. doc/inputs.md has the rules.
// Reading never communicates, so a model's check can refuse whatever its run would.
#pragma once

#include "nacre/base.h"

enum { NACRE_GRIDDED_DIMENSIONS = 4, NACRE_GRIDDED_MOST_VALUES = 1 << 27 };

typedef struct {
  const char *names; // Between spaces. The file may have one of these, or only one array at all.
  int dimensions;
  // In the order wanted. x, y, z, r, latitude and longitude are known by their usual aliases too.
  // The last two come in degrees north and east, even from a file with theta and phi in radians.
  const char *axes[NACRE_GRIDDED_DIMENSIONS];
  bool by_name_only;     // For a file that must hold several arrays.
  bool optional;         // With that: a file without the array gives all NULL, and no error.
  bool with_coordinates; // Whether every axis must have them. Those of a table always do.
  bool with_gaps;        // Whether a missing value is given as NaN. Otherwise it is refused.
  // Whether an array is in the order of `axes` when neither its dimensions' names nor their lengths
  // tell. Otherwise it is refused.
  bool in_order;
  // For a large array: only `count` indices of the first axis from `first`, which may be none.
  bool partly;
  int64_t first, count;
} NacreGriddedRequest;

typedef struct {
  char *name; // As in the file. It is "value" in a table without a header.
  int64_t size[NACRE_GRIDDED_DIMENSIONS];
  double *at[NACRE_GRIDDED_DIMENSIONS]; // Strictly rising, or NULL if the file has none.
  double *values;                       // In that order, with the last axis fastest. Unpacked.
} NacreGridded;

// After a failure all is NULL, and *error is set as nacre_set_error does.
NacreGridded nacre_gridded_read(const char *path, const NacreGriddedRequest *request, char **error);
void nacre_gridded_clear(NacreGridded *gridded);

// Where values[index] lies, as "y = 0.25, x = 0.5", for a message. Released with free().
char *nacre_gridded_place(const NacreGridded *gridded, const NacreGriddedRequest *request,
                          int64_t index);
