#include "core/files/view.h"

#include "core/files/disk.h"
#include "core/files/file.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// An array on its way to the grid. `file` is "." for the view itself.
typedef struct {
  const char *file;
  char *name;
  int axes;
  int64_t size[3];
} Stage;

// The view is built in memory, where only a bug can make HDF5 fail.
static hid_t must(hid_t result) {
  if (result < 0)
    nacre_abort("bug: cannot build a view (%s)", nacre_hdf5_reason());
  return result;
}

void nacre_view_set_axis(NacreView *view, int axis, int64_t size, const int64_t *picks) {
  view->size[axis] = size;
  view->picks[axis] = memcpy(nacre_alloc(size, sizeof *picks), picks, size * sizeof *picks);
}

// The stage's space, with `count` elements from `start` selected along `axis`, if it has that.
static hid_t select_along(const Stage *stage, int axis, int64_t start, int64_t count) {
  hsize_t shape[3], starts[3], counts[3];
  int rank = 0;
  for (int d = 0; d < 3; d++)
    if (stage->axes & 1 << d) {
      shape[rank] = stage->size[d];
      starts[rank] = d == axis ? start : 0;
      counts[rank++] = d == axis ? count : stage->size[d];
    }
  hid_t space = must(H5Screate_simple(rank, shape, NULL));
  must(H5Sselect_hyperslab(space, H5S_SELECT_SET, starts, NULL, counts, NULL));
  return space;
}

// Closes `creation`. A virtual dataset has no `data`.
static void create(const NacreView *view, const Stage *stage, hid_t creation, const double *data) {
  hid_t space = select_along(stage, -1, 0, 0);
  H5Pset_obj_track_times(creation, false);
  H5Pset_fill_value(creation, H5T_NATIVE_DOUBLE, &(double){NAN}); // Should the source go missing.
  hid_t dataset = must(H5Dcreate2(view->id, stage->name, H5T_NATIVE_DOUBLE, space, H5P_DEFAULT,
                                  creation, H5P_DEFAULT));
  if (data)
    must(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
  H5Dclose(dataset);
  H5Sclose(space);
  H5Pclose(creation);
}

// Makes `to` a virtual dataset of `from`, which differs along `axis` alone. No picks: all, in
// order.
static void map_axis(const NacreView *view, const Stage *from, const Stage *to, int axis,
                     const int64_t *picks) {
  hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
  for (int64_t i = 0, run; i < to->size[axis]; i += run) {
    run = 1;
    while (from->axes & 1 << axis && i + run < to->size[axis] &&
           (!picks || picks[i + run] == picks[i] + run))
      run++;
    hid_t source = select_along(from, axis, picks ? picks[i] : i, run);
    hid_t target = select_along(to, axis, i, run);
    must(H5Pset_virtual(creation, target, from->file, from->name, source));
    H5Sclose(source);
    H5Sclose(target);
  }
  create(view, to, creation, NULL);
}

// Each repeat of an array along a new axis is a mapping, which takes HDF5 20 kB. So a long axis
// repeats a block of repeats. `from` becomes that block, and the picks from it are returned.
static int64_t *repeat_in_blocks(const NacreView *view, Stage *from, int axis) {
  Stage block = *from;
  block.file = ".";
  block.name = nacre_format("%s.block", from->name);
  block.axes |= 1 << axis;
  block.size[axis] = (int64_t)sqrt((double)view->size[axis]);
  map_axis(view, from, &block, axis, NULL);
  free(from->name);
  *from = block;
  int64_t *picks = nacre_alloc(view->size[axis], sizeof *picks);
  for (int64_t i = 0; i < view->size[axis]; i++)
    picks[i] = i % block.size[axis];
  return picks;
}

// One axis at a time, so that the counts of mappings add rather than multiply.
static void spread(const NacreView *view, const char *name, Stage from, int64_t *const picks[3]) {
  for (int axis = 2; axis >= 0; axis--) {
    bool long_repeat = !(from.axes & 1 << axis) && view->size[axis] > 16;
    int64_t *repeats = long_repeat ? repeat_in_blocks(view, &from, axis) : NULL;
    Stage to = from;
    to.file = ".";
    to.name = axis ? nacre_format("%s.%d", name, axis) : nacre_copy(name);
    to.axes |= 1 << axis;
    to.size[axis] = view->size[axis];
    map_axis(view, &from, &to, axis, repeats ? repeats : picks[axis]);
    free(repeats);
    free(from.name);
    from = to;
  }
  free(from.name);
}

void nacre_view_borrow(NacreView *view, const char *name, int axes) {
  int64_t shape[NACRE_MAX_DIMENSIONS];
  if (nacre_file_shape(view->shown, name, shape) != __builtin_popcount(axes))
    nacre_abort("bug: %s has no array %s with the axes to show", view->shown->path, name);
  Stage stored = {basename(view->shown->path), nacre_copy(name), axes};
  for (int d = 0, next = 0; d < 3; d++)
    stored.size[d] = axes & 1 << d ? shape[next++] : 1;
  spread(view, name, stored, view->picks);
}

void nacre_view_store(NacreView *view, const char *name, int axes, const double *data) {
  Stage stored = {".", nacre_format("%s.stored", name), axes};
  memcpy(stored.size, view->size, sizeof stored.size);
  create(view, &stored, H5Pcreate(H5P_DATASET_CREATE), data);
  spread(view, name, stored, (int64_t *[3]){0});
}

static bool save(const NacreView *view, const char *stem, char **error) {
  must(H5Fflush(view->id, H5F_SCOPE_LOCAL));
  size_t size = must(H5Fget_file_image(view->id, NULL, 0));
  NACRE_SCOPED char *image = nacre_alloc(size, 1), *text = nacre_view_xdmf(view);
  must(H5Fget_file_image(view->id, image, size));
  NACRE_SCOPED char *heavy = nacre_format("%s.view", stem), *light = nacre_format("%s.xdmf", stem);
  return (view->kind != NACRE_CURVED || nacre_disk_write_bytes(heavy, image, size, error)) &&
         nacre_disk_write(light, text, error);
}

bool nacre_view_write(const NacreModel *model, const char *path, char **error) {
  if (!model->view)
    return true;
  NACRE_SCOPED char *stem = nacre_format("%.*s", (int)(strlen(path) - strlen(".h5")), path);
  NACRE_SCOPED char *unused_name = nacre_format("%s.memory", stem);
  hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_core(access, 1 << 16, false);
  NacreView view = {nacre_file_open(MPI_COMM_SELF, path), basename(stem),
                    must(H5Fcreate(unused_name, H5F_ACC_TRUNC, H5P_DEFAULT, access))};
  H5Pclose(access);
  if (!view.shown->error)
    model->view(view.shown, &view);
  bool good = view.shown->error ? nacre_set_error(error, "%s", view.shown->error)
                                : save(&view, stem, error);
  H5Fclose(view.id);
  nacre_file_close(view.shown);
  for (int d = 0; d < 3; d++)
    free(view.picks[d]);
  free(view.elements);
  return good;
}
