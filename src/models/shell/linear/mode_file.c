#include "models/shell/linear/mode_file.h"

#include "models/shell/linear/dense.h"
#include "models/shell/linear/meridian.h"
#include "models/shell/output/mesh.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CIRCLES_AT_A_TIME = 64 };

typedef struct {
  int nr, count; // The latter of colatitudes, from north to south.
  NacreRing *circles;
  Mesh mesh;
} Plane;

static Plane plane_create(const Physics *physics, Sector sector) {
  const int count = 2 * ((3 * sector.lmax + 4) / 4);
  return (Plane){sector.nr, count, shell_meridian(count),
                 shell_mesh_create(physics, 1, (int[]){sector.nr, count, 1})};
}

static void plane_destroy(Plane *plane) {
  free(plane->circles);
  shell_mesh_destroy(&plane->mesh);
}

// A field's profiles, as [degree][which][r]: a scalar's own, or L P, ∂P/∂r and T of a vector.
enum { RADIAL, DERIVATIVE, TOROIDAL_PART };

static double complex *list_profiles(const Mode *mode, const Field *field) {
  const ptrdiff_t nr = mode->sector.nr, count = shell_components(field), m = mode->sector.m;
  double complex *profiles =
      nacre_alloc((mode->sector.lmax + 1 - m) * count * nr, sizeof *profiles);
  for (int l = (int)m; l <= mode->sector.lmax; l++)
    for (int k = 0; k < count; k++) {
      const double complex *from =
          shell_mode_profile(mode, field->variable + (k == TOROIDAL_PART), k == DERIVATIVE, l);
      const double factor = field->kind == SOLENOIDAL && k == RADIAL ? l * (l + 1.0) : 1;
      for (ptrdiff_t i = 0; i < nr; i++)
        profiles[((l - m) * count + k) * nr + i] = factor * from[i];
    }
  return profiles;
}

// From the profiles' sums with P_lm and with its derivative, to one colatitude of the components.
static void set_circle(const Plane *plane, const Field *field, int m, int j,
                       const double complex *sum, const double complex *by_theta,
                       double complex *components) {
  const ptrdiff_t nr = plane->nr, size = nr * plane->count;
  const double complex by_phi = I * (m / (double)plane->circles[j].sine);
  for (ptrdiff_t i = 0; i < nr; i++) {
    const double r = plane->mesh.at[MESH_R][i];
    double complex *at = components + i * plane->count + j;
    at[0] = field->kind == SCALAR ? sum[i] : sum[i] / (r * r);
    if (field->kind == SCALAR)
      continue;
    at[size] = (by_theta[DERIVATIVE * nr + i] + by_phi * sum[TOROIDAL_PART * nr + i]) / r;
    at[2 * size] = (by_phi * sum[DERIVATIVE * nr + i] - by_theta[TOROIDAL_PART * nr + i]) / r;
  }
}

// Sets the components, as [component][r][colatitude].
static void synthesise(const Plane *plane, const Mode *mode, const Field *field,
                       double complex *components) {
  const int m = mode->sector.m, lmax = mode->sector.lmax;
  const ptrdiff_t degrees = lmax + 1 - m,
                  width = (ptrdiff_t)shell_components(field) * mode->sector.nr;
  NACRE_SCOPED double complex *profiles = list_profiles(mode, field);
  NACRE_SCOPED double complex *sums = nacre_alloc(2 * width * CIRCLES_AT_A_TIME, sizeof *sums);
  NACRE_SCOPED double *table = nacre_alloc(2 * degrees * CIRCLES_AT_A_TIME, sizeof *table);
  NACRE_SCOPED double *value = nacre_alloc(degrees + 1, sizeof *value);
  for (int first = 0; first < plane->count; first += CIRCLES_AT_A_TIME) {
    const int count = (int)nacre_least(CIRCLES_AT_A_TIME, plane->count - first);
    for (ptrdiff_t j = 0; j < count; j++) {
      shell_legendre(m, lmax, plane->circles[first + j], value, table + (2 * j + 1) * degrees);
      memcpy(table + 2 * j * degrees, value, degrees * sizeof *value);
    }
    shell_multiply(2 * count, (int)degrees, 2 * (int)width, table, (double *)profiles,
                   (double *)sums);
    for (ptrdiff_t j = 0; j < count; j++)
      set_circle(plane, field, m, first + (int)j, sums + 2 * j * width, sums + (2 * j + 1) * width,
                 components);
  }
}

static void write_field(NacreFile *file, const Plane *plane, const Field *field, NacreAxis axis,
                        const Mode *modes) {
  const int nr = plane->nr;
  const size_t size = (size_t)nr * plane->count;
  NACRE_SCOPED double complex *components = nacre_alloc(3 * size, sizeof *components);
  for (int k = 0; k < axis.size; k++) {
    if (modes)
      synthesise(plane, &modes[k], field, components);
    for (int c = 0; c < shell_components(field); c++) {
      NacreArray array = {field->components[c].name,
                          field->components[c].long_name,
                          field->units,
                          4,
                          {axis,
                           shell_mesh_axis(&plane->mesh, MESH_R),
                           shell_mesh_axis(&plane->mesh, MESH_THETA),
                           {"part", 2, NULL, "real and imaginary part", "1"}},
                          modes != NULL,
                          &(NacreBox){{k}, {1, nr, plane->count, 2}}};
      nacre_file_write(file, &array, (double *)(components + c * size));
    }
  }
}

void shell_write_list(NacreFile *file, NacreAxis axis, const char *name, const char *long_name,
                      const char *units, const double *values) {
  nacre_file_write_whole(file, &(NacreArray){name, long_name, units, 1, {axis}}, values);
}

void shell_write_fields(NacreFile *file, const Physics *physics, Sector sector, NacreAxis axis,
                        const Mode *modes) {
  NACRE_SCOPED double *symmetric = nacre_alloc(axis.size, sizeof *symmetric);
  for (int k = 0; modes && k < axis.size; k++)
    symmetric[k] = modes[k].sector.symmetric;
  shell_write_list(file, axis, "symmetric", "whether u_r is the same in both hemispheres", "1",
                   symmetric);
  Plane plane = plane_create(physics, sector);
  for (int f = 0; f < physics->field_count; f++)
    if (shell_is_linear_field(&physics->fields[f]))
      write_field(file, &plane, &physics->fields[f], axis, modes);
  shell_write_mesh_weights(&plane.mesh, 2, file);
  plane_destroy(&plane);
}

void shell_write_modes(NacreRun *run, const Physics *physics, Sector sector, int count,
                       const Mode *modes) {
  const NacreAxis axis = {"mode", count, NULL, "mode, in the order of the results", "1"};
  NACRE_SCOPED double *rates = nacre_alloc(2 * (size_t)count, sizeof *rates);
  for (int k = 0; modes && k < count; k++) {
    rates[k] = creal(modes[k].value);
    rates[count + k] = shell_angular_frequency(physics, sector.m, modes[k].value);
  }
  NacreFile *file = nacre_run_create_file(run, "modes.h5");
  nacre_file_set_number(file, "m", sector.m);
  shell_write_list(file, axis, "growth_rate", "growth rate of the amplitude", "nu/D^2", rates);
  shell_write_list(file, axis, "angular_frequency", "angular frequency, positive when prograde",
                   "nu/D^2", rates + count);
  shell_write_fields(file, physics, sector, axis, modes);
  nacre_run_publish_file(run, file);
}
