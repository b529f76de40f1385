#include "models/chimera/ring/kernel.h"

#include "models/chimera/output.h"
#include "models/chimera/physics.h"
#include "nacre/gridded.h"
#include "nacre/text.h"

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

static void read_file(NacreCase *c, Kernel *kernel) {
  NACRE_SCOPED char *error = NULL;
  NacreGriddedRequest request = {"weight", 1, {"distance"}, .with_coordinates = true};
  NacreGridded table = nacre_gridded_read(nacre_case_text(c, "kernel.file"), &request, &error);
  if (error) {
    nacre_case_refuse(c, "kernel.file", "%s", error);
  } else if (table.size[0] > MOST_ENTRIES) {
    nacre_case_refuse(c, "kernel.file", "has more than %d entries", MOST_ENTRIES);
  } else {
    *kernel = (Kernel){kernel->length, table.size[0], table.at[0], table.values};
    table.at[0] = table.values = NULL;
  }
  nacre_gridded_clear(&table);
}

static void read_stored(NacreFile *checkpoint, Kernel *kernel) {
  int64_t shape[NACRE_MAX_DIMENSIONS] = {0};
  nacre_file_shape(checkpoint, "weight", shape);
  kernel->count = shape[0];
  kernel->distances = nacre_file_read_whole(checkpoint, "distance");
  kernel->weights = nacre_file_read_whole(checkpoint, "weight");
}

static void check_table(NacreCase *c, const char *key, const Kernel *kernel) {
  const double *distances = kernel->distances;
  if (kernel->count < 2) {
    nacre_case_refuse(c, key, "a table needs at least two distances");
    return;
  }
  for (int64_t i = 0; i < kernel->count; i++)
    if (i && distances[i] <= distances[i - 1])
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

bool kernel_read(MPI_Comm comm, NacreCase *c, NacreFile *checkpoint, Kernel *kernel) {
  const char *key = chimera_kernel_key(c);
  *kernel = (Kernel){nacre_case_real(c, "physics.length")};
  if (strcmp(key, "kernel.file") != 0) {
    bool series = !strcmp(key, "kernel.cosines");
    kernel->count = nacre_case_length(c, "%s", key);
    kernel->distances = series ? NULL : read_list(c, key);
    kernel->weights = read_list(c, series ? key : "kernel.weights");
  } else if (checkpoint) {
    read_stored(checkpoint, kernel);
    return !nacre_file_error(checkpoint);
  } else {
    read_file(c, kernel);
  }
  if (kernel->distances && !nacre_case_refused(c))
    check_table(c, key, kernel);
  int sound = !nacre_case_refused(c); // Each rank has read the file by itself.
  MPI_Allreduce(MPI_IN_PLACE, &sound, 1, MPI_INT, MPI_LAND, comm);
  return sound;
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

// G(x), for x within half the ring's length of 0.
static double kernel_value(const Kernel *kernel, double x) {
  if (kernel->distances)
    return interpolate(kernel, x);
  double sum = 0;
  for (int64_t k = 0; k < kernel->count; k++)
    sum += kernel->weights[k] * cos(2 * M_PI * (double)k * x / kernel->length);
  return sum / kernel->length;
}

bool kernel_is_even(const Kernel *kernel) {
  return !kernel->distances || kernel->distances[0] == 0;
}

double kernel_weight(const Kernel *kernel, int64_t points, int64_t ahead) {
  double spacing = kernel->length / (double)points;
  return spacing *
         kernel_value(kernel, (double)(2 * ahead > points ? ahead - points : ahead) * spacing);
}

double kernel_strength(const Kernel *kernel, int64_t points, int64_t first, int64_t count) {
  double sum = 0;
  for (int64_t ahead = first; ahead < first + count; ahead++)
    sum += fabs(kernel_weight(kernel, points, ahead));
  return sum;
}

double kernel_scale(NacreCase *c) {
  Kernel kernel;
  double total = 0, moment = 0;
  bool read = kernel_read(MPI_COMM_SELF, c, NULL, &kernel);
  const double *x = kernel.distances, *g = kernel.weights;
  for (int64_t k = 1; read && k < kernel.count; k++) {
    double weight = x ? (fabs(g[k - 1]) + fabs(g[k])) * (x[k] - x[k - 1]) : fabs(g[k]);
    total += weight;
    moment += weight * (x ? (fabs(x[k - 1]) + fabs(x[k])) / 2 : (double)k);
  }
  double scale = x ? moment / total : kernel.length * total / moment;
  kernel_clear(&kernel);
  return total > 0 ? scale : kernel.length;
}
