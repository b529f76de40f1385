// A flow that stays as it starts, and carries the magnetic field and the tracers. It may be another
// run's mean over time and longitude, at the same Rossby number. Temperature and composition would
// act on nothing, so they stay as they start too.
#include "models/shell/terms/given_flow.h"

#include "models/shell/magnetic/keys.h"
#include "models/shell/start/shapes.h"
#include "models/shell/step/implicit.h"
#include "models/shell/terms/scalars.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define KEY "physics.flow"

static const NacreKey keys[] = {
    {KEY, NACRE_CHOICE, "Fixed keeps the starting flow, and mean takes initial.from's mean flow",
     .choices = "evolving fixed mean", .derived = "evolving", .tasks = "evolve growth"},
    {0}};

bool shell_flow_is_given(const NacreCase *c) {
  return nacre_case_is(c, KEY, "fixed") || nacre_case_is(c, KEY, "mean");
}

// A wall may still have a steady spin, which is part of the given flow.
static void refuse_what_acts_on_the_flow(NacreCase *c) {
  const char *reason = "has no effect while " KEY " holds the flow as it is given: remove it";
  if (nacre_case_is(c, "time.coriolis", "implicit"))
    nacre_case_refuse(c, "time.coriolis", "%s", reason);
  shell_refuse_any(c, "physics",
                   "rayleigh_over_critical density_maximum.inner drag hyperviscosity.factor "
                   "horizontal_viscosity body_force.r body_force.theta body_force.phi "
                   "precession.angle latitudinal_libration.amplitude melting.stefan",
                   reason);
  shell_refuse_any(c, "initial", "eigenmode.m eigenmode.amplitude eigenmode.equator", reason);
  for (int w = INNER; w <= OUTER; w++)
    shell_refuse_any(c, shell_wall_names[w], TIDE_KEYS " libration.amplitude inertia ice.stefan",
                     reason);
  for (int k = THERMAL; k <= COMPOSITIONAL; k++)
    if (shell_real_or_zero(c, "physics", shell_scalar_names[k].rayleigh) != 0)
      nacre_case_refuse(c, KEY, "buoyancy cannot act on a flow that is given: set physics.%s to 0",
                        shell_scalar_names[k].rayleigh);
}

static void check(NacreCase *c) {
  if (!shell_flow_is_given(c))
    return;
  if (!shell_has_magnetic_field(c) && !nacre_case_length(c, "tracers"))
    nacre_case_refuse(c, KEY, "leaves nothing to solve for: add a magnetic field or a tracer");
  if (nacre_case_is(c, KEY, "mean") && !nacre_case_has(c, "initial.from"))
    nacre_case_refuse(c, KEY, "needs initial.from, the run whose mean flow it takes");
  refuse_what_acts_on_the_flow(c);
  if (shell_task_is(c, "evolve"))
    nacre_case_derive(c, "initial.noise", "0");
}

// Collective. initial.from is a run's folder, or a checkpoint in it.
static NacreFile *open_mean(MPI_Comm comm, const NacreCase *c) {
  NACRE_SCOPED char *from = nacre_copy(nacre_case_text(c, "initial.from"));
  NACRE_SCOPED char *inside = nacre_format("%s/.", from);
  NACRE_SCOPED char *path =
      nacre_format("%s/mean.h5", nacre_share_exists(comm, inside) ? from : dirname(from));
  return nacre_file_open(comm, path);
}

static void check_inputs(MPI_Comm comm, NacreCase *c, const NacreCase *from_case) {
  if (!from_case)
    return;
  if (shell_rotates(c) != shell_rotates(from_case))
    nacre_case_refuse(c, KEY, "keeps the Rossby number, so both runs must rotate, or neither");
  for (int w = INNER; w <= OUTER; w++)
    if (shell_has_no_slip(c, w) != shell_has_no_slip(from_case, w))
      nacre_case_refuse(c, KEY, "needs the walls of initial.from: set %s.velocity to %s",
                        shell_wall_names[w],
                        nacre_case_text(from_case, "%s.velocity", shell_wall_names[w]));
  NacreFile *file = open_mean(comm, c);
  if (nacre_file_error(file) || nacre_file_shape(file, "zonal_flow", NULL) != 2)
    nacre_case_refuse(c, KEY, "initial.from has no mean flow yet: %s",
                      nacre_file_error(file) ? nacre_file_error(file)
                                             : "its mean.h5 lacks zonal_flow");
  nacre_file_close(file);
}

// The mean over the sphere of plane[radius][colatitude] × P_lm, as [l - m][radius].
static double *project(const double *plane, int nr, int colatitudes, int m, int lmax) {
  const ptrdiff_t half = colatitudes / 2, degrees = lmax + 1 - m;
  NACRE_SCOPED NacreRing *rings = nacre_rings_create((int)half);
  NACRE_SCOPED double *table = nacre_alloc(half * degrees, sizeof *table);
  double *sums = nacre_alloc(degrees * nr, sizeof *sums);
  nacre_harmonic_table(m, lmax, (int)half, rings, table);
  for (ptrdiff_t i = 0; i < nr; i++)
    for (ptrdiff_t j = 0; j < half; j++) {
      const double *equator = plane + (2 * i + 1) * half;
      for (ptrdiff_t n = 0; n < degrees; n++)
        sums[n * nr + i] += rings[j].weight * table[j * degrees + n] *
                            (equator[-1 - j] + (n % 2 ? -1 : 1) * equator[j]);
    }
  return sums;
}

// From u_r = L W P_l0/r² or u_φ = √L Z P_l1/r. At another radius ratio, the horizontal flow at each
// height in the gap is kept.
static void set_potential(Shell *s, NacreFile *file, const Physics *its, int part) {
  const char *name = part == POLOIDAL ? "radial_flow" : "zonal_flow";
  int64_t shape[NACRE_MAX_DIMENSIONS];
  NACRE_SCOPED double *plane = nacre_file_read_whole(file, name);
  if (!plane || nacre_file_shape(file, name, shape) != 2)
    return;
  const int its_nr = (int)shape[0], nr = s->layout.sphere.nr, m = part == TOROIDAL;
  const int lmax = (int)nacre_least(s->layout.sphere.lmax, shape[1] - 1);
  const double *r = s->operators.radial.r;
  NACRE_SCOPED double *harmonics = project(plane, its_nr, (int)shape[1], m, lmax);
  const double factor = its->rotation > 0 ? s->physics->rotation / its->rotation : 1;
  NacreRadial radial =
      nacre_radial_create_gathered(its_nr, its->radius[INNER], its->radius[OUTER], its->gathering);
  NACRE_SCOPED double *at = nacre_alloc(nr, sizeof *at);
  for (int i = 0; i < nr; i++)
    at[i] = r[i] - r[0] + its->radius[INNER];
  const NacreMatrix to_grid = nacre_radial_derivative(&radial, &nacre_walls_value, 0, nr, at);
  memset(s->state[part], 0, s->layout.field_size * sizeof(double));
  FOR_PANELS(panel, s) {
    if (panel->m[0] > 0 || panel->l == 0 || panel->l > lmax)
      continue;
    NACRE_SCOPED double *column = shell_alloc_panel(nr);
    for (int i = 0; i < nr; i++) {
      const double root = sqrt(panel->l * (panel->l + 1.0));
      const double scale = factor * r[i] / root * (part == POLOIDAL ? at[i] / root : 1);
      for (int j = 0; j < its_nr; j++)
        column[(ptrdiff_t)i * panel->width] +=
            scale * nacre_matrix_row(to_grid, i)[j] * harmonics[(panel->l - m) * its_nr + j];
    }
    shell_add_profile(s, panel, part, column);
  }
  free(to_grid.entry);
  nacre_radial_destroy(&radial);
}

// The other run's last temperature has no part in this one.
static void inherit(const void *data, Shell *s, const NacreCase *from_case) {
  (void)data;
  SCOPED_PHYSICS *its = shell_physics_create(from_case);
  const Physics *physics = s->physics;
  NacreFile *file = open_mean(s->run->comm, s->run->input);
  for (int part = POLOIDAL; part <= TOROIDAL; part++)
    set_potential(s, file, its, part);
  if (nacre_file_error(file))
    nacre_case_refuse(s->run->input, KEY, "%s", nacre_file_error(file));
  nacre_file_close(file);
  for (int f = 0; f < physics->field_count; f++)
    if (shell_is_idle(&physics->fields[f]))
      shell_set_conduction(s, f);
}

static void describe(const NacreCase *c, Physics *physics) {
  static const Hooks hooks = {.check_inputs = check_inputs, .inherit = inherit};
  if (!shell_flow_is_given(c))
    return;
  for (Field *field = physics->fields; field < physics->fields + physics->field_count; field++)
    field->fixed = !field->passive;
  physics->torqued = true; // So that its angular momentum is left alone.
  if (nacre_case_is(c, KEY, "mean"))
    shell_add_hooks(physics, &hooks);
}

const NacreTerm shell_given_flow_term = {"given_flow", keys, check, describe};
