// The magnetic field, in units of √(ρμηΩ), with J = ∇ × B and a conductivity σ(r):
//
//   ∂B/∂t = ∇ × (u × B - J/(σ Pm))      ∇·B = 0      F = J × B/(E Pm)
//
// Without rotation the unit is √(ρμην)/D, and E is 1 here. With potentials P and T as in
// velocity.c, the emf e = u × B and η = 1/(σ Pm), that is
//
//   ∂P/∂t = η ΔP + r̂·∇₁ × (re) / L
//   ∂T/∂t = η ΔT + η' ∂T/∂r + e_r + ∂/∂r ∇₁·(re) / L
//
// Its keys, walls, external fields and diagnostics are in magnetic/.
#include "models/shell/magnetic/core.h"
#include "models/shell/magnetic/gauss.h"
#include "models/shell/magnetic/induction.h"
#include "models/shell/magnetic/keys.h"
#include "models/shell/magnetic/products.h"
#include "models/shell/physics/units.h"
#include "models/shell/terms/spin.h"
#include "models/shell/terms/terms.h"

#include <math.h>

static const double PERMEABILITY = 4e-7 * M_PI;

static void diffusion(const Field *field, int part, int l, double r, double weights[5]) {
  const double eta = field->diffusivity * shell_diffusivity_profile(field, r);
  weights[0] = -eta * l * (l + 1.0) / (r * r);
  weights[1] = part == TOROIDAL ? field->diffusivity * shell_diffusivity_derivative(field, r) : 0;
  weights[2] = eta;
}

// The conditions depend on the degree, so boundaries find the potentials' values.
static NacreWalls walls(const Physics *physics, const Field *field, int part) {
  (void)physics, (void)field, (void)part;
  return nacre_walls_value;
}

// An ocean keeps its own η/(ΩD²) at any Ekman number. Then so do its skin depths, and a flow of its
// Rossby number has its magnetic Reynolds number.
static void read_scales(const NacreCase *c, const Physics *physics, Magnetic *magnetic) {
  const double depth = nacre_case_number_or(c, "ocean.depth", 1);
  const double speed = nacre_case_number_or(c, "ocean.rotation_rate", 0) * depth;
  magnetic->diffusivity =
      nacre_case_has(c, "ocean.conductivity")
          ? physics->rotation /
                (PERMEABILITY * nacre_case_real(c, "ocean.conductivity") * speed * depth)
          : 1 / nacre_case_real(c, "physics.magnetic_prandtl");
  magnetic->lorentz = magnetic->diffusivity * (physics->rotation > 0 ? physics->rotation : 1);
  // In SI, the square of the field's unit over μ is `lorentz` times the unit of energy density.
  magnetic->nanotesla =
      1e9 * sqrt(PERMEABILITY * magnetic->lorentz * shell_units(c, physics).energy / pow(depth, 3));
  const double ice = nacre_case_has(c, "outer.surface_height")
                         ? 0
                         : shell_real_or_zero(c, "ocean", "ice.thickness");
  magnetic->surface = physics->radius[OUTER] + shell_real_or_zero(c, "outer", "surface_height") +
                      nacre_case_number_or(c, "ocean.surface_height", ice) / depth;
  magnetic->map_radius = magnetic->surface + shell_real_or_zero(c, "output", "altitude") +
                         shell_real_or_zero(c, "output", "altitude_si") / depth;
}

static double fastest_frequency(const Magnetic *magnetic) {
  double frequency = 0;
  for (int k = 0; k < magnetic->oscillating_count; k++)
    frequency = fmax(frequency, magnetic->oscillating[k].angular_frequency);
  return frequency;
}

// N modes resolve a skin of about 4/N² of the core's radius.
static void read_core(const NacreCase *c, const Physics *physics, Magnetic *magnetic) {
  magnetic->core_diffusivity = magnetic->diffusivity / nacre_case_real(c, "inner.conductivity");
  const double skins =
      physics->radius[INNER] * sqrt(fastest_frequency(magnetic) / magnetic->core_diffusivity);
  magnetic->core_modes =
      (int)nacre_case_number_or(c, "grid.core_modes", fmin(fmax(16, 3 * sqrt(skins)), 256));
}

static Field field_of(const NacreCase *c, Physics *physics, const Magnetic *magnetic) {
  const bool induced = shell_has_external_field(magnetic);
  const double *b = magnetic->steady;
  Field field = {.kind = SOLENOIDAL,
                 .name = "magnetic",
                 .long_name = induced ? "induced magnetic field" : "magnetic field",
                 .units =
                     physics->rotation > 0 ? "sqrt(rho mu eta Omega)" : "sqrt(rho mu eta nu)/D",
                 .symbol = induced ? "b" : "B",
                 .potentials = {"magnetic_poloidal", "magnetic_toroidal"},
                 .diffusion = diffusion,
                 .diffusivity = magnetic->diffusivity,
                 .walls = walls,
                 .opposite_parity = true,
                 .background = hypot(hypot(b[0], b[1]), b[2]),
                 .initial_key = "initial.magnetic"};
  Formula *conductivity = shell_formula(physics, c, "physics.conductivity");
  if (conductivity) {
    conductivity->sign = ONLY_POSITIVE;
    field.profile = shell_own_formula(
        physics, shell_keep_text(physics, "1/(%s)", nacre_case_text(c, "physics.conductivity")));
  }
  field.stiff_diffusivity = magnetic->core_diffusivity;
  for (int i = 0; i <= 32; i++)
    field.stiff_diffusivity = fmax(
        field.stiff_diffusivity,
        field.diffusivity * shell_diffusivity_profile(&field, physics->radius[INNER] + i / 32.0));
  // Onset needs it only where it acts on the flow about rest. Its own modes are for growth.
  field.passive = (shell_task_is(c, "evolve") || shell_task_is(c, "onset")) &&
                  (magnetic->kinematic || !induced);
  return field;
}

// The linear problem has the force of a steady field along z. One that oscillates is a forcing.
// It lacks that field's torque on a free core.
static bool has_linear_force(const NacreCase *c, const Magnetic *magnetic) {
  const bool free_core = magnetic->core_modes && shell_wall_inertia(magnetic->physics, INNER) > 0;
  return !(free_core && shell_has_steady_field(magnetic)) && magnetic->steady[0] == 0 &&
         magnetic->steady[1] == 0 && (!magnetic->oscillating_count || shell_task_is(c, "response"));
}

// Currents exert no net torque on themselves. The linear problem lacks the emf of slip on a core.
static void add_kernel(const NacreCase *c, Physics *physics, const Magnetic *magnetic) {
  const int b = magnetic->field;
  const bool slips = magnetic->core_modes && !physics->no_slip[INNER];
  physics->core_grips = slips && !magnetic->kinematic;
  const CellKernel cells = {shell_magnetic_products_double, shell_magnetic_products_single,
                            magnetic};
  NacreKernel kernel = {.inputs = {{NACRE_VALUE, VELOCITY}, {NACRE_VALUE, b}},
                        .outputs = {{NACRE_EMF, b}},
                        .data = nacre_physics_keep(physics, &cells, sizeof cells),
                        .linearised = (magnetic->kinematic || has_linear_force(c, magnetic)) &&
                                      !(slips && shell_has_steady_field(magnetic)),
                        .torque_free = !shell_has_external_field(magnetic)};
  if (!magnetic->kinematic) {
    kernel.inputs[2] = (NacreInput){NACRE_CURL, b};
    kernel.outputs[1] = (NacreOutput){NACRE_FORCE, VELOCITY};
  }
  physics->term = "lorentz"; // Which names the force's power.
  nacre_physics_add_kernel(physics, kernel);
}

// An oscillating field has a skin, and a steady one makes Hartmann layers on no-slip walls.
// Chebyshev points have (2/π) nr √δ of them in a layer δ.
static void size_grid(const void *data, NacreCase *c, const Physics *physics, double *nr,
                      double *lmax) {
  (void)c, (void)lmax;
  const Magnetic *magnetic = data;
  const double *b = magnetic->steady;
  double square = fastest_frequency(magnetic) / (2 * magnetic->diffusivity); // 1/δ²
  if (!magnetic->kinematic && (physics->no_slip[INNER] || physics->no_slip[OUTER]))
    square = fmax(square, (b[0] * b[0] + b[1] * b[1] + b[2] * b[2]) * magnetic->lorentz /
                              magnetic->diffusivity);
  *nr = fmax(*nr, 3 * M_PI_2 * pow(square, 0.25));
}

static void add_hooks(Physics *physics, const Magnetic *magnetic) {
  const MeanMap map = {SHELL_RADIAL_MAP, "radial field of the currents on the outer wall",
                       shell_gauss_units(magnetic, physics)};
  Hooks hooks = {.data = magnetic,
                 .check_inputs = shell_check_magnetic_start,
                 .size_grid = size_grid,
                 .start = shell_start_magnetic,
                 .wall_rates = magnetic->core_modes ? shell_turn_core : NULL,
                 .series = shell_put_magnetic_series,
                 .plan = shell_plan_magnetic,
                 .derive = shell_derive_induction};
  if (magnetic->wall[OUTER] != PERFECT_CONDUCTOR) { // Which lets no field out.
    hooks.snapshot = shell_snapshot_gauss;
    hooks.fill_maps = shell_fill_radial_map;
    hooks.map_count = 1;
    hooks.maps = nacre_physics_keep(physics, &map, sizeof map);
    hooks.respond = shell_respond_magnetic;
    hooks.finish = shell_finish_gauss;
  }
  shell_add_hooks(physics, nacre_physics_keep(physics, &hooks, sizeof hooks));
}

static void describe(const NacreCase *c, Physics *physics) {
  if (!shell_has_magnetic_field(c))
    return;
  Magnetic *magnetic = nacre_physics_keep(physics, &(Magnetic){physics}, sizeof *magnetic);
  magnetic->kinematic = nacre_case_boolean(c, "physics.kinematic");
  magnetic->symmetry = (int)nacre_case_number_or(c, "grid.symmetry", 1);
  for (int w = INNER; w <= OUTER; w++)
    magnetic->wall[w] = nacre_case_choice(c, "%s.magnetic", shell_wall_names[w]);
  read_scales(c, physics, magnetic);
  shell_read_external_fields(c, physics, magnetic);
  if (magnetic->wall[INNER] == CONDUCTING)
    read_core(c, physics, magnetic);

  magnetic->field = shell_add_field(physics, field_of(c, physics, magnetic));
  magnetic->variable = physics->fields[magnetic->field].variable;
  shell_add_magnetic_walls(physics, magnetic);
  shell_add_external_fields(physics, magnetic);
  add_hooks(physics, magnetic);
  if (magnetic->steady[2] != 0)
    shell_add_axial_field(physics, magnetic);
  add_kernel(c, physics, magnetic);
}

const NacreTerm shell_magnetic_term = {"magnetic", shell_magnetic_keys, shell_check_magnetic,
                                       describe};
