// Laying a file out with HDF5: its attributes, arrays and axes. Rank 0 does it alone.
#pragma once

#include "core/files/file.h"

// Aborts if an HDF5 call on the file has failed, and otherwise gives its result.
hid_t nacre_hdf5_must(const NacreFile *file, hid_t result);

// Creates the partial file, and signs it.
void nacre_hdf5_create(NacreFile *file, const char *case_yaml);

// Sets the attributes that every file has.
void nacre_hdf5_sign(NacreFile *file, const char *case_yaml);

void nacre_hdf5_set_number(NacreFile *file, const char *name, double value);

// Lists an array in the attribute by which xarray knows coordinates that are not axes.
void nacre_hdf5_name_coordinate(NacreFile *file, const char *name);

typedef struct {
  int64_t offset, shape[NACRE_MAX_DIMENSIONS];
} NacrePlace;

// Where an array lies in the file. It is created if it is new. In a file that is held in memory, an
// array whose first axis is empty can grow along that.
NacrePlace nacre_hdf5_place_array(NacreFile *file, const NacreArray *array);
