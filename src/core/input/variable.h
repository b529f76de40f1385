// One variable of a netCDF or HDF5 file: its dimensions, and its numbers as CF's conventions mean
// them.
#pragma once

#include "nacre/base.h"

#include <netcdf.h>

enum { NACRE_VARIABLE_DIMENSIONS = 8 };

typedef struct {
  int file, id, type;
  char name[NC_MAX_NAME + 1];
  int dimensions; // 0 also for what is not an array of numbers, or has too many dimensions.
  size_t shape[NACRE_VARIABLE_DIMENSIONS];
  // The name or label of each. It is empty in plain HDF5 that gives neither.
  char dimension_names[NACRE_VARIABLE_DIMENSIONS][NC_MAX_NAME + 1];
  bool is_plain;   // Whether some dimension is not one of netCDF's.
  bool needs_hdf5; // Whether netCDF cannot read it, as when only some dimensions have scales.
  int64_t hdf5;
} NacreVariable;

// `hdf5` is the same file as HDF5 has opened it, or negative for a classic one.
NacreVariable nacre_variable(int file, int64_t hdf5, int id);

// An array of plain HDF5 that netCDF passes over, such as h5py's booleans. If there is none of that
// name, the result's name is empty.
NacreVariable nacre_variable_unlisted(int file, int64_t hdf5, const char *name);

// An attribute that is text, released with free(), or NULL.
char *nacre_variable_text(const NacreVariable *variable, const char *attribute);

// Reads a block, unpacked and with NaN for what is missing. Returns what went wrong, or NULL.
const char *nacre_variable_read(const NacreVariable *variable, const size_t *start,
                                const size_t *count, double *values);
