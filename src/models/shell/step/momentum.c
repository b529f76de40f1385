#include "models/shell/step/momentum.h"

#include "models/shell/start/shapes.h"
#include "models/shell/step/walls.h"
#include "models/shell/terms/spin.h"

#include <math.h>

// A rotation ω about z has Z_10 = ω r² / √3. About x and y, it has Z_11 = (ω_x - iω_y) r² / √6.
typedef struct {
  int m, part;
  double scale;
} Axis;

static Axis axis_mode(int axis) {
  return (Axis[]){{1, 0, 1 / sqrt(6)}, {1, 1, -1 / sqrt(6)}, {0, 0, 1 / sqrt(3)}}[axis];
}

double shell_rigid_rotation(int axis, double r) {
  return axis_mode(axis).scale * r * r;
}

// The state's column for an axis, or NULL if the panel lacks it.
static double *find_column(const Shell *s, const NacrePanel *panel, Axis axis) {
  const int mode = shell_find_mode(panel, 1, axis.m);
  return mode < 0 ? NULL : shell_column(s, TOROIDAL, panel) + mode + axis.part;
}

// The volume mean of r × u along an axis. With no column, that of a rotation of unit rate.
static double momentum_of(const Shell *s, Axis axis, const double *column, ptrdiff_t stride) {
  const NacreRadial *radial = &s->operators.radial;
  double sum = 0;
  for (int i = 0; i < radial->nr; i++) {
    double r2 = radial->r[i] * radial->r[i], z = column ? 0 : axis.scale * r2;
    for (int j = 0; column && j < radial->nr; j++)
      z += nacre_matrix_row(s->operators.of[TOROIDAL].order[0], i)[j] * column[j * stride];
    sum += radial->weight[i] * r2 * z;
  }
  return 2 * sum / (3 * axis.scale * shell_volume(s->physics));
}

void shell_add_momentum(const Shell *s, const NacrePanel *panel, double momentum[3]) {
  for (int a = 0; a < 3; a++) {
    const double *z = find_column(s, panel, axis_mode(a));
    if (z)
      momentum[a] += momentum_of(s, axis_mode(a), z, panel->width);
  }
}

double shell_wall_rate(const Shell *s, const NacrePanel *panel, int wall) {
  const Physics *physics = s->physics;
  const double unit = shell_rigid_rotation(AXIS_Z, physics->radius[wall]);
  const double *z = shell_column(s, TOROIDAL, panel);
  if (physics->no_slip[wall])
    return z[(ptrdiff_t)wall * (s->layout.rows + 1) * panel->width] / unit;
  const Rows gained = {s->on_walls, physics->wall_unknowns, shell_spin_unknown(physics, wall)};
  return (wall == INNER ? physics->core_spin : 0) +
         (gained.row < 0 ? 0 : *shell_row(s, gained, panel) / unit);
}

// On the scale of the fluid's.
static double wall_momentum(const Shell *s, const NacrePanel *panel) {
  double sum = 0;
  for (int w = INNER; w <= OUTER; w++)
    sum += shell_wall_inertia(s->physics, w) * shell_wall_rate(s, panel, w);
  return sum * momentum_of(s, axis_mode(AXIS_Z), NULL, 0);
}

void shell_count_wall_momentum(Shell *s) {
  FOR_PANELS(panel, s) {
    if (!find_column(s, panel, axis_mode(AXIS_Z)))
      continue;
    shell_close_walls(s, panel, 0);
    s->spin[AXIS_Z] += wall_momentum(s, panel);
  }
}

static bool is_conserved(const Physics *physics, int axis) {
  bool held = false;
  for (int w = INNER; w <= OUTER; w++)
    held |= (physics->no_slip[w] || (w == INNER && physics->core_grips)) &&
            (axis != AXIS_Z || shell_wall_inertia(physics, w) == 0);
  return !held && !physics->torqued;
}

static void turn_free_walls(const Shell *s, const NacrePanel *panel, double rate, double *z) {
  double *unknowns = shell_rows(s, s->on_walls, s->physics->wall_unknowns, panel);
  for (ptrdiff_t w = INNER; w <= OUTER; w++) {
    const ptrdiff_t row = shell_spin_unknown(s->physics, (int)w);
    if (row < 0)
      continue;
    const double change = rate * shell_rigid_rotation(AXIS_Z, s->physics->radius[w]);
    unknowns[row * panel->width] += change;
    if (s->physics->no_slip[w])
      z[w * (s->layout.rows + 1) * panel->width] += change;
  }
}

// The equatorial part is fixed in space, and so turns backwards in the frame.
void shell_conserve_momentum(const Shell *s, const NacrePanel *panel, double time) {
  const Physics *physics = s->physics;
  if (panel->l != 1)
    return;
  const double cosine = cos(physics->rotation * time), sine = sin(physics->rotation * time);
  const double wanted[] = {cosine * s->spin[0] + sine * s->spin[1],
                           cosine * s->spin[1] - sine * s->spin[0], s->spin[2]};
  const double inertia =
      1 + shell_wall_inertia(physics, INNER) + shell_wall_inertia(physics, OUTER);
  for (int a = AXIS_X; a <= AXIS_Z; a++) {
    const Axis axis = axis_mode(a);
    double *z = find_column(s, panel, axis);
    if (!z || !is_conserved(physics, a))
      continue;
    const double present = momentum_of(s, axis, z, panel->width) + wall_momentum(s, panel);
    const double rate = (wanted[a] - present) / (inertia * momentum_of(s, axis, NULL, 0));
    for (ptrdiff_t i = 1; i <= s->layout.rows; i++)
      z[i * panel->width] += rate * axis.scale * pow(s->operators.radial.r[i], 2);
    turn_free_walls(s, panel, rate, z);
  }
}

// A shell that turns at the rate ω(r) passes the torque (8π/3) r⁴ dω/dr inwards.
double shell_torque(const Physics *physics, int wall, int axis, double z, double derivative) {
  const double r = physics->radius[wall];
  const double viscosity = shell_hyper_factor(&physics->fields[VELOCITY], 1);
  return (wall == INNER ? 1 : -1) * viscosity * 8 * M_PI / 3 * pow(r, 4) *
         (derivative - 2 * z / r) / shell_rigid_rotation(axis, r);
}

// Of a no-slip wall, whose datum is its value. A step ends with an explicit part, and under a tide
// the force is not 0 on the wall. That leaves a jump of order dt², which the derivative must not
// see.
static double torque_on(const Shell *s, const NacrePanel *panel, int wall, int axis,
                        const double *z) {
  const ptrdiff_t nr = s->layout.sphere.nr, at = wall * (nr - 1);
  const double *row = shell_has_open_walls(s->physics)
                          ? nacre_matrix_row(s->operators.open_at_walls, wall)
                          : nacre_matrix_row(s->operators.of[TOROIDAL].order[1], (int)at);
  double derivative = 0;
  for (ptrdiff_t j = 0; j < nr; j++)
    derivative += row[j] * z[j * panel->width];
  return shell_torque(s->physics, wall, axis, z[at * panel->width], derivative);
}

void shell_measure_turning(const Shell *s, WallTurning turning[2]) {
  FOR_PANELS(panel, s)
    for (int a = AXIS_X; a <= AXIS_Z && panel->l == 1; a++) {
      const double *z = find_column(s, panel, axis_mode(a));
      for (int w = INNER; w <= OUTER && z; w++) {
        if (s->physics->no_slip[w])
          turning[w].torque[a] = torque_on(s, panel, w, a, z);
        if (a == AXIS_Z)
          turning[w].rate = shell_wall_rate(s, panel, w);
      }
    }
  MPI_Allreduce(MPI_IN_PLACE, turning, 2 * sizeof *turning / sizeof(double), MPI_DOUBLE, MPI_SUM,
                s->run->comm);
}
