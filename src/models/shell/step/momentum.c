#include "models/shell/step/momentum.h"

#include <math.h>

// A rotation ω about z has Z_10 = ω r² / √3. About x and y, it has Z_11 = (ω_x - iω_y) r² / √6.
typedef struct {
  int m, part;
  double scale;
} Axis;

static Axis axis_mode(int axis) {
  return (Axis[]){{1, 0, 1 / sqrt(6)}, {1, 1, -1 / sqrt(6)}, {0, 0, 1 / sqrt(3)}}[axis];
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

// The equatorial part is fixed in space, and so turns backwards in the frame.
void shell_conserve_momentum(const Shell *s, const NacrePanel *panel, double time) {
  if (panel->l != 1 || !shell_conserves_momentum(s->physics))
    return;
  double cosine = cos(s->physics->rotation * time), sine = sin(s->physics->rotation * time);
  double wanted[] = {cosine * s->spin[0] + sine * s->spin[1],
                     cosine * s->spin[1] - sine * s->spin[0], s->spin[2]};
  for (int a = 0; a < 3; a++) {
    Axis axis = axis_mode(a);
    double *z = find_column(s, panel, axis);
    if (!z)
      continue;
    double rate =
        (wanted[a] - momentum_of(s, axis, z, panel->width)) / momentum_of(s, axis, NULL, 0);
    for (ptrdiff_t i = 1; i <= s->layout.rows; i++)
      z[i * panel->width] += rate * axis.scale * pow(s->operators.radial.r[i], 2);
  }
}
