// What is evolved: the velocity, the temperature, a tracer.
#pragma once

#include "models/shell/physics/formula.h"
#include "sphere/radial.h"

enum { INNER, OUTER };
extern const char *const shell_wall_names[2];

// A scalar is one function of radius for each harmonic. A solenoidal vector is two potentials, as
// ∇ × ∇ × (P r̂) + ∇ × (T r̂). Each of these functions is a variable.
typedef enum { SCALAR, SOLENOIDAL } Kind;
enum { POLOIDAL, TOROIDAL };

// The velocity is field 0, so its potentials W and Z are also the variables POLOIDAL and TOROIDAL.
enum { VELOCITY = NACRE_VELOCITY, TEMPERATURE = NACRE_TEMPERATURE };

// A scalar's condition on a wall: value × f + flux × (-κ ∂f/∂r) = datum.
typedef struct {
  double value, flux;
  double mean; // The datum's, apart from any map.
} ScalarWall;

// A scalar's profile at rest, as a Chebyshev series in ln r.
typedef struct {
  int terms;
  double *coefficients;
} Conduction;

typedef struct Field Field;
struct Field {
  Kind kind;
  const char *name, *long_name, *units;
  const char *symbol;        // A vector's components are SYMBOL_r, SYMBOL_theta and SYMBOL_phi.
  const char *potentials[2]; // A vector's variables in checkpoints. A scalar's has its name.

  // Diffusion at degree l and radius r, as weights of a variable and its first four derivatives.
  // `part` is POLOIDAL or TOROIDAL, or 0 for a scalar. It leaves out the factor below.
  void (*diffusion)(const Field *field, int part, int l, double r, double weights[5]);
  double diffusivity;
  Formula *profile;    // κ(r), a factor on the diffusivity. NULL means 1.
  int hyper_degree;    // Above it, diffusion grows by hyper_factor with each degree.
  double hyper_factor; // 0 means none.

  // The conditions that are built into a variable's radial operators. A Boundary may set their
  // data.
  NacreWalls (*walls)(const Physics *physics, const Field *field, int part);
  bool stepped_as_vorticity; // Its poloidal variable P is stepped as Y = -ΔP.

  bool advected;
  bool passive;         // It acts on no other field, so onset and growth leave it out.
  bool fixed;           // It is not stepped, and the linear problem leaves it out.
  bool opposite_parity; // In a linear mode, its poloidal part has the toroidal flow's degrees.
  double background; // The strength of a vector's steady uniform part, which its state leaves out.
  // Its largest diffusivity, if steps may be far longer than the field takes to diffuse. Otherwise
  // 0.
  double stiff_diffusivity;

  // Keys, or NULL: of what is added at the start, and of what then replaces conduction.
  const char *initial_key, *base_key;
  Formula *initial, *base; // What they hold, if it is a formula.
  VectorFormula *initial_vector;
  bool starts_at_zero, takes_noise;

  // Of a scalar.
  const char *flux_name, *nusselt_name; // For series and maps. Without the last, there is none.
  double latent_heat; // The temperature gains this times its rate of change. At most one has it.
  ScalarWall wall[2];
  Conduction conduction;

  // Set when it is added.
  int variable; // Its first.
  struct {
    const char *name, *long_name;
  } components[3]; // On the grid.
};

typedef struct {
  const char *name;
  int field, part;
  bool is_vorticity; // The state holds Y = -ΔP in its place.
  int datum;         // The row of its inner wall's datum among the imposed ones. The outer is next.
} Variable;

static inline int shell_parts(const Field *field) {
  return field->kind == SOLENOIDAL ? 2 : 1;
}

// A scalar that is not stepped acts on nothing.
static inline bool shell_is_idle(const Field *field) {
  return field->fixed && field->kind == SCALAR;
}

static inline int shell_components(const Field *field) {
  return field->kind == SOLENOIDAL ? 3 : 1;
}

// κ(r), and its derivative.
double shell_diffusivity_profile(const Field *field, double r);
double shell_diffusivity_derivative(const Field *field, double r);

// The factor by which hyperdiffusion raises the diffusion of degree l.
double shell_hyper_factor(const Field *field, int l);

// A scalar that is advected, and has the usual diffusion and wall conditions.
Field shell_scalar_field(NacreScalar scalar);
