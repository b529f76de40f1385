// Runge–Kutta steps of ∂θ/∂t = D ∇²θ − u·∇θ + r θ (1 − s θ), by eighth-order differences.
#pragma once

#include "models/front/gauge.h"
#include "nacre/lattice/lattice.h"

enum {
  REACH = 4,
  // Four stages reach this many rows, and rows are taken REACH at a time, which may overshoot.
  OVERSHOOT = REACH - 1,
  STEP_REACH = 4 * REACH + OVERSHOOT,
};

// The weights of the first and second derivatives, by distance.
static const double FIRST_DERIVATIVE[REACH + 1] = {0, 4.0 / 5, -1.0 / 5, 4.0 / 105, -1.0 / 280};
static const double SECOND_DERIVATIVE[REACH + 1] = {-205.0 / 72, 8.0 / 5, -1.0 / 5, 8.0 / 315,
                                                    -1.0 / 560};

typedef struct Stencil Stencil;

// Whole rows, with the halo that a step needs. The stencil wraps each row itself, while in cache.
NacreLatticeShape front_stencil_shape(int64_t rows, int64_t columns, bool periodic);
// With its medium, of so many rows.
double front_stencil_bytes(double rows, double columns);

// For the model's equation. The flow and the medium must outlive it.
Stencil *front_stencil_create(const Flow *flow, const Medium *medium);
void front_stencil_destroy(Stencil *stencil);

// The largest magnitudes of r and of the flux along x over the mean density.
typedef struct {
  double most_growth, most_speed;
} Linearised;

// Changes to the equation for φ, where θ = φ exp(shift t − ∫κ dx) is small.
Linearised front_stencil_linearise(Stencil *stencil, const Gauge *gauge, double shift);

// The largest stable step.
double front_stencil_limit(const Stencil *stencil);

// Collective. One step, with one exchange. The lattice's row 0 is row `first_row` of the endless
// medium. It also writes up to OVERSHOOT rows of the halo after `next`.
void front_stencil_step(const Stencil *stencil, const NacreLattice *lattice, int64_t first_row,
                        double *field, double *next, double dt);
