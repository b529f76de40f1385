// Adding physics to the shell. doc/terms.md is the guide, and doc/examples/ has a whole program.
//
// A term is one piece of physics: its keys, and a function that describes it. That function is
// called whenever Nacre needs a case's equations, and adds parts to them:
//
//   a scalar     a new field, which is advected and diffuses
//   a coupling   a force or source that is linear in one field, and varies with radius alone
//   a source     a force or source that is a given function of position, steady or oscillating
//   a kernel     anything else that can be worked out point by point, a diagnostic included
//
// Nacre then steps them, limits the step, keeps them in checkpoints and counts them in the energy
// budget. A term that its case does not turn on adds nothing, and so costs nothing.
//
// Units are those of doc/shell.md. A vector's components are radial, southward and eastward.
#pragma once

#include "nacre/case.h"

typedef struct NacrePhysics NacrePhysics;

typedef struct {
  const char *name;
  const NacreKey *keys;        // Optional.
  void (*check)(NacreCase *c); // Refuses keys that do not go together. Optional.
  // Adds the term's parts, if the case turns it on. It must not communicate.
  void (*describe)(const NacreCase *c, NacrePhysics *physics);
} NacreTerm;

// To be called before nacre_main. Terms are described in the order that they were added, after
// Nacre's own.
void nacre_shell_add_term(const NacreTerm *term);

// ---- What is known of the problem.

enum { NACRE_VELOCITY, NACRE_TEMPERATURE };

// The number of the field with this name, such as "composition" or a tracer's, or -1.
int nacre_physics_field(const NacrePhysics *physics, const char *name);

double nacre_physics_radius(const NacrePhysics *physics, int wall); // 0 is inner and 1 outer.
double nacre_physics_rotation(const NacrePhysics *physics);         // Ω = 1/E
double nacre_physics_gravity(const NacrePhysics *physics, double r);

// A scalar's profile at rest, which onset and growth linearise about. Not known during `describe`.
double nacre_physics_conduction(const NacrePhysics *physics, int field, double r);

// A copy of a term's own numbers that lives as long as the physics, for the `data` of its parts.
void *nacre_physics_keep(NacrePhysics *physics, const void *data, size_t size);

// ---- Scalars: ∂f/∂t + u·∇f = diffusivity ∇²f.

typedef struct {
  const char *name, *long_name;
  double diffusivity;
  // On the inner and the outer wall: the value, or else -∂f/∂r.
  bool fixed_flux[2];
  double wall[2];
} NacreScalar;

// Returns the field's number. It starts from conduction between its walls.
int nacre_physics_add_scalar(NacrePhysics *physics, NacreScalar scalar);

// ---- Couplings: the rate of change of field `to` gains coefficient × field `from`.
//
// From a scalar to the velocity that is a radial force, and the other way round it multiplies u_r.
// A field's coupling to itself is implicit, so it never limits the step.

typedef struct {
  int to, from;
  // At radius r, for the harmonics of degree l.
  double (*coefficient)(const void *data, const NacrePhysics *physics, int l, double r);
  const void *data;
  // It is a kernel's linearisation about rest and conduction, and serves onset and growth alone.
  bool linearisation;
} NacreCoupling;

void nacre_physics_add_coupling(NacrePhysics *physics, NacreCoupling coupling);

// ---- Sources: the rate of change of a field gains value × cos(angular_frequency t + phase).

// Sets one value for a scalar, and three for a vector: a force, or for a magnetic field an emf.
typedef void NacreFunction(const void *data, double r, double theta, double phi, double *value);

typedef struct {
  int field;
  NacreFunction *function; // It is evaluated once, at the start.
  const void *data;
  bool spherical; // It depends on r alone, and is for a scalar. Only then can onset take it.
  double angular_frequency, phase;
} NacreSource;

void nacre_physics_add_source(NacrePhysics *physics, NacreSource source);

// ---- Kernels: functions of the fields at each point of the grid, evaluated at every stage.

typedef enum {
  NACRE_VALUE = 1,  // Of a field: one component for a scalar, and three for a vector.
  NACRE_CURL,       // Of a vector.
  NACRE_GRADIENT,   // Of a scalar.
  NACRE_RADIUS,     // r
  NACRE_COLATITUDE, // θ, cos θ and sin θ
  NACRE_LONGITUDE,  // φ, cos φ and sin φ
  NACRE_WAVENUMBER, // The grid's largest, along the radius and across it.
  NACRE_GRAVITY,    // g(r)
} NacreInputKind;

typedef enum {
  NACRE_FORCE = 1, // On the velocity, three components.
  NACRE_EMF,       // A magnetic field's rate of change gains its curl.
  NACRE_SOURCE,    // Of a scalar.
  NACRE_FLUX,      // A scalar's rate of change loses its divergence. None crosses the walls.
  NACRE_RATE,      // The term's fastest rate or frequency there, which limits the step.
  NACRE_MEAN,      // A diagnostic: its volume mean is the series `name`.
} NacreOutputKind;

typedef struct {
  NacreInputKind kind;
  int field;
} NacreInput;

typedef struct {
  NacreOutputKind kind;
  int field;
  const char *name, *long_name, *units; // Of a mean.
} NacreOutput;

typedef struct {
  int count;
  double time;
  const NacrePhysics *physics;
  const void *data;
} NacrePoints;

enum { NACRE_MOST_INPUTS = 8, NACRE_MOST_OUTPUTS = 8 };

typedef struct {
  NacreInput inputs[NACRE_MOST_INPUTS];
  NacreOutput outputs[NACRE_MOST_OUTPUTS];
  // `in` and `out` have an array of points->count numbers for each component, in the order above.
  // It must set every output, and depend on nothing but its arguments.
  void (*compute)(const NacrePoints *points, const double *const *in, double *const *out);
  const void *data;
  // Couplings give its linearisation, or that is 0. Otherwise onset and growth refuse the term.
  bool linearised;
  // Its force has no net torque, so between stress-free walls angular momentum is still held.
  bool torque_free;
} NacreKernel;

void nacre_physics_add_kernel(NacrePhysics *physics, NacreKernel kernel);
