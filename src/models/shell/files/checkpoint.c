#include "models/shell/files/checkpoint.h"

#include "models/shell/files/grid_file.h"
#include "models/shell/files/mode_array.h"
#include "models/shell/physics/conduction.h"
#include "models/shell/physics/critical.h"
#include "models/shell/resolution/control.h"
#include "models/shell/step/implicit.h"
#include "models/shell/step/stepper.h"
#include "nacre/text.h"

#include <math.h>
#include <string.h>

static const char *const spin_names[] = {"spin_x", "spin_y", "spin_z"};

// Some rows of an array of panels, as an array in the file.
typedef struct {
  const char *name, *suffix, *long_name;
  NacreAxis axis;
  double *panels; // With `rows` in each, of which the axis takes first, first + step and so on.
  int rows, first, step;
} Piece;

typedef void Move(const Shell *s, NacreFile *file, Piece piece);

static double *first_row(const Shell *s, Piece piece, const NacrePanel *panel) {
  return shell_rows(s, piece.panels, piece.rows, panel) + (ptrdiff_t)piece.first * panel->width;
}

static void save_piece(const Shell *s, NacreFile *file, Piece piece) {
  NACRE_SCOPED char *name = nacre_format("%s%s", piece.name, piece.suffix);
  NacreArray array = shell_mode_array(s, name, piece.long_name, piece.axis);
  NACRE_SCOPED double *data = nacre_alloc(nacre_array_local_size(&array), sizeof *data);
  FOR_PANELS(panel, s)
    shell_pack_modes(panel, (int)piece.axis.size, (ptrdiff_t)piece.step * panel->width,
                     first_row(s, piece, panel), data);
  nacre_file_write(file, &array, data);
  shell_free_modes(&array);
}

static void load_piece(const Shell *s, NacreFile *file, Piece piece) {
  NACRE_SCOPED char *name = nacre_format("%s%s", piece.name, piece.suffix);
  NacreArray array = shell_mode_array(s, name, piece.long_name, piece.axis);
  NACRE_SCOPED double *data = nacre_alloc(nacre_array_local_size(&array), sizeof *data);
  if (nacre_file_read(file, &array, data))
    FOR_PANELS(panel, s)
      shell_unpack_modes(panel, (int)piece.axis.size, (ptrdiff_t)piece.step * panel->width, data,
                         first_row(s, piece, panel));
  shell_free_modes(&array);
}

// A variable on the whole grid: what readers and other runs want.
static void save_profile(const Shell *s, NacreFile *file, int variable) {
  const int nr = s->layout.sphere.nr;
  NacreArray array = shell_mode_array(s, s->physics->variables[variable].name,
                                      "harmonic coefficients", shell_radius_axis(s));
  NACRE_SCOPED double *data = nacre_alloc(nacre_array_local_size(&array), sizeof *data);
  NACRE_SCOPED double *profile = shell_alloc_panel(nr);
  FOR_PANELS(panel, s) {
    shell_profile(s, panel, variable, profile, NULL);
    shell_pack_modes(panel, nr, panel->width, profile, data);
  }
  nacre_file_write(file, &array, data);
  shell_free_modes(&array);
}

// What a variable needs besides that, to step on exactly as it would have.
static void move_variable(const Shell *s, NacreFile *file, int v, Move *move) {
  const Variable *variable = &s->physics->variables[v];
  const History *history = shell_history(s);
  const int nr = s->layout.sphere.nr;
  const NacreAxis interior = {"r_interior", nr - 2, s->operators.radial.r + 1, "radius", "D"};
  const NacreAxis walls = {"wall", 2, s->physics->radius, "radius of the wall", "D"};
  if (variable->is_vorticity)
    move(s, file,
         (Piece){variable->name, "_vorticity", "toroidal potential of the vorticity", interior,
                 s->state[v], nr, 1, 1});
  else
    move(s, file,
         (Piece){variable->name, "_walls", "value or flux that the walls impose", walls,
                 s->state[v], nr, 0, nr - 1});
  if (history->dt > 0)
    move(s, file,
         (Piece){variable->name, "_tendency", "explicit terms of the last step", interior,
                 history->tendency[v], nr, 1, 1});
}

static void move_boundaries(const Shell *s, NacreFile *file, Move *move) {
  const Physics *physics = s->physics;
  const History *history = shell_history(s);
  for (const Boundary *b = physics->boundaries; b < physics->boundaries + physics->boundary_count;
       b++) {
    NACRE_SCOPED char *name = nacre_format("%s_unknown", b->name);
    Piece piece = {b->name,
                   "",
                   "harmonic coefficients",
                   {name, b->unknown_count, NULL, "unknown", "1"},
                   s->on_walls,
                   physics->wall_unknowns,
                   b->first_unknown,
                   1};
    move(s, file, piece);
    piece.suffix = "_tendency";
    piece.panels = history->tendency[physics->variable_count];
    if (history->dt > 0)
      move(s, file, piece);
  }
  bool oscillates = false; // Then the temperature's data are more than what is imposed.
  for (int k = 0; k < physics->wave_count; k++)
    for (int w = INNER; w <= OUTER; w++)
      oscillates |= physics->waves[k].row == shell_datum(physics, TEMPERATURE, 0, w);
  if (physics->boundary_count || oscillates)
    move(s, file,
         (Piece){"imposed",
                 "",
                 "what is imposed on the walls",
                 {"datum", physics->imposed_rows, NULL, "datum", "1"},
                 s->imposed,
                 physics->imposed_rows,
                 0,
                 1});
}

void shell_save(void *self, NacreFile *file) {
  const Shell *s = self;
  for (int v = 0; v < s->physics->variable_count; v++) {
    save_profile(s, file, v);
    move_variable(s, file, v, save_piece);
  }
  move_boundaries(s, file, save_piece);
  shell_save_control(s, file);
  nacre_file_set_number(file, "tendency_dt", shell_history(s)->dt);
  nacre_file_set_number(file, "implicit_coriolis", shell_coriolis_is_implicit(s->run->input));
  nacre_file_set_number(file, "accelerated_since", s->accelerated_since);
  if (s->physics->critical > 0)
    nacre_file_set_number(file, "rayleigh_critical", s->physics->critical);
  for (int a = 0; a < 3; a++)
    nacre_file_set_number(file, spin_names[a], s->spin[a]);
}

static void load_variable(const Shell *s, NacreFile *file, int v) {
  const Physics *physics = s->physics;
  const Variable *variable = &physics->variables[v];
  const int nr = s->layout.sphere.nr;
  load_piece(s, file,
             (Piece){variable->name, "", NULL, shell_radius_axis(s), s->state[v], nr, 0, 1});
  move_variable(s, file, v, load_piece);
  // Without boundaries, a scalar's data are just what is imposed.
  FOR_PANELS(panel, s)
    for (ptrdiff_t w = INNER; w <= OUTER && shell_field_of(physics, v)->kind == SCALAR; w++)
      memcpy(shell_rows(s, s->imposed, physics->imposed_rows, panel) +
                 (variable->datum + w) * panel->width,
             shell_column(s, v, panel) + w * (nr - 1) * panel->width,
             panel->width * sizeof(double));
}

// A map's mean is part of the physics, and its file is not read again.
static void recover_wall_means(const Shell *s) {
  Physics *physics = s->physics;
  NACRE_SCOPED double *means = nacre_alloc(physics->imposed_rows, sizeof *means);
  FOR_PANELS(panel, s)
    for (ptrdiff_t row = 0; row < physics->imposed_rows && panel->l == 0; row++)
      means[row] = shell_rows(s, s->imposed, physics->imposed_rows, panel)[row * panel->width];
  MPI_Allreduce(MPI_IN_PLACE, means, physics->imposed_rows, MPI_DOUBLE, MPI_SUM, s->run->comm);
  for (const Pattern *p = physics->patterns; p < physics->patterns + physics->pattern_count; p++)
    if (p->map_key && p->field >= 0) {
      physics->fields[p->field].wall[p->wall].mean = means[p->row];
      shell_find_conduction(physics, p->field);
    }
}

void shell_load(void *self, NacreFile *file) {
  Shell *s = self;
  const NacreCase *c = s->run->input;
  shell_load_control(s, file);
  shell_use_critical(s->run, s->physics, nacre_file_number(file, "rayleigh_critical"));
  const bool same_terms =
      (nacre_file_number(file, "implicit_coriolis") == 1) == shell_coriolis_is_implicit(c);
  shell_history(s)->dt =
      shell_scheme(c)->keeps_tendency && same_terms ? nacre_file_number(file, "tendency_dt") : 0;
  for (int v = 0; v < s->physics->variable_count; v++)
    load_variable(s, file, v);
  move_boundaries(s, file, load_piece);
  recover_wall_means(s);
  for (int a = 0; a < 3; a++)
    s->spin[a] = nacre_file_number(file, spin_names[a]);
  const double accelerated_since = nacre_file_number(file, "accelerated_since");
  s->accelerated_since = isnan(accelerated_since) ? -1 : accelerated_since; // Format 1 has none.
  shell_prepare(s);
}
