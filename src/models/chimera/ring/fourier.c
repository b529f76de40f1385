#include "models/chimera/ring/fourier.h"

#include <fftw3-mpi.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// What this rank holds of each other rank's range, for MPI_Alltoallv.
typedef struct {
  int *counts, *offsets;
} Pieces;

typedef struct {
  ptrdiff_t start, count;
} Range;

struct Fourier {
  MPI_Comm comm;
  int64_t count;
  double strength;
  Range input, modes, output; // FFTW's own shares.
  bool aligned;               // They are the ring's, so nothing has to move.
  Pieces to_input, from_ring, to_ring, from_output;
  fftw_complex *own, *work, *spectrum, *gains;
  fftw_plan forward, backward;
};

static bool is_smooth(int64_t size) {
  for (int prime = 2; prime <= 13; prime++)
    while (size % prime == 0)
      size /= prime;
  return size == 1;
}

// FFTW also cannot split a prime size over ranks. Twice the ring leaves room for every distance.
int64_t fourier_size(int64_t points) {
  if (points > 13 && is_smooth(points))
    return points;
  int64_t unit = 1;
  while (32 * unit < points)
    unit *= 2;
  int64_t units = (2 * points + unit - 1) / unit;
  while (!is_smooth(units))
    units++;
  return units * unit;
}

// Collective. How the range `held` is cut by every rank's range `wanted`.
static Pieces cut(MPI_Comm comm, Range held, Range wanted) {
  int ranks;
  MPI_Comm_size(comm, &ranks);
  Range *all = nacre_alloc(ranks, sizeof *all);
  MPI_Allgather(&wanted, sizeof wanted, MPI_BYTE, all, sizeof wanted, MPI_BYTE, comm);
  Pieces pieces = {nacre_alloc(ranks, sizeof(int)), nacre_alloc(ranks, sizeof(int))};
  for (int rank = 0; rank < ranks; rank++) {
    ptrdiff_t start = all[rank].start - held.start, end = start + all[rank].count;
    start = start > 0 ? start : 0;
    end = end < held.count ? end : held.count;
    if (end > start) {
      pieces.counts[rank] = nacre_int(end - start);
      pieces.offsets[rank] = nacre_int(start);
    }
  }
  free(all);
  return pieces;
}

// The modes stay in FFTW's own order, which saves a transpose each way. One rank has no such plan.
static void plan(Fourier *f, int64_t size) {
  int ranks;
  MPI_Comm_size(f->comm, &ranks);
  unsigned out = ranks > 1 ? FFTW_MPI_SCRAMBLED_OUT : 0, in = ranks > 1 ? FFTW_MPI_SCRAMBLED_IN : 0;
  Range unused;
  ptrdiff_t forward = fftw_mpi_local_size_1d(size, f->comm, FFTW_FORWARD, out, &f->input.count,
                                             &f->input.start, &f->modes.count, &f->modes.start);
  ptrdiff_t backward = fftw_mpi_local_size_1d(size, f->comm, FFTW_BACKWARD, in, &unused.count,
                                              &unused.start, &f->output.count, &f->output.start);
  size_t room = forward > backward ? forward : backward;
  f->work = nacre_alloc(room + 1, sizeof *f->work);
  f->spectrum = nacre_alloc(room + 1, sizeof *f->spectrum);
  f->gains = nacre_alloc(f->modes.count + 1, sizeof *f->gains);
  unsigned flags = FFTW_ESTIMATE | FFTW_DESTROY_INPUT;
  f->forward = fftw_mpi_plan_dft_1d(size, f->work, f->spectrum, f->comm, FFTW_FORWARD, flags | out);
  f->backward =
      fftw_mpi_plan_dft_1d(size, f->spectrum, f->work, f->comm, FFTW_BACKWARD, flags | in);
  if (!f->forward || !f->backward)
    nacre_abort("FFTW cannot split a transform of %lld points over these ranks", (long long)size);
}

static void transform_kernel(Fourier *f, const Kernel *kernel, int64_t points, int64_t size) {
  double spacing = kernel->length / (double)points;
  for (ptrdiff_t i = 0; i < f->input.count; i++) {
    int64_t j = f->input.start + i, ahead = j < points ? j : j - size + points;
    int64_t nearest = 2 * ahead > points ? ahead - points : ahead;
    double weight = ahead < 0 ? 0 : spacing * kernel_value(kernel, (double)nearest * spacing);
    f->strength += j < points ? fabs(weight) : 0;
    f->work[i][0] = weight / (double)size;
    f->work[i][1] = 0;
  }
  MPI_Allreduce(MPI_IN_PLACE, &f->strength, 1, MPI_DOUBLE, MPI_SUM, f->comm);
  f->strength = (float)f->strength; // So that the step does not follow the sum's round-off.
  fftw_execute(f->forward);
  memcpy(f->gains, f->spectrum, f->modes.count * sizeof *f->gains);
}

Fourier *fourier_create(MPI_Comm comm, const Layout *layout, const Kernel *kernel) {
  Fourier *f = nacre_alloc(1, sizeof *f);
  Range ring = {layout->box.start[0], layout->box.count[0]};
  int64_t size = fourier_size(layout->points);
  f->comm = comm;
  f->count = ring.count;
  fftw_mpi_init();
  plan(f, size);
  transform_kernel(f, kernel, layout->points, size);
  f->aligned = !memcmp(&ring, &f->input, sizeof ring) && !memcmp(&ring, &f->output, sizeof ring);
  MPI_Allreduce(MPI_IN_PLACE, &f->aligned, 1, MPI_C_BOOL, MPI_LAND, comm);
  if (!f->aligned) {
    f->own = nacre_alloc(ring.count, sizeof *f->own);
    f->to_input = cut(comm, ring, f->input);
    f->from_ring = cut(comm, f->input, ring);
    f->to_ring = cut(comm, f->output, ring);
    f->from_output = cut(comm, ring, f->output);
  }
  return f;
}

void fourier_destroy(Fourier *f) {
  if (!f)
    return;
  fftw_destroy_plan(f->forward);
  fftw_destroy_plan(f->backward);
  Pieces all[] = {f->to_input, f->from_ring, f->to_ring, f->from_output};
  for (size_t k = 0; k < NACRE_COUNT(all); k++) {
    free(all[k].counts);
    free(all[k].offsets);
  }
  free(f->own);
  free(f->work);
  free(f->spectrum);
  free(f->gains);
  free(f);
}

double fourier_strength(const Fourier *f) {
  return f->strength;
}

static void move(MPI_Comm comm, void *from, Pieces sent, void *to, Pieces received) {
  MPI_Alltoallv(from, sent.counts, sent.offsets, MPI_C_DOUBLE_COMPLEX, to, received.counts,
                received.offsets, MPI_C_DOUBLE_COMPLEX, comm);
}

void fourier_apply(Fourier *f, double *const z[2], double *const coupling[2]) {
  fftw_complex *own = f->aligned ? f->work : f->own, *spectrum = f->spectrum, *gains = f->gains;
  for (int64_t i = 0; i < f->count; i++) {
    own[i][0] = z[0][i];
    own[i][1] = z[1][i];
  }
  if (!f->aligned) {
    memset(f->work, 0, f->input.count * sizeof *f->work);
    move(f->comm, own, f->to_input, f->work, f->from_ring);
  }
  fftw_execute(f->forward);
  for (ptrdiff_t k = 0; k < f->modes.count; k++) {
    double re = spectrum[k][0] * gains[k][0] - spectrum[k][1] * gains[k][1];
    double im = spectrum[k][0] * gains[k][1] + spectrum[k][1] * gains[k][0];
    spectrum[k][0] = re;
    spectrum[k][1] = im;
  }
  fftw_execute(f->backward);
  if (!f->aligned)
    move(f->comm, f->work, f->to_ring, own, f->from_output);
  for (int64_t i = 0; i < f->count; i++) {
    coupling[0][i] = own[i][0];
    coupling[1][i] = own[i][1];
  }
}
