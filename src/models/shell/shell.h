// The shell solver's state, which all its files share.
#pragma once

#include "models/shell/operators.h"
#include "models/shell/scheme.h"
#include "nacre/model.h"
#include "sphere/transform.h"

enum { SCRATCH_PANELS = 2 + 2 * MAX_FIELDS };

typedef struct {
  NacreRun *run;
  Physics physics;
  NacreLayout layout;
  Operators operators;
  NacreTransform *transform;
  const Scheme *scheme;

  // In panels. A state's first and last rows are its wall data.
  double *state[MAX_FIELDS], *stored[MAX_STORED][MAX_FIELDS];
  double last_dt;  // Of the step whose tendency is stored, or 0.
  double spin[3];  // Between stress-free walls: the angular momentum at time 0.
  bool state_sent; // The transform holds the present state, ready for the grid.

  // For each of the rank's degrees: from Y to W, then each field's implicit solve.
  double *matrices;
  double matrix_dt;
  struct Coriolis *coriolis;       // Solves for the flow if that force is implicit. Otherwise NULL.
  double *scratch[SCRATCH_PANELS]; // Each fits any panel.
  NacreLookahead *ahead;           // The next panel, during a stage.

  double *wavenumber; // The largest in radius, at each interior radius.
  double courant;     // The share of the scheme's limit that a step may take.
  struct Pace *pace;
  NacreTraffic step_traffic;
  int64_t steps_taken;
  int radial_time, factor_time;
  struct Meter *meter;
} Shell;

// The rank's matrix number `which` for a panel's degree: 0 gives W, and 1 + field solves.
static inline NacreMatrix shell_matrix(const Shell *s, const NacrePanel *panel, int which) {
  int n = s->layout.rows;
  size_t number = (size_t)panel->degree * (1 + s->operators.fields) + which;
  return (NacreMatrix){n, which ? n + 2 : n, n + 2, s->matrices + number * n * (n + 2)};
}

// NOLINTBEGIN(bugprone-macro-parentheses): `panel` is a name to declare.
#define FOR_PANELS(panel, s)                                                                       \
  for (const NacrePanel *panel = (s)->layout.panels;                                               \
       panel < (s)->layout.panels + (s)->layout.panel_count; panel++)
// NOLINTEND(bugprone-macro-parentheses)
