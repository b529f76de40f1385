// What the two kinds of gridded file share.
#pragma once

#include "nacre/gridded.h"

typedef struct {
  const char *path;
  const NacreGriddedRequest *request;
  NacreGridded *result;
  char **error;
} NacreGriddedReader;

// Each fills the result, with NaN for a missing value.
bool nacre_gridded_from_table(const NacreGriddedReader *reader);
bool nacre_gridded_from_netcdf(const NacreGriddedReader *reader, int file, int64_t hdf5);

// Sets the error to the file's name and the text, which may start with ":LINE: ".
void nacre_gridded_fail(const NacreGriddedReader *reader, const char *format, ...) NACRE_PRINTF(2);
// The same as a value, false, in a form that the static analyzer can follow.
#define REFUSE(...) (nacre_gridded_fail(__VA_ARGS__), false)

// The one of `count` names that the request asks for, or else the only `eligible` one, or else -1
// after an error. It becomes the result's name.
int nacre_gridded_choose(const NacreGriddedReader *reader, char *const *names, const bool *eligible,
                         int count);

// Once the sizes are known, allocates the values and says which indices of the first axis they are.
bool nacre_gridded_allocate(const NacreGriddedReader *reader, int64_t *first, int64_t *count);
