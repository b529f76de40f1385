#include "models/shell/step/recipes.h"

#include "nacre/text.h"

#include <stdlib.h>

static bool has_input(const Physics *physics, int field, NacreInputKind kind) {
  for (int k = 0; k < physics->kernel_count; k++)
    for (int j = 0; j < NACRE_MOST_INPUTS; j++) {
      const NacreInput *input = &physics->kernels[k].shown.inputs[j];
      if (input->kind == kind && input->field == field)
        return true;
    }
  return false;
}

static bool has_output(const Physics *physics, int field, NacreOutputKind kind) {
  for (int k = 0; k < physics->kernel_count; k++)
    for (int j = 0; j < NACRE_MOST_OUTPUTS; j++) {
      const NacreOutput *output = &physics->kernels[k].shown.outputs[j];
      if (output->kind == kind && output->field == field)
        return true;
    }
  return false;
}

static int add_to_grid(Recipes *recipes, NacreRecipe recipe) {
  NacreRecipe *list = (NacreRecipe *)recipes->pass.to_grid;
  NACRE_APPEND(list, recipes->pass.to_grid_count) = recipe;
  recipes->pass.to_grid = list;
  return recipes->pass.to_grid_count - 1;
}

static int add_from_grid(Recipes *recipes, NacreRecipe recipe) {
  NacreRecipe *list = (NacreRecipe *)recipes->pass.from_grid;
  NACRE_APPEND(list, recipes->pass.from_grid_count) = recipe;
  recipes->pass.from_grid = list;
  return recipes->pass.from_grid_count - 1;
}

// The vector with this radial recipe, whose horizontal part is ∇₁S - r̂ × ∇₁T.
static int add_vector(Recipes *recipes, NacreRecipe radial, int s, int t) {
  const int first = add_to_grid(recipes, radial);
  add_to_grid(recipes, (NacreRecipe){RECIPE_THETA, s, t});
  add_to_grid(recipes, (NacreRecipe){RECIPE_PHI, s, t});
  return first;
}

// The curl of a field with potentials P and T has the potentials T and Y.
static void send_vector(Recipes *recipes, Slots *slots, bool curl) {
  const int sent = slots->sent = recipes->sent_count;
  recipes->sent_count += 1 + (curl ? SEND_T_DERIVATIVE : SEND_T);
  slots->value = add_vector(recipes, (NacreRecipe){RECIPE_MINUS_LAPLACIAN, sent + SEND_P},
                            sent + SEND_P_DERIVATIVE, sent + SEND_T);
  if (curl)
    slots->derivative = add_vector(recipes, (NacreRecipe){RECIPE_MINUS_LAPLACIAN, sent + SEND_T},
                                   sent + SEND_T_DERIVATIVE, sent + SEND_Y);
}

static void send_scalar(Recipes *recipes, Slots *slots, bool gradient) {
  slots->sent = recipes->sent_count;
  recipes->sent_count += 1 + gradient;
  slots->value = add_to_grid(recipes, (NacreRecipe){RECIPE_VALUE, slots->sent});
}

NacreRecipe shell_return_recipe(int first, int part) {
  return part == RETURN_RADIAL
             ? (NacreRecipe){RECIPE_VALUE, first}
             : (NacreRecipe){part == RETURN_CURL ? RECIPE_CURL : RECIPE_DIVERGENCE, first + 1,
                             first + 2};
}

static void return_vector(Recipes *recipes, Slots *slots, Kind kind) {
  slots->vector = recipes->pass.product_count;
  slots->returned_vector = recipes->pass.from_grid_count;
  recipes->pass.product_count += 3;
  for (int part = 0; part <= (kind == SCALAR ? RETURN_DIVERGENCE : RETURN_CURL); part++)
    add_from_grid(recipes, shell_return_recipe(slots->vector, part));
}

// What kernels need, beyond advection.
static void add_for_kernels(Recipes *recipes, const Physics *physics, int f) {
  Slots *slots = &recipes->slots[f];
  const Kind kind = physics->fields[f].kind;
  const bool derivative = has_input(physics, f, kind == SCALAR ? NACRE_GRADIENT : NACRE_CURL);
  if (slots->sent < 0 && (derivative || has_input(physics, f, NACRE_VALUE)))
    (kind == SCALAR ? send_scalar : send_vector)(recipes, slots, derivative);
  if (kind == SCALAR && derivative) {
    recipes->zero = recipes->zero < 0 ? recipes->sent_count++ : recipes->zero;
    slots->derivative = add_vector(recipes, (NacreRecipe){RECIPE_VALUE, slots->sent + 1},
                                   slots->sent, recipes->zero);
  }
  if (slots->vector < 0 && has_output(physics, f, kind == SCALAR ? NACRE_FLUX : NACRE_EMF))
    return_vector(recipes, slots, kind);
  if (has_output(physics, f, NACRE_SOURCE)) {
    slots->source = recipes->pass.product_count++;
    slots->returned_source = add_from_grid(recipes, (NacreRecipe){RECIPE_VALUE, slots->source});
  }
}

Recipes shell_recipes_create(const Physics *physics) {
  Recipes recipes = {nacre_alloc(physics->field_count, sizeof(Slots)), .zero = -1};
  for (int f = 0; f < physics->field_count; f++) {
    Slots *slots = &recipes.slots[f];
    *slots = (Slots){-1, -1, -1, -1, -1, -1, -1};
    if (f == VELOCITY)
      send_vector(&recipes, slots, true);
    else if (physics->fields[f].advected)
      send_scalar(&recipes, slots, has_input(physics, f, NACRE_GRADIENT));
    else
      continue;
    return_vector(&recipes, slots, physics->fields[f].kind);
    recipes.advected += f != VELOCITY;
  }
  for (int f = 0; f < physics->field_count; f++)
    add_for_kernels(&recipes, physics, f);
  return recipes;
}

void shell_recipes_destroy(Recipes *recipes) {
  free(recipes->slots);
  free((NacreRecipe *)recipes->pass.to_grid);
  free((NacreRecipe *)recipes->pass.from_grid);
}

NacreSphere shell_sphere(const NacreCase *c, const Physics *physics, int nr, int lmax) {
  Recipes recipes = shell_recipes_create(physics);
  const NacrePass *pass = &recipes.pass;
  int snapshot = 0;
  for (int f = 0; f < physics->field_count; f++)
    snapshot += shell_components(&physics->fields[f]);
  const NacreSphere sphere = {nr,
                              lmax,
                              (int)nacre_case_integer(c, "grid.symmetry"),
                              nacre_case_is(c, "precision", "mixed"),
                              .spectral_fields = (int)nacre_most(
                                  snapshot, nacre_most(recipes.sent_count, pass->from_grid_count)),
                              .grid_fields = (int)nacre_most(
                                  snapshot, nacre_most(pass->to_grid_count, pass->product_count))};
  shell_recipes_destroy(&recipes);
  return sphere;
}
