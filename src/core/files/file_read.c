#include "core/files/file.h"

#include "core/files/disk.h"
#include "core/files/slabs.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <hdf5_hl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_hdf5(const char *path) {
#if H5_VERSION_GE(1, 12, 0)
  return H5Fis_accessible(path, H5P_DEFAULT) > 0;
#else
  return H5Fis_hdf5(path) > 0;
#endif
}

NacreFile *nacre_file_open(MPI_Comm comm, const char *path) {
  NacreFile *file = nacre_file_new(comm, path);
  hid_t access_list = nacre_hdf5_access(comm);
  if (access(path, R_OK))
    nacre_disk_error(&file->error, "read", path);
  else if (!nacre_rank(comm) && (nacre_disk_is_folder(path) || !is_hdf5(path)))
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

static herr_t append_scale(hid_t dataset, unsigned dimension, hid_t scale, void *names) {
  (void)dataset;
  char name[256] = "";
  H5DSget_scale_name(scale, name, sizeof name);
  nacre_append(names, "%s%s", dimension ? " " : "", name);
  return 0;
}

static bool has_axes(NacreFile *file, const char *name, const char *axes) {
  NACRE_SCOPED char *found = nacre_copy("");
  int dimensions = nacre_file_shape(file, name, NULL);
  hid_t dataset = H5Dopen2(file->id, name, H5P_DEFAULT);
  for (int d = 0; d < dimensions; d++)
    H5DSiterate_scales(dataset, d, NULL, append_scale, &found);
  H5Dclose(dataset);
  return dimensions > 0 && !strcmp(found, axes);
}

char *nacre_file_arrays(NacreFile *file, const char *axes) {
  char *names = nacre_copy("");
  H5G_info_t root = {0};
  H5Gget_info(file->id, &root);
  for (hsize_t i = 0; i < root.nlinks; i++) {
    char name[256] = "";
    H5Lget_name_by_idx(file->id, ".", H5_INDEX_NAME, H5_ITER_INC, i, name, sizeof name,
                       H5P_DEFAULT);
    if (has_axes(file, name, axes))
      nacre_append(&names, "%s%s", *names ? " " : "", name);
  }
  return names;
}

static void check_boxes(NacreFile *file, const NacreArray *array, int64_t *shape) {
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

typedef struct {
  hid_t dataset;
  int dimensions;
  int64_t shape[NACRE_MAX_DIMENSIONS];
  bool failed;
} Source;

// Selects a slab as the few boxes that make it up: each is the largest that starts where the one
// before ended.
static void select_slab(hid_t space, const Source *source, const NacreSlab *slab) {
  if (source->dimensions || !slab->size)
    H5Sselect_none(space);
  for (int64_t at = slab->first, end = at + slab->size; source->dimensions && at < end;) {
    hsize_t start[NACRE_MAX_DIMENSIONS], count[NACRE_MAX_DIMENSIONS];
    int64_t stride = 1, size = 1;
    for (int d = source->dimensions - 1; d >= 0; stride *= source->shape[d--]) {
      int64_t index = at / stride % source->shape[d];
      int64_t room = nacre_least(source->shape[d] - index, (end - at) / stride);
      start[d] = index;
      count[d] = size == stride && room ? room : 1;
      size *= (int64_t)count[d];
    }
    H5Sselect_hyperslab(space, H5S_SELECT_OR, start, NULL, count, NULL);
    at += size;
  }
}

static void read_slab(void *context, const NacreSlab *slab) {
  Source *source = context;
  hid_t space = H5Dget_space(source->dataset), transfer = H5Pcreate(H5P_DATASET_XFER);
  hid_t memory = H5Screate_simple(1, &(hsize_t){nacre_most(slab->size, 1)}, NULL);
  select_slab(space, source, slab);
  if (!slab->size)
    H5Sselect_none(memory);
  H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);
  source->failed |=
      H5Dread(source->dataset, H5T_NATIVE_DOUBLE, memory, space, transfer, slab->values) < 0;
  H5Pclose(transfer);
  H5Sclose(memory);
  H5Sclose(space);
}

bool nacre_file_read(NacreFile *file, const NacreArray *array, double *data) {
  Source source = {.dimensions = array->dimensions};
  check_boxes(file, array, source.shape);
  if (!nacre_agree(file->comm, &file->error))
    return false;
  source.dataset = H5Dopen2(file->id, array->name, H5P_DEFAULT);
  hid_t type = H5Dget_type(source.dataset);
  bool numeric = H5Tget_class(type) == H5T_FLOAT || H5Tget_class(type) == H5T_INTEGER;
  if (numeric)
    nacre_slabs_exchange(file->comm, array, source.shape, data, false, NACRE_SLAB_SIZE, read_slab,
                         &source);
  if (!numeric || source.failed)
    nacre_set_error(&file->error, "cannot read %s in %s as numbers", array->name, file->path);
  H5Tclose(type);
  H5Dclose(source.dataset);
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
