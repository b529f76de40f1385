#include "models/shell/linear/mode_file.h"

#include "sphere/harmonics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  NacreRadial radial;
  int count; // Of colatitudes, from north to south.
  NacreRing *circles;
  double *theta, *legendre; // The latter is [colatitude][l - m], to degree lmax + 1.
} Plane;

static Plane plane_create(const Physics *physics, Sector sector) {
  const int half = (3 * sector.lmax + 4) / 4;
  Plane plane = {nacre_radial_create(sector.nr, physics->radius[INNER], physics->radius[OUTER]),
                 2 * half};
  NacreRing *rings = nacre_rings_create(half);
  plane.circles = nacre_alloc(plane.count, sizeof *plane.circles);
  plane.theta = nacre_alloc(plane.count, sizeof *plane.theta);
  for (int j = 0; j < plane.count; j++) {
    plane.circles[j] = rings[j < half ? half - 1 - j : j - half];
    plane.circles[j].cosine *= j < half ? 1 : -1;
    plane.theta[j] = (double)atan2l(plane.circles[j].sine, plane.circles[j].cosine);
  }
  plane.legendre = nacre_alloc((size_t)plane.count * (sector.lmax + 2 - sector.m), sizeof(double));
  nacre_harmonic_table(sector.m, sector.lmax + 1, plane.count, plane.circles, plane.legendre);
  free(rings);
  return plane;
}

static void plane_destroy(Plane *plane) {
  nacre_radial_destroy(&plane->radial);
  free(plane->circles);
  free(plane->theta);
  free(plane->legendre);
}

// Adds one degree at one colatitude of a field to its components, as [component][r][colatitude].
static void add_degree(const Plane *plane, const Mode *mode, const Field *field, int l, int j,
                       double complex *components) {
  const ptrdiff_t m = mode->sector.m, size = (ptrdiff_t)plane->radial.nr * plane->count;
  const double *p = plane->legendre + j * (mode->sector.lmax + 2 - m) + (l - m);
  const double sine = (double)plane->circles[j].sine;
  const double by_theta = (l * nacre_harmonic_coupling(l + 1, (int)m) * p[1] -
                           (l > m ? (l + 1) * nacre_harmonic_coupling(l, (int)m) * p[-1] : 0)) /
                          sine;
  const double complex by_phi = I * (double)m * *p / sine;
  const double complex *value = shell_mode_profile(mode, field->variable, 0, l);
  const double complex *derivative = shell_mode_profile(mode, field->variable, 1, l);
  for (ptrdiff_t i = 0; i < plane->radial.nr; i++) {
    const double r = plane->radial.r[i];
    double complex *at = components + i * plane->count + j;
    at[0] += (field->kind == SCALAR ? 1 : l * (l + 1.0) / (r * r)) * *p * value[i];
    if (field->kind == SCALAR)
      continue;
    const double complex toroidal = shell_mode_profile(mode, field->variable + TOROIDAL, 0, l)[i];
    at[size] += (by_theta * derivative[i] + by_phi * toroidal) / r;
    at[2 * size] += (by_phi * derivative[i] - by_theta * toroidal) / r;
  }
}

static void write_field(NacreFile *file, const Plane *plane, const Field *field, NacreAxis axis,
                        const Mode *modes) {
  const int nr = plane->radial.nr;
  const size_t size = (size_t)nr * plane->count;
  double complex *components = nacre_alloc(3 * size, sizeof *components);
  for (int k = 0; k < axis.size; k++) {
    memset(components, 0, 3 * size * sizeof *components);
    for (int j = 0; modes && j < plane->count; j++)
      for (int l = modes[k].sector.m; l <= modes[k].sector.lmax; l++)
        add_degree(plane, &modes[k], field, l, j, components);
    for (int c = 0; c < shell_components(field); c++) {
      NacreArray array = {field->components[c].name,
                          field->components[c].long_name,
                          field->units,
                          4,
                          {axis,
                           {"r", nr, plane->radial.r, "radius", "D"},
                           {"theta", plane->count, plane->theta, "colatitude", "rad"},
                           {"part", 2, NULL, "real and imaginary part", "1"}},
                          modes != NULL,
                          &(NacreBox){{k}, {1, nr, plane->count, 2}}};
      nacre_file_write(file, &array, (double *)(components + c * size));
    }
  }
  free(components);
}

void shell_write_modes(NacreRun *run, const Physics *physics, Sector sector, int count,
                       const Mode *modes) {
  static const char *const names[][3] = {
      {"growth_rate", "growth rate of the amplitude", "nu/D^2"},
      {"angular_frequency", "angular frequency, positive when prograde", "nu/D^2"},
      {"symmetric", "whether u_r is the same in both hemispheres", "1"}};
  const NacreAxis axis = {"mode", count, NULL, "mode, from the fastest growing", "1"};
  NacreFile *file = nacre_run_create_file(run, "modes.h5");
  nacre_file_set_number(file, "m", sector.m);
  double *column = nacre_alloc(count, sizeof *column);
  for (size_t n = 0; n < NACRE_COUNT(names); n++) {
    for (int k = 0; modes && k < count; k++)
      column[k] = (double[]){creal(modes[k].value),
                             shell_angular_frequency(physics, sector.m, modes[k].value),
                             modes[k].sector.symmetric}[n];
    nacre_file_write_whole(file, &(NacreArray){names[n][0], names[n][1], names[n][2], 1, {axis}},
                           column);
  }
  free(column);
  Plane plane = plane_create(physics, sector);
  for (int f = 0; f < physics->field_count; f++)
    if (shell_is_linear_field(&physics->fields[f]))
      write_field(file, &plane, &physics->fields[f], axis, modes);
  plane_destroy(&plane);
  nacre_run_publish_file(run, file);
}
