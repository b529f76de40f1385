// The magnetic field's series. Energies and powers are all per unit of the fluid's volume. The
// energy of the induced field, in the fluid and outside it, changes at the rate
//
//   induction_power + external_power - ohmic_dissipation - core_dissipation - the core's work
//
// where the first is -lorentz_power, unless the field is kinematic.
#include "models/shell/diagnostics/measure.h"
#include "models/shell/magnetic/core.h"
#include "models/shell/magnetic/gauss.h"
#include "models/shell/magnetic/induction.h"
#include "models/shell/resolution/errors.h"
#include "models/shell/step/nonlinear.h"
#include "nacre/text.h"

#include <float.h>
#include <math.h>

static const char ENERGY[] = "nu^2/D^2", POWER[] = "nu^3/D^4";

// Sums over the harmonics, as doubles for MPI.
typedef struct {
  double outside_energy, core_dissipation, induction_power; // Integrals over 4π, in units of B².
  double core_square, core_tail; // Of the core's field, and of the last quarter of its modes.
  double radial_square;          // The mean of B_r² on the outer wall.
  double within[2][3];           // The mean of b within each wall, were it to go on inwards.
  LowGauss gauss;
} Sums;

static void add_walls(const Magnetic *magnetic, const Shell *s, const NacrePanel *panel,
                      Sums *sums) {
  const int l = panel->l;
  const double L = l * (l + 1.0);
  for (int w = INNER; w <= OUTER; w++) {
    const double *p = shell_on_wall(s, magnetic, POLOIDAL, w, panel), r = s->physics->radius[w];
    const double square = nacre_panel_dot(panel, 1, p, p);
    if (magnetic->wall[w] == INSULATING || magnetic->wall[w] == PERFECT_CONDUCTOR)
      sums->outside_energy += L * (w == INNER ? l + 1 : l) / r * square / 2;
    sums->radial_square += w == OUTER ? pow(L / (r * r), 2) * square : 0;
    for (ptrdiff_t k = 0; k < panel->modes && l <= LOW_DEGREE; k++) {
      const int m = panel->m[k];
      const double complex value = CMPLX(p[2 * k], p[2 * k + 1]);
      const double complex uniform = 2 * value / (r * r) / nacre_harmonic_from_schmidt(l, m);
      if (l == 1)
        sums->within[w][m ? 0 : 2] = creal(uniform);
      if (l == 1 && m)
        sums->within[w][1] = -cimag(uniform);
      if (w == OUTER)
        sums->gauss[l][m] = shell_gauss_factor(magnetic, s->physics, l, m) * value;
    }
  }
}

// ∫ J·(u × B), from the rates of change that the emf gives. A kinematic run has no J on the grid.
static double induction_power(const Magnetic *magnetic, const Shell *s) {
  const int v = magnetic->variable;
  const Profiles *p = shell_spare_profiles(s, 0), *rates = shell_spare_profiles(s, 1);
  double sum = 0;
  shell_evaluate(s, false);
  FOR_PANELS(panel, s) {
    shell_find_profiles(s, panel, p);
    shell_receive(s, panel, rates->value, NULL);
    for (int i = 0; i < s->layout.rows; i++)
      sum +=
          panel->l * (panel->l + 1.0) * s->operators.radial.interior_weight[i + 1] *
          (shell_dot(panel, p->vorticity[v] + panel->width, rates->value[v], i) +
           shell_dot(panel, p->value[v + TOROIDAL] + panel->width, rates->value[v + TOROIDAL], i));
  }
  return sum;
}

static Sums sum_harmonics(const Magnetic *magnetic, const Shell *s) {
  Sums sums = {.induction_power = magnetic->kinematic ? induction_power(magnetic, s) : 0};
  FOR_PANELS(panel, s) {
    add_walls(magnetic, s, panel, &sums);
    if (!magnetic->core_modes)
      continue;
    const CoreIntegrals core = shell_core_integrals(s, magnetic, panel);
    sums.outside_energy += core.energy;
    sums.core_dissipation += core.dissipation;
    sums.core_square += shell_core_square(s, magnetic, panel, 0);
    sums.core_tail += shell_core_square(s, magnetic, panel, 3 * magnetic->core_modes / 4);
  }
  MPI_Allreduce(MPI_IN_PLACE, &sums, sizeof sums / sizeof(double), MPI_DOUBLE, MPI_SUM,
                s->run->comm);
  return sums;
}

// The integral of b·v over 4π, with these shares of what lies within each wall.
static double project(const Physics *physics, const Sums *sums, double inner, double outer,
                      const double v[3]) {
  double sum = 0;
  for (int a = 0; a < 3; a++)
    sum += v[a] *
           (outer * pow(physics->radius[OUTER], 3) * sums->within[OUTER][a] -
            inner * pow(physics->radius[INNER], 3) * sums->within[INNER][a]) /
           3;
  return sum;
}

// What a sample's series are made of. While they are being declared, it is all zeros.
typedef struct {
  double time;
  FieldTotals flow, field;
  Sums sums;
  double core_torque, core_truncation;
} Sample;

// A skin too thin for the modes fills them all, but hardly dissipates. So the share is of the
// core's own field, unless that is faint beside the fluid's, or round-off.
static double core_truncation(const Magnetic *magnetic, const Shell *s, const Sample *x) {
  const double faint = 1e-4 * (x->field.poloidal_energy + x->field.toroidal_energy) +
                       shell_faintest_gradient(s, magnetic->field,
                                               x->flow.poloidal_energy + x->flow.toroidal_energy);
  return 4 * x->sums.core_tail / (x->sums.core_square + shell_volume(s->physics) * faint + DBL_MIN);
}

static void put_energies(const Magnetic *magnetic, const Sample *x, Series series) {
  const Physics *physics = magnetic->physics;
  const double unit = magnetic->lorentz, volume = shell_volume(physics);
  double b0[3];
  shell_external_field(magnetic, x->time, 0, b0);
  const double poloidal = x->field.poloidal_energy + project(physics, &x->sums, 1, 1, b0) / volume +
                          (b0[0] * b0[0] + b0[1] * b0[1] + b0[2] * b0[2]) / 2;
  const double all = poloidal + x->field.toroidal_energy;
  shell_put_series(series, "magnetic_energy", "volume mean of B^2/(2 E Pm)", ENERGY, unit * all);
  shell_put_series(series, "magnetic_poloidal_energy", "poloidal magnetic energy", ENERGY,
                   unit * poloidal);
  shell_put_series(series, "magnetic_toroidal_energy", "toroidal magnetic energy", ENERGY,
                   unit * x->field.toroidal_energy);
  shell_put_series(series, "magnetic_zonal_energy", "axisymmetric toroidal magnetic energy", ENERGY,
                   unit * x->field.zonal_energy);
  if (shell_has_external_field(magnetic))
    shell_put_series(series, "induced_energy", "magnetic energy without the external field", ENERGY,
                     unit * (x->field.poloidal_energy + x->field.toroidal_energy));
  shell_put_series(series, "magnetic_energy_outside",
                   "energy of the currents' field beyond the walls", ENERGY,
                   unit * x->sums.outside_energy / volume);
  if (physics->rotation > 0)
    shell_put_series(series, "elsasser", "Elsasser number, the volume mean of B^2", "1", 2 * all);
  else
    shell_put_series(series, "hartmann", "Hartmann number, the rms of B", "1",
                     sqrt(fmax(2 * all, 0)));
  shell_put_series(series, "magnetic_reynolds", "magnetic Reynolds number", "1",
                   sqrt(2 * (x->flow.poloidal_energy + x->flow.toroidal_energy)) /
                       magnetic->diffusivity);
}

static void put_powers(const Magnetic *magnetic, const Sample *x, Series series) {
  const double unit = magnetic->lorentz / shell_volume(magnetic->physics);
  shell_put_series(series, "ohmic_dissipation", "volume mean of Ohmic dissipation", POWER,
                   magnetic->lorentz * x->field.dissipation);
  if (magnetic->kinematic)
    shell_put_series(series, "induction_power", "power that the flow gives to the field", POWER,
                     unit * x->sums.induction_power);
  if (magnetic->oscillating_count) {
    // -∫ b·∂B₀/∂t. In all space, a dipole counts 3/2 times what is within its sphere.
    double rate[3];
    shell_external_field(magnetic, x->time, 1, rate);
    shell_put_series(series, "external_power", "power of the external field's changes", POWER,
                     -unit * project(magnetic->physics, &x->sums,
                                     magnetic->wall[INNER] == PSEUDO_VACUUM,
                                     magnetic->wall[OUTER] == INSULATING ? 1.5 : 1, rate));
  }
  if (!magnetic->core_modes)
    return;
  shell_put_series(series, "core_dissipation", "Ohmic dissipation in the core", POWER,
                   unit * x->sums.core_dissipation);
  shell_put_series(series, "core_truncation", "estimated error that the core's modes leave", "1",
                   x->core_truncation);
  if (!magnetic->kinematic)
    shell_put_series(series, "magnetic_torque", "of the Lorentz force on the core, about the axis",
                     "rho nu^2 D", x->core_torque);
}

static void put_gauss(const Magnetic *magnetic, const Sample *x, Series series) {
  const char *units = shell_gauss_units(magnetic, magnetic->physics);
  const double unit = shell_gauss_unit(magnetic);
  const double complex *dipole = x->sums.gauss[1];
  const double axial = creal(dipole[0]), strength = hypot(axial, cabs(dipole[1]));
  shell_put_series(series, "dipole_strength", "the dipole's field on its equator at the surface",
                   units, unit * strength);
  // A dipole that is mere round-off has no direction.
  if (series.plan || strength > 1e-10 * sqrt(x->field.poloidal_energy + x->field.toroidal_energy)) {
    shell_put_series(series, "dipole_tilt", "angle of the dipole moment from the axis", "degree",
                     atan2(cabs(dipole[1]), axial) * 180 / M_PI);
    shell_put_series(series, "dipolarity", "the axial dipole's share of B_r^2 on the outer wall",
                     "1",
                     pow(x->sums.within[OUTER][2], 2) / 3 / fmax(x->sums.radial_square, DBL_MIN));
  }
  for (int l = 1; l <= LOW_DEGREE; l++)
    for (int m = 0; m <= l; m += magnetic->symmetry)
      for (int sine = 0; sine <= (m > 0); sine++) {
        NACRE_SCOPED char *name = nacre_format("gauss_%c%d%d", "gh"[sine], l, m);
        shell_put_series(series, name, "Gauss coefficient", units,
                         unit * (sine ? -cimag(x->sums.gauss[l][m]) : creal(x->sums.gauss[l][m])));
      }
  shell_put_induction_series(magnetic, x->time,
                             (double[]){creal(dipole[1]), -cimag(dipole[1]), axial}, series);
}

void shell_put_magnetic_series(const void *data, const Shell *s, Series series) {
  const Magnetic *magnetic = data;
  Sample sample = {0};
  if (s) {
    const FieldTotals *totals = shell_totals(s)->fields;
    sample = (Sample){s->run->time, totals[VELOCITY], totals[magnetic->field],
                      sum_harmonics(magnetic, s)};
    if (magnetic->core_modes)
      sample.core_truncation = core_truncation(magnetic, s, &sample);
    if (magnetic->core_modes && !magnetic->kinematic)
      sample.core_torque = shell_core_torque(s, magnetic, sample.time);
  }
  put_energies(magnetic, &sample, series);
  put_powers(magnetic, &sample, series);
  if (magnetic->wall[OUTER] != PERFECT_CONDUCTOR)
    put_gauss(magnetic, &sample, series);
}

void shell_plan_magnetic(const void *data, const Physics *physics, NacrePlan *plan) {
  (void)physics;
  const Magnetic *magnetic = data;
  const char *energy = shell_has_external_field(magnetic) ? "induced_energy" : "magnetic_energy";
  nacre_plan_target(plan, energy);
  nacre_plan_budget(plan, "magnetic energy", energy, "ohmic_dissipation");
  nacre_plan_scale(plan, "magnetic_toroidal_energy", energy);
  nacre_plan_scale(plan, "magnetic_zonal_energy", energy);
  shell_plan_induction(magnetic, plan);
}
