// Each rank adds up its own harmonics, panel by panel, on the mesh's radii and colatitudes. Rank 0
// gets the sums, and where whole circles are wanted turns their waves into longitudes.
#include "models/shell/output/synthesis.h"

#include "nacre/team.h"
#include "nacre/text.h"

#include <fftw3.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// A pole is taken as this near, where horizontal components have their limit along the meridian.
static const double LEAST_SINE = 1e-20;

// What a recipe does to one of its columns.
typedef enum { PLAIN_VALUE, MINUS_LAPLACIAN, ALONG_MERIDIAN, ALONG_CIRCLE } Operator;

// The sums are [recipe][parity about the equator][radius][wave][ring]. On whole circles the waves
// are each order's real and imaginary part, and otherwise there is one. A probe has a single ring.
typedef struct {
  int rings; // Gauss colatitudes come in mirrored pairs, which share one.
  int waves;
  size_t per_radius, per_parity, size;
} Shape;

struct Synthesis {
  const Selection *selection;
  const Mesh *mesh;
  Shape shape;
  NacreRing *rings;
  NacreMatrix to_radii;       // Without entries if they are the grid's own.
  double *value, *derivative; // P_lm and sin θ ∂P_lm/∂θ, as [mode][ring].
  double complex *phase;      // exp(imφ), as [order][longitude], unless on whole circles.
  double *sums, *work;
};

static bool on_whole_circles(const Mesh *mesh) {
  return !mesh->scattered && mesh->size[MESH_PHI] > 1;
}

static Shape shape_of(const NacreLayout *layout, const Selection *selection, const Mesh *mesh) {
  const int colatitudes = mesh->size[MESH_THETA];
  Shape shape = {mesh->scattered ? colatitudes : (colatitudes + 1) / 2,
                 on_whole_circles(mesh) ? 2 * layout->orders : 1};
  shape.per_radius = mesh->scattered ? 1 : (size_t)shape.waves * shape.rings;
  shape.per_parity = shape.per_radius * mesh->size[MESH_R];
  shape.size = 2 * shape.per_parity * selection->recipe_count;
  return shape;
}

static bool has_horizontal_parts(const Selection *selection) {
  bool found = false;
  for (int k = 0; k < selection->recipe_count; k++)
    found |= selection->recipes[k].operation >= RECIPE_THETA;
  return found;
}

static int tabulated_modes(const NacreLayout *layout, const Mesh *mesh, int radial_rank,
                           int order_rank) {
  return mesh->zonal_mean ? nacre_layout_degree_count(layout, radial_rank)
                          : nacre_layout_modes(layout, radial_rank, order_rank);
}

double shell_synthesis_memory(const NacreLayout *layout, const Selection *selection,
                              const Mesh *mesh) {
  const Shape shape = shape_of(layout, selection, mesh);
  return 8 * ((1.0 + has_horizontal_parts(selection)) * tabulated_modes(layout, mesh, 0, 0) *
                  shape.rings +
              2.0 * (double)shape.size + (double)shell_mesh_points(mesh) * selection->count);
}

// How many of a panel's modes count, and where the tables have them.
static int modes_of(const Synthesis *self, const NacrePanel *panel) {
  return self->mesh->zonal_mean ? panel->m[0] == 0 : panel->modes;
}

static size_t table_row(const Synthesis *self, const NacrePanel *panel, int k) {
  return (size_t)(self->mesh->zonal_mean ? panel->degree : panel->first_mode + k) *
         self->shape.rings;
}

// ---- Tables.

// Subnormal numbers would slow the sums down.
static double flushed(double value) {
  return fabs(value) < 1e-150 ? 0 : value;
}

// At order 0 the recurrence for the derivative would cancel near the poles.
static void tabulate_order(Synthesis *self, const Shell *s, int m) {
  const ptrdiff_t lmax = s->layout.sphere.lmax, degrees = lmax + 2 - m, rings = self->shape.rings;
  NACRE_SCOPED double *table = nacre_alloc(rings * degrees, sizeof *table);
  NACRE_SCOPED double *first_order = nacre_alloc(m ? 0 : rings * lmax, sizeof *first_order);
  nacre_harmonic_table(m, (int)lmax + 1, (int)rings, self->rings, table);
  if (!m)
    nacre_harmonic_table(1, (int)lmax, (int)rings, self->rings, first_order);
  FOR_PANELS(panel, s) {
    const int l = panel->l, place = shell_find_mode(panel, l, m);
    if (place < 0)
      continue;
    const size_t row = table_row(self, panel, place / 2);
    const double above = l * nacre_harmonic_coupling(l + 1, m),
                 below = (l + 1) * nacre_harmonic_coupling(l, m);
    for (ptrdiff_t j = 0; j < rings; j++) {
      const double *p = table + j * degrees + l - m, sine = (double)self->rings[j].sine;
      self->value[row + j] = flushed(*p);
      if (self->derivative && l)
        self->derivative[row + j] =
            flushed(m ? above * p[1] - (l > m ? below * p[-1] : 0)
                      : -sqrt(l * (l + 1.0)) * sine * first_order[j * lmax + l - 1]);
    }
  }
}

static void tabulate(Synthesis *self, const Shell *s) {
  const NacreLayout *layout = &s->layout;
  const Mesh *mesh = self->mesh;
  self->rings = nacre_alloc(self->shape.rings, sizeof *self->rings);
  for (int j = 0; j < self->shape.rings; j++)
    self->rings[j] = (NacreRing){cosl(mesh->at[MESH_THETA][j]),
                                 fmaxl(sinl(mesh->at[MESH_THETA][j]), LEAST_SINE)};
  if (layout->idle)
    return;
  const size_t size = (size_t)self->shape.rings *
                      tabulated_modes(layout, mesh, layout->radial_rank, layout->order_rank);
  self->value = nacre_alloc(size, sizeof *self->value);
  if (has_horizontal_parts(self->selection))
    self->derivative = nacre_alloc(size, sizeof *self->derivative);
  for (int order = 0; order < (mesh->zonal_mean ? 1 : layout->orders); order++)
    if (nacre_snake_owner(order, layout->order_ranks) == layout->order_rank)
      tabulate_order(self, s, order * layout->sphere.symmetry);
}

Synthesis *shell_synthesis_create(const Shell *s, const Selection *selection, const Mesh *mesh) {
  const int radii = mesh->size[MESH_R], longitudes = mesh->size[MESH_PHI];
  Synthesis *self = nacre_alloc(1, sizeof *self);
  *self = (Synthesis){selection, mesh, shape_of(&s->layout, selection, mesh)};
  tabulate(self, s);
  if (mesh->scattered || radii != s->layout.sphere.nr)
    self->to_radii = nacre_radial_derivative(&s->operators.radial, &nacre_walls_value, 0, radii,
                                             mesh->at[MESH_R]);
  self->work = shell_alloc_panel(radii * selection->column_count);
  const int phases = on_whole_circles(mesh) ? 0 : s->layout.orders * longitudes;
  self->phase = nacre_alloc(phases, sizeof *self->phase);
  for (int k = 0; k < phases; k++) {
    const int m = k / longitudes * s->layout.sphere.symmetry;
    self->phase[k] = cexp(I * m * mesh->at[MESH_PHI][k % longitudes]);
  }
  return self;
}

void shell_synthesis_destroy(Synthesis *self) {
  if (!self)
    return;
  free(self->rings);
  free(self->to_radii.entry);
  free(self->value);
  free(self->derivative);
  free(self->phase);
  free(self->work);
  free(self);
}

// ---- Sums over harmonics.

static inline void add_times(int count, double factor, const double *restrict from,
                             double *restrict to) {
  for (int j = 0; j < count; j++)
    to[j] += factor * from[j];
}

// `rows` are a column of the panel, at the mesh's radii.
static void add_column(const Synthesis *self, const Shell *s, const NacrePanel *panel, int recipe,
                       Operator action, double sign, const double *rows) {
  const Shape *shape = &self->shape;
  const Mesh *mesh = self->mesh;
  const bool derivative = action == ALONG_MERIDIAN;
  for (int k = 0; k < modes_of(self, panel); k++) {
    const ptrdiff_t l = panel->l, m = panel->m[k], order = m / s->layout.sphere.symmetry;
    const double complex factors[] = {1, (double)(l * (l + 1)), 1, I * (double)m};
    const double complex factor = (m ? 2 : 1) * sign * factors[action];
    const double *table = (derivative ? self->derivative : self->value) + table_row(self, panel, k);
    const double *column = rows + 2 * (ptrdiff_t)k;
    double *sums = self->sums + (2 * (size_t)recipe + (l - m + derivative) % 2) * shape->per_parity;
    for (int i = 0; i < mesh->size[MESH_R];
         i++, column += panel->width, sums += shape->per_radius) {
      const double complex c = factor * CMPLX(column[0], column[1]);
      if (mesh->scattered) {
        *sums += creal(c * self->phase[order * shape->rings + i]) * table[i];
      } else if (shape->waves == 1) {
        add_times(shape->rings, creal(c * self->phase[order]), table, sums);
      } else {
        add_times(shape->rings, creal(c), table, sums + 2 * order * shape->rings);
        add_times(shape->rings, cimag(c), table, sums + (2 * order + 1) * shape->rings);
      }
    }
  }
}

static void add_panel(const Synthesis *self, const Sample *sample, const NacrePanel *panel,
                      const Profiles *profiles) {
  const Selection *selection = self->selection;
  const Shell *s = sample->shell;
  NACRE_SCOPED const double **rows = nacre_alloc(selection->column_count, sizeof *rows);
  for (ptrdiff_t k = 0; k < selection->column_count; k++) {
    rows[k] = shell_sample_column(sample, panel, profiles, selection->columns[k]);
    if (self->to_radii.entry) {
      double *interpolated = self->work + k * self->to_radii.rows * panel->width;
      nacre_matrix_apply(self->to_radii, panel->width, rows[k], interpolated);
      rows[k] = interpolated;
    }
  }
  for (int k = 0; k < selection->recipe_count; k++) {
    const NacreRecipe recipe = selection->recipes[k];
    const bool eastward = recipe.operation == RECIPE_PHI;
    if (recipe.operation < RECIPE_THETA) {
      add_column(self, s, panel, k,
                 recipe.operation == RECIPE_VALUE ? PLAIN_VALUE : MINUS_LAPLACIAN, 1,
                 rows[recipe.a]);
      continue;
    }
    add_column(self, s, panel, k, ALONG_CIRCLE, 1, rows[eastward ? recipe.a : recipe.b]);
    add_column(self, s, panel, k, ALONG_MERIDIAN, eastward ? -1 : 1,
               rows[eastward ? recipe.b : recipe.a]);
  }
}

// ---- Values, on rank 0.

typedef struct {
  int points;
  double complex *waves;
  fftw_plan plan;
} Circle;

// Orders that the circle's points cannot tell apart add up, so its values are exact at any size.
static void find_line(const Synthesis *self, const Circle *circle, const double *even,
                      double mirror, double *line) {
  const Shape *shape = &self->shape;
  const double *odd = even + shape->per_parity;
  if (shape->waves == 1) {
    *line = *even + mirror * *odd;
    return;
  }
  memset(circle->waves, 0, circle->points * sizeof *circle->waves);
  for (ptrdiff_t wave = 0; wave < shape->waves; wave++)
    ((double *)circle->waves)[wave % (2L * circle->points)] +=
        even[wave * shape->rings] + mirror * odd[wave * shape->rings];
  fftw_execute(circle->plan);
  for (int k = 0; k < circle->points; k++)
    line[k] = creal(circle->waves[k]);
}

static double *find_values(const Synthesis *self) {
  const Selection *selection = self->selection;
  const Shape *shape = &self->shape;
  const Mesh *mesh = self->mesh;
  const int64_t points = shell_mesh_points(mesh);
  const int colatitudes = mesh->scattered ? 1 : mesh->size[MESH_THETA];
  Circle circle = {on_whole_circles(mesh) ? mesh->size[MESH_PHI] : 1};
  circle.waves = nacre_alloc(circle.points, sizeof *circle.waves);
  circle.plan = fftw_plan_dft_1d(circle.points, (fftw_complex *)circle.waves,
                                 (fftw_complex *)circle.waves, FFTW_BACKWARD, FFTW_ESTIMATE);
  NACRE_SCOPED double *lines =
      nacre_alloc((size_t)selection->recipe_count * circle.points, sizeof *lines);
  double *values = nacre_alloc(selection->count * points, sizeof *values), *next = values;
  for (int i = 0; i < mesh->size[MESH_R]; i++)
    for (int j = 0; j < colatitudes; j++, next += circle.points) {
      const int pair = (int)nacre_least(j, colatitudes - 1 - j);
      const double mirror = pair == j ? 1 : -1, *sums = self->sums + i * shape->per_radius + pair;
      const NacreRing *ring = &self->rings[mesh->scattered ? i : pair];
      const Parallel where = {mesh->at[MESH_R][i], mirror * (double)ring->cosine,
                              (double)ring->sine};
      for (ptrdiff_t k = 0; k < selection->recipe_count; k++)
        find_line(self, &circle, sums + 2 * k * shape->per_parity, mirror,
                  lines + k * circle.points);
      for (int q = 0; q < selection->count; q++)
        shell_form(&selection->formed[q], where, circle.points, lines, next + q * points);
    }
  fftw_destroy_plan(circle.plan);
  free(circle.waves);
  return values;
}

void shell_synthesise(const Sample *sample, int count, Synthesis *const *syntheses,
                      double **values) {
  const Shell *s = sample->shell;
  const bool first = !nacre_rank(s->run->comm);
  for (int k = 0; k < count; k++)
    syntheses[k]->sums = nacre_alloc(syntheses[k]->shape.size, sizeof(double));
  Profiles profiles = shell_profiles_create(s);
  FOR_PANELS(panel, s)
    for (int k = 0, users = 0; k < count; k++) {
      if (!modes_of(syntheses[k], panel))
        continue;
      if (!users++)
        shell_find_profiles(s, panel, &profiles);
      add_panel(syntheses[k], sample, panel, &profiles);
    }
  shell_profiles_destroy(&profiles);
  for (int k = 0; k < count; k++) {
    double *sums = syntheses[k]->sums;
    MPI_Reduce(first ? MPI_IN_PLACE : sums, sums, nacre_int((int64_t)syntheses[k]->shape.size),
               MPI_DOUBLE, MPI_SUM, 0, s->run->comm);
    values[k] = first ? find_values(syntheses[k]) : NULL;
    free(sums);
  }
}
