#include "models/shell/files/view.h"

#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { R, THETA, PHI };
enum { PLANE = 1 << R | 1 << THETA, MAP = 1 << THETA | 1 << PHI, VOLUME = PLANE | MAP };

// One axis of the closed grid: its coordinates, and which stored point each shows.
typedef struct {
  int64_t size, *picks;
  double *values;
} Axis;

// Radii run inwards, which makes the cells right-handed. Each pole shows the ring next to it.
// Longitudes repeat the stored sector all the way round, and end where they began.
static Axis close_axis(int d, int64_t count, const double *stored, int64_t symmetry) {
  Axis axis = {d == R ? count : d == THETA ? count + 2 : count * symmetry + 1};
  axis.picks = nacre_alloc(axis.size, sizeof *axis.picks);
  axis.values = nacre_alloc(axis.size, sizeof *axis.values);
  for (int64_t i = 0; i < axis.size; i++)
    if (d == R) {
      axis.picks[i] = count - 1 - i;
      axis.values[i] = stored[axis.picks[i]];
    } else if (d == THETA) {
      axis.picks[i] = i == 0 ? 0 : i > count ? count - 1 : i - 1;
      axis.values[i] = i == 0 ? 0 : i > count ? M_PI : stored[i - 1];
    } else {
      axis.picks[i] = i % count;
      axis.values[i] = 2 * M_PI * (double)(i % (axis.size - 1)) / (double)(axis.size - 1);
    }
  return axis;
}

// Exactly 0 at the south pole, so that the points there coincide.
static double sine(double angle) {
  return angle == M_PI ? 0 : sin(angle);
}

static void store_angle(NacreView *view, const char *name, double (*function)(double),
                        const Axis *axes, int d) {
  double *values = nacre_alloc(axes[d].size, sizeof *values);
  for (int64_t i = 0; i < axes[d].size; i++)
    values[i] = function(axes[d].values[i]);
  nacre_view_store(view, name, 1 << d, values);
  free(values);
}

// Distance from the axis or from the equator's plane.
static void store_distance(NacreView *view, const char *name, double (*function)(double),
                           const Axis *axes) {
  const int64_t width = axes[THETA].size;
  double *values = nacre_alloc(axes[R].size * width, sizeof *values);
  for (int64_t k = 0; k < axes[R].size * width; k++)
    values[k] = axes[R].values[k / width] * function(axes[THETA].values[k % width]);
  nacre_view_store(view, name, PLANE, values);
  free(values);
}

static void set_grid(NacreFile *file, NacreView *view) {
  const char *names[] = {"r", "theta", "phi"};
  Axis axes[3] = {0};
  for (int d = 0; d < 3; d++) {
    int64_t shape[NACRE_MAX_DIMENSIONS];
    double *stored = nacre_file_read_whole(file, names[d]);
    if (!stored)
      nacre_abort("%s", nacre_file_error(file));
    nacre_file_shape(file, names[d], shape);
    axes[d] = close_axis(d, shape[0], stored, (int64_t)nacre_file_number(file, "symmetry"));
    nacre_view_set_axis(view, d, axes[d].size, axes[d].picks);
    free(stored);
  }
  store_distance(view, "s", sine, axes);
  store_distance(view, "z", cos, axes);
  store_angle(view, "sin_theta", sine, axes, THETA);
  store_angle(view, "cos_theta", cos, axes, THETA);
  store_angle(view, "sin_phi", sine, axes, PHI);
  store_angle(view, "cos_phi", cos, axes, PHI);
  nacre_view_set_points(view, (const char *[]){"(s*cos_phi)", "(s*sin_phi)", "(z)"});
  for (int d = 0; d < 3; d++) {
    free(axes[d].picks);
    free(axes[d].values);
  }
}

// Shows every array that has these axes, and returns their names.
static char *show_all(NacreFile *file, NacreView *view, const char *axis_names, int axes) {
  char *names = nacre_file_arrays(file, axis_names), *rest;
  NACRE_SCOPED char *copy = nacre_copy(names);
  for (char *name = strtok_r(copy, " ", &rest); name; name = strtok_r(NULL, " ", &rest)) {
    nacre_view_borrow(view, name, axes);
    nacre_view_show(view, name);
  }
  return names;
}

// `v` names the components along r, θ and φ.
static void show_vector(NacreView *view, const char *name, const char *const v[3]) {
  char *outward = nacre_format("((%s*sin_theta)+(%s*cos_theta))", v[R], v[THETA]);
  char *formulas[] = {nacre_format("((%s*cos_phi)-(%s*sin_phi))", outward, v[PHI]),
                      nacre_format("((%s*sin_phi)+(%s*cos_phi))", outward, v[PHI]),
                      nacre_format("((%s*cos_theta)-(%s*sin_theta))", v[R], v[THETA])};
  nacre_view_show_vector(view, name, (const char *const *)formulas);
  for (int d = 0; d < 3; d++)
    free(formulas[d]);
  free(outward);
}

void shell_view(NacreFile *file, NacreView *view) {
  static const struct {
    const char *name, *components[3];
  } vectors[] = {{"velocity", {"u_r", "u_theta", "u_phi"}},
                 {"vorticity", {"vorticity_r", "vorticity_theta", "vorticity_phi"}},
                 {"current", {"current_r", "current_theta", "current_phi"}},
                 {"magnetic_field", {"B_r", "B_theta", "B_phi"}},
                 {"induced_field", {"b_r", "b_theta", "b_phi"}},
                 {"velocity", {"radial_flow", "meridional_flow", "zonal_flow"}}};
  set_grid(file, view);
  NACRE_SCOPED char *volumes = show_all(file, view, "r theta phi", VOLUME);
  NACRE_SCOPED char *planes = show_all(file, view, "r theta", PLANE);
  free(show_all(file, view, "theta phi", MAP));
  NACRE_SCOPED char *shown = nacre_format("%s %s", volumes, planes);
  for (size_t k = 0; k < NACRE_COUNT(vectors); k++) {
    bool whole = true;
    for (int d = 0; d < 3; d++)
      whole &= nacre_word_position(shown, vectors[k].components[d]) >= 0;
    if (whole)
      show_vector(view, vectors[k].name, vectors[k].components);
  }
}
