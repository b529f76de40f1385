#include "core/input/gridded.h"

#include "core/files/disk.h"
#include "nacre/text.h"

#include <errno.h>
#include <fcntl.h>
#include <hdf5_hl.h>
#include <math.h>
#include <netcdf.h>
#include <netcdf_mem.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

void nacre_gridded_fail(const NacreGriddedReader *reader, const char *format, ...) {
  NACRE_SCOPED char *text = NACRE_FORMAT_ARGUMENTS(format);
  for (char *at = text; (at = strpbrk(at, "\r\n"));)
    *at = ' ';
  nacre_set_error(reader->error, "%s%s%s", reader->path, *text == ':' ? "" : ": ", text);
}

int nacre_gridded_choose(const NacreGriddedReader *reader, char *const *names, const bool *eligible,
                         int count) {
  const NacreGriddedRequest *request = reader->request;
  int named = -1, last = -1, others = 0;
  NACRE_SCOPED char *found = NULL, *wanted = nacre_word_list(request->names);
  for (int k = 0; k < count; k++) {
    if (nacre_word_position(request->names, names[k]) >= 0) {
      if (named >= 0) {
        nacre_gridded_fail(reader, "it has both %s and %s: remove one", names[named], names[k]);
        return -1;
      }
      named = k;
    }
    if (eligible[k] && others++ < 12)
      nacre_append(&found, "%s%.60s", found ? ", " : "", names[k]);
    last = eligible[k] ? k : last;
  }
  int chosen = named >= 0 ? named : others == 1 && !request->by_name_only ? last : -1;
  if (chosen >= 0)
    reader->result->name = nacre_copy(names[chosen]);
  else if (request->optional)
    return -1;
  else if (found)
    nacre_gridded_fail(reader, "it has no %s, but has %s: rename the one to read", wanted, found);
  else
    nacre_gridded_fail(reader, "it has no %s, and no other array of numbers in %d dimension%s",
                       wanted, request->dimensions, request->dimensions > 1 ? "s" : "");
  return chosen;
}

static double values_per_index(const NacreGridded *gridded, const NacreGriddedRequest *request) {
  double count = 1;
  for (int d = 1; d < request->dimensions; d++)
    count *= (double)gridded->size[d];
  return count;
}

bool nacre_gridded_allocate(const NacreGriddedReader *reader, int64_t *first, int64_t *count) {
  const NacreGriddedRequest *request = reader->request;
  NacreGridded *result = reader->result;
  *first = request->partly ? request->first : 0;
  *count = request->partly ? request->count : result->size[0];
  double total = (double)*count * values_per_index(result, request);
  if (*first + *count > result->size[0])
    return REFUSE(reader, "%s has only %lld points along %s", result->name,
                  (long long)result->size[0], request->axes[0]);
  if (total > NACRE_GRIDDED_MOST_VALUES)
    return REFUSE(reader, "%s has %.3g values, over the limit of 2^27", result->name, total);
  result->values = nacre_alloc((size_t)total, sizeof *result->values);
  return true;
}

char *nacre_gridded_place(const NacreGridded *gridded, const NacreGriddedRequest *request,
                          int64_t index) {
  char *place = NULL;
  for (int d = request->dimensions - 1; d >= 0; d--) {
    int64_t i = d ? index % gridded->size[d] : index + (request->partly ? request->first : 0);
    index /= gridded->size[d];
    NACRE_SCOPED char *rest = place;
    place = nacre_format("%s %s %.9g%s%s", request->axes[d], gridded->at[d] ? "=" : "index",
                         gridded->at[d] ? gridded->at[d][i] : (double)i, rest ? ", " : "",
                         rest ? rest : "");
  }
  return place;
}

static bool check_gaps(const NacreGriddedReader *reader) {
  const NacreGriddedRequest *request = reader->request;
  const NacreGridded *result = reader->result;
  int64_t total = (request->partly ? request->count : result->size[0]) *
                  (int64_t)values_per_index(result, request);
  int64_t gaps = 0, first = 0;
  for (int64_t k = 0; k < total; k++)
    if (!isfinite(result->values[k])) {
      result->values[k] = NAN;
      first = gaps++ ? first : k;
    }
  if (!gaps || request->with_gaps)
    return true;
  NACRE_SCOPED char *place = nacre_gridded_place(result, request, first);
  return REFUSE(reader,
                "%s has missing values, %lld of %lld, the first at %s: every point "
                "of its grid needs a finite number",
                result->name, (long long)gaps, (long long)total, place);
}

typedef struct {
  const NacreGriddedReader *reader;
  int depth;
} Walk;

// netCDF follows every link, and would do so for ever in a group that holds itself.
static herr_t check_link(hid_t group, const char *name, const H5L_info_t *link, void *context) {
  (void)link;
  const Walk *walk = context;
  hid_t object = H5Oopen(group, name, H5P_DEFAULT);
  if (object < 0 || walk->depth > 32)
    nacre_gridded_fail(walk->reader, "its link %.60s leads %s: remove it", name,
                       object < 0 ? "nowhere" : "round in a circle");
  else if (H5Iget_type(object) == H5I_GROUP)
    H5Literate(object, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, check_link,
               &(Walk){walk->reader, walk->depth + 1});
  H5Oclose(object);
  return *walk->reader->error != NULL;
}

// Given the bytes and not a name, netCDF cannot take the name for a URL, needs no file locks, and
// notices a classic file that is cut short, for which it would otherwise read zeros.
static bool read_bytes(const NacreGriddedReader *reader, void *bytes, size_t size, hid_t hdf5) {
  int file;
  int status = size < 16 ? NC_ENOTNC : nc_open_mem("input", NC_NOWRITE, size, bytes, &file);
  // It reads a classic header in blocks, of which the last may pass the end of a small file. Data
  // that are read from this padding are NaN.
  NACRE_SCOPED char *padded = status == EPERM && size < 1 << 24 ? nacre_alloc(2, size) : NULL;
  if (padded) {
    memset(mempcpy(padded, bytes, size), 0xff, size);
    status = nc_open_mem("input", NC_NOWRITE, 2 * size, padded, &file);
  }
  if (status == NC_ENOTNC && !memchr(bytes, 0, size))
    return nacre_gridded_from_table(reader);
  if (status == NC_ENOTNC)
    return REFUSE(reader, "this is not netCDF, HDF5 or a table in UTF-8 text");
  if (status)
    return REFUSE(reader, "it is damaged or cut short (%s)", nc_strerror(status));
  bool good = nacre_gridded_from_netcdf(reader, file, hdf5);
  nc_close(file);
  return good;
}

// Negative for any other kind of file. The signature may follow a user block, as MATLAB's does.
static hid_t open_hdf5(char *bytes, size_t size) {
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  for (size_t at = 0; at + 4 <= size; at = at ? 2 * at : 512)
    if (!memcmp(bytes + at, "\211HDF", 4))
      return H5LTopen_file_image(bytes, size,
                                 H5LT_FILE_IMAGE_DONT_COPY | H5LT_FILE_IMAGE_DONT_RELEASE);
  return H5I_INVALID_HID;
}

static bool read_file(const NacreGriddedReader *reader, int descriptor) {
  struct stat facts;
  if (descriptor < 0 || fstat(descriptor, &facts))
    return nacre_disk_error(reader->error, "read", reader->path);
  if (!S_ISREG(facts.st_mode))
    return REFUSE(reader, "this is not a file");
  size_t size = facts.st_size;
  if (!size)
    return REFUSE(reader, "the file is empty");
  void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (bytes == MAP_FAILED)
    return nacre_disk_error(reader->error, "read", reader->path);
  hid_t hdf5 = open_hdf5(bytes, size);
  if (hdf5 >= 0)
    H5Literate(hdf5, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, check_link, &(Walk){reader});
  bool good = !*reader->error && read_bytes(reader, bytes, size, hdf5);
  if (hdf5 >= 0)
    H5Fclose(hdf5);
  munmap(bytes, size);
  return good;
}

NacreGridded nacre_gridded_read(const char *path, const NacreGriddedRequest *request,
                                char **error) {
  NacreGridded result = {0};
  NACRE_SCOPED char *fault = NULL;
  NacreGriddedReader reader = {path, request, &result, &fault};
  int descriptor = open(path, O_RDONLY | O_NONBLOCK);
  if (!read_file(&reader, descriptor) || !result.values || !check_gaps(&reader)) {
    if (fault)
      nacre_set_error(error, "%s", fault);
    nacre_gridded_clear(&result);
  }
  if (descriptor >= 0)
    close(descriptor);
  return result;
}

void nacre_gridded_clear(NacreGridded *gridded) {
  for (int d = 0; d < NACRE_GRIDDED_DIMENSIONS; d++)
    free(gridded->at[d]);
  free(gridded->name);
  free(gridded->values);
  *gridded = (NacreGridded){0};
}
