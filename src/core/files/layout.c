#include "core/files/layout.h"

#include "core/base/version.h"
#include "core/files/disk.h"
#include "core/files/seal.h"
#include "core/files/slabs.h"
#include "nacre/text.h"

#include <errno.h>
#include <fcntl.h>
#include <hdf5_hl.h>
#include <string.h>

enum { FILE_OVERHEAD = 32 << 10, ARRAY_OVERHEAD = 8 << 10, LEAST_CHUNK = 1024 };

hid_t nacre_hdf5_must(const NacreFile *file, hid_t result) {
  if (result < 0)
    nacre_abort("cannot write %s: is the disk full? (%s)", file->path, nacre_hdf5_reason());
  return result;
}

static bool in_memory(const NacreFile *file) {
  return file->descriptor < 0;
}

// Some file systems cannot do this, and there a full disk aborts.
static bool reserve(NacreFile *file, int64_t bytes) {
  if (!file->error && !in_memory(file) && fallocate(file->descriptor, 0, file->reserved, bytes) &&
      (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
    nacre_disk_error(&file->error, "write", file->path);
  file->reserved += bytes;
  return !file->error;
}

static void set_attribute(NacreFile *file, hid_t object, const char *name, hid_t type,
                          const void *value) {
  hid_t space = H5Screate(H5S_SCALAR);
  if (H5Aexists(object, name) > 0)
    H5Adelete(object, name);
  hid_t attribute =
      nacre_hdf5_must(file, H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
  nacre_hdf5_must(file, H5Awrite(attribute, type, value));
  H5Aclose(attribute);
  H5Sclose(space);
}

static void set_text(NacreFile *file, hid_t object, const char *name, const char *text) {
  if (!text)
    return;
  hid_t type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, H5T_VARIABLE);
  H5Tset_cset(type, H5T_CSET_UTF8);
  set_attribute(file, object, name, type, &text);
  H5Tclose(type);
}

void nacre_hdf5_set_number(NacreFile *file, const char *name, double value) {
  set_attribute(file, file->id, name, H5T_NATIVE_DOUBLE, &value);
}

void nacre_hdf5_name_coordinate(NacreFile *file, const char *name) {
  NACRE_SCOPED char *names = nacre_file_text(file, "coordinates");
  nacre_append(&names, "%s%s", names ? " " : "", name);
  set_text(file, file->id, "coordinates", names);
}

void nacre_hdf5_sign(NacreFile *file, const char *case_yaml) {
  set_attribute(file, file->id, "format_version", H5T_NATIVE_INT, &(int){NACRE_FORMAT_VERSION});
  set_text(file, file->id, "nacre_version", nacre_version);
  set_text(file, file->id, "case", case_yaml);
}

void nacre_hdf5_create(NacreFile *file, const char *case_yaml) {
  file->descriptor = nacre_disk_begin(file->path, &file->partial, &file->error);
  int64_t overhead = FILE_OVERHEAD + (int64_t)strlen(case_yaml);
  if (!reserve(file, overhead))
    return;
  hid_t access = nacre_hdf5_access(MPI_COMM_SELF);
  file->id = nacre_hdf5_must(file, H5Fcreate(file->partial, H5F_ACC_TRUNC, H5P_DEFAULT, access));
  H5Pclose(access);
  file->reserved = 0; // HDF5 has emptied the file.
  reserve(file, overhead);
  nacre_hdf5_sign(file, case_yaml);
}

// Lets an array grow along its first axis, by whole rows.
static hid_t growing_space(const NacreArray *array, const hsize_t *shape, hid_t creation) {
  hsize_t most[NACRE_MAX_DIMENSIONS] = {H5S_UNLIMITED}, chunk[NACRE_MAX_DIMENSIONS];
  int64_t row = 1;
  for (int d = 1; d < array->dimensions; d++)
    row *= (int64_t)(most[d] = chunk[d] = shape[d]);
  chunk[0] = nacre_most(LEAST_CHUNK / row, 1);
  H5Pset_chunk(creation, array->dimensions, chunk);
  return H5Screate_simple(array->dimensions, shape, most);
}

// Negative after a failure. Under MPI-IO a dataset is contiguous, and has its place at once.
static hid_t create_dataset(NacreFile *file, const NacreArray *array) {
  hsize_t shape[NACRE_MAX_DIMENSIONS];
  int64_t bytes = sizeof(double);
  for (int d = 0; d < array->dimensions; d++) {
    shape[d] = (hsize_t)array->axes[d].size;
    bytes *= array->axes[d].size;
  }
  if (!reserve(file, bytes + ARRAY_OVERHEAD))
    return H5I_INVALID_HID;
  hid_t link = H5Pcreate(H5P_LINK_CREATE), creation = H5Pcreate(H5P_DATASET_CREATE);
  hid_t space = in_memory(file) && !bytes ? growing_space(array, shape, creation)
                                          : H5Screate_simple(array->dimensions, shape, NULL);
  H5Pset_create_intermediate_group(link, 1);
  H5Pset_obj_track_times(creation, false);
  hid_t dataset = nacre_hdf5_must(file, H5Dcreate2(file->id, array->name, H5T_NATIVE_DOUBLE, space,
                                                   link, creation, H5P_DEFAULT));
  H5Pclose(creation);
  H5Pclose(link);
  H5Sclose(space);
  set_text(file, dataset, "long_name", array->long_name);
  set_text(file, dataset, "units", array->units);
  if (bytes)
    NACRE_APPEND(file->extents, file->extent_count) =
        (NacreExtent){(int64_t)H5Dget_offset(dataset), bytes};
  return dataset;
}

static void write_coordinates(NacreFile *file, hid_t scale, const NacreAxis *axis) {
  NACRE_SCOPED double *block = nacre_alloc(nacre_least(axis->size, NACRE_SLAB_SIZE), sizeof *block);
  hid_t space = H5Dget_space(scale);
  for (hsize_t start = 0, count; (int64_t)start < axis->size; start += count) {
    count = nacre_least(axis->size - (int64_t)start, NACRE_SLAB_SIZE);
    for (hsize_t i = 0; i < count; i++)
      block[i] = axis->values ? axis->values[start + i] : (double)(start + i);
    file->written_sum += nacre_sum_bits(block, 0, (int64_t)(count * sizeof *block));
    hid_t memory = H5Screate_simple(1, &count, NULL);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, &start, NULL, &count, NULL);
    nacre_hdf5_must(file, H5Dwrite(scale, H5T_NATIVE_DOUBLE, memory, space, H5P_DEFAULT, block));
    H5Sclose(memory);
  }
  H5Sclose(space);
}

// An axis is a dimension scale in the same group as its array.
static void attach_axis(NacreFile *file, hid_t dataset, const NacreArray *array, int d) {
  const NacreAxis *axis = &array->axes[d];
  int group = (int)(basename(array->name) - array->name);
  NACRE_SCOPED char *name = nacre_format("%.*s%s", group, array->name, axis->name);
  int64_t shape[NACRE_MAX_DIMENSIONS];
  int dimensions = nacre_file_shape(file, name, shape);
  hid_t scale;
  if (dimensions < 0) {
    scale = create_dataset(file, &(NacreArray){name, axis->long_name, axis->units, 1, {*axis}});
    if (scale < 0)
      return;
    nacre_hdf5_must(file, H5DSset_scale(scale, axis->name));
    write_coordinates(file, scale, axis);
  } else {
    if (dimensions != 1 || shape[0] != axis->size || !strcmp(name, array->name))
      nacre_abort("bug: axis %s of %s clashes with another in %s", name, array->name, file->path);
    scale = nacre_hdf5_must(file, H5Dopen2(file->id, name, H5P_DEFAULT));
  }
  nacre_hdf5_must(file, H5DSattach_scale(dataset, scale, (unsigned)d));
  H5Dclose(scale);
}

NacrePlace nacre_hdf5_place_array(NacreFile *file, const NacreArray *array) {
  hid_t dataset = H5Dopen2(file->id, array->name, H5P_DEFAULT);
  if (dataset < 0) {
    dataset = create_dataset(file, array);
    for (int d = 0; d < array->dimensions && !file->error; d++)
      attach_axis(file, dataset, array, d);
  }
  NacrePlace place = {(int64_t)H5Dget_offset(dataset)};
  nacre_file_shape(file, array->name, place.shape);
  if (dataset >= 0)
    nacre_hdf5_must(file, H5Dclose(dataset));
  return place;
}
