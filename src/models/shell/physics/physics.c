#include "models/shell/physics/physics.h"

#include "models/shell/physics/conduction.h"
#include "models/shell/terms/advection.h"
#include "models/shell/terms/terms.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void read_start(const NacreCase *c, Physics *physics, Field *field) {
  if (field->initial_key && field->kind == SOLENOIDAL)
    field->initial_vector = shell_vector_formula(physics, c, field->initial_key);
  else if (field->initial_key && nacre_case_is_formula(c, "%s", field->initial_key))
    field->initial = shell_formula(physics, c, "%s", field->initial_key);
  if (field->base_key)
    field->base = shell_formula(physics, c, "%s", field->base_key);
}

Physics *shell_physics_create(const NacreCase *c) {
  Physics *physics = nacre_alloc(1, sizeof *physics);
  const double ratio = nacre_case_real(c, "physics.radius_ratio");
  physics->radius[INNER] = ratio / (1 - ratio);
  physics->radius[OUTER] = 1 / (1 - ratio);
  for (const NacreTerm *const *term = shell_terms(); *term; term++) {
    physics->term = (*term)->name;
    (*term)->describe(c, physics);
  }
  for (int f = 0; f < physics->field_count; f++) {
    read_start(c, physics, &physics->fields[f]);
    if (physics->fields[f].kind == SCALAR)
      shell_find_conduction(physics, f);
  }
  return physics;
}

void shell_physics_destroy(Physics *physics) {
  for (int k = 0; k < physics->formula_count; k++)
    nacre_formula_destroy(physics->formulas[k]->parsed);
  for (int k = 0; k < physics->kept_count; k++)
    free(physics->kept[k]);
  void *lists[] = {physics->fields,     physics->variables,
                   physics->couplings,  physics->sources,
                   physics->kernels,    physics->linear_terms,
                   physics->patterns,   physics->waves,
                   physics->boundaries, physics->series,
                   physics->hooks,      physics->formulas,
                   physics->kept,       physics};
  for (size_t k = 0; k < NACRE_COUNT(lists); k++)
    free(lists[k]);
}

void shell_physics_release(Physics **physics) {
  shell_physics_destroy(*physics);
}

void *nacre_physics_keep(Physics *physics, const void *data, size_t size) {
  void *copy = NACRE_APPEND(physics->kept, physics->kept_count) = nacre_alloc(1, size);
  return memcpy(copy, data, size);
}

const char *shell_keep_text(Physics *physics, const char *format, ...) {
  return NACRE_APPEND(physics->kept, physics->kept_count) = NACRE_FORMAT_ARGUMENTS(format);
}

// ---- Adding parts. A part that makes no sense is a bug in its term.

static void require(const Physics *physics, bool holds, const char *rule) {
  if (!holds)
    nacre_abort("the term %s breaks a rule: %s", physics->term, rule);
}

static Kind kind_of(const Physics *physics, int field) {
  require(physics, field >= 0 && field < physics->field_count, "a field must exist to be used");
  return physics->fields[field].kind;
}

static int find_series(Physics *physics, TermSeries series) {
  for (int k = 0; k < physics->series_count; k++)
    if (!strcmp(physics->series[k].name, series.name))
      return k;
  NACRE_APPEND(physics->series, physics->series_count) = series;
  return physics->series_count - 1;
}

// The term's place in the energy budget.
static int find_power(Physics *physics) {
  const char *term = physics->term;
  return find_series(physics,
                     (TermSeries){shell_keep_text(physics, "%s_power", term),
                                  shell_keep_text(physics, "volume mean of %s's power", term),
                                  "nu^3/D^4", true});
}

int shell_add_field(Physics *physics, Field field) {
  require(physics, nacre_physics_field(physics, field.name) < 0, "each field needs its own name");
  field.variable = physics->variable_count;
  if (field.profile)
    field.profile->sign = ONLY_POSITIVE;
  if (field.kind == SCALAR && !field.flux_name)
    field.flux_name = shell_keep_text(physics, "%s_flux", field.name);
  field.components[0].name = field.name;
  field.components[0].long_name = field.long_name;
  for (int c = 0; c < 3 && field.kind == SOLENOIDAL; c++) {
    const char *axis[] = {"r", "theta", "phi"}, *direction[] = {"radial", "southward", "eastward"};
    field.components[c].name = shell_keep_text(physics, "%s_%s", field.symbol, axis[c]);
    field.components[c].long_name =
        shell_keep_text(physics, "%s %s", direction[c], field.long_name);
  }
  for (int part = 0; part < shell_parts(&field); part++) {
    NACRE_APPEND(physics->variables, physics->variable_count) =
        (Variable){field.kind == SCALAR ? field.name : field.potentials[part], physics->field_count,
                   part, field.stepped_as_vorticity && part == POLOIDAL, physics->imposed_rows};
    physics->imposed_rows += 2;
  }
  NACRE_APPEND(physics->fields, physics->field_count) = field;
  if (field.advected)
    shell_linearise_advection(physics, physics->field_count - 1);
  return physics->field_count - 1;
}

int nacre_physics_add_scalar(Physics *physics, NacreScalar scalar) {
  require(physics, scalar.name && scalar.diffusivity > 0,
          "a scalar needs a name and a positive diffusivity");
  return shell_add_field(physics, shell_scalar_field(scalar));
}

void nacre_physics_add_coupling(Physics *physics, NacreCoupling coupling) {
  require(physics,
          (coupling.to == VELOCITY || kind_of(physics, coupling.to) == SCALAR) &&
              (coupling.from == VELOCITY || kind_of(physics, coupling.from) == SCALAR),
          "a coupling joins scalars and the velocity");
  const bool works = coupling.to == VELOCITY && !coupling.linearisation;
  physics->torqued |= works && coupling.from == VELOCITY;
  physics->fields[coupling.from].passive &= coupling.to == coupling.from;
  const Coupling part = {coupling, works ? find_power(physics) : -1};
  NACRE_APPEND(physics->couplings, physics->coupling_count) = part;
}

void nacre_physics_add_source(Physics *physics, NacreSource source) {
  require(physics, kind_of(physics, source.field) == SCALAR || !source.spherical,
          "only a scalar's source can be spherical");
  const bool works = source.field == VELOCITY;
  physics->torqued |= works;
  const Source part = {source, physics->term, works ? find_power(physics) : -1};
  NACRE_APPEND(physics->sources, physics->source_count) = part;
}

static int add_output(Physics *physics, NacreOutput output) {
  switch (output.kind) {
  case NACRE_FORCE:
    require(physics, output.field == VELOCITY, "a force acts on the velocity");
    return find_power(physics);
  case NACRE_EMF:
    require(physics, kind_of(physics, output.field) == SOLENOIDAL && output.field != VELOCITY,
            "an emf acts on a magnetic field");
    return -1;
  case NACRE_SOURCE:
  case NACRE_FLUX:
    require(physics, kind_of(physics, output.field) == SCALAR, "a source or flux needs a scalar");
    return -1;
  case NACRE_MEAN:
    require(physics, output.name, "a mean needs a name");
    return find_series(physics,
                       (TermSeries){output.name, output.long_name ? output.long_name : output.name,
                                    output.units ? output.units : "1"});
  default:
    return -1;
  }
}

void nacre_physics_add_kernel(Physics *physics, NacreKernel kernel) {
  Kernel part = {kernel, physics->term};
  for (int k = 0; k < NACRE_MOST_INPUTS; k++) {
    const NacreInput input = kernel.inputs[k];
    const Kind kind = kind_of(physics, input.field);
    require(physics, input.kind != (kind == SCALAR ? NACRE_CURL : NACRE_GRADIENT),
            "only a vector has a curl, and only a scalar a gradient");
  }
  bool acts = false;
  for (int k = 0; k < NACRE_MOST_OUTPUTS; k++) {
    const NacreOutputKind kind = kernel.outputs[k].kind;
    part.series[k] = add_output(physics, kernel.outputs[k]);
    physics->torqued |= kind == NACRE_FORCE && !kernel.torque_free;
    acts |= kind && kind != NACRE_MEAN;
  }
  part.shown.linearised |= !acts;
  NACRE_APPEND(physics->kernels, physics->kernel_count) = part;
}

void shell_add_linear_term(Physics *physics, const LinearTerm *term) {
  NACRE_APPEND(physics->linear_terms, physics->linear_count) = term;
}

void shell_add_hooks(Physics *physics, const Hooks *hooks) {
  NACRE_APPEND(physics->hooks, physics->hook_count) = hooks;
}

// ---- Questions.

int nacre_physics_field(const Physics *physics, const char *name) {
  for (int f = 0; f < physics->field_count; f++)
    if (!strcmp(physics->fields[f].name, name))
      return f;
  return -1;
}

double nacre_physics_radius(const Physics *physics, int wall) {
  return physics->radius[wall];
}

double nacre_physics_rotation(const Physics *physics) {
  return physics->rotation;
}

double nacre_physics_gravity(const Physics *physics, double r) {
  return shell_formula_at_radius(physics->gravity, r);
}

double shell_volume(const Physics *physics) {
  return (pow(physics->radius[OUTER], 3) - pow(physics->radius[INNER], 3)) / 3;
}

bool shell_conserves_momentum(const Physics *physics) {
  return !physics->no_slip[INNER] && !physics->no_slip[OUTER] && !physics->torqued;
}

double shell_buoyancy(const Physics *physics, int field, double r) {
  double buoyancy = 0;
  for (int k = 0; k < physics->coupling_count; k++) {
    const NacreCoupling *coupling = &physics->couplings[k].shown;
    if (coupling->to == VELOCITY && coupling->from == field && field != VELOCITY)
      buoyancy += coupling->coefficient(coupling->data, physics, 1, r);
  }
  return buoyancy;
}

double shell_forcing_frequency(const Physics *physics) {
  double fastest = 0;
  for (int k = 0; k < physics->wave_count; k++)
    fastest = fmax(fastest, fabs(physics->waves[k].angular_frequency));
  for (int k = 0; k < physics->source_count; k++)
    fastest = fmax(fastest, fabs(physics->sources[k].shown.angular_frequency));
  return fastest;
}

const char *shell_nonlinear_term(const Physics *physics, bool with_forcing) {
  for (int k = 0; k < physics->kernel_count; k++)
    if (!physics->kernels[k].shown.linearised)
      return physics->kernels[k].term;
  for (int k = 0; k < physics->source_count && !with_forcing; k++) {
    const NacreSource *source = &physics->sources[k].shown;
    if (!source->spherical || source->angular_frequency != 0)
      return physics->sources[k].term;
  }
  return NULL;
}
