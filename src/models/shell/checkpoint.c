#include "models/shell/checkpoint.h"

#include "models/shell/equations.h"
#include "models/shell/modes.h"
#include "models/shell/profiles.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const spin_names[] = {"spin_x", "spin_y", "spin_z"};

static const char *field_name(int field) {
  return field == POLOIDAL   ? "poloidal"
         : field == TOROIDAL ? "toroidal"
                             : shell_scalar_names[field - SCALARS].field;
}

// Some rows of one field's panels, as an array in the file.
typedef struct {
  const char *suffix, *long_name;
  NacreAxis rows;
  int first, step;
  double *panels; // NULL: the field's values on the whole grid.
} Piece;

static void save_piece(const Shell *s, NacreFile *file, int field, Piece piece) {
  char *name = nacre_format("%s%s", field_name(field), piece.suffix);
  NacreArray array = shell_mode_array(s, name, piece.long_name, piece.rows);
  double *data = nacre_alloc(nacre_array_local_size(&array), sizeof *data);
  FOR_PANELS(panel, s) {
    if (!piece.panels)
      shell_profile(s, panel, field, s->scratch[0]);
    const double *values = piece.panels ? piece.panels + panel->offset : s->scratch[0];
    shell_pack_modes(panel, (int)piece.rows.size, (ptrdiff_t)piece.step * panel->width,
                     values + (ptrdiff_t)piece.first * panel->width, data);
  }
  nacre_file_write(file, &array, data);
  shell_free_modes(&array);
  free(data);
  free(name);
}

static void load_piece(const Shell *s, NacreFile *file, int field, Piece piece) {
  char *name = nacre_format("%s%s", field_name(field), piece.suffix);
  NacreArray array = shell_mode_array(s, name, piece.long_name, piece.rows);
  double *data = nacre_alloc(nacre_array_local_size(&array), sizeof *data);
  if (nacre_file_read(file, &array, data))
    FOR_PANELS(panel, s)
      shell_unpack_modes(panel, (int)piece.rows.size, (ptrdiff_t)piece.step * panel->width, data,
                         piece.panels + panel->offset + (ptrdiff_t)piece.first * panel->width);
  shell_free_modes(&array);
  free(data);
  free(name);
}

static Piece whole(const Shell *s, double *panels) {
  const NacreRadial *radial = &s->operators.radial;
  return (Piece){"",    "harmonic coefficients", {"r", radial->nr, radial->r, "radius", "D"}, 0, 1,
                 panels};
}

static Piece interior(const Shell *s, const char *suffix, const char *long_name, double *panels) {
  NacreAxis rows = {"r_interior", s->layout.rows, s->operators.radial.r + 1, "radius", "D"};
  return (Piece){suffix, long_name, rows, 1, 1, panels};
}

// What a field needs besides its values, to step on exactly as it would have.
static void exact_pieces(const Shell *s, NacreFile *file, int field,
                         void (*move)(const Shell *, NacreFile *, int, Piece)) {
  NacreAxis walls = {"wall", 2, s->physics.radius, "radius of the wall", "D"};
  if (field == POLOIDAL)
    move(s, file, field,
         interior(s, "_vorticity", "toroidal potential of the vorticity", s->state[field]));
  else
    move(s, file, field,
         (Piece){"_walls", "value or flux that the walls impose", walls, 0, s->layout.rows + 1,
                 s->state[field]});
  if (s->last_dt > 0)
    move(s, file, field,
         interior(s, "_tendency", "explicit terms of the last step", s->stored[0][field]));
}

void shell_save(void *self, NacreFile *file) {
  const Shell *s = self;
  for (int f = 0; f < s->operators.fields; f++) {
    save_piece(s, file, f, whole(s, NULL));
    exact_pieces(s, file, f, save_piece);
  }
  nacre_file_set_number(file, "tendency_dt", s->last_dt);
  nacre_file_set_number(file, "implicit_coriolis", s->coriolis != NULL);
  if (s->physics.critical > 0)
    nacre_file_set_number(file, "rayleigh_critical", s->physics.critical);
  for (int a = 0; a < 3; a++)
    nacre_file_set_number(file, spin_names[a], s->spin[a]);
}

void shell_load(void *self, NacreFile *file) {
  Shell *s = self;
  shell_use_critical(s->run, &s->physics, nacre_file_number(file, "rayleigh_critical"));
  bool same_terms = (nacre_file_number(file, "implicit_coriolis") == 1) == (s->coriolis != NULL);
  s->last_dt = s->scheme->keeps_tendency && same_terms ? nacre_file_number(file, "tendency_dt") : 0;
  for (int f = 0; f < s->operators.fields; f++) {
    if (f != POLOIDAL)
      load_piece(s, file, f, whole(s, s->state[f]));
    exact_pieces(s, file, f, load_piece);
  }
  for (int a = 0; a < 3; a++)
    s->spin[a] = nacre_file_number(file, spin_names[a]);
}

static bool holds(const NacreSphere *sphere, int l, int m) {
  return l <= sphere->lmax && m % sphere->symmetry == 0;
}

// The stored coefficients of the modes that both this rank and the other run have.
static double *read_shared_modes(const Shell *s, NacreFile *file, const NacreSphere *its,
                                 int field) {
  NacreBox *boxes = nacre_alloc((size_t)s->layout.panel_count * NACRE_PANEL_MODES, sizeof *boxes);
  NacreArray array = {field_name(field), .dimensions = 3, .boxes = boxes};
  FOR_PANELS(panel, s)
    for (int k = 0; k < panel->modes; k++)
      if (holds(its, panel->l, panel->m[k]))
        shell_add_row(boxes, &array.box_count,
                      (NacreBox){{(int64_t)nacre_mode_index(its->symmetry, panel->l, panel->m[k])},
                                 {1, its->nr, 2}});
  double *data = nacre_alloc(nacre_array_local_size(&array), sizeof *data);
  nacre_file_read(file, &array, data);
  free(boxes);
  return data;
}

// From the other run's grid to this one's interior, at the same height in the gap. If the radius
// ratio differs, W and Z are scaled so as to keep the radial and the toroidal velocity.
static NacreMatrix interpolation(const Shell *s, const Physics *its, int its_nr, int field) {
  const int n = s->layout.rows;
  NacreRadial radial = nacre_radial_create(its_nr, its->radius[INNER], its->radius[OUTER]);
  double *at = nacre_alloc(n, sizeof *at);
  for (int i = 0; i < n; i++)
    at[i] = s->operators.radial.r[i + 1] + (its->radius[INNER] - s->physics.radius[INNER]);
  NacreWalls walls = field == POLOIDAL ? shell_walls(its, field) : nacre_walls_value;
  NacreMatrix matrix = nacre_radial_derivative(&radial, &walls, 0, n, at);
  for (int i = 0; i < n && field < SCALARS; i++)
    for (int j = 0; j < its_nr; j++)
      nacre_matrix_row(matrix, i)[j] *=
          pow(s->operators.radial.r[i + 1] / at[i], field == POLOIDAL ? 2 : 1);
  nacre_radial_destroy(&radial);
  free(at);
  return matrix;
}

static void adopt_field(Shell *s, NacreFile *file, const NacreSphere *its, int field,
                        NacreMatrix matrix) {
  double *data = read_shared_modes(s, file, its, field);
  const double *next = data;
  size_t size = (size_t)its->nr * NACRE_PANEL_WIDTH;
  double *column = nacre_alloc(size, sizeof *column);
  FOR_PANELS(panel, s) {
    memset(column, 0, size * sizeof *column);
    for (int k = 0; k < panel->modes; k++)
      for (int i = 0; i < its->nr && holds(its, panel->l, panel->m[k]); i++, next += 2)
        memcpy(column + (i * panel->width + 2 * k), next, 2 * sizeof *next);
    nacre_matrix_apply(matrix, panel->width, column,
                       s->state[field] + panel->offset + panel->width);
  }
  free(column);
  free(data);
}

// The poloidal state holds W, and is to hold Y.
static void apply_mass(Shell *s) {
  const int n = s->layout.rows;
  NacreMatrix mass = nacre_matrix_create(n, n + 2), diffusion = nacre_matrix_create(n, n + 2);
  FOR_PANELS(panel, s) {
    double *column = s->state[POLOIDAL] + panel->offset;
    shell_linear_terms(&s->physics, &s->operators, POLOIDAL, panel->l, mass, diffusion);
    nacre_matrix_apply(mass, panel->width, column, s->scratch[0]);
    memcpy(column + panel->width, s->scratch[0], sizeof *column * n * panel->width);
  }
  free(mass.entry);
  free(diffusion.entry);
}

void shell_adopt(Shell *s, NacreFile *file, const NacreCase *its_case) {
  Physics physics = shell_physics(its_case);
  NacreSphere sphere = shell_sphere(its_case);
  for (int f = 0; f < s->operators.fields && f < SCALARS + physics.scalars; f++) {
    NacreMatrix matrix = interpolation(s, &physics, sphere.nr, f);
    adopt_field(s, file, &sphere, f, matrix);
    free(matrix.entry);
  }
  apply_mass(s);
}
