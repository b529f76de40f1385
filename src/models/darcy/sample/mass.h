// The mass of a trajectory: 1 + H, for the mean Gauss-Newton Hessian H of the penalty. H is a full
// matrix among the leading unknowns, and a diagonal one for the rest. It is kept for the stated
// variance and lengths, and scaled to a chain's own.
#pragma once

#include "models/darcy/sample/guide.h"
#include "models/darcy/sample/interrupt.h"
#include "models/darcy/sample/rng.h"
#include "models/darcy/sample/team.h"

// Axes in which H is diagonal. Each unknown after the leading ones is an axis of its own.
typedef struct {
  double *axes;       // One a row, among the leading unknowns.
  double *curvatures; // H along each axis.
} Frame;

typedef struct {
  int count, joint; // The unknowns that a trajectory moves, and the leading ones.
  int *ranked;      // Their places, in the order that the rest of this has.
  double *hessian;  // The matrix, followed by the diagonal of the rest.
  Frame stated;     // The matrix's eigenvectors, from the flattest on.
  Frame present;    // That of the trajectory, which is the same if no scale is unknown.
  double *work;
} Mass;

Mass darcy_mass_create(const Problem *problem);
void darcy_mass_clear(Mass *mass);

static inline size_t hessian_size(const Mass *m) {
  return (size_t)m->joint * m->joint + (m->count - m->joint);
}

// Derives the stated frame from the Hessian.
void darcy_mass_prepare(Mass *mass);

// Collective. Moves the Hessian a share `fresh` of the way to its mean at the chains' present
// `unknowns`, unless the run gives up. `rng` is that of the group's first chain.
void darcy_mass_learn(Mass *mass, Guide *guide, const Team *team, Rng rng, const double *unknowns,
                      double fresh, Interrupt *interrupt);

// Sets the present frame, for the variance and lengths in `unknowns`.
void darcy_mass_scale(Mass *mass, const Field *field, const double *unknowns);

// Between a vector of the unknowns and its components along the present axes.
void darcy_mass_to_axes(const Mass *mass, const double *vector, double *components);
void darcy_mass_from_axes(const Mass *mass, const double *components, double *vector);
