#include "models/chimera/ring/ring.h"

#include "nacre/team.h"

#include <math.h>
#include <stdlib.h>

// Arrays start this many numbers apart in a page, so that they do not fight for the same cache
// sets.
enum { MOST_ROWS = 64, STAGGER = 72 };
enum { MOST_CHECKED = 1 << 20 }; // Points at which a check samples a kernel.

static bool is_field(const NacreCase *c) {
  return nacre_case_is(c, "representation", "field");
}

static int array_count(const NacreCase *c) {
  return 4 + 2 * is_field(c) + 2 * !!chimera_kernel_key(c);
}

// Long cells are the cheapest. But a small ring should still have tiles for several ranks, and the
// leftward sum is run against its flow within a cell, which multiplies round-off by e^(its length).
Layout ring_layout(const NacreCase *c, int ranks, int rank) {
  int64_t points = nacre_case_integer(c, "grid.points");
  double rows = (double)points * fmin(1.0 / 64, 2 / nacre_case_real(c, "physics.length"));
  return layout_make(points, chimera_kernel_key(c) ? 1 : (int)fmin(fmax(rows, 1), MOST_ROWS), ranks,
                     rank);
}

bool ring_has_few_harmonics(const NacreCase *c) {
  return nacre_case_has(c, "kernel.cosines") &&
         nacre_case_length(c, "kernel.cosines") <= MOST_HARMONICS;
}

double ring_bytes(const NacreCase *c, int ranks) {
  Layout layout = ring_layout(c, 1, 0);
  double tiles =
      ceil((double)layout.groups / ranks) * ceil((double)layout.all_tiles / layout.groups);
  double slots = fmin(tiles, (double)layout.all_tiles) * layout.rows * LANES;
  // One array more puts the others in order for files.
  double bytes = (array_count(c) + 1) * slots * sizeof(double);
  if (ring_has_few_harmonics(c))
    return bytes + 2 * slots * sizeof(double);
  return bytes + (chimera_kernel_key(c) ? fourier_bytes(layout.points, ranks)
                                        : 4 * slots / layout.rows * sizeof(double));
}

void ring_create(Ring *ring, NacreRun *run) {
  const NacreCase *c = run->input;
  int rank = nacre_rank(run->comm), ranks = nacre_ranks(run->comm);
  *ring = (Ring){run->comm, chimera_physics(c), ring_layout(c, ranks, rank), is_field(c),
                 .strength = 1};
  ring->spacing = ring->physics.length / (double)ring->layout.points;
  int64_t stride = layout_slots(&ring->layout) + STAGGER;
  double *next = ring->memory = nacre_alloc(array_count(c) * stride, sizeof(double));
  double **arrays[] = {ring->state, ring->sum, ring->z, ring->coupling};
  int parts[] = {1 + ring->is_field, 1 + ring->is_field, 2, chimera_kernel_key(c) ? 2 : 0};
  for (size_t k = 0; k < NACRE_COUNT(arrays); k++)
    for (int part = 0; part < parts[k]; part++, next += stride)
      arrays[k][part] = next;
  if (!chimera_kernel_key(c)) {
    ring->scan = scan_create(run->comm, &ring->layout, ring->spacing);
    ring->flows = nacre_alloc(ring->layout.tiles, sizeof *ring->flows);
  }
}

void ring_destroy(Ring *ring) {
  scan_destroy(ring->scan);
  fourier_destroy(ring->fourier);
  harmonics_destroy(ring->harmonics);
  kernel_clear(&ring->kernel);
  free(ring->flows);
  free(ring->memory);
}

static void require_strength(NacreCase *c, double strength) {
  if (!(strength > 0 && strength <= 1e6))
    nacre_case_refuse(c, chimera_kernel_key(c),
                      "the integral of |G| on this grid is %g, but must be above 0 and at most 1e6",
                      strength);
}

double ring_check_kernel(MPI_Comm comm, NacreCase *c) {
  if (!chimera_kernel_key(c))
    return 1;
  Kernel kernel;
  double strength = 0;
  int64_t points = nacre_case_integer(c, "grid.points");
  if (kernel_read(comm, c, NULL, &kernel) && points <= MOST_CHECKED) {
    strength = kernel_strength(&kernel, points, 0, points);
    require_strength(c, strength);
  }
  kernel_clear(&kernel);
  return strength;
}

bool ring_couple(Ring *ring, NacreRun *run, NacreFile *checkpoint) {
  if (ring->scan)
    return true;
  if (!kernel_read(run->comm, run->input, checkpoint, &ring->kernel))
    return false;
  const Layout *layout = &ring->layout;
  double strength =
      kernel_strength(&ring->kernel, layout->points, layout->box.start[0], layout->box.count[0]);
  MPI_Allreduce(MPI_IN_PLACE, &strength, 1, MPI_DOUBLE, MPI_SUM, ring->comm);
  ring->strength = (float)strength; // So that the step does not follow the sum's round-off.
  nacre_run_log(run, "the integral of |G| is %.6g", ring->strength);
  require_strength(run->input, ring->strength);
  if (ring_has_few_harmonics(run->input))
    ring->harmonics =
        harmonics_create(ring->comm, layout, ring->kernel.weights, (int)ring->kernel.count);
  else
    ring->fourier = fourier_create(ring->comm, layout, &ring->kernel);
  return !nacre_case_refused(run->input);
}

double ring_fastest_rate(const Ring *ring) {
  return chimera_fastest_rate(&ring->physics, ring->strength);
}
