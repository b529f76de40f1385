#include "models/shell/diagnostics/details.h"

#include "models/shell/files/grid_file.h"
#include "models/shell/files/mode_array.h"

#include <string.h>

int shell_count_fields(const Physics *physics, Kind kind, int before) {
  int count = 0;
  for (int f = 0; f < before; f++)
    count += physics->fields[f].kind == kind;
  return count;
}

int shell_first_profile(const Physics *physics, int field) {
  return 2 * field + shell_count_fields(physics, SCALAR, field);
}

static int zonal_quantities(const Physics *physics) {
  return physics->variable_count + shell_count_fields(physics, SOLENOIDAL, physics->field_count);
}

static int map_rows(const Physics *physics) {
  int rows = 2 * shell_count_fields(physics, SCALAR, physics->field_count);
  for (int k = 0; k < physics->hook_count; k++)
    rows += physics->hooks[k]->map_count;
  return rows;
}

double shell_details_size(const NacreLayout *layout, const Physics *physics) {
  return (double)nacre_layout_degree_count(layout, 0) * zonal_quantities(physics) *
             layout->sphere.nr +
         2.0 * map_rows(physics) * nacre_layout_modes(layout, 0, 0);
}

int shell_detail_rows(const Shell *s) {
  return s->layout.sphere.nr + map_rows(s->physics);
}

// ---- The arrays.

NacreAxis shell_degree_axis(const Shell *s) {
  return (NacreAxis){"l", s->layout.sphere.lmax + 1, NULL, "degree", "1"};
}

NacreArray shell_whole_array(const Shell *s, const char *name, NacreAxis first, NacreAxis second) {
  NacreBox *box = nacre_alloc(1, sizeof *box);
  *box = (NacreBox){.count = {first.size, second.size}};
  return (NacreArray){
      name, "sums over harmonics", "1",
      2,    {first, second},       s->layout.radial_rank == 0 && s->layout.order_rank == 0,
      box};
}

NacreArray shell_zonal_array(const Shell *s, const char *name, NacreAxis quantity) {
  NacreBox *boxes = nacre_alloc(s->layout.panel_count, sizeof *boxes);
  NacreArray array = {name,
                      "axisymmetric coefficients",
                      "1",
                      3,
                      {shell_degree_axis(s), quantity, shell_radius_axis(s)},
                      .boxes = boxes};
  FOR_PANELS(panel, s)
    if (panel->m[0] == 0)
      boxes[array.box_count++] = (NacreBox){{panel->l}, {1, quantity.size, s->layout.sphere.nr}};
  return array;
}

NacreArray shell_describe_detail(const Shell *s, int detail) {
  const Physics *physics = s->physics;
  const NacreSphere *sphere = &s->layout.sphere;
  if (detail == ZONAL)
    return shell_zonal_array(
        s, "zonal", (NacreAxis){"zonal_quantity", zonal_quantities(physics), NULL, "field", "1"});
  if (detail == WALL_FLUX)
    return shell_mode_array(
        s, "wall_flux", "harmonic coefficients of the wall fluxes",
        (NacreAxis){"scalar_wall", map_rows(physics), NULL, "scalar and wall", "1"});
  const NacreAxis profile = {"profile", shell_first_profile(physics, physics->field_count), NULL,
                             "quantity", "1"};
  const NacreAxis spectrum = {"spectrum", physics->field_count, NULL, "quantity", "1"};
  const char *names[] = {"by_radius", "by_degree", "by_order", "by_chebyshev"};
  const NacreAxis axes[] = {shell_radius_axis(s),
                            shell_degree_axis(s),
                            {"m", sphere->lmax + 1, NULL, "order", "1"},
                            {"n", sphere->nr, NULL, "Chebyshev degree", "1"}};
  return shell_whole_array(s, names[detail], detail == BY_RADIUS ? profile : spectrum,
                           axes[detail]);
}

// ---- A sample.

static void add_spectra(const Shell *s, const NacrePanel *panel, int f, double factor,
                        const Columns *squares, const DetailSample *sample) {
  const ptrdiff_t start = (ptrdiff_t)f * (s->layout.sphere.lmax + 1);
  sample->sums[BY_DEGREE][start + panel->l] += factor * shell_all_orders(panel, squares);
  for (ptrdiff_t k = 0; k < panel->modes; k++)
    sample->sums[BY_ORDER][start + panel->m[k]] +=
        (panel->m[k] ? 2 : 1) * factor * (squares->of[2 * k] + squares->of[2 * k + 1]);
}

static void add_chebyshev(const Shell *s, const NacrePanel *panel, int f, double factor,
                          const double *field, const DetailSample *sample) {
  const int nr = s->layout.sphere.nr;
  nacre_matrix_apply(sample->chebyshev, panel->width, field, sample->work);
  for (int n = 0; n < nr; n++)
    sample->sums[BY_CHEBYSHEV][f * nr + n] +=
        factor * shell_dot(panel, sample->work, sample->work, n);
}

static void add_vector(const Shell *s, const NacrePanel *panel, const Profiles *p, int f,
                       const DetailSample *sample) {
  const int nr = s->layout.sphere.nr, v = s->physics->fields[f].variable;
  const double L = panel->l * (panel->l + 1.0), *poloidal = p->value[v];
  const double *tangent[] = {p->derivative[v], p->value[v + TOROIDAL]}, *r = s->operators.radial.r;
  Columns squares = {0};
  shell_add_squares(panel, nr, L, p->over_r_squared, poloidal, &squares);
  for (int k = 0; k < 2; k++) {
    shell_add_squares(panel, nr, 1, s->operators.radial.weight, tangent[k], &squares);
    add_chebyshev(s, panel, f, L, tangent[k], sample);
  }
  add_spectra(s, panel, f, L / 2 / p->volume, &squares, sample);
  double *profile = sample->sums[BY_RADIUS] + (ptrdiff_t)shell_first_profile(s->physics, f) * nr;
  for (int i = 0; i < nr; i++) {
    const double k2 = L / (r[i] * r[i]);
    profile[RADIAL_SQUARE * nr + i] += k2 * k2 * shell_dot(panel, poloidal, poloidal, i);
    profile[TANGENT_SQUARE * nr + i] += k2 * (shell_dot(panel, tangent[0], tangent[0], i) +
                                              shell_dot(panel, tangent[1], tangent[1], i));
  }
}

static void add_scalar(const Shell *s, const NacrePanel *panel, const Profiles *p, int f,
                       const DetailSample *sample) {
  const int nr = s->layout.sphere.nr;
  const double L = panel->l * (panel->l + 1.0), *r = s->operators.radial.r;
  const double *value = p->value[s->physics->fields[f].variable];
  double *profile = sample->sums[BY_RADIUS] + (ptrdiff_t)shell_first_profile(s->physics, f) * nr;
  Columns squares = {0};
  shell_add_squares(panel, nr, 1, p->r_squared, value, &squares);
  add_spectra(s, panel, f, (panel->l > 0) / p->volume, &squares, sample);
  add_chebyshev(s, panel, f, 1, value, sample);
  for (int i = 0; i < nr; i++) {
    if (panel->l == 0)
      profile[MEAN * nr + i] = value[(ptrdiff_t)i * panel->width];
    else
      profile[VARIANCE * nr + i] += shell_dot(panel, value, value, i);
    profile[CONVECTION * nr + i] +=
        L / (r[i] * r[i]) * shell_dot(panel, p->value[POLOIDAL], value, i);
  }
}

double *shell_keep_zonal(const Shell *s, const NacrePanel *panel, const double *profile,
                         double *zonal) {
  for (ptrdiff_t i = 0; i < s->layout.sphere.nr; i++)
    *zonal++ = profile[i * panel->width];
  return zonal;
}

static void keep_maps(const Shell *s, const NacrePanel *panel, const Profiles *p,
                      const DetailSample *sample) {
  const Physics *physics = s->physics;
  const ptrdiff_t last = (ptrdiff_t)(s->layout.sphere.nr - 1) * panel->width;
  double *next = sample->work;
  for (const Field *field = physics->fields; field < physics->fields + physics->field_count;
       field++)
    for (int w = INNER; w <= OUTER && field->kind == SCALAR; w++) {
      const double factor = shell_flux_factor(s, field, w);
      for (int k = 0; k < panel->width; k++)
        *next++ = factor * p->derivative[field->variable][w * last + k];
    }
  for (int k = 0; k < physics->hook_count; k++) {
    const Hooks *hooks = physics->hooks[k];
    const ptrdiff_t size = (ptrdiff_t)hooks->map_count * panel->width;
    if (size)
      hooks->fill_maps(hooks->data, s, panel, memset(next, 0, size * sizeof *next));
    next += size;
  }
  shell_pack_modes(panel, map_rows(physics), panel->width, sample->work, sample->maps);
}

void shell_add_details(const Shell *s, const NacrePanel *panel, const Profiles *p,
                       DetailSample *sample) {
  const Physics *physics = s->physics;
  for (int f = 0; f < physics->field_count; f++)
    (physics->fields[f].kind == SCALAR ? add_scalar : add_vector)(s, panel, p, f, sample);
  keep_maps(s, panel, p, sample);
  if (panel->m[0] > 0)
    return;
  for (int v = 0; v < physics->variable_count; v++)
    sample->zonal = shell_keep_zonal(s, panel, p->value[v], sample->zonal);
  for (int f = 0; f < physics->field_count; f++)
    if (physics->fields[f].kind == SOLENOIDAL)
      sample->zonal =
          shell_keep_zonal(s, panel, p->derivative[physics->fields[f].variable], sample->zonal);
}
