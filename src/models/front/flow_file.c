// A flow from a user's file.
#include "models/front/flow.h"

#include <math.h>
#include <stdlib.h>
#include <zlib.h>

static const char KEY[] = "physics.flow_file";
enum { FEWEST_SAMPLES = 4, MOST_SAMPLES = 1 << 22 };
static const double SLACK = 1e-3; // Of a spacing: coordinates may have been stored as floats.

// Finds how many of an axis's coordinates make one period, which leaves out a repeated end.
static void read_axis(Flow *flow, NacreCase *c, NacreFile *file, int axis, int64_t *stored) {
  const char *name = axis ? "y" : "x";
  double period = axis ? 1 : flow->period;
  int64_t shape[NACRE_MAX_DIMENSIONS];
  if (nacre_file_shape(file, name, shape) != 1 || shape[0] < FEWEST_SAMPLES) {
    nacre_case_refuse(c, KEY, "needs a list %s of at least %d coordinates", name, FEWEST_SAMPLES);
    return;
  }
  if (shape[0] > MOST_SAMPLES) {
    nacre_case_refuse(c, KEY, "has more than %d points", MOST_SAMPLES);
    return;
  }
  double *at = nacre_file_read_whole(file, name);
  if (!at)
    return;
  *stored = shape[0];
  double spacing = (at[*stored - 1] - at[0]) / (double)(*stored - 1), count = period / spacing;
  bool even = spacing > 0;
  for (int64_t i = 0; i < *stored; i++)
    even &= fabs(at[i] - at[0] - (double)i * spacing) <= SLACK * spacing;
  if (!even)
    nacre_case_refuse(c, KEY, "its %s must rise in even steps", name);
  else if (fabs(count - (double)*stored) > SLACK && fabs(count + 1 - (double)*stored) > SLACK)
    nacre_case_refuse(c, KEY,
                      "its %s has %lld points %g apart, which must cover one period of %g%s", name,
                      (long long)*stored, spacing, period, axis ? "" : ": set physics.wavelength");
  else
    flow->size[axis] = llround(count);
  flow->origin[axis] = at[0] / period;
  free(at);
}

// A periodic array changes no more across its seam than elsewhere, and repeats any repeated end.
static bool is_periodic(const Flow *flow, const double *values, const int64_t stored[2], int axis) {
  int64_t step = axis ? 1 : stored[1], other = axis ? stored[1] : 1, last = stored[axis] - 1;
  double inside = 0, seam = 0, largest = 0;
  for (int64_t line = 0; line < stored[!axis]; line++) {
    const double *first = values + line * other;
    for (int64_t i = 0; i < last; i++) {
      inside = fmax(inside, fabs(first[(i + 1) * step] - first[i * step]));
      largest = fmax(largest, fabs(first[i * step]));
    }
    seam = fmax(seam, fabs(first[last * step] - first[0]));
  }
  return seam <= (flow->size[axis] < stored[axis] ? SLACK : 2) * inside + 1e-6 * largest;
}

// As [x][y]. It may be stored as [y][x], if its shape or its dimensions' names say so.
static double *read_oriented(NacreCase *c, NacreFile *file, const char *name,
                             const int64_t stored[2]) {
  int64_t shape[NACRE_MAX_DIMENSIONS] = {0};
  int dimensions = nacre_file_shape(file, name, shape);
  bool straight = shape[0] == stored[0] && shape[1] == stored[1];
  bool turned = shape[0] == stored[1] && shape[1] == stored[0];
  if (dimensions != 2 || !(straight || turned)) {
    nacre_case_refuse(c, KEY, "needs an array %s[x][y] of %lld by %lld", name, (long long)stored[0],
                      (long long)stored[1]);
    return NULL;
  }
  if (straight && turned) {
    straight = nacre_file_has_axis(file, name, 0, "x");
    if (straight == nacre_file_has_axis(file, name, 0, "y"))
      nacre_case_refuse(c, KEY,
                        "its %s is square, so it could be [x][y] or [y][x]: say which, as with "
                        "file[\"%s\"].dims[0].label = \"x\" in h5py",
                        name, name);
  }
  double *read = nacre_file_read_whole(file, name);
  if (!read || straight)
    return read;
  double *values = nacre_alloc(stored[0] * stored[1], sizeof *values);
  for (int64_t k = 0; k < stored[0] * stored[1]; k++)
    values[k] = read[k % stored[1] * stored[0] + k / stored[1]];
  free(read);
  return values;
}

static double *read_array(const Flow *flow, NacreCase *c, NacreFile *file, const char *name,
                          const int64_t stored[2], bool positive) {
  double *values = read_oriented(c, file, name, stored);
  if (!values)
    return NULL;
  for (int64_t k = 0; k < stored[0] * stored[1] && !nacre_case_refused(c); k++)
    if (!isfinite(values[k]) || (positive && values[k] <= 0))
      nacre_case_refuse(c, KEY, "%s[%lld][%lld] is %g, and must be %s", name,
                        (long long)(k / stored[1]), (long long)(k % stored[1]), values[k],
                        positive ? "positive and finite" : "finite");
  for (int axis = 0; axis < 2; axis++)
    if (!is_periodic(flow, values, stored, axis))
      nacre_case_refuse(c, KEY,
                        "its %s must be periodic in %s, and jumps from one end to the other", name,
                        axis ? "y" : "x");
  for (int64_t k = 0; k < flow->size[0] * flow->size[1]; k++)
    values[k] = values[k / flow->size[1] * stored[1] + k % flow->size[1]];
  return values;
}

void front_flow_read(Flow *flow, NacreCase *c) {
  NacreFile *file = nacre_file_open(MPI_COMM_SELF, nacre_case_text(c, KEY));
  int64_t stored[2] = {0};
  for (int axis = 0; axis < 2 && !nacre_file_error(file); axis++)
    read_axis(flow, c, file, axis, &stored[axis]);
  if (flow->size[0] * flow->size[1] > MOST_SAMPLES)
    nacre_case_refuse(c, KEY, "has more than %d points", MOST_SAMPLES);
  if (!nacre_file_error(file) && !nacre_case_refused(c))
    flow->density = read_array(flow, c, file, "density", stored, true);
  if (flow->density)
    flow->stream = read_array(flow, c, file, "stream_function", stored, false);
  if (nacre_file_error(file))
    nacre_case_refuse(c, KEY, "%s", nacre_file_error(file));
  nacre_file_close(file);
}

double front_flow_checksum(const Flow *flow) {
  uInt bytes = (uInt)(flow->size[0] * flow->size[1] * sizeof(double));
  uLong sum = crc32(0, (const Bytef *)flow->origin, sizeof flow->origin);
  sum = crc32(sum, (const Bytef *)flow->density, bytes);
  return flow->kind == FROM_FILE ? (double)crc32(sum, (const Bytef *)flow->stream, bytes) : 0;
}
