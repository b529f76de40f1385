// A pass over a slab takes several steps. It sweeps a band of rows down the slab, with each step
// one row behind the step before, and back and forth between the field and a window of spare rows
// that slides along. So a row comes from memory once a pass, and ranks exchange halos once a pass.
// The noise is a function of the site, which lets a rank step its halo rows exactly as their owner
// does. A small slab takes one step in a pass, into a whole spare field.
#include "models/tdgl/slab.h"

#include "models/tdgl/stencil.h"
#include "nacre/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Slab tdgl_slab_create(MPI_Comm comm, const Equation *equation, Layout layout) {
  NacreLattice *lattice = nacre_lattice_create(comm, &layout.shape);
  Slab slab = {*equation, layout, lattice, lattice->box.start[0], lattice->box.count[0]};
  NacreStorage storage = lattice->storage; // A window is a field with fewer rows.
  size_t length =
      layout.window ? (size_t)(storage.origin + layout.window * storage.stride) : storage.length;
  slab.spare = (double *)nacre_alloc(length, sizeof(double)) + storage.origin;
  slab.sums = nacre_alloc(tdgl_sums_size(layout.band), sizeof(double));
  slab.squares = nacre_alloc(tdgl_sums_size(layout.band), sizeof(double));
  slab.noise = nacre_alloc(layout.band * equation->nx + 8, sizeof(float));
  return slab;
}

void tdgl_slab_destroy(Slab *slab) {
  nacre_lattice_destroy_field(slab->lattice, slab->spare);
  nacre_lattice_destroy(slab->lattice);
  free(slab->sums);
  free(slab->squares);
  free(slab->noise);
}

double *tdgl_slab_row(const Slab *slab, double *field, int64_t row, int theta) {
  return field + row * slab->lattice->storage.stride + theta * tdgl_pitch(slab->equation.nx);
}

typedef struct {
  Slab *slab;
  Path *path;
  const double *next_field;
  int64_t first;
  const double *dt;
  int count, stages; // In a window, an odd count of steps is followed by a copy back to the field.
  bool measure;
  int64_t slid; // Rows that the window has moved.
} Pass;

// Where a row lies before a stage.
static double *place(const Pass *pass, int stage, int64_t row, int theta) {
  const Slab *slab = pass->slab;
  return stage % 2 ? tdgl_slab_row(slab, slab->spare, row - pass->slid, theta)
                   : tdgl_slab_row(slab, pass->path->field, row, theta);
}

static void copy_rows(const Pass *pass, double *to, const double *from, int64_t count) {
  memmove(to, from, count * pass->slab->lattice->storage.stride * sizeof *to);
}

static void draw_noise(const Pass *pass, int step, int64_t begin, int64_t end, float deviation) {
  const Slab *slab = pass->slab;
  int64_t nx = slab->equation.nx, ny = slab->equation.ny;
  for (int64_t row = begin, count; row < end; row += count) {
    int64_t y = slab->first_row + row;
    y += y < 0 ? ny : y >= ny ? -ny : 0;
    count = nacre_least(end - row, ny - y);
    nacre_random_normals(pass->path->seed, pass->path->stream, y * nx, pass->first + step,
                         count * nx, deviation, slab->noise + (row - begin) * nx);
  }
}

// The next band will meet new rows or, if one band is the whole slab, the next path. Each step
// fetches a share of those, so that memory works while the core does.
static const double *to_prefetch(const Pass *pass, int step, int theta, int64_t end) {
  const Slab *slab = pass->slab;
  int64_t band = slab->layout.band, part = (pass->first + step) % PREFETCH_SHARE;
  int64_t share = nacre_least(band, slab->rows) * tdgl_pitch(slab->equation.nx) / PREFETCH_SHARE;
  const double *next = slab->rows <= band ? pass->next_field : place(pass, 0, end + step + 1, 0);
  return next + (part * slab->equation.thetas + theta) * share;
}

static void step_band(const Pass *pass, int step, int64_t begin, int64_t end) {
  Slab *slab = pass->slab;
  const Equation *equation = &slab->equation;
  double dt = pass->dt[step], spread = dt / (equation->dx * equation->dx);
  draw_noise(pass, step, begin, end, (float)sqrt(2 * spread));
  for (int k = 0; k < equation->thetas; k++) {
    Weights weights = {1 + dt * equation->theta[k] - 4 * spread, dt * equation->chi, spread};
    tdgl_step_rows(weights, (Rows){equation->nx, end - begin, slab->lattice->storage.stride},
                   place(pass, step, begin, k), slab->noise, place(pass, step + 1, begin, k),
                   slab->sums, to_prefetch(pass, step, k, end));
    double *restrict integrals = pass->path->integrals + k * slab->rows;
    for (int64_t row = nacre_most(begin, 0), stop = nacre_least(end, slab->rows); row < stop; row++)
      integrals[row] += dt * slab->sums[row - begin];
  }
}

static void measure_band(const Pass *pass, int64_t begin, int64_t end) {
  Slab *slab = pass->slab;
  Rows rows = {slab->equation.nx, nacre_least(end, slab->rows) - begin,
               slab->lattice->storage.stride};
  for (int k = 0; k < slab->equation.thetas; k++) {
    tdgl_sum_rows(rows, place(pass, pass->stages, begin, k), slab->sums, slab->squares);
    for (int64_t y = 0; y < rows.count; y++) {
      double *moments = pass->path->moments[k * slab->rows + begin + y];
      moments[0] = slab->sums[y];
      moments[1] = slab->squares[y];
    }
  }
}

void tdgl_slab_measure(Slab *slab, Path *path) {
  for (int64_t begin = 0; begin < slab->rows; begin += slab->layout.band)
    measure_band(&(Pass){slab, path}, begin, begin + slab->layout.band);
}

static void take_stage(const Pass *pass, int stage, int64_t begin, int64_t end) {
  for (int64_t stop; begin < end; begin = stop) {
    stop = nacre_least(begin + pass->slab->layout.band, end);
    if (stage < pass->count)
      step_band(pass, stage, begin, stop);
    else
      copy_rows(pass, place(pass, 0, begin, 0), place(pass, 1, begin, 0), stop - begin);
    if (pass->measure && stage == pass->stages - 1)
      measure_band(pass, begin, stop);
  }
}

// Makes room for a band at `front`, and for the rim that may follow it. The window's first rows
// stay as they are, for the other rim.
static void slide(Pass *pass, int64_t front) {
  const Layout *layout = &pass->slab->layout;
  int64_t rim = 2L * layout->depth, behind = front - layout->depth - 1;
  if (!layout->window || front + layout->band + rim <= pass->slid + layout->window)
    return;
  const double *rows = place(pass, 1, behind, 0);
  pass->slid = behind - rim - 1;
  copy_rows(pass, place(pass, 1, behind, 0), rows, front - behind);
}

// The first stage covers rows `begin` to `end`. Each later one covers a row less at both ends.
static void sweep(Pass *pass, int64_t begin, int64_t end) {
  int64_t band = pass->slab->layout.band;
  for (int64_t front = begin; front < end; front += band) {
    slide(pass, front);
    for (int stage = 0; stage < pass->stages; stage++)
      take_stage(pass, stage, nacre_most(front - stage, begin + stage),
                 nacre_least(front + band, end) - stage);
  }
}

static void take_pass(Pass *pass) {
  Slab *slab = pass->slab;
  double *field = pass->path->field;
  int64_t reach = pass->stages - 1;
  nacre_lattice_begin_exchange(slab->lattice, field);
  if (slab->layout.slabs > 1) {
    // While the halos travel, step what neither needs them nor is being sent.
    int64_t inset = slab->layout.depth, end = slab->rows - inset;
    const Pass top = *pass;
    sweep(pass, inset, end);
    nacre_lattice_end_exchange(slab->lattice, field);
    for (int stage = 0; stage < pass->stages; stage++) {
      take_stage(&top, stage, stage - reach, inset + stage);
      take_stage(pass, stage, end - stage, slab->rows + reach - stage);
    }
  } else {
    nacre_lattice_end_exchange(slab->lattice, field);
    sweep(pass, -reach, slab->rows + reach);
  }
  if (pass->stages % 2) {
    pass->path->field = slab->spare;
    slab->spare = field;
  }
}

void tdgl_slab_advance(Slab *slab, Path *path, const Path *next, int64_t first, const double *dt,
                       int count, bool measure) {
  for (int done = 0, steps; done < count; done += steps) {
    steps = (int)nacre_least(count - done, slab->layout.depth);
    take_pass(&(Pass){slab, path, next->field, first + done, dt + done, steps,
                      steps + (slab->layout.window && steps % 2),
                      measure && done + steps == count});
  }
}
