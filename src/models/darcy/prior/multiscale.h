// The multiscale prior: an independent expansion in each subdomain, averaged near their edges.
// The functions are those of prior.h. Coefficients go subdomain by subdomain, x fastest.
#pragma once

#include "models/darcy/prior/prior.h"

Multiscale *darcy_multiscale_create(const Prior *prior);
void darcy_multiscale_destroy(Multiscale *multiscale);
double darcy_multiscale_bytes(PriorSettings settings, int64_t rows);

void darcy_multiscale_at(const Multiscale *multiscale, int64_t i, int64_t j, double *modes);
void darcy_multiscale_field(const Multiscale *multiscale, const double *coefficients,
                            double *field);
void darcy_multiscale_project(const Multiscale *multiscale, const double *field,
                              double *coefficients);
