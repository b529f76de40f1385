#include "models/shell/start/initial.h"

#include "models/shell/case/check.h"
#include "models/shell/resolution/control.h"
#include "models/shell/start/eigenmode.h"
#include "models/shell/start/initial_file.h"
#include "models/shell/start/regrid.h"
#include "models/shell/start/shapes.h"
#include "models/shell/step/acceleration.h"
#include "models/shell/step/momentum.h"
#include "models/shell/step/walls.h"
#include "nacre/random.h"
#include "nacre/text.h"

#include <math.h>
#include <string.h>

static void impose_walls(Shell *s) {
  const Physics *physics = s->physics;
  for (const Pattern *p = physics->patterns; p < physics->patterns + physics->pattern_count; p++)
    shell_add_pattern_to(s, p, (Rows){s->imposed, physics->imposed_rows, p->row});
  FOR_PANELS(panel, s)
    for (int f = 0; f < physics->field_count && panel->l == 0; f++)
      for (int w = INNER; w <= OUTER && physics->fields[f].kind == SCALAR; w++)
        *shell_row(s, (Rows){s->imposed, physics->imposed_rows, shell_datum(physics, f, 0, w)},
                   panel) = physics->fields[f].wall[w].mean;
}

// Each degree has a variance in proportion to 1/(l+1), so that every octave of scales gets as much.
// The expected root mean square at mid-depth is the case's `noise`.
static void add_noise(Shell *s, int f, const double *shape) {
  const NacreSphere *sphere = &s->layout.sphere;
  double amplitude = nacre_case_real(s->run->input, "initial.noise"), variance = 0;
  uint64_t seed = nacre_case_integer(s->run->input, "seed");
  for (int l = 1, orders; l <= sphere->lmax; l++) {
    orders = l / sphere->symmetry;
    variance += (1 + 4.0 * orders) / ((l + 1.0) * (l + 1));
  }
  FOR_PANELS(panel, s)
    for (int k = 0; k < 2 * panel->modes && panel->l > 0 && amplitude > 0; k++) {
      int m = panel->m[k / 2];
      if (m == 0 && k % 2)
        continue;
      uint64_t site = 2 * nacre_mode_index(1, panel->l, m) + k % 2;
      double coefficient = amplitude / sqrt(variance) / (panel->l + 1) *
                           nacre_random_normal(seed, f - TEMPERATURE, site, 0);
      double *column = shell_column(s, s->physics->fields[f].variable, panel);
      for (int i = 0; i < sphere->nr; i++)
        column[i * panel->width + k] += coefficient * shape[i];
    }
}

static void perturb(Shell *s, int f) {
  const Field *field = &s->physics->fields[f];
  const NacreRadial *radial = &s->operators.radial;
  if (field->initial_vector)
    shell_add_vector(s, field, field->initial_vector);
  if (field->kind != SCALAR)
    return;
  // A tracer's `initial` is its whole start, so one that another run has brought goes on as it was.
  if (field->passive && !shell_field_is_empty(s, field))
    return;
  if (field->base) {
    memset(s->state[field->variable], 0, s->layout.field_size * sizeof(double));
    shell_add_scalar(s, field, field->base);
  }
  if (field->initial)
    shell_add_scalar(s, field, field->initial);
  NACRE_SCOPED double *shape = nacre_alloc(radial->nr, sizeof *shape);
  for (int i = 1; i < radial->nr - 1; i++)
    shape[i] = shell_bump(s, i);
  for (int i = 1; i < radial->nr - 1 && field->initial_key; i++)
    shell_add_harmonics(s, field->initial_key, shape[i],
                        (Rows){s->state[field->variable], radial->nr, i});
  if (field->takes_noise)
    add_noise(s, f, shape);
}

static void warn_of_symmetry(Shell *s, const NacreCase *from_case) {
  const int64_t its = nacre_case_integer(from_case, "grid.symmetry"),
                ours = s->layout.sphere.symmetry;
  if (its > ours && its % ours == 0 && nacre_case_real(s->run->input, "initial.noise") == 0)
    nacre_run_log(s->run, "The start keeps its higher symmetry: set initial.noise to break it.");
}

static NacreSphere sphere_of(NacreFile *checkpoint, const NacreCase *its_case) {
  const GridSize size = shell_stored_size(checkpoint, its_case);
  return (NacreSphere){size.of[IN_RADIUS], size.of[IN_DEGREE],
                       (int)nacre_case_integer(its_case, "grid.symmetry")};
}

void shell_start(void *self, NacreFile *from, const NacreCase *from_case) {
  Shell *s = self;
  Physics *physics = s->physics;
  if (!shell_use_map_means(s->run->input, physics))
    return;
  const NacreSphere its = from ? sphere_of(from, from_case) : (NacreSphere){0};
  shell_choose_first_grid(s, from ? &its : NULL);
  impose_walls(s);
  for (int f = 0; f < physics->field_count; f++)
    if (physics->fields[f].kind == SCALAR && !physics->fields[f].starts_at_zero)
      shell_set_conduction(s, f);
  if (from) {
    shell_regrid(s, from, from_case, its);
    for (int k = 0; k < physics->hook_count; k++)
      if (physics->hooks[k]->inherit)
        physics->hooks[k]->inherit(physics->hooks[k]->data, s, from_case);
    warn_of_symmetry(s, from_case);
  }
  shell_read_initial_file(s);
  for (int f = 0; f < physics->field_count; f++)
    perturb(s, f);
  for (int k = 0; k < physics->hook_count; k++)
    if (physics->hooks[k]->start)
      physics->hooks[k]->start(physics->hooks[k]->data, s);
  if (!nacre_case_refused(s->run->input))
    shell_start_linear(s);
  if (!from && !nacre_case_has(s->run->input, "initial.file"))
    shell_start_near_balance(s);
  FOR_PANELS(panel, s) {
    shell_close_walls(s, panel, 0);
    shell_add_momentum(s, panel, s->spin);
  }
  MPI_Allreduce(MPI_IN_PLACE, s->spin, 3, MPI_DOUBLE, MPI_SUM, s->run->comm);
  shell_begin_control(s);
  shell_prepare(s);
}
