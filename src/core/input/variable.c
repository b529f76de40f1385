#include "core/input/variable.h"

#include "nacre/text.h"

#include <hdf5_hl.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// netCDF ignores HDF5's labels, and gives a dimension without a scale the name of any other of the
// same length, which can turn a square array on its side.
static void ask_hdf5(NacreVariable *v) {
  hid_t dataset = H5Dopen2(v->hdf5, v->name, H5P_DEFAULT), space = H5Dget_space(dataset);
  hsize_t shape[H5S_MAX_RANK];
  bool fits = H5Sget_simple_extent_dims(space, shape, NULL) == v->dimensions;
  for (int d = 0; fits && H5DSis_scale(dataset) <= 0 && d < v->dimensions; d++) {
    char *name = v->dimension_names[d], label[NC_MAX_NAME + 1] = "";
    if (H5DSget_num_scales(dataset, d) <= 0) {
      *name = 0;
      v->needs_hdf5 |= H5DSget_num_scales(dataset, 0) > 0;
      v->is_plain = true;
    }
    v->shape[d] = !*name || v->needs_hdf5 ? shape[d] : v->shape[d];
    if (H5DSget_label(dataset, d, label, sizeof label) > 0 && !*name)
      memcpy(name, label, sizeof label);
  }
  H5Sclose(space);
  H5Dclose(dataset);
}

NacreVariable nacre_variable(int file, int64_t hdf5, int id) {
  NacreVariable v = {file, id, .hdf5 = hdf5};
  int dimensions, ids[NACRE_VARIABLE_DIMENSIONS];
  if (nc_inq_varname(file, id, v.name) || nc_inq_vartype(file, id, &v.type) ||
      nc_inq_varndims(file, id, &dimensions) || dimensions > NACRE_VARIABLE_DIMENSIONS ||
      v.type == NC_CHAR || v.type >= NC_STRING || nc_inq_vardimid(file, id, ids))
    return v;
  v.dimensions = dimensions;
  for (int d = 0; d < dimensions; d++)
    nc_inq_dim(file, ids[d], v.dimension_names[d], &v.shape[d]);
  if (hdf5 >= 0)
    ask_hdf5(&v);
  return v;
}

NacreVariable nacre_variable_unlisted(int file, int64_t hdf5, const char *name) {
  NacreVariable v = {file, .id = INT_MAX, .type = NC_DOUBLE, .needs_hdf5 = true, .hdf5 = hdf5};
  int dimensions;
  if (H5LTget_dataset_ndims(hdf5, name, &dimensions) < 0 || dimensions > NACRE_VARIABLE_DIMENSIONS)
    return v;
  // Its numbers would be misread without these, which only netCDF is asked for.
  const char *const codings[] = {"scale_factor", "add_offset", "_FillValue", "missing_value"};
  for (size_t k = 0; k < NACRE_COUNT(codings); k++)
    if (H5Aexists_by_name(hdf5, name, codings[k], H5P_DEFAULT) > 0)
      dimensions = 0;
  snprintf(v.name, sizeof v.name, "%s", name);
  v.dimensions = dimensions;
  ask_hdf5(&v);
  return v;
}

char *nacre_variable_text(const NacreVariable *v, const char *attribute) {
  nc_type type;
  size_t length;
  if (nc_inq_att(v->file, v->id, attribute, &type, &length))
    return NULL;
  char *text = NULL, *stored;
  if (type == NC_CHAR) {
    text = nacre_alloc(length + 1, 1);
    nc_get_att_text(v->file, v->id, attribute, text);
  } else if (type == NC_STRING && length == 1 &&
             !nc_get_att_string(v->file, v->id, attribute, &stored)) {
    text = nacre_copy(stored);
    nc_free_string(1, &stored);
  }
  return text;
}

enum { MOST_MARKS = 16 };

// What CF's attributes say of the stored numbers.
typedef struct {
  double scale, offset;
  double wrap; // What to add to a negative integer that stands for an unsigned one.
  size_t marks;
  double missing[MOST_MARKS + 2], valid[2];
  bool valid_is_unpacked, unreadable;
} Coding;

// Reads an attribute of at most `room` numbers, and returns how many it has.
static size_t read_numbers(const NacreVariable *v, Coding *coding, const char *attribute,
                           size_t room, double *values) {
  size_t length;
  if (nc_inq_attlen(v->file, v->id, attribute, &length))
    return 0;
  bool good = length <= room && !nc_get_att_double(v->file, v->id, attribute, values);
  coding->unreadable |= !good;
  return good ? length : 0;
}

// What netCDF leaves where nothing was written. Plain HDF5 has no such custom for integers.
static double default_fill(const NacreVariable *v) {
  static const double fills[NC_STRING] = {
      [NC_SHORT] = NC_FILL_SHORT,         [NC_INT] = NC_FILL_INT,
      [NC_USHORT] = NC_FILL_USHORT,       [NC_UINT] = NC_FILL_UINT,
      [NC_INT64] = (double)NC_FILL_INT64, [NC_UINT64] = (double)NC_FILL_UINT64};
  if (v->type == NC_FLOAT || v->type == NC_DOUBLE)
    return NC_FILL_DOUBLE;
  return fills[v->type] != 0 && !v->is_plain ? fills[v->type] : NAN;
}

static double as_stored(const NacreVariable *v, const Coding *coding, double value) {
  return v->type == NC_FLOAT ? (float)value : value < 0 ? value + coding->wrap : value;
}

static Coding read_coding(const NacreVariable *v) {
  Coding c = {.scale = 1, .valid = {-INFINITY, INFINITY}};
  bool packed = read_numbers(v, &c, "scale_factor", 1, &c.scale) +
                read_numbers(v, &c, "add_offset", 1, &c.offset);
  NACRE_SCOPED char *is_unsigned = nacre_variable_text(v, "_Unsigned");
  if (is_unsigned && !strcasecmp(is_unsigned, "true"))
    c.wrap = v->type == NC_BYTE    ? 0x1p8
             : v->type == NC_SHORT ? 0x1p16
             : v->type == NC_INT   ? 0x1p32
                                   : 0;
  if (!read_numbers(v, &c, "_FillValue", 1, c.missing))
    c.missing[0] = c.wrap != 0 ? NAN : default_fill(v);
  c.marks = 1 + read_numbers(v, &c, "missing_value", MOST_MARKS, c.missing + 1);
  for (size_t k = 0; k < c.marks; k++)
    c.missing[k] = as_stored(v, &c, c.missing[k]);
  const char *const bounds[] = {"valid_range", "valid_min", "valid_max"};
  for (int k = 0; k < 3; k++) {
    nc_type type;
    // CF wants the bounds packed, but older files give them unpacked, as floats.
    if (read_numbers(v, &c, bounds[k], k ? 1 : 2, c.valid + (k == 2)) &&
        !nc_inq_atttype(v->file, v->id, bounds[k], &type))
      c.valid_is_unpacked = packed && type != v->type && (type == NC_FLOAT || type == NC_DOUBLE);
  }
  for (int k = 0; k < 2 && !c.valid_is_unpacked; k++)
    c.valid[k] = as_stored(v, &c, c.valid[k]);
  return c;
}

static bool read_with_hdf5(const NacreVariable *v, const size_t *start, const size_t *count,
                           double *values) {
  hsize_t from[NACRE_VARIABLE_DIMENSIONS], size[NACRE_VARIABLE_DIMENSIONS];
  for (int d = 0; d < v->dimensions; d++) {
    from[d] = start[d];
    size[d] = count[d];
  }
  hid_t dataset = H5Dopen2(v->hdf5, v->name, H5P_DEFAULT), space = H5Dget_space(dataset);
  hid_t memory = H5Screate_simple(v->dimensions, size, NULL);
  H5Sselect_hyperslab(space, H5S_SELECT_SET, from, NULL, size, NULL);
  bool good = H5Dread(dataset, H5T_NATIVE_DOUBLE, memory, space, H5P_DEFAULT, values) >= 0;
  H5Sclose(memory);
  H5Sclose(space);
  H5Dclose(dataset);
  return good;
}

const char *nacre_variable_read(const NacreVariable *v, const size_t *start, const size_t *count,
                                double *values) {
  if (v->needs_hdf5 ? !read_with_hdf5(v, start, count, values)
                    : nc_get_vara_double(v->file, v->id, start, count, values) != NC_NOERR)
    return "the file is damaged, cut short, or compressed in a way that this HDF5 lacks";
  Coding c = read_coding(v);
  if (c.unreadable)
    return "its scale_factor, add_offset, fill values and valid range must be numbers";
  size_t total = 1;
  for (int d = 0; d < v->dimensions; d++)
    total *= count[d];
  for (size_t i = 0; i < total; i++) {
    double stored = as_stored(v, &c, values[i]);
    double value = c.scale == 1 && c.offset == 0 ? stored : stored * c.scale + c.offset;
    double bounded = c.valid_is_unpacked ? value : stored;
    double slack = c.valid_is_unpacked ? fabs(c.scale) : 0;
    bool missing = bounded < c.valid[0] - slack || bounded > c.valid[1] + slack;
    for (size_t k = 0; k < c.marks; k++)
      missing |= stored == c.missing[k];
    values[i] = missing ? NAN : value;
  }
  return NULL;
}
