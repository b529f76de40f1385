#include "models/chimera/means.h"

#include "models/chimera/output.h"

#include <stdlib.h>

// A field has no phases to unwrap, so it keeps its oscillators' mean speed in PHASE, and no MOMENT.
enum { ORDER, CLOCK, PHASE, MOMENT };

double means_bytes(const NacreCase *c, int ranks) {
  double probes = fmin((double)nacre_case_integer(c, "grid.points"), MOST_PROBES);
  return 8 * probes * (2 + 2.0 * NACRE_AVERAGE_COPIES / ranks);
}

static NacreAxis probe_axis(const Means *means) {
  return (NacreAxis){"position", means->count, means->x, "position of the oscillator", "1"};
}

void means_create(Means *means, NacreRun *run, const Ring *ring, const Coarse *coarse) {
  const Layout *layout = &ring->layout;
  int64_t stride = (layout->points + MOST_PROBES - 1) / MOST_PROBES;
  int64_t first = (layout->box.start[0] + stride - 1) / stride;
  int64_t end = (layout->box.start[0] + layout->box.count[0] + stride - 1) / stride;
  *means = (Means){stride,
                   (layout->points + stride - 1) / stride,
                   {{first}, {end - first}},
                   {{0}, {coarse->count}},
                   {{0}, {2}}};
  means->x = nacre_alloc(means->count, sizeof *means->x);
  for (int64_t k = 0; k < means->count; k++)
    means->x[k] = (double)(k * stride) * ring->spacing;
  bool leads = layout->first_group == 0;
  NacreArray arrays[] = {
      {"local_order",
       "modulus of Z",
       "1",
       1,
       {chimera_position_axis(coarse->count, coarse->x)},
       leads,
       &means->whole},
      {"clock", "time and its square", "1", 1, {{"power", 2}}, leads, &means->clock},
      {"phase",
       "unwrapped phase, or a field's frequency",
       "rad",
       1,
       {probe_axis(means)},
       1,
       &means->probes},
      {"moment", "time times unwrapped phase", "rad", 1, {probe_axis(means)}, 1, &means->probes}};
  for (int k = 0; k <= (ring->is_field ? PHASE : MOMENT); k++)
    nacre_run_average(run, &arrays[k]);
}

void means_destroy(Means *means) {
  free(means->x);
}

void means_sample(const Means *means, Ring *ring, const Coarse *coarse, double time,
                  double *const *fields) {
  if (ring->layout.first_group == 0) {
    for (int k = 0; k < coarse->count; k++)
      fields[ORDER][k] = coarse->orders[k];
    fields[CLOCK][0] = time;
    fields[CLOCK][1] = time * time;
  }
  const double *tiled = ring->is_field ? ring_frequencies(ring, time) : ring->state[0];
  int64_t first = means->probes.start[0] * means->stride - ring->layout.box.start[0];
  if (means->stride == 1)
    layout_gather(&ring->layout, tiled, fields[PHASE]);
  else
    for (int64_t k = 0; k < means->probes.count[0]; k++)
      fields[PHASE][k] = tiled[layout_slot(&ring->layout, first + k * means->stride)];
  for (int64_t k = 0; !ring->is_field && k < means->probes.count[0]; k++)
    fields[MOMENT][k] = time * fields[PHASE][k];
}

// All probes' frequencies, on every rank, or NULL if the window is only an instant.
static double *frequencies_of(const Means *means, const Ring *ring, const double *const *averages) {
  double clock[2] = {0};
  for (int k = 0; ring->layout.first_group == 0 && k < 2; k++)
    clock[k] = averages[CLOCK][k];
  MPI_Bcast(clock, 2, MPI_DOUBLE, 0, ring->comm);
  double variance = clock[1] - clock[0] * clock[0];
  if (!ring->is_field && variance <= 1e-10 * clock[1])
    return NULL;
  double *frequencies = nacre_alloc(means->count, sizeof *frequencies);
  for (int64_t k = 0; k < means->probes.count[0]; k++)
    frequencies[means->probes.start[0] + k] =
        ring->is_field ? averages[PHASE][k]
                       : (averages[MOMENT][k] - clock[0] * averages[PHASE][k]) / variance;
  MPI_Allreduce(MPI_IN_PLACE, frequencies, (int)means->count, MPI_DOUBLE, MPI_SUM, ring->comm);
  return frequencies;
}

// Two phases move together if they part by less than a radian over the window.
static double share_near(const Means *means, const double *frequencies, double value, double span) {
  int64_t count = 0;
  for (int64_t k = 0; k < means->count; k++)
    count += fabs(frequencies[k] - value) * span < 1;
  return (double)count / (double)means->count;
}

Averaged means_write(const Means *means, const Ring *ring, const Coarse *coarse, double time,
                     const double *const *averages, NacreFile *file) {
  Averaged result = {nacre_file_number(file, "average_from"), NAN, NAN, NAN};
  chimera_write_curve(file,
                      (Quantity){"local_order", "mean modulus of the local order parameter", "1"},
                      chimera_position_axis(coarse->count, coarse->x), averages[ORDER]);
  struct {
    double order;
    int bin;
  } best = {-1, 0};
  for (int k = 0; ring->layout.first_group == 0 && k < coarse->count; k++)
    if (averages[ORDER][k] > best.order) {
      best.order = averages[ORDER][k];
      best.bin = k;
    }
  MPI_Bcast(&best, 1, MPI_DOUBLE_INT, 0, ring->comm);
  result.highest_order = best.order;
  // Bounded, so that the shares do not depend on how early the transient ended.
  double span = fmin(time - result.since, time / 2);
  double *frequencies = frequencies_of(means, ring, averages);
  if (!frequencies)
    return result;
  chimera_write_curve(file, (Quantity){"mean_frequency", "mean frequency of the oscillator", "1"},
                      probe_axis(means), frequencies);
  result.coherent_frequency = frequencies[(2 * best.bin + 1) * means->count / (2 * coarse->count)];
  result.coherent_fraction = share_near(means, frequencies, result.coherent_frequency, span);
  if (ring->physics.force_amplitude > 0)
    result.entrained_fraction = share_near(means, frequencies, ring->physics.force_frequency, span);
  free(frequencies);
  return result;
}
