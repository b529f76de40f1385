#include "models/darcy/prior/prior.h"

#include "models/darcy/dense.h"
#include "models/darcy/prior/multiscale.h"
#include "models/darcy/prior/waves.h"

#include <stdlib.h>
#include <string.h>

static Basis subdomain_basis(PriorSettings s, double energy) {
  if (s.expansion == COSINES)
    return darcy_basis_of_cosines(s.grid, s.modes, s.cosines);
  int parts = s.subdomains;
  Covariance local = {s.covariance.variance, s.covariance.length_x / s.size[X] * parts,
                      s.covariance.length_y / s.size[Y] * parts};
  return darcy_basis_of_covariance((Grid){s.grid.nx / parts, s.grid.ny / parts}, local,
                                   s.modes / (parts * parts), energy);
}

int darcy_prior_modes_for(PriorSettings settings, double energy) {
  if (settings.expansion == WAVES) {
    Waves *waves = darcy_waves_create(&settings, (Rows){0}, energy);
    int modes = darcy_waves_modes(waves);
    darcy_waves_destroy(waves);
    return modes;
  }
  Basis basis = subdomain_basis(settings, energy);
  int modes = basis.count * settings.subdomains * settings.subdomains;
  darcy_basis_clear(&basis);
  return modes;
}

Prior *darcy_prior_create(PriorSettings settings, Rows rows) {
  Prior *p = nacre_alloc(1, sizeof *p);
  *p = (Prior){settings, rows};
  if (settings.expansion == WAVES) {
    p->waves = darcy_waves_create(&p->settings, rows, 0);
    p->energy = darcy_waves_energy(p->waves);
    return p;
  }
  p->basis = subdomain_basis(settings, 0);
  p->energy = p->basis.energy;
  if (settings.subdomains > 1)
    p->multiscale = darcy_multiscale_create(p);
  p->profiles = nacre_alloc(p->basis.y.count * settings.grid.nx, sizeof(double));
  return p;
}

void darcy_prior_destroy(Prior *p) {
  if (!p)
    return;
  darcy_multiscale_destroy(p->multiscale);
  darcy_waves_destroy(p->waves);
  darcy_basis_clear(&p->basis);
  free(p->profiles);
  free(p);
}

double darcy_prior_bytes(PriorSettings settings, int64_t rows) {
  if (settings.expansion != WAVES)
    return settings.subdomains > 1 ? darcy_multiscale_bytes(settings, rows) : 0;
  Waves *waves = darcy_waves_create(&settings, (Rows){0}, 0);
  double bytes = darcy_waves_bytes(waves, rows);
  darcy_waves_destroy(waves);
  return bytes;
}

void darcy_prior_at(const Prior *p, int64_t i, int64_t j, double *modes) {
  if (p->waves)
    darcy_waves_at(p->waves, i, j, modes);
  else if (p->multiscale)
    darcy_multiscale_at(p->multiscale, i, j, modes);
  else
    for (int k = 0; k < p->basis.count; k++)
      modes[k] = mode_at(&p->basis, k, i, j);
}

// Modes that share a function of y are added up first, into one profile along x.
static void separable_field(Prior *p, const double *coefficients, double *field) {
  const Basis *b = &p->basis;
  int64_t nx = b->x.cells;
  memset(p->profiles, 0, b->y.count * nx * sizeof(double));
  for (int k = 0; k < b->count; k++)
    add_scaled(nx, b->modes[k].amplitude * coefficients[k], b->x.shapes + b->modes[k].x * nx,
               p->profiles + b->modes[k].y * nx);
  for (int64_t j = p->rows.first; j < p->rows.end; j++)
    darcy_combine(b->y.count, b->y.shapes + j, b->y.cells, nx, p->profiles,
                  field + (j - p->rows.first) * nx);
}

static void separable_project(Prior *p, const double *field, double *coefficients) {
  const Basis *b = &p->basis;
  int64_t nx = b->x.cells;
  for (int y = 0; y < b->y.count; y++)
    darcy_combine(row_count(p->rows), b->y.shapes + y * b->y.cells + p->rows.first, 1, nx, field,
                  p->profiles + y * nx);
  for (int k = 0; k < b->count; k++)
    coefficients[k] = b->modes[k].amplitude *
                      dot(nx, b->x.shapes + b->modes[k].x * nx, p->profiles + b->modes[k].y * nx);
}

void darcy_prior_field(Prior *p, const double *coefficients, double *field) {
  if (p->waves)
    darcy_waves_field(p->waves, coefficients, field);
  else if (p->multiscale)
    darcy_multiscale_field(p->multiscale, coefficients, field);
  else
    separable_field(p, coefficients, field);
}

void darcy_prior_project(Prior *p, const double *field, double *coefficients) {
  if (p->waves)
    darcy_waves_project(p->waves, field, coefficients);
  else if (p->multiscale)
    darcy_multiscale_project(p->multiscale, field, coefficients);
  else
    separable_project(p, field, coefficients);
}
