#include "core/files/frames.h"

#include "core/files/disk.h"
#include "core/files/layout.h"
#include "nacre/text.h"

#include <string.h>

static const NacreAxis TIME = {"time", 0, NULL, "time", "model time"};

// Without an image the file is new. Its id is negative if the image is not of an HDF5 file.
static NacreFile *open_in_memory(const char *path, char *image, size_t size) {
  NacreFile *file = nacre_file_new(MPI_COMM_SELF, path);
  NACRE_SCOPED char *unused_name = nacre_format("%s.memory", path);
  hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_core(access, 1 << 18, false);
  H5Pset_file_image(access, image, size);
  file->id = image ? H5Fopen(unused_name, H5F_ACC_RDWR, access)
                   : H5Fcreate(unused_name, H5F_ACC_TRUNC, H5P_DEFAULT, access);
  H5Pclose(access);
  return file;
}

static char *image_of(NacreFile *file, size_t *size) {
  nacre_hdf5_must(file, H5Fflush(file->id, H5F_SCOPE_LOCAL));
  *size = nacre_hdf5_must(file, H5Fget_file_image(file->id, NULL, 0));
  char *image = nacre_alloc(*size, 1);
  nacre_hdf5_must(file, H5Fget_file_image(file->id, image, *size));
  return image;
}

NacreFile *nacre_frames_create(const char *name, const char *case_yaml) {
  NacreFile *file = open_in_memory(name, NULL, 0);
  nacre_hdf5_sign(file, case_yaml);
  nacre_frames_add_array(file, &(NacreArray){"step", "steps taken", "1"});
  nacre_hdf5_name_coordinate(file, "step");
  return file;
}

NacreFile *nacre_frames_copy(NacreFile *file, const char *path) {
  size_t size;
  NACRE_SCOPED char *image = image_of(file, &size);
  return open_in_memory(path, image, size);
}

NacreFile *nacre_frames_load(const char *path, char **error) {
  size_t size;
  NACRE_SCOPED char *image = nacre_disk_read(path, INT32_MAX, &size, error);
  NacreFile *file = image ? open_in_memory(path, image, size) : NULL;
  if (file && nacre_file_shape(file, "step", NULL) == 1)
    return file;
  nacre_set_error(error, "%s is damaged: move it away, and the run goes on without it", path);
  nacre_file_close(file);
  return NULL;
}

void nacre_frames_add_array(NacreFile *file, const NacreArray *array) {
  NacreArray growing = *array;
  growing.axes[0] = TIME;
  memcpy(growing.axes + 1, array->axes, growing.dimensions++ * sizeof *array->axes);
  nacre_hdf5_place_array(file, &growing);
}

void nacre_frames_add_coordinate(NacreFile *file, const NacreArray *array, const double *data) {
  nacre_hdf5_place_array(file, array);
  hid_t dataset = H5Dopen2(file->id, array->name, H5P_DEFAULT);
  nacre_hdf5_must(file, H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
  H5Dclose(dataset);
  nacre_hdf5_name_coordinate(file, array->name);
}

int64_t nacre_frames_count(NacreFile *file) {
  int64_t shape[NACRE_MAX_DIMENSIONS] = {0};
  nacre_file_shape(file, "step", shape);
  return shape[0];
}

// Gives an array's shape, and whether it can grow.
static bool find_shape(hid_t dataset, hsize_t *shape) {
  hsize_t most[H5S_MAX_RANK] = {0};
  hid_t space = H5Dget_space(dataset);
  H5Sget_simple_extent_dims(space, shape, most);
  H5Sclose(space);
  return most[0] == H5S_UNLIMITED;
}

size_t nacre_frames_append(NacreFile *file, const char *name, const double *data) {
  hid_t dataset = nacre_hdf5_must(file, H5Dopen2(file->id, name, H5P_DEFAULT));
  hsize_t shape[H5S_MAX_RANK] = {0};
  find_shape(dataset, shape);
  const hsize_t start[NACRE_MAX_DIMENSIONS] = {shape[0]++};
  nacre_hdf5_must(file, H5Dset_extent(dataset, shape));
  shape[0] = 1;
  hid_t space = H5Dget_space(dataset);
  hid_t memory = H5Screate_simple(H5Sget_simple_extent_ndims(space), shape, NULL);
  H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, shape, NULL);
  nacre_hdf5_must(file, H5Dwrite(dataset, H5T_NATIVE_DOUBLE, memory, space, H5P_DEFAULT, data));
  const size_t size = H5Sget_simple_extent_npoints(memory);
  H5Sclose(memory);
  H5Sclose(space);
  H5Dclose(dataset);
  return size;
}

static herr_t shorten(hid_t root, const char *name, const H5L_info_t *link, void *count) {
  (void)link;
  hid_t dataset = H5Dopen2(root, name, H5P_DEFAULT);
  hsize_t shape[H5S_MAX_RANK];
  const bool grows = find_shape(dataset, shape);
  shape[0] = *(const int64_t *)count;
  const herr_t result = grows ? H5Dset_extent(dataset, shape) : 0;
  H5Dclose(dataset);
  return result;
}

bool nacre_frames_trim(NacreFile *file, int64_t step) {
  const int64_t count = nacre_frames_count(file);
  NACRE_SCOPED double *steps = nacre_alloc(count, sizeof *steps);
  hid_t dataset = H5Dopen2(file->id, "step", H5P_DEFAULT);
  nacre_hdf5_must(file, H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, steps));
  H5Dclose(dataset);
  int64_t kept = count;
  while (kept && steps[kept - 1] > (double)step)
    kept--;
  nacre_hdf5_must(file, H5Literate(file->id, H5_INDEX_NAME, H5_ITER_INC, NULL, shorten, &kept));
  return kept < count;
}

bool nacre_frames_save(NacreFile *file, char **error) {
  size_t size;
  NACRE_SCOPED char *image = image_of(file, &size), *folder = nacre_disk_parent(file->path);
  return nacre_disk_make_folder(folder, error) &&
         nacre_disk_write_bytes(file->path, image, size, error);
}
