// A flow from a user's file.
#include "models/front/flow.h"

#include "nacre/gridded.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static const char KEY[] = "physics.flow_file";
enum { FEWEST_SAMPLES = 4, MOST_SAMPLES = 1 << 22 };
static const double SLACK = 1e-3; // Of a spacing: coordinates may have been stored as floats.

// Finds how many of an axis's coordinates make one period, which leaves out a repeated end.
static void read_axis(Flow *flow, NacreCase *c, const NacreGridded *array, int axis) {
  const char *name = axis ? "y" : "x";
  const double *at = array->at[axis], period = axis ? 1 : flow->period;
  int64_t stored = array->size[axis];
  if (stored < FEWEST_SAMPLES) {
    nacre_case_refuse(c, KEY, "needs a list %s of at least %d coordinates", name, FEWEST_SAMPLES);
    return;
  }
  double spacing = (at[stored - 1] - at[0]) / (double)(stored - 1), count = period / spacing;
  bool even = true;
  for (int64_t i = 0; i < stored; i++)
    even &= fabs(at[i] - at[0] - (double)i * spacing) <= SLACK * spacing;
  if (!even)
    nacre_case_refuse(c, KEY, "its %s must go in even steps", name);
  else if (fabs(count - (double)stored) > SLACK && fabs(count + 1 - (double)stored) > SLACK)
    nacre_case_refuse(c, KEY,
                      "its %s has %lld points %g apart, which must cover one period of %g%s", name,
                      (long long)stored, spacing, period, axis ? "" : ": set physics.wavelength");
  else
    flow->size[axis] = llround(count);
  flow->origin[axis] = at[0] / period;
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

static NacreGriddedRequest request_for(const char *name) {
  return (NacreGriddedRequest){name, 2, {"x", "y"}, .by_name_only = true, .with_coordinates = true};
}

static NacreGridded read_array(NacreCase *c, const char *name) {
  NacreGriddedRequest request = request_for(name);
  NACRE_SCOPED char *error = NULL;
  NacreGridded array = nacre_gridded_read(nacre_case_text(c, KEY), &request, &error);
  if (error)
    nacre_case_refuse(c, KEY, "%s", error);
  return array;
}

static void check_arrays(NacreCase *c, const NacreGridded *density, const NacreGridded *stream) {
  for (int axis = 0; axis < 2; axis++)
    if (density->size[axis] != stream->size[axis] ||
        memcmp(density->at[axis], stream->at[axis], stream->size[axis] * sizeof(double)) != 0)
      nacre_case_refuse(c, KEY, "its density and stream_function must be on the same grid");
  for (int64_t k = 0; k < density->size[0] * density->size[1]; k++)
    if (density->values[k] <= 0) {
      NacreGriddedRequest request = request_for(density->name);
      NACRE_SCOPED char *place = nacre_gridded_place(density, &request, k);
      nacre_case_refuse(c, KEY, "its density is %g at %s, and must be positive", density->values[k],
                        place);
      return;
    }
}

// One period, without any repeated end.
static double *period_of(const Flow *flow, NacreCase *c, const NacreGridded *array) {
  for (int axis = 0; axis < 2; axis++)
    if (!is_periodic(flow, array->values, array->size, axis))
      nacre_case_refuse(c, KEY,
                        "its %s must be periodic in %s, and jumps from one end to the other",
                        array->name, axis ? "y" : "x");
  double *values = nacre_alloc(flow->size[0] * flow->size[1], sizeof *values);
  for (int64_t k = 0; k < flow->size[0] * flow->size[1]; k++)
    values[k] = array->values[k / flow->size[1] * array->size[1] + k % flow->size[1]];
  return values;
}

void front_flow_read(Flow *flow, NacreCase *c) {
  NacreGridded density = read_array(c, "density"), stream = read_array(c, "stream_function");
  if (density.values && stream.values) {
    check_arrays(c, &density, &stream);
    for (int axis = 0; axis < 2; axis++)
      read_axis(flow, c, &density, axis);
  }
  if (flow->size[0] * flow->size[1] > MOST_SAMPLES)
    nacre_case_refuse(c, KEY, "has more than %d points", MOST_SAMPLES);
  if (density.values && stream.values && !nacre_case_refused(c)) {
    flow->density = period_of(flow, c, &density);
    flow->stream = period_of(flow, c, &stream);
  }
  nacre_gridded_clear(&density);
  nacre_gridded_clear(&stream);
}

double front_flow_checksum(const Flow *flow) {
  uInt bytes = (uInt)(flow->size[0] * flow->size[1] * sizeof(double));
  uLong sum = crc32(0, (const Bytef *)flow->origin, sizeof flow->origin);
  sum = crc32(sum, (const Bytef *)flow->density, bytes);
  return flow->kind == FROM_FILE ? (double)crc32(sum, (const Bytef *)flow->stream, bytes) : 0;
}
