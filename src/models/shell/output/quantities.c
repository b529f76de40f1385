#include "models/shell/output/quantities.h"

#include "models/shell/terms/given_flow.h"
#include "nacre/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

// ---- Names.

static void add_vector(Quantities *all, Physics *physics, const char *symbol, Quantity vector) {
  const char *axes[] = {"r", "theta", "phi", "s", "z"};
  const char *directions[] = {"radial", "southward", "eastward", "cylindrical radial", "axial"};
  for (int c = ALONG_R; c <= ALONG_Z; c++) {
    Quantity component = vector;
    component.name = shell_keep_text(physics, "%s_%s", symbol, axes[c]);
    component.long_name = shell_keep_text(physics, "%s %s", directions[c], vector.long_name);
    component.group = c <= ALONG_PHI ? vector.group : NULL;
    component.component = c;
    NACRE_APPEND(all->items, all->count) = component;
  }
}

static Quantities list_all(const NacreCase *c, Physics *physics) {
  Quantities all = {0};
  for (int f = 0; f < physics->field_count; f++) {
    const Field *field = &physics->fields[f];
    const Quantity own = {field->name, field->long_name, field->units, NULL, OF_FIELD, f};
    if (field->kind == SCALAR) {
      NACRE_APPEND(all.items, all.count) = own;
      continue;
    }
    const bool flow = f == VELOCITY;
    const char *curl = flow ? "vorticity" : "current";
    add_vector(&all, physics, field->symbol,
               (Quantity){NULL, own.long_name, own.units, flow ? "velocity" : "magnetic_field",
                          OF_FIELD, f});
    add_vector(&all, physics, curl,
               (Quantity){NULL, flow ? "vorticity" : "curl of the magnetic field",
                          flow ? "nu/D^2" : shell_keep_text(physics, "(%s)/D", own.units), curl,
                          OF_CURL, f});
  }
  NACRE_APPEND(all.items, all.count) = (Quantity){
      "helicity", "velocity dot vorticity", "nu^2/D^3", NULL, OF_STATE, DERIVED_HELICITY};
  if (!shell_flow_is_given(c)) // No force acts on that.
    NACRE_APPEND(all.items, all.count) =
        (Quantity){"pressure", "pressure", "rho nu^2/D^2", NULL, OF_STATE, DERIVED_PRESSURE};
  return all;
}

bool shell_is_evolved(const Quantity *quantity) {
  return quantity->origin == OF_FIELD && quantity->component <= ALONG_PHI;
}

static bool is_called(const Quantity *quantity, const char *word) {
  return !strcasecmp(word, quantity->name) ||
         (quantity->group && !strcasecmp(word, quantity->group)) || !strcasecmp(word, "all") ||
         (!strcasecmp(word, "evolved") && shell_is_evolved(quantity));
}

void shell_check_field_names(NacreCase *c, Physics *physics) {
  const char *coordinates = "height latitude longitude probe r_weight theta_weight phi_weight";
  const Quantities all = list_all(c, physics);
  for (const Field *f = physics->fields; f < physics->fields + physics->field_count; f++) {
    int meanings = nacre_word_position(coordinates, f->name) >= 0;
    for (int k = 0; k < all.count; k++)
      meanings += is_called(&all.items[k], f->name);
    if (f->kind == SCALAR && meanings > 1)
      nacre_case_refuse(c, NULL,
                        "a field called %s would clash with Nacre's own names in files: choose "
                        "another",
                        f->name);
  }
  free(all.items);
}

static void refuse_name(NacreCase *c, const char *key, const char *word, Quantities all) {
  NACRE_SCOPED char *names = nacre_copy("all evolved");
  for (const Quantity *q = all.items; q < all.items + all.count; q++) {
    if (q->group && q->component == ALONG_R)
      nacre_append(&names, " %s", q->group);
    nacre_append(&names, " %s", q->name);
  }
  NACRE_SCOPED char *list = nacre_word_list(names), *likely = nacre_closest_word(names, word);
  NACRE_SCOPED char *hint = likely ? nacre_format(" Did you mean %s?", likely) : nacre_copy("");
  nacre_case_refuse(c, key, "this case has no such field.%s It has %s", hint, list);
}

Quantities shell_read_quantities(NacreCase *c, Physics *physics, const char *key) {
  if (!nacre_case_has(c, "%s", key))
    key = "output.fields";
  const bool listed = nacre_case_has(c, "%s", key);
  const int words = listed ? nacre_case_length(c, "%s", key) : 1;
  if (!words)
    nacre_case_refuse(c, key, "names no field: give one, or leave the key out");
  Quantities all = list_all(c, physics);
  NACRE_SCOPED bool *chosen = nacre_alloc(all.count, sizeof *chosen);
  for (int w = 0; w < words && !nacre_case_refused(c); w++) {
    NACRE_SCOPED char *entry = nacre_format("%s[%d]", key, w);
    const char *word = listed ? nacre_case_text(c, "%s", entry) : "evolved";
    bool known = false;
    for (int k = 0; k < all.count; k++)
      if (is_called(&all.items[k], word))
        known = chosen[k] = true;
    if (!known)
      refuse_name(c, entry, word, all);
  }
  Quantities kept = {0, all.items};
  for (int k = 0; k < all.count; k++)
    if (chosen[k])
      kept.items[kept.count++] = all.items[k];
  return kept;
}

// ---- Recipes.

static int column_number(Selection *selection, Column column) {
  for (int k = 0; k < selection->column_count; k++)
    if (!memcmp(&selection->columns[k], &column, sizeof column))
      return k;
  NACRE_APPEND(selection->columns, selection->column_count) = column;
  return selection->column_count - 1;
}

static int recipe_number(Selection *selection, NacreRecipe recipe) {
  for (int k = 0; k < selection->recipe_count; k++)
    if (!memcmp(&selection->recipes[k], &recipe, sizeof recipe))
      return k;
  NACRE_APPEND(selection->recipes, selection->recipe_count) = recipe;
  return selection->recipe_count - 1;
}

// The curl of a vector with the potentials P and T has the potentials T and Y.
static Summand spherical(Selection *selection, const Field *field, bool curl, int component) {
  const int poloidal = field->variable + (curl ? TOROIDAL : POLOIDAL);
  if (component == ALONG_R) {
    const int p = column_number(selection, (Column){poloidal, AS_VALUE});
    return (Summand){recipe_number(selection, (NacreRecipe){RECIPE_MINUS_LAPLACIAN, p}), -2};
  }
  const int derivative = column_number(selection, (Column){poloidal, AS_DERIVATIVE});
  const int toroidal = column_number(selection, curl ? (Column){field->variable, AS_VORTICITY}
                                                     : (Column){field->variable + TOROIDAL});
  const NacreOperation operation = component == ALONG_THETA ? RECIPE_THETA : RECIPE_PHI;
  return (Summand){recipe_number(selection, (NacreRecipe){operation, derivative, toroidal}), -1,
                   -1};
}

// v_s = v_r sin θ + v_θ cos θ, and v_z = v_r cos θ - v_θ sin θ.
static void form_vector(Selection *selection, const Field *field, bool curl, int component,
                        Formed *formed) {
  Summand *summands = formed->summands;
  if (component <= ALONG_PHI) {
    summands[formed->count++] = spherical(selection, field, curl, component);
    return;
  }
  for (int c = ALONG_R; c <= ALONG_THETA; c++)
    summands[formed->count++] = spherical(selection, field, curl, c);
  const bool axial = component == ALONG_Z;
  summands[!axial].factor = TIMES_COSINE;
  summands[axial].factor = axial ? NEGATED : PLAIN;
  summands[axial].sine_power++;
}

static void form_helicity(Selection *selection, const Field *velocity, Formed *formed) {
  for (int c = ALONG_R; c <= ALONG_PHI; c++) {
    const Summand u = spherical(selection, velocity, false, c);
    formed->summands[formed->count++] =
        (Summand){u.recipe, 2 * u.r_power, 2 * u.sine_power, .is_product = true,
                  .other = spherical(selection, velocity, true, c).recipe};
  }
}

static void form_scalar(Selection *selection, int variable, Formed *formed) {
  const NacreRecipe recipe = {RECIPE_VALUE, column_number(selection, (Column){variable})};
  formed->summands[formed->count++] = (Summand){recipe_number(selection, recipe)};
}

void shell_select(Selection *selection, const Physics *physics, const Quantity *quantity,
                  bool linear) {
  Formed formed = {quantity->name, quantity->long_name, quantity->units};
  const int number = quantity->number;
  if (quantity->origin == OF_STATE && number == DERIVED_HELICITY && !linear)
    form_helicity(selection, &physics->fields[VELOCITY], &formed);
  else if (quantity->origin == OF_STATE)
    form_scalar(selection, physics->variable_count + number, &formed);
  else if (physics->fields[number].kind == SCALAR)
    form_scalar(selection, physics->fields[number].variable, &formed);
  else
    form_vector(selection, &physics->fields[number], quantity->origin == OF_CURL,
                quantity->component, &formed);
  NACRE_APPEND(selection->formed, selection->count) = formed;
}

Selection shell_select_all(const Physics *physics, Quantities quantities, bool linear) {
  Selection selection = {0};
  for (int k = 0; k < quantities.count; k++)
    shell_select(&selection, physics, &quantities.items[k], linear);
  return selection;
}

void shell_selection_destroy(Selection *selection) {
  free(selection->formed);
  free(selection->recipes);
  free(selection->columns);
  *selection = (Selection){0};
}

bool shell_selection_needs(const Selection *selection, int variable) {
  bool needs = false;
  for (int k = 0; k < selection->column_count; k++)
    needs |= selection->columns[k].variable == variable;
  return needs;
}

// ---- Values.

// pow() would take as long as the rest of a short line.
static double power(double x, int exponent) {
  double product = 1;
  for (int k = 0; k < abs(exponent); k++)
    product *= x;
  return exponent < 0 ? 1 / product : product;
}

void shell_form(const Formed *formed, Parallel where, int points, const double *lines,
                double *values) {
  memset(values, 0, points * sizeof *values);
  for (const Summand *term = formed->summands; term < formed->summands + formed->count; term++) {
    const double factors[] = {[PLAIN] = 1, [NEGATED] = -1, [TIMES_COSINE] = where.cosine};
    const double scale =
        factors[term->factor] * power(where.r, term->r_power) * power(where.sine, term->sine_power);
    const double *line = lines + (ptrdiff_t)term->recipe * points;
    const double *other = lines + (ptrdiff_t)term->other * points;
    for (int j = 0; j < points; j++)
      values[j] += scale * (term->is_product ? line[j] * other[j] : line[j]);
  }
}

void shell_circle_lines(const NacreCircle *circle, int row, bool south, int recipes,
                        double *lines) {
  for (int f = 0; f < recipes; f++)
    for (int j = 0; j < circle->points; j++)
      *lines++ = nacre_circle_number(circle, nacre_circle_index(circle, f, row, j) + south);
}
