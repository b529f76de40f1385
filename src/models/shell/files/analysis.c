// Each circle of latitude is Fourier transformed. Each order is then interpolated in latitude onto
// Gauss rings at least as fine as the samples, and projected on the harmonics by quadrature.
#include "models/shell/files/analysis.h"

#include "nacre/text.h"
#include "sphere/harmonics.h"

#include <fftw3.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { STENCIL = 6, MOST_RINGS = 2048 };

// Lagrange interpolation to one colatitude. Beyond a pole, order m takes the sign (-1)^m.
typedef struct {
  int row[STENCIL];
  double weight[2][STENCIL]; // For even and for odd orders.
} Stencil;

struct Analysis {
  int layers, latitudes, sectors, lmax;
  int orders;               // Those that the samples resolve: 0, sectors, 2 sectors, ...
  int resolved;             // The highest degree that is projected.
  double *colatitude;       // Rising.
  double complex *spectrum; // [order][layer][colatitude]
  int ring_count;
  NacreRing *rings;
  Stencil *stencils; // For each ring, north and then south.
};

static const char *check_latitudes(SampleGrid grid) {
  double widest = 0, south = grid.latitude[0], north = grid.latitude[grid.latitudes - 1];
  for (int64_t j = 1; j < grid.latitudes; j++)
    widest = fmax(widest, grid.latitude[j] - grid.latitude[j - 1]);
  if (fmax(north, -south) > 90 + 1e-4)
    return "its latitude must be in degrees between -90 and 90";
  if (90 - fmin(north, -south) > 1.01 * widest)
    return "its latitude must reach to within one spacing of each pole, in degrees";
  return NULL;
}

// The number of distinct longitudes, or 0 if they do not divide the circle evenly.
static int count_longitudes(SampleGrid grid, int *sectors) {
  int count = nacre_int(grid.longitudes);
  double step = (grid.longitude[count - 1] - grid.longitude[0]) / (count - 1);
  for (int k = 0; k < count; k++)
    if (!(fabs(grid.longitude[k] - grid.longitude[0] - k * step) < 1e-3 * step))
      return 0;
  for (int distinct = count; distinct >= count - 1; distinct--) {
    double fits = round(360 / (distinct * step));
    *sectors = (int)fmin(fits, 1e4);
    if (fabs(distinct * step * *sectors - 360) < 1e-2 * step)
      return distinct;
  }
  return 0;
}

static double complex *meridian(const Analysis *a, size_t order, size_t layer) {
  return a->spectrum + (order * a->layers + layer) * a->latitudes;
}

static void transform_circles(Analysis *a, SampleGrid grid, int n, const double *values) {
  a->orders = (n + 1) / 2;
  a->spectrum = nacre_alloc((size_t)a->orders * a->layers * a->latitudes, sizeof *a->spectrum);
  NACRE_SCOPED double *circle = nacre_alloc(n, sizeof *circle);
  NACRE_SCOPED double complex *modes = nacre_alloc(n / 2 + 1, sizeof *modes);
  NACRE_SCOPED double complex *shift = nacre_alloc(a->orders, sizeof *shift);
  for (int k = 0; k < a->orders; k++)
    shift[k] = cexp(-I * ((double)k * a->sectors * grid.longitude[0] * M_PI / 180)) / n;
  fftw_plan plan = fftw_plan_dft_r2c_1d(n, circle, modes, FFTW_ESTIMATE);
  for (int layer = 0; layer < a->layers; layer++)
    for (int j = a->latitudes - 1; j >= 0; j--, values += grid.longitudes) {
      memcpy(circle, values, n * sizeof *circle);
      fftw_execute(plan);
      for (int k = 0; k < a->orders; k++)
        meridian(a, k, layer)[j] = modes[k] * shift[k];
    }
  fftw_destroy_plan(plan);
}

static Stencil stencil_at(const Analysis *a, double colatitude) {
  int above = 0, last = a->latitudes - 1;
  while (above <= last && a->colatitude[above] < colatitude)
    above++;
  Stencil stencil;
  double at[STENCIL];
  for (int k = 0; k < STENCIL; k++) {
    int j = above - STENCIL / 2 + k;
    int row = j < 0      ? -j - (a->colatitude[0] > 1e-6)
              : j > last ? 2 * last - j + (a->colatitude[last] < M_PI - 1e-6)
                         : j;
    at[k] = row == j ? a->colatitude[j] : (j < 0 ? 0 : 2 * M_PI) - a->colatitude[row];
    stencil.row[k] = row;
    stencil.weight[0][k] = 1;
    stencil.weight[1][k] = row == j ? 1 : -1;
  }
  for (int k = 0; k < STENCIL; k++)
    for (int other = 0; other < STENCIL; other++)
      for (int odd = 0; odd < 2 && other != k; odd++)
        stencil.weight[odd][k] *= (colatitude - at[other]) / (at[k] - at[other]);
  return stencil;
}

static double colatitude_of(const NacreRing *ring) {
  return (double)atan2l(ring->sine, ring->cosine);
}

// The samples' own rings if they lie on a Gauss grid, even one stored as floats, or else NULL.
static NacreRing *own_rings(const Analysis *a) {
  int count = a->latitudes / 2;
  if (a->latitudes % 2 || count > MOST_RINGS)
    return NULL;
  NacreRing *rings = nacre_rings_create(count);
  for (int j = 0; j < count; j++)
    if (fabs(a->colatitude[count - 1 - j] - colatitude_of(&rings[j])) > 1e-6 ||
        fabs(M_PI - a->colatitude[count + j] - colatitude_of(&rings[j])) > 1e-6) {
      free(rings);
      return NULL;
    }
  return rings;
}

int shell_analysis_degree(const Analysis *a) {
  return 2 * a->ring_count - 1;
}

static void choose_rings(Analysis *a) {
  a->rings = own_rings(a);
  a->ring_count = a->rings ? a->latitudes / 2
                           : (int)nacre_most(a->lmax + 1, nacre_least(a->latitudes, MOST_RINGS));
  a->resolved = (int)nacre_least(a->lmax, shell_analysis_degree(a));
  if (!a->rings)
    a->rings = nacre_rings_create(a->ring_count);
  a->stencils = nacre_alloc(2 * (size_t)a->ring_count, sizeof *a->stencils);
  for (size_t j = 0; j < (size_t)a->ring_count; j++) {
    a->stencils[2 * j] = stencil_at(a, colatitude_of(&a->rings[j]));
    a->stencils[2 * j + 1] = stencil_at(a, M_PI - colatitude_of(&a->rings[j]));
  }
}

Analysis *shell_analysis_create(SampleGrid grid, int layers, const double *values, int lmax,
                                char **error) {
  int sectors = 1, longitudes = grid.longitudes < 2 ? 1 : count_longitudes(grid, &sectors);
  const char *fault = !longitudes
                          ? "its longitude must go evenly round the whole circle, in degrees"
                      : grid.latitudes < STENCIL || grid.longitudes * sectors < 4
                          ? "it needs at least 6 latitudes and 4 longitudes"
                          : check_latitudes(grid);
  if (fault) {
    nacre_set_error(error, "%s", fault);
    return NULL;
  }
  Analysis *a = nacre_alloc(1, sizeof *a);
  *a = (Analysis){layers, nacre_int(grid.latitudes), sectors, lmax};
  a->colatitude = nacre_alloc(a->latitudes, sizeof *a->colatitude);
  for (int j = 0; j < a->latitudes; j++)
    a->colatitude[j] = fmin(fmax(90 - grid.latitude[a->latitudes - 1 - j], 0), 180) * M_PI / 180;
  transform_circles(a, grid, longitudes, values);
  choose_rings(a);
  return a;
}

void shell_analysis_destroy(Analysis *a) {
  if (!a)
    return;
  free(a->colatitude);
  free(a->spectrum);
  free(a->rings);
  free(a->stencils);
  free(a);
}

// To 1e-5 of the largest.
static bool has_symmetry(const Analysis *a, int symmetry) {
  double all = 0, foreign = 0;
  for (int k = 0; k < a->orders; k++)
    for (size_t j = 0; j < (size_t)a->layers * a->latitudes; j++) {
      double size = cabs(meridian(a, k, 0)[j]);
      all = fmax(all, size);
      foreign = fmax(foreign, (int64_t)k * a->sectors % symmetry ? size : 0);
    }
  return foreign <= 1e-5 * all;
}

const char *shell_analysis_misfit(const Analysis *a, int symmetry, bool any_sector) {
  if (symmetry % a->sectors && !any_sector)
    return "its longitude must go round the whole circle, or round the sector that grid.symmetry "
           "repeats";
  return has_symmetry(a, symmetry)
             ? NULL
             : "it does not repeat in longitude as grid.symmetry requires: lower the symmetry";
}

void shell_analysis_divide(Analysis *a) {
  a->resolved = (int)nacre_least(a->lmax, shell_analysis_degree(a) + 1);
  for (int j = 0; j < a->ring_count; j++)
    a->rings[j].weight /= (double)(a->rings[j].sine * a->rings[j].sine);
}

static double complex interpolate(const Stencil *stencil, int m, const double complex *values) {
  double complex sum = 0;
  for (int k = 0; k < STENCIL; k++)
    sum += stencil->weight[m % 2][k] * values[stencil->row[k]];
  return m ? sum : creal(sum);
}

void shell_analysis_project(const Analysis *a, int m, double complex *coefficients) {
  size_t stride = a->lmax - m + 1, degrees = a->resolved - m + 1;
  memset(coefficients, 0, a->layers * stride * sizeof *coefficients);
  if (m % a->sectors || m / a->sectors >= a->orders || m > a->resolved)
    return;
  NACRE_SCOPED double *table = nacre_alloc(a->ring_count * degrees, sizeof *table);
  nacre_harmonic_table(m, a->resolved, a->ring_count, a->rings, table);
  for (int layer = 0; layer < a->layers; layer++, coefficients += stride)
    for (size_t j = 0; j < (size_t)a->ring_count; j++) {
      const double complex *values = meridian(a, m / a->sectors, layer);
      double complex north = interpolate(&a->stencils[2 * j], m, values);
      double complex south = interpolate(&a->stencils[2 * j + 1], m, values);
      double complex parts[2] = {a->rings[j].weight * (north + south),
                                 a->rings[j].weight * (north - south)};
      for (size_t n = 0; n < degrees; n++)
        coefficients[n] += table[j * degrees + n] * parts[n % 2];
    }
}
