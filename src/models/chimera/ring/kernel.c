#include "models/chimera/ring/kernel.h"

#include "models/chimera/output.h"
#include "models/chimera/physics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ENTRIES = 1 << 23 };

// A table may end this far, in lengths of the ring, from where it was meant to, as one kept in
// single precision does.
static const double SLACK = 1e-7;

static double *read_list(const NacreCase *c, const char *key) {
  double *values = nacre_alloc(nacre_case_length(c, "%s", key), sizeof *values);
  for (int i = 0; i < nacre_case_length(c, "%s", key); i++)
    values[i] = nacre_case_real(c, "%s[%d]", key, i);
  return values;
}

static void read_file(NacreCase *c, NacreFile *file, Kernel *kernel) {
  int64_t distances[NACRE_MAX_DIMENSIONS], weights[NACRE_MAX_DIMENSIONS];
  if (nacre_file_shape(file, "distance", distances) == 1 &&
      nacre_file_shape(file, "weight", weights) == 1 && distances[0] == weights[0] &&
      weights[0] <= MOST_ENTRIES) {
    kernel->count = weights[0];
    kernel->distances = nacre_file_read_whole(file, "distance");
    kernel->weights = nacre_file_read_whole(file, "weight");
  }
  if (nacre_file_error(file))
    nacre_case_refuse(c, "kernel.file", "%s", nacre_file_error(file));
  else if (!kernel->weights)
    nacre_case_refuse(c, "kernel.file",
                      "needs one-dimensional arrays distance and weight, of one "
                      "size and at most %d long",
                      MOST_ENTRIES);
}

static void check_table(NacreCase *c, const char *key, const Kernel *kernel) {
  const double *distances = kernel->distances;
  if (kernel->count < 2) {
    nacre_case_refuse(c, key, "a table needs at least two distances");
    return;
  }
  for (int64_t i = 0; i < kernel->count; i++)
    if (!isfinite(distances[i]) || !isfinite(kernel->weights[i]))
      nacre_case_refuse(c, key, "entry %lld of the table is not finite", (long long)i);
    else if (i && distances[i] <= distances[i - 1])
      nacre_case_refuse(c, key, "distances must rise, but %g follows %g", distances[i],
                        distances[i - 1]);
  double reach = fmax(-distances[0], distances[kernel->count - 1]);
  if (distances[0] > 0)
    nacre_case_refuse(c, key, "distances must start at 0, or below 0 for an uneven kernel");
  if (reach > (0.5 + SLACK) * kernel->length)
    nacre_case_refuse(c, key,
                      "the table reaches to %.9g, but no point is further away than half "
                      "the ring, %.9g: shorten it",
                      reach, kernel->length / 2);
}

bool kernel_read(NacreRun *run, NacreFile *checkpoint, Kernel *kernel) {
  NacreCase *c = run->input;
  const char *key = chimera_kernel_key(c);
  *kernel = (Kernel){nacre_case_real(c, "physics.length")};
  if (strcmp(key, "kernel.file") != 0) {
    bool series = !strcmp(key, "kernel.cosines");
    kernel->count = nacre_case_length(c, "%s", key);
    kernel->distances = series ? NULL : read_list(c, key);
    kernel->weights = read_list(c, series ? key : "kernel.weights");
  } else if (checkpoint) {
    read_file(c, checkpoint, kernel);
  } else {
    NacreFile *file = nacre_file_open(run->comm, nacre_case_text(c, "%s", key));
    read_file(c, file, kernel);
    nacre_file_close(file);
  }
  if (kernel->distances && !nacre_case_refused(c))
    check_table(c, key, kernel);
  return !nacre_case_refused(c);
}

void kernel_save(const Kernel *kernel, NacreFile *checkpoint) {
  if (kernel->distances)
    chimera_write_curve(checkpoint, (Quantity){"weight", "coupling kernel G", "1"},
                        (NacreAxis){"distance", kernel->count, kernel->distances, "distance", "1"},
                        kernel->weights);
}

void kernel_clear(Kernel *kernel) {
  free(kernel->distances);
  free(kernel->weights);
}

static double interpolate(const Kernel *kernel, double x) {
  const double *distances = kernel->distances, slack = SLACK * kernel->length;
  int64_t low = 0, high = kernel->count - 1;
  x = distances[0] == 0 ? fabs(x) : x;
  if (x < distances[low] - slack || x > distances[high] + slack)
    return 0;
  x = fmin(fmax(x, distances[low]), distances[high]);
  while (high - low > 1) {
    int64_t middle = (low + high) / 2;
    *(distances[middle] <= x ? &low : &high) = middle;
  }
  double share = (x - distances[low]) / (distances[high] - distances[low]);
  return (1 - share) * kernel->weights[low] + share * kernel->weights[high];
}

double kernel_value(const Kernel *kernel, double x) {
  if (kernel->distances)
    return interpolate(kernel, x);
  double sum = 0;
  for (int64_t k = 0; k < kernel->count; k++)
    sum += kernel->weights[k] * cos(2 * M_PI * (double)k * x / kernel->length);
  return sum / kernel->length;
}
