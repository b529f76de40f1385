// What goes through the transform in each stage, worked out from the fields and kernels.
// Nothing here communicates.
#pragma once

#include "models/shell/physics/physics.h"
#include "sphere/transform.h"

// A vector's coefficients, in the order that they are sent. The last two serve its curl.
enum { SEND_P, SEND_P_DERIVATIVE, SEND_T, SEND_Y, SEND_T_DERIVATIVE };

// The grid starts with the velocity, the vorticity and the advected scalars. A vector's radial
// component is times r² there, and its others are times r sin θ.
enum { U_R, U_THETA, U_PHI, OMEGA_R, OMEGA_THETA, OMEGA_PHI, GRID_SCALARS };

// The products start with the force, and then those scalars' fluxes. Their horizontal components
// are times r/sin θ, and a flux's radial one is times r².
enum { FORCE = 0, FLUXES = 3 };

// What comes back of a vector. A flux has no curl.
enum { RETURN_RADIAL, RETURN_DIVERGENCE, RETURN_CURL };

// Where one field's parts start, or -1 for those that it does not have.
typedef struct {
  int sent;                             // A scalar's value is followed by any ∂/∂r.
  int value, derivative;                // On the grid. The latter is its curl or gradient.
  int vector, source;                   // Products: its force, emf or flux, and its source.
  int returned_vector, returned_source; // Their coefficients.
} Slots;

typedef struct {
  Slots *slots; // By field.
  int advected, sent_count;
  int zero; // Sent as the toroidal part of gradients, or -1.
  NacrePass pass;
} Recipes;

Recipes shell_recipes_create(const Physics *physics);
void shell_recipes_destroy(Recipes *recipes);

// From the products `first` to `first + 2`, in the order of RETURN_RADIAL and so on.
NacreRecipe shell_return_recipe(int first, int part);

// A grid for the case, with room for a stage and for a snapshot.
NacreSphere shell_sphere(const NacreCase *c, const Physics *physics, int nr, int lmax);
