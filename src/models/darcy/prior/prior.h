// A Gaussian prior: ln k is its mean plus a linear map of independent standard normal coefficients.
#pragma once

#include "models/darcy/prior/basis.h"

typedef enum { GLOBAL, MULTISCALE, COSINES } Expansion;

typedef struct {
  Expansion expansion;
  Grid grid;
  double mean;
  int modes;
  Covariance covariance;
  int subdomains;                  // Along each side. It is 1 unless the prior is multiscale.
  double averaging_x, averaging_y; // The half-axes of the ellipse for averaging across edges.
  Mode *cosines;
} PriorSettings;

typedef struct Multiscale Multiscale;

typedef struct {
  PriorSettings settings;
  Rows rows;   // Fields have these rows, without ghosts.
  Basis basis; // Of one subdomain.
  Multiscale *multiscale;
  double *profiles;
} Prior;

// With no rows it serves only darcy_prior_at.
Prior *darcy_prior_create(PriorSettings settings, Rows rows);
void darcy_prior_destroy(Prior *prior);
double darcy_prior_bytes(PriorSettings settings, int64_t rows);

// The fewest modes that keep a share `energy` of the variance.
int darcy_prior_modes_for(PriorSettings settings, double energy);

// The value of every mode in any one cell.
void darcy_prior_at(const Prior *prior, int64_t i, int64_t j, double *modes);

// ln k less its mean. A cell's value does not depend on which other rows are there.
void darcy_prior_field(Prior *prior, const double *coefficients, double *field);

// The transpose of that map.
void darcy_prior_project(Prior *prior, const double *field, double *coefficients);
