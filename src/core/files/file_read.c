#include "core/files/file.h"

#include "core/files/disk.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <hdf5_hl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

NacreFile *nacre_file_open(MPI_Comm comm, const char *path) {
  hid_t access_list;
  NacreFile *file = nacre_file_new(comm, path, &access_list);
  if (access(path, R_OK))
    nacre_disk_error(&file->error, "read", path);
  else if (!nacre_rank(comm) && (nacre_disk_is_folder(path) || H5Fis_hdf5(path) <= 0))
    nacre_set_error(&file->error, "%s is not an HDF5 file", path);
  if (nacre_agree(comm, &file->error)) {
    file->id = H5Fopen(path, H5F_ACC_RDONLY, access_list);
    NACRE_SCOPED char *reason = nacre_hdf5_reason();
    if (file->id < 0)
      nacre_set_error(&file->error, "cannot read %s: %s", path, reason);
    nacre_agree(comm, &file->error);
  }
  H5Pclose(access_list);
  return file;
}

// Reads an attribute that holds a single value.
static bool read_attribute(NacreFile *file, const char *name, hid_t type, void *value) {
  hid_t attribute = H5Aopen(file->id, name, H5P_DEFAULT), space = H5Aget_space(attribute);
  bool good = H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, type, value) >= 0;
  H5Sclose(space);
  H5Aclose(attribute);
  return good;
}

double nacre_file_number(NacreFile *file, const char *name) {
  double value;
  return read_attribute(file, name, H5T_NATIVE_DOUBLE, &value) ? value : NAN;
}

char *nacre_file_text(NacreFile *file, const char *name) {
  hid_t type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, H5T_VARIABLE);
  H5Tset_cset(type, H5T_CSET_UTF8);
  char *stored = NULL;
  read_attribute(file, name, type, &stored);
  char *text = nacre_copy(stored);
  H5free_memory(stored);
  H5Tclose(type);
  return text;
}

int nacre_file_shape(NacreFile *file, const char *name, int64_t shape[NACRE_MAX_DIMENSIONS]) {
  hid_t dataset = H5Dopen2(file->id, name, H5P_DEFAULT), space = H5Dget_space(dataset);
  hsize_t sizes[H5S_MAX_RANK];
  int dimensions = H5Sget_simple_extent_dims(space, sizes, NULL);
  H5Sclose(space);
  H5Dclose(dataset);
  if (dimensions < 0 || dimensions > NACRE_MAX_DIMENSIONS)
    return -1;
  for (int d = 0; shape && d < dimensions; d++)
    shape[d] = (int64_t)sizes[d];
  return dimensions;
}

bool nacre_file_has_axis(NacreFile *file, const char *name, int dimension, const char *axis) {
  hid_t dataset = H5Dopen2(file->id, name, H5P_DEFAULT);
  hid_t scale = H5Dopen2(file->id, axis, H5P_DEFAULT);
  char label[64] = "";
  H5DSget_label(dataset, dimension, label, sizeof label);
  bool has = !strcmp(label, axis) || H5DSis_attached(dataset, scale, dimension) > 0;
  H5Dclose(scale);
  H5Dclose(dataset);
  return has;
}

static void check_boxes(NacreFile *file, const NacreArray *array) {
  int64_t shape[NACRE_MAX_DIMENSIONS];
  int dimensions = nacre_file_shape(file, array->name, shape);
  if (dimensions < 0)
    nacre_set_error(&file->error, "%s has no array called %s", file->path, array->name);
  else if (dimensions != array->dimensions)
    nacre_set_error(&file->error, "%s in %s has %d dimensions, not %d", array->name, file->path,
                    dimensions, array->dimensions);
  for (size_t b = 0; b < array->box_count && !file->error; b++)
    for (int d = 0; d < dimensions; d++)
      if (array->boxes[b].start[d] < 0 ||
          array->boxes[b].start[d] + array->boxes[b].count[d] > shape[d])
        nacre_set_error(&file->error, "%s in %s is too short in dimension %d, at %lld", array->name,
                        file->path, d, (long long)shape[d]);
}

bool nacre_file_read(NacreFile *file, const NacreArray *array, double *data) {
  check_boxes(file, array);
  if (!nacre_agree(file->comm, &file->error))
    return false;
  hid_t dataset = H5Dopen2(file->id, array->name, H5P_DEFAULT), type = H5Dget_type(dataset);
  bool numeric = H5Tget_class(type) == H5T_FLOAT || H5Tget_class(type) == H5T_INTEGER;
  if (!numeric || !nacre_file_transfer(file, dataset, array, data, false))
    nacre_set_error(&file->error, "cannot read %s in %s as numbers", array->name, file->path);
  H5Tclose(type);
  H5Dclose(dataset);
  return nacre_agree(file->comm, &file->error);
}

double *nacre_file_read_whole(NacreFile *file, const char *name) {
  NacreBox whole = {0};
  int dimensions = nacre_file_shape(file, name, whole.count);
  double size = 1;
  for (int d = 0; d < dimensions; d++)
    size *= (double)whole.count[d];
  if (size > 1 << 27) {
    nacre_set_error(&file->error, "%s in %s has %.3g numbers, over the limit of 2^27", name,
                    file->path, size);
    return NULL;
  }
  double *data = nacre_alloc((size_t)size, sizeof *data);
  NacreArray array = {name, .dimensions = dimensions, .box_count = !nacre_rank(file->comm), &whole};
  if (!nacre_file_read(file, &array, data)) {
    free(data);
    return NULL;
  }
  MPI_Bcast(data, (int)size, MPI_DOUBLE, 0, file->comm);
  return data;
}
