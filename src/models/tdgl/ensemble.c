#include "models/tdgl/ensemble.h"

#include "nacre/team.h"

#include <math.h>
#include <stdlib.h>

Ensemble *tdgl_ensemble_create(MPI_Comm comm, NacreTimers *timers, const Equation *equation,
                               int64_t paths) {
  int rank = nacre_rank(comm);
  Layout layout = tdgl_layout(equation, paths, nacre_ranks(comm));
  Ensemble *e = nacre_alloc(1, sizeof *e);
  *e = (Ensemble){comm, .timers = timers, nacre_timers_stage(timers, "paths"), rank / layout.slabs};
  MPI_Comm_split(comm, e->group, rank, &e->slab_comm);
  e->slab = tdgl_slab_create(e->slab_comm, equation, layout);
  e->paths = nacre_alloc(layout.most_paths, sizeof *e->paths);
  int64_t rows = equation->thetas * e->slab.rows;
  e->integrals = nacre_alloc(layout.most_paths * rows, sizeof *e->integrals);
  e->moments = nacre_alloc(layout.most_paths * rows, sizeof *e->moments);
  for (int64_t i = 0; i < layout.most_paths; i++) {
    e->paths[i].field = nacre_lattice_create_field(e->slab.lattice);
    e->paths[i].integrals = e->integrals + i * rows;
    e->paths[i].moments = e->moments + i * rows;
  }
  return e;
}

void tdgl_ensemble_destroy(Ensemble *e) {
  for (int64_t i = 0; i < e->slab.layout.most_paths; i++)
    nacre_lattice_destroy_field(e->slab.lattice, e->paths[i].field);
  tdgl_slab_destroy(&e->slab);
  MPI_Comm_free(&e->slab_comm);
  free(e->paths);
  free(e->integrals);
  free(e->moments);
  free(e);
}

void tdgl_ensemble_begin(Ensemble *e, int64_t total, double value, uint64_t seed,
                         uint64_t first_stream, const int64_t *streams) {
  const Slab *slab = &e->slab;
  e->total = total;
  e->first = nacre_split(total, slab->layout.groups, e->group);
  e->count = nacre_split(total, slab->layout.groups, e->group + 1) - e->first;
  e->step = e->waiting = 0;
  e->measured = false;
  for (int64_t i = 0; i < e->count; i++) {
    Path *path = &e->paths[i];
    path->seed = seed;
    path->stream = streams ? (uint64_t)streams[e->first + i] : first_stream + e->first + i;
    for (int64_t row = 0; row < slab->rows; row++)
      for (int k = 0; k < slab->equation.thetas; k++) {
        double *phi = tdgl_slab_row(slab, path->field, row, k);
        for (int64_t x = 0; x < slab->equation.nx; x++)
          phi[x] = value;
        path->integrals[k * slab->rows + row] = 0;
      }
  }
}

static void advance(Ensemble *e, bool measure) {
  nacre_timers_begin(e->timers, e->stage);
  for (int64_t i = 0; i < e->count; i++)
    tdgl_slab_advance(&e->slab, &e->paths[i], &e->paths[(i + 1) % e->count], e->step - e->waiting,
                      e->dt, e->waiting, measure);
  e->waiting = 0;
  e->measured = measure;
  nacre_timers_end(e->timers, e->stage);
}

void tdgl_ensemble_step(Ensemble *e, double dt, bool observed) {
  e->step++;
  e->dt[e->waiting++] = dt;
  if (observed || e->waiting == MOST_STEPS_AT_ONCE)
    advance(e, observed);
}

void tdgl_ensemble_catch_up(Ensemble *e) {
  if (e->waiting)
    advance(e, false);
}

// Puts all ranks' records end to end on rank 0, whose own are in place already.
static void gather(MPI_Comm comm, Record *records, int64_t count) {
  int rank = nacre_rank(comm), ranks = nacre_ranks(comm), numbers = nacre_int(count * OBSERVABLES);
  if (ranks == 1)
    return;
  int *counts = nacre_alloc(2 * (size_t)ranks, sizeof *counts), *starts = counts + ranks;
  MPI_Gather(&numbers, 1, MPI_INT, counts, 1, MPI_INT, 0, comm);
  for (int r = 1; r < ranks; r++)
    starts[r] = starts[r - 1] + counts[r - 1];
  MPI_Gatherv(rank ? records : MPI_IN_PLACE, numbers, MPI_DOUBLE, records, counts, starts,
              MPI_DOUBLE, 0, comm);
  free(counts);
}

// The first slab's rank adds up the rows in order, so that no bit depends on the ranks.
static Record observe(const Ensemble *e, const Path *path, int theta, double time, Record *rows) {
  const Slab *slab = &e->slab;
  for (int64_t y = 0, row = theta * slab->rows; y < slab->rows; y++, row++)
    rows[y] = (Record){{[MAGNETIZATION] = path->moments[row][0],
                        [TIME_AVERAGE] = path->integrals[row],
                        [MEAN_SQUARE] = path->moments[row][1]}};
  gather(e->slab_comm, rows, slab->rows);
  Record record = {0};
  for (int64_t y = 0; !slab->first_row && y < slab->equation.ny; y++)
    for (int k = 0; k < OBSERVABLES; k++)
      record.of[k] += rows[y].of[k];
  for (int k = 0; k < OBSERVABLES; k++)
    record.of[k] /= (double)(slab->equation.nx * slab->equation.ny);
  record.of[TIME_AVERAGE] = time > 0 ? record.of[TIME_AVERAGE] / time : record.of[MAGNETIZATION];
  record.of[POINT] = *tdgl_slab_row(slab, path->field, 0, theta);
  return record;
}

void tdgl_ensemble_observe(Ensemble *e, double time, Record *records) {
  const Slab *slab = &e->slab;
  int thetas = slab->equation.thetas;
  tdgl_ensemble_catch_up(e);
  for (int64_t i = 0; !e->measured && i < e->count; i++)
    tdgl_slab_measure(&e->slab, &e->paths[i]);
  Record *rows = nacre_alloc(slab->first_row ? slab->rows : slab->equation.ny, sizeof *rows);
  Record *mine = records ? records : nacre_alloc(e->count * thetas, sizeof *mine);
  for (int64_t i = 0; i < e->count; i++)
    for (int k = 0; k < thetas; k++)
      mine[i * thetas + k] = observe(e, &e->paths[i], k, time, rows);
  gather(e->comm, mine, slab->first_row ? 0 : e->count * thetas);
  if (!records)
    free(mine);
  free(rows);
}

bool tdgl_ensemble_is_finite(const Ensemble *e) {
  int finite = 1;
  for (int64_t i = 0; i < e->count * e->slab.equation.thetas * e->slab.rows; i++)
    finite &= isfinite(e->integrals[i]) != 0;
  return finite;
}
