#include "models/darcy/field.h"

#include "models/darcy/dense.h"
#include "models/darcy/input/raster.h"
#include "models/darcy/prior/waves.h"
#include "nacre/random.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Field darcy_field_create(const Problem *p, PriorSettings settings, Rows rows,
                         const Kriging *kriging) {
  return (Field){p,
                 p->has_prior ? darcy_prior_create(settings, rows) : NULL,
                 kriging,
                 darcy_cells_alloc(row_count(rows) * p->grid.nx),
                 nacre_alloc(p->unknowns.count, sizeof(double)),
                 nacre_alloc(p->unknowns.modes, sizeof(double))};
}

void darcy_field_clear(Field *f) {
  darcy_prior_destroy(f->prior);
  free(f->ln_k);
  free(f->conditioned);
  free(f->scaled);
}

static int64_t cell_count(const Field *f) {
  return row_count(f->prior->rows) * f->problem->grid.nx;
}

static double scale_of(const Field *f) {
  return exp(shift_of(&f->problem->unknowns, f->conditioned, VARIANCE) / 2);
}

void darcy_field_set(Field *f, const double *unknowns) {
  const Unknowns *u = &f->problem->unknowns;
  memcpy(f->conditioned, unknowns, u->count * sizeof *unknowns);
  darcy_kriging_apply(f->kriging, f->conditioned);
  double stretch[2], scale = scale_of(f);
  darcy_stretch(u, f->conditioned, stretch);
  if (f->prior->waves)
    darcy_waves_stretch(f->prior->waves, stretch);
  for (int k = 0; k < u->modes; k++)
    f->scaled[k] = scale * f->conditioned[k];
  darcy_prior_field(f->prior, f->scaled, f->ln_k);
  double mean = f->prior->settings.mean + shift_of(u, f->conditioned, MEAN);
  for (int64_t c = 0, cells = mean ? cell_count(f) : 0; c < cells; c++)
    f->ln_k[c] += mean;
}

void darcy_field_scales(const Field *f, const double *unknowns, int count, const int *places,
                        double *scales) {
  const Unknowns *u = &f->problem->unknowns;
  double stretch[2], scale = exp(shift_of(u, unknowns, VARIANCE) / 2);
  darcy_stretch(u, unknowns, stretch);
  double factors[] = {exp(stretch[X]), exp(stretch[Y])};
  for (int k = 0; k < count; k++)
    scales[k] = places[k] >= u->modes ? 1
                : f->prior->waves ? scale * darcy_waves_gain(f->prior->waves, places[k], factors)
                                  : scale;
}

void darcy_field_pull_back(Field *f, const double *by_cell, double *gradient) {
  const Unknowns *u = &f->problem->unknowns;
  darcy_prior_project(f->prior, by_cell, gradient);
  if (u->place[MEAN])
    set_derivative(u, MEAN, total(cell_count(f), by_cell), gradient);
  double scale = scale_of(f);
  for (int k = 0; k < u->modes; k++)
    gradient[k] *= scale;
  darcy_kriging_project(f->kriging, gradient);
}

// Unknown parameters are drawn with the field, and are as stated if it is not drawn.
void darcy_field_set_named(Field *f, NacreCase *c, Rows rows) {
  const Unknowns *u = &f->problem->unknowns;
  if (nacre_case_has(c, "field.file")) {
    darcy_raster_read_field(c, &f->problem->site, rows, f->ln_k);
    return;
  }
  NACRE_SCOPED double *unknowns = nacre_alloc(u->count, sizeof(double));
  bool listed = nacre_case_has(c, "field.coefficients");
  uint64_t seed = nacre_case_integer(c, "field.seed");
  for (int k = 0; k < (listed ? u->modes : u->count); k++)
    unknowns[k] = listed ? nacre_case_real(c, "field.coefficients[%d]", k)
                         : nacre_random_normal(seed, FIELD_DRAW, k, 0);
  darcy_field_set(f, unknowns);
}

bool darcy_accepted(NacreRun *run) {
  int refused = nacre_case_refused(run->input);
  MPI_Allreduce(MPI_IN_PLACE, &refused, 1, MPI_INT, MPI_LOR, run->comm);
  return !refused;
}

double darcy_field_at(const Problem *p, Rows own, const double *ln_k, const Well *well) {
  int64_t j = cell_of(&p->site, Y, well->y);
  return has_row(own, j) ? ln_k[(j - own.first) * p->grid.nx + cell_of(&p->site, X, well->x)] : 0;
}
