// A simulation of the shell: its physics, its grid and its state.
//
// The state is kept in panels (see sphere/layout.h), so that all radial work on a few harmonics of
// one degree is done while they are in cache. Each part of the solver keeps its own work space.
#pragma once

#include "models/shell/resolution/memory.h"
#include "models/shell/step/operators.h"
#include "sphere/transform.h"

// A grid's nr and lmax.
enum { IN_RADIUS, IN_DEGREE };
typedef struct {
  int of[2];
} GridSize;

typedef struct {
  NacreRun *run;
  Physics *physics;
  NacreLayout layout;
  Operators operators;

  double **state;   // For each variable, nr rows: the inner datum, the interior, the outer datum.
  double *imposed;  // The wall data, without waves or offsets: physics->imposed_rows rows.
  double *on_walls; // The boundaries' unknowns: physics->wall_unknowns rows.
  double spin[3];   // Where it is conserved, the angular momentum at time 0.
  // When the mean profiles began to be accelerated: 0 until then, and negative once that is over.
  double accelerated_since;

  struct GridSizes *sizes;
  Control control;
  char *obstacle; // Why the grid cannot be refined, so that the run must stop. Otherwise NULL.

  struct Implicit *implicit;
  struct WallSolver *wall_solver;
  struct Nonlinear *nonlinear;
  struct Couplings *couplings;
  struct Sources *sources;
  struct Cfl *cfl;
  struct Stepper *stepper;
  struct Diagnostics *diagnostics;
  struct Output *output;
} Shell;

// Collective. A new shell's state is all zeros.
Shell *shell_create(NacreRun *run);
void shell_destroy(Shell *s);

// Collective. Make and release all that depends on the grid.
void shell_build_grid(Shell *s, GridSize size);
void shell_release_grid(Shell *s);

// Collective. Readies it for stepping, once it has its state and its Rayleigh numbers.
void shell_prepare(Shell *s);

// One list of series serves to declare them, given a plan, and to set them, given values.
typedef struct {
  NacrePlan *plan;
  NacreValues *values;
} Series;

void shell_put_series(Series series, const char *name, const char *long_name, const char *units,
                      double value);

// A function of latitude and longitude whose time average goes to mean.h5, as NAME and
// NAME_by_latitude.
typedef struct {
  const char *name, *long_name, *units;
} MeanMap;

struct Mode;

// What a term does beside its equations. Each is optional and, given a Shell, collective.
struct Hooks {
  const void *data;
  // Refuses the case for what `inherit` will need. `from_case` is NULL without initial.from.
  void (*check_inputs)(MPI_Comm comm, NacreCase *c, const NacreCase *from_case);
  // Changes the state that initial.from gave, before anything is added to it.
  void (*inherit)(const void *data, Shell *s, const NacreCase *from_case);
  // Raises the default grid's sizes to what the term needs. It may derive keys, or refuse the case.
  void (*size_grid)(const void *data, NacreCase *c, const Physics *physics, double *nr,
                    double *lmax);
  // Adds to the state at time 0, once the fields have theirs.
  void (*start)(const void *data, Shell *s);
  // Adds explicit terms to the rates of change of wall unknowns, which are shaped like on_walls.
  void (*wall_rates)(const void *data, const Shell *s, double time, double *rates);
  // Adds arrays to a snapshot.
  void (*snapshot)(const void *data, Shell *s, NacreFile *file);
  // Puts its own series. While they are being declared, `s` is NULL.
  void (*series)(const void *data, const Shell *s, Series series);
  // Once all series are declared: names those that must settle, its budgets and derived results.
  void (*plan)(const void *data, const Physics *physics, NacrePlan *plan);
  // Sets one zeroed row of the panel's harmonics for each of its maps. It must not communicate.
  void (*fill_maps)(const void *data, const Shell *s, const NacrePanel *panel, double *rows);
  int map_count;
  const MeanMap *maps;
  // Sets results that follow from the series' means, which gives them errors. It is called many
  // times, and must not communicate.
  void (*derive)(const void *data, const Shell *s, const NacreValues *means, NacreValues *results);
  // Adds closing results, and arrays to mean.h5.
  void (*finish)(const void *data, Shell *s, NacreFile *file);
  // Sets its results for task response, from waves that each have one order, symmetry and
  // frequency: see linear/mode.h. It sets the same names always, also for no waves.
  void (*respond)(const void *data, const Physics *physics, int count, const struct Mode *waves,
                  NacreValues *results);
};

// NOLINTBEGIN(bugprone-macro-parentheses): `panel` is a name to declare.
#define FOR_PANELS(panel, s)                                                                       \
  for (const NacrePanel *panel = (s)->layout.panels;                                               \
       panel < (s)->layout.panels + (s)->layout.panel_count; panel++)
// NOLINTEND(bugprone-macro-parentheses)

static inline bool shell_starts_degree(const Shell *s, const NacrePanel *panel) {
  return panel == s->layout.panels || panel[-1].l != panel->l;
}

// Zeros for `rows` rows of every panel, released with free().
static inline double *shell_alloc_rows(const Shell *s, int rows) {
  return nacre_alloc(s->layout.field_size / s->layout.sphere.nr * rows, sizeof(double));
}

// A panel's part of such an array.
static inline double *shell_rows(const Shell *s, double *array, int rows, const NacrePanel *panel) {
  return array + panel->offset / s->layout.sphere.nr * rows;
}

// Zeros for `rows` rows of any one panel, released with free().
static inline double *shell_alloc_panel(int rows) {
  return nacre_alloc((size_t)rows * NACRE_PANEL_WIDTH, sizeof(double));
}

static inline double *shell_column(const Shell *s, int variable, const NacrePanel *panel) {
  return s->state[variable] + panel->offset;
}

static inline double *shell_interior(const Shell *s, int variable, const NacrePanel *panel) {
  return shell_column(s, variable, panel) + panel->width;
}

// Where the harmonic's real part is in each row of a panel, or -1 if the panel lacks it.
static inline int shell_find_mode(const NacrePanel *panel, int l, int m) {
  for (int k = 0; panel->l == l && k < panel->modes; k++)
    if (panel->m[k] == m)
      return 2 * k;
  return -1;
}
