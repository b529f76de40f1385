// The magnetic field of a case. terms/magnetic.c has its equations, and adds these parts.
//
// The state is the induced field b = B - B₀(t), where B₀ is the uniform external one. In a real
// ocean b can be a billionth of B₀, and would otherwise be lost in its round-off.
#pragma once

#include "models/shell/shell.h"

typedef enum { INSULATING, PSEUDO_VACUUM, PERFECT_CONDUCTOR, CONDUCTING } MagneticWall;

// The part of B₀ with one frequency: Re(vector × exp(iωt)), along x, y and z.
typedef struct {
  double angular_frequency;
  double complex vector[3];
} ExternalField;

enum { MOST_EXTERNAL_FIELDS = 32 };

typedef struct {
  const Physics *physics;
  int field, variable; // The latter is the poloidal potential, and the toroidal one is next.
  double diffusivity;  // 1/Pm
  double lorentz;      // 1/(E Pm): the factor on J × B, and from B²/2 to energy.
  bool kinematic;
  MagneticWall wall[2];

  int core_modes; // 0 unless the core conducts.
  double core_diffusivity;
  Boundary boundary[2]; // By potential. The toroidal one has no unknowns where T = 0 serves.

  double steady[3];
  int oscillating_count;
  ExternalField oscillating[MOST_EXTERNAL_FIELDS];

  int symmetry;
  double surface, map_radius; // Of the Gauss coefficients, and of the maps.
  double nanotesla;           // The unit of B, or 0 without an ocean.
} Magnetic;

// ---- external.c

// Refuses what is wrong with the external fields, and reads them.
void shell_check_external_fields(NacreCase *c);
bool shell_lists_steady_field(const NacreCase *c);
void shell_read_external_fields(const NacreCase *c, const Physics *physics, Magnetic *magnetic);

// Adds the forcing -∂B₀/∂t, once the walls are there.
void shell_add_external_fields(Physics *physics, const Magnetic *magnetic);

bool shell_has_steady_field(const Magnetic *magnetic);
bool shell_has_external_field(const Magnetic *magnetic);

// B₀, or with `derivative` 1 its rate of change.
void shell_external_field(const Magnetic *magnetic, double time, int derivative, double field[3]);

// A uniform field has P = r² × this, at degree 1 and order 0 or 1.
double complex shell_uniform_potential(const double field[3], int m);

// ---- walls.c

// A boundary's unknowns are the potential on each wall, and then its modes in the core.
enum { FIRST_CORE_MODE = 2 };
void shell_add_magnetic_walls(Physics *physics, Magnetic *magnetic);

// ---- axial.c

// The emf and the Lorentz force about rest, in a steady field along z.
void shell_add_axial_field(Physics *physics, const Magnetic *magnetic);

// ---- Hooks, whose data are a Magnetic: start.c and series.c.

void shell_check_magnetic_start(MPI_Comm comm, NacreCase *c, const NacreCase *from_case);
void shell_start_magnetic(const void *data, Shell *s);
void shell_put_magnetic_series(const void *data, const Shell *s, Series series);
void shell_plan_magnetic(const void *data, const Physics *physics, NacrePlan *plan);

// A panel's row of one potential on one wall.
static inline const double *shell_on_wall(const Shell *s, const Magnetic *magnetic, int part,
                                          int wall, const NacrePanel *panel) {
  return shell_column(s, magnetic->variable + part, panel) +
         (ptrdiff_t)wall * (s->layout.sphere.nr - 1) * panel->width;
}
