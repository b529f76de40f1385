#include "models/shell/start/initial_file.h"

#include "models/shell/files/volume.h"
#include "models/shell/start/core_field.h"
#include "models/shell/step/implicit.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A vector's horizontal part is also ∂P/∂r, which shows whether it is solenoidal.
enum { DERIVATIVE = TOROIDAL + 1, PARTS };

static const char CORE[] = "core_";

// One field's profiles at some radii, as each part's panels on some layout.
typedef struct {
  const NacreLayout *layout;
  const NacreRadial *radial;
  const char *prefix; // Of the arrays' names.
  Kind kind;
  int component; // The one being read.
  double *parts[PARTS];
} Reading;

static size_t size_of(const Reading *reading) {
  return reading->layout->field_size / reading->layout->sphere.nr * reading->radial->nr;
}

static double *rows_of(const Reading *reading, int part, const NacrePanel *panel) {
  return reading->parts[part] + panel->offset / reading->layout->sphere.nr * reading->radial->nr;
}

static bool wants(void *context, int m) {
  const NacreLayout *layout = ((const Reading *)context)->layout;
  return nacre_snake_owner(m / layout->sphere.symmetry, layout->order_ranks) == layout->order_rank;
}

// What one harmonic gets from a component's, which start at degree m. As in sphere/transform.h, a
// divergence and a curl come from v/sin θ by recurrences in degree.
static void find_shares(const Reading *reading, int l, int m, const double complex *f,
                        double complex shares[PARTS]) {
  const double over_L = l ? 1 / (l * (l + 1.0)) : 0;
  f += l - m;
  if (reading->component == 0) {
    shares[POLOIDAL] = reading->kind == SCALAR ? *f : over_L * *f;
    return;
  }
  const double complex along_phi = I * m * *f,
                       along_theta = (l > m ? (l + 1) * nacre_harmonic_coupling(l, m) * f[-1] : 0) -
                                     l * nacre_harmonic_coupling(l + 1, m) * f[1];
  shares[TOROIDAL] = over_L * (reading->component == 1 ? -along_phi : along_theta);
  shares[DERIVATIVE] = -over_L * (reading->component == 1 ? along_theta : along_phi);
}

static void add(void *context, int m, int degree, double r, const double complex *harmonics,
                const double *weights) {
  const Reading *reading = context;
  const NacreLayout *layout = reading->layout;
  for (const NacrePanel *panel = layout->panels; panel < layout->panels + layout->panel_count;
       panel++) {
    const int mode = shell_find_mode(panel, panel->l, m);
    double complex shares[PARTS] = {0};
    if (mode >= 0 && panel->l <= degree)
      find_shares(reading, panel->l, m, harmonics, shares);
    for (int part = 0; part < PARTS; part++)
      for (ptrdiff_t i = 0; i < reading->radial->nr && shares[part] != 0; i++) {
        const double scale = reading->kind == SCALAR ? 1 : part == POLOIDAL ? r * r : r;
        *(double complex *)(rows_of(reading, part, panel) + i * panel->width + mode) +=
            scale * weights[i] * shares[part];
      }
  }
}

// Returns whether the file has the field. A vector's components that it lacks are 0.
static bool read_field(NacreCase *c, const Field *field, Reading *reading) {
  const NacreSphere *sphere = &reading->layout->sphere;
  bool found = false;
  reading->kind = field->kind;
  for (int part = 0; part < PARTS; part++)
    memset(reading->parts[part], 0, size_of(reading) * sizeof(double));
  for (int k = 0; k < shell_components(field) && !nacre_case_refused(c); k++) {
    NACRE_SCOPED char *error = NULL;
    NACRE_SCOPED char *name = nacre_format("%s%s", reading->prefix, field->components[k].name);
    reading->component = k;
    found |= shell_read_volume(&(VolumeRequest){nacre_case_text(c, "initial.file"), name,
                                                reading->radial, sphere->lmax, sphere->symmetry,
                                                k > 0, wants, add, reading},
                               &error);
    if (error)
      nacre_case_refuse(c, "initial.file", "%s", error);
  }
  return found && !nacre_case_refused(c);
}

static Reading reading_create(const NacreLayout *layout, const NacreRadial *radial,
                              const char *prefix) {
  Reading reading = {layout, radial, prefix};
  for (int part = 0; part < PARTS; part++)
    reading.parts[part] = nacre_alloc(size_of(&reading), sizeof(double));
  return reading;
}

static void reading_destroy(Reading *reading) {
  for (int part = 0; part < PARTS; part++)
    free(reading->parts[part]);
}

// The share of a vector's horizontal rms that its radial component and its curl do not account for.
static double divergent_share(const Reading *reading) {
  const NacreRadial *radial = reading->radial;
  const NacreLayout *layout = reading->layout;
  NacreMatrix d_dr = nacre_radial_derivative(radial, &nacre_walls_value, 1, radial->nr, radial->r);
  NACRE_SCOPED double *lost = shell_alloc_panel(radial->nr);
  double excess = 0, all = 0;
  for (const NacrePanel *panel = layout->panels; panel < layout->panels + layout->panel_count;
       panel++) {
    const double L = panel->l * (panel->l + 1.0), *given = rows_of(reading, DERIVATIVE, panel);
    const double *toroidal = rows_of(reading, TOROIDAL, panel);
    nacre_matrix_apply(d_dr, panel->width, rows_of(reading, POLOIDAL, panel), lost);
    all += L * (nacre_panel_dot(panel, radial->nr, given, given) +
                nacre_panel_dot(panel, radial->nr, lost, lost) +
                nacre_panel_dot(panel, radial->nr, toroidal, toroidal));
    for (int at = 0; at < radial->nr * panel->width; at++)
      lost[at] -= given[at];
    excess += L * nacre_panel_dot(panel, radial->nr, lost, lost);
  }
  free(d_dr.entry);
  return all > 1e-20 ? sqrt(excess / all) : 0;
}

// Returns whether the file has the field.
static bool check_field(NacreCase *c, const Field *field, const NacreLayout *layout,
                        const NacreRadial *radial, const char *prefix) {
  Reading reading = reading_create(layout, radial, prefix);
  const bool found = read_field(c, field, &reading);
  // Another code's finite differences leave a few per cent.
  if (found && field->kind == SOLENOIDAL && divergent_share(&reading) > 0.2)
    nacre_case_refuse(c, "initial.file",
                      "its %s is not solenoidal: check that %s%s is southward, and that "
                      "no component is missing",
                      field->long_name, prefix, field->components[1].name);
  reading_destroy(&reading);
  return found;
}

// Every value is read, but only the largest scales are analysed.
void shell_check_initial_file(NacreCase *c, const Physics *physics) {
  if (!nacre_case_has(c, "initial.file"))
    return;
  const int symmetry = (int)nacre_case_integer(c, "grid.symmetry");
  NacreLayout layout =
      nacre_layout_create((NacreSphere){65, (int)nacre_least(symmetry, 64) + 12, symmetry});
  NacreRadial radial =
      nacre_radial_create(layout.sphere.nr, physics->radius[INNER], physics->radius[OUTER]);
  nacre_layout_place(&layout, 0);
  NACRE_SCOPED char *names = NULL;
  bool any = false;
  for (const Field *field = physics->fields; field < physics->fields + physics->field_count;
       field++) {
    const bool found = check_field(c, field, &layout, &radial, "");
    const Boundary *core = shell_core_boundary(physics, field->variable);
    if (core && found) {
      NacreRadial radii = shell_core_radii(physics, core, layout.sphere.lmax);
      check_field(c, field, &layout, &radii, CORE);
      nacre_radial_destroy(&radii);
    }
    for (int k = 0; k < shell_components(field); k++)
      nacre_append(&names, "%s%s", names ? " " : "", field->components[k].name);
    any |= found;
  }
  NACRE_SCOPED char *list = nacre_word_list(names);
  if (!any)
    nacre_case_refuse(c, "initial.file", "it has no array called %s", list);
  nacre_radial_destroy(&radial);
  nacre_layout_destroy(&layout);
}

static void read_core(const Shell *s, const Field *field) {
  const Boundary *core = shell_core_boundary(s->physics, field->variable);
  if (!core)
    return;
  NacreRadial radii = shell_core_radii(s->physics, core, s->layout.sphere.lmax);
  Reading reading = reading_create(&s->layout, &radii, CORE);
  if (read_field(s->run->input, field, &reading)) {
    nacre_run_log(s->run, "So does that in the core.");
    for (int part = POLOIDAL; part <= TOROIDAL; part++)
      FOR_PANELS(panel, s)
        shell_set_core(s, shell_core_boundary(s->physics, field->variable + part), &radii, panel,
                       rows_of(&reading, part, panel));
  }
  reading_destroy(&reading);
  nacre_radial_destroy(&radii);
}

void shell_read_initial_file(const Shell *s) {
  NacreCase *c = s->run->input;
  shell_check_initial_file(c, s->physics);
  if (!nacre_case_has(c, "initial.file"))
    return;
  Reading reading = reading_create(&s->layout, &s->operators.radial, "");
  for (const Field *field = s->physics->fields;
       field < s->physics->fields + s->physics->field_count; field++) {
    if (!read_field(c, field, &reading))
      continue;
    nacre_run_log(s->run, "The %s starts from %s.", field->long_name,
                  nacre_case_text(c, "initial.file"));
    for (int part = 0; part < shell_parts(field); part++) {
      memset(s->state[field->variable + part], 0, s->layout.field_size * sizeof(double));
      FOR_PANELS(panel, s)
        shell_add_profile(s, panel, field->variable + part, rows_of(&reading, part, panel));
    }
    read_core(s, field);
  }
  reading_destroy(&reading);
}
