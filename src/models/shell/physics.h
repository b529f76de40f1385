// The problem that a case poses, in the units of doc/shell.md.
#pragma once

#include "nacre/model.h"
#include "sphere/layout.h"

enum { INNER, OUTER };
enum { MAX_SCALARS = 2 };

// Temperature and composition share all their code, and differ in these names.
typedef struct {
  const char *field, *rayleigh, *prandtl, *source, *flux, *pattern, *map, *nusselt;
} ScalarNames;

extern const ScalarNames shell_scalar_names[MAX_SCALARS];
extern const char *const shell_wall_names[2];

typedef struct {
  const ScalarNames *names;
  double diffusivity; // 1/Pr
  double buoyancy;    // Ra/Pr
  double source;      // Conduction has ∇²T = -source.
  bool fixed_flux[2];
  double mean[2]; // Each wall's mean value or flux, apart from any map.
} Scalar;

typedef struct {
  double radius[2];
  double rotation;   // Ω = 1/E
  int gravity_power; // g = (r / r_o)^power
  bool no_slip[2];
  double libration_amplitude[2], libration_frequency[2];
  int scalars;
  Scalar scalar[MAX_SCALARS];
  double critical; // The critical Rayleigh number, once a case's multiple of it is in use.
} Physics;

bool shell_task_is(const NacreCase *c, const char *task);
bool shell_has_composition(const NacreCase *c);
bool shell_starts_from_mode(const NacreCase *c);

// A Rayleigh number that is yet to be found is 0.
Physics shell_physics(const NacreCase *c);

// These serve physics.rayleigh_over_critical, and do nothing for a case without it.
void shell_use_critical(NacreRun *run, Physics *physics, double critical);
void shell_plan_critical(const NacreCase *c, NacrePlan *plan);
void shell_report_critical(NacreRun *run, const Physics *physics);

// The grid, and what the equations carry through its transforms.
NacreSphere shell_sphere(const NacreCase *c);

// That force then ties an order's degrees together, so ranks can share out only the orders.
bool shell_coriolis_is_implicit(const NacreCase *c);

double shell_gravity(const Physics *physics, double r);

// The volume over 4π.
double shell_volume(const Physics *physics);

// The profile that conducts between the walls' means. Between two fixed fluxes, its mean is 0.
double shell_conduction(const Physics *physics, const Scalar *scalar, double r);
double shell_conduction_slope(const Physics *physics, const Scalar *scalar, double r);

// The outer flux that a steady state needs, given the inner one.
double shell_balancing_flux(const Physics *physics, const Scalar *scalar, double inner_flux);

// Whether no torque can act, so that angular momentum is conserved.
bool shell_is_free(const Physics *physics);
bool shell_librates(const Physics *physics);

// A wall's angular velocity in the rotating frame.
double shell_wall_rate(const Physics *physics, int wall, double time);
