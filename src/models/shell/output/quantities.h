// What a snapshot, a mean, a probe or a slice can hold, and how each follows from harmonics.
// Nothing here communicates.
#pragma once

#include "models/shell/physics/physics.h"
#include "sphere/transform.h"

// Scalars that are worked out from the whole state. They count as variables after the physics' own.
enum { DERIVED_PRESSURE, DERIVED_HELICITY, DERIVED_SCALARS };

typedef struct {
  const char *name, *long_name, *units;
  const char *group; // A name for it and its vector's other spherical components, or NULL.
  enum { OF_FIELD, OF_CURL, OF_STATE } origin;
  int number;    // Of the field, or of the derived scalar.
  int component; // Of a vector: along r, θ or φ, or away from the axis, or along it.
} Quantity;

enum { ALONG_R, ALONG_THETA, ALONG_PHI, ALONG_S, ALONG_Z };

typedef struct {
  int count;
  Quantity *items; // Released with free().
} Quantities;

// Refuses a field that has the name of something else in the files.
void shell_check_field_names(NacreCase *c, Physics *physics);

// Those that a list in the case names. Without it they are those of output.fields, and without that
// the evolved fields. An unknown name is refused.
Quantities shell_read_quantities(NacreCase *c, Physics *physics, const char *key);

// Whether it is a scalar of the state, or a spherical component of one of its vectors.
bool shell_is_evolved(const Quantity *quantity);

// Harmonics on the whole radial grid, as in diagnostics/profiles.h.
typedef struct {
  int variable;
  enum { AS_VALUE, AS_DERIVATIVE, AS_VORTICITY } form;
} Column;

// r^r_power sin^sine_power θ times one recipe's result, or the product of two.
typedef struct {
  int recipe, r_power, sine_power;
  enum { PLAIN, NEGATED, TIMES_COSINE } factor;
  bool is_product;
  int other;
} Summand;

typedef struct {
  const char *name, *long_name, *units;
  int count;
  Summand summands[3];
} Formed;

// Quantities that are formed from recipes, which are of columns. Each list only grows, so lowering
// the counts takes a quantity back.
typedef struct {
  int count, recipe_count, column_count;
  Formed *formed;
  NacreRecipe *recipes;
  Column *columns;
} Selection;

// Helicity is a product at each point, or with `linear` comes from its own harmonics.
void shell_select(Selection *selection, const Physics *physics, const Quantity *quantity,
                  bool linear);
Selection shell_select_all(const Physics *physics, Quantities quantities, bool linear);
void shell_selection_destroy(Selection *selection);

bool shell_selection_needs(const Selection *selection, int variable);

// A quantity at `points` places of one radius and colatitude, where `lines` has each recipe's
// results in turn.
typedef struct {
  double r, cosine, sine;
} Parallel;
void shell_form(const Formed *formed, Parallel where, int points, const double *lines,
                double *values);

// Those lines, for one row of a circle: its northern half, or with `south` the other.
void shell_circle_lines(const NacreCircle *circle, int row, bool south, int recipes, double *lines);
