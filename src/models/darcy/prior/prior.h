// A Gaussian prior: ln k is its mean plus a linear map of independent standard normal coefficients.
#pragma once

#include "models/darcy/prior/basis.h"

typedef enum { GLOBAL, MULTISCALE, COSINES, WAVES } Expansion;

enum { MOST_MODES = 4000000 };

typedef struct {
  Expansion expansion;
  Grid grid;
  double size[2]; // Of the domain, in the unit of the lengths.
  double mean;
  int modes;
  Covariance covariance;
  int subdomains; // Along each side. It is 1 unless the prior is multiscale.
  double averaging_x,
      averaging_y; // The half-axes of the ellipse for averaging across edges, in sides.
  Mode *cosines;
  double length_spread; // The deviation of the logarithm of an unknown length, or 0.
} PriorSettings;

typedef struct Multiscale Multiscale;
typedef struct Waves Waves;

typedef struct {
  PriorSettings settings;
  Rows rows;   // Fields have these rows, without ghosts.
  Basis basis; // Of one subdomain.
  Multiscale *multiscale;
  Waves *waves;  // In place of a basis.
  double energy; // The share of the variance that the modes keep.
  double *profiles;
} Prior;

// With no rows it serves only darcy_prior_at.
Prior *darcy_prior_create(PriorSettings settings, Rows rows);
void darcy_prior_destroy(Prior *prior);
double darcy_prior_bytes(PriorSettings settings, int64_t rows);

// With settings.modes = 0, the fewest modes that keep a share `energy` of the variance. Otherwise
// how many of those modes the expansion has.
int darcy_prior_modes_for(PriorSettings settings, double energy);

// The value of every mode in any one cell.
void darcy_prior_at(const Prior *prior, int64_t i, int64_t j, double *modes);

// ln k less its mean.
void darcy_prior_field(Prior *prior, const double *coefficients, double *field);

// The transpose of that map.
void darcy_prior_project(Prior *prior, const double *field, double *coefficients);
