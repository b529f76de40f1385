#include "models/front/flow.h"

#include "models/front/stencil.h"

#include <complex.h>
#include <fftw3.h>
#include <math.h>
#include <stdlib.h>

// A harmonic matters if it has this share of the mean density or of the strongest flux.
static const double SIGNIFICANT = 1e-3;

Flow front_flow(NacreCase *c) {
  Flow flow = {nacre_case_choice(c, "physics.flow"), nacre_case_real(c, "physics.peclet"),
               nacre_case_real(c, "physics.damkohler"), 1, 1};
  if (flow.kind != CELLULAR)
    flow.period = nacre_case_real(c, "physics.wavelength");
  if (flow.kind != FROM_FILE)
    flow.compressibility = nacre_case_real(c, "physics.compressibility");
  if (flow.kind == CELLULAR && nacre_case_choice(c, "physics.dense"))
    flow.compressibility *= -1;
  if (flow.kind == FROM_FILE)
    front_flow_read(&flow, c);
  return flow;
}

void front_flow_clear(Flow *flow) {
  free(flow->density);
  free(flow->stream);
}

bool front_flow_is_parallel(const Flow *flow) {
  return flow->kind == SHEAR && flow->compressibility == 0;
}

static void transform(double complex *data, int64_t rows, int64_t columns, int sign) {
  fftw_plan plan =
      fftw_plan_dft_2d(nacre_int(rows), nacre_int(columns), data, data, sign, FFTW_ESTIMATE);
  fftw_execute(plan);
  fftw_destroy_plan(plan);
}

static double complex *spectrum_of(const Flow *flow, const double *samples) {
  int64_t count = flow->size[0] * flow->size[1];
  double complex *spectrum = nacre_alloc(count, sizeof *spectrum);
  for (int64_t k = 0; k < count; k++)
    spectrum[k] = samples[k] / (double)count;
  transform(spectrum, flow->size[0], flow->size[1], FFTW_FORWARD);
  return spectrum;
}

// An even number of samples shares its highest harmonic between the two signs.
static double complex harmonic(const Flow *flow, const double complex *spectrum, int64_t m,
                               int64_t n) {
  const int64_t *size = flow->size;
  return spectrum[front_wrap(m, size[0]) * size[1] + front_wrap(n, size[1])] /
         ((1 + (2 * llabs(m) == size[0])) * (1 + (2 * llabs(n) == size[1])));
}

void front_flow_harmonics(const Flow *flow, int64_t highest[2]) {
  highest[0] = highest[1] = 1;
  if (flow->kind != FROM_FILE)
    return;
  double complex *density = spectrum_of(flow, flow->density);
  double complex *stream = spectrum_of(flow, flow->stream);
  double strongest = 0;
  for (int pass = 0; pass < 2; pass++)
    for (int64_t m = -flow->size[0] / 2; m <= flow->size[0] / 2; m++)
      for (int64_t n = 0; n <= flow->size[1] / 2; n++) {
        double flux =
            cabs(harmonic(flow, stream, m, n)) * hypot((double)m / flow->period, (double)n);
        strongest = fmax(strongest, flux);
        if (pass && (flux > SIGNIFICANT * strongest ||
                     cabs(harmonic(flow, density, m, n)) > SIGNIFICANT * cabs(density[0]))) {
          highest[0] = nacre_most(highest[0], llabs(m));
          highest[1] = nacre_most(highest[1], n);
        }
      }
  free(density);
  free(stream);
}

// Sums the samples' Fourier series, as far as the grid holds it.
static void resample(const Flow *flow, const double *samples, const Medium *grid, double *values) {
  int64_t rows = grid->rows, columns = grid->columns;
  int64_t most_m = (rows <= flow->size[0] ? rows - 1 : flow->size[0]) / 2;
  int64_t most_n = (columns <= flow->size[1] ? columns - 1 : flow->size[1]) / 2;
  double complex *spectrum = spectrum_of(flow, samples);
  double complex *sum = nacre_alloc(rows * columns, sizeof *sum);
  for (int64_t m = -most_m; m <= most_m; m++)
    for (int64_t n = -most_n; n <= most_n; n++)
      sum[front_wrap(m, rows) * columns + front_wrap(n, columns)] =
          harmonic(flow, spectrum, m, n) *
          cexp(-2 * M_PI * I * ((double)m * flow->origin[0] + (double)n * flow->origin[1]));
  transform(sum, rows, columns, FFTW_BACKWARD);
  for (int64_t k = 0; k < rows * columns; k++)
    values[k] = creal(sum[k]);
  free(spectrum);
  free(sum);
}

static double angle(int64_t index, int64_t points) {
  return 2 * M_PI * (double)(index % points) / (double)points;
}

// |sin 2πx| as far as the grid holds its Fourier series. Plain samples of the kinks would put an
// error of second order into every mean, and so into the speed.
static double *rectified_sine(int64_t points) {
  double *values = nacre_alloc(points, sizeof *values);
  for (int64_t i = 0; i < points; i++) {
    values[i] = 2 / M_PI;
    for (int64_t m = 2; 2 * m < points; m += 2)
      values[i] -= 4 / M_PI * cos(angle(m * i, points)) / (double)(m * m - 1);
  }
  return values;
}

static void sample_formulas(const Flow *flow, Medium *grid, double *stream) {
  bool cellular = flow->kind == CELLULAR;
  grid->constant_density = 1 - cellular * flow->compressibility * 4 / (M_PI * M_PI);
  double *along = rectified_sine(cellular ? grid->rows : 0),
         *across = rectified_sine(cellular ? grid->columns : 0);
  for (int64_t i = 0, k = 0; i < grid->rows; i++) {
    double wave = sin(angle(i, grid->rows));
    for (int64_t j = 0; j < grid->columns; j++, k++) {
      double y = angle(j, grid->columns);
      double pattern = cellular ? along[i] * across[j] : wave;
      grid->density[k] = grid->constant_density + flow->compressibility * pattern;
      stream[k] = (cellular ? wave * sin(y) : -cos(y)) / (2 * M_PI);
    }
  }
  free(along);
  free(across);
}

// The solver's own differences make a flux that conserves mass on the grid, exactly.
static void differentiate(const Medium *grid, const double *stream) {
  int64_t rows = grid->rows, columns = grid->columns;
  for (int64_t i = 0; i < rows; i++)
    for (int d = 1; d <= REACH; d++) {
      const double *row = stream + i * columns, *after = stream + front_wrap(i + d, rows) * columns,
                   *before = stream + front_wrap(i - d, rows) * columns;
      for (int64_t j = 0; j < columns; j++) {
        grid->flux_x[i * columns + j] += FIRST_DERIVATIVE[d] / grid->dy *
                                         (row[(j + d) % columns] - row[front_wrap(j - d, columns)]);
        grid->flux_y[i * columns + j] -= FIRST_DERIVATIVE[d] / grid->dx * (after[j] - before[j]);
      }
    }
}

static double mean(const double *values, int64_t count) {
  double sum = 0;
  for (int64_t k = 0; k < count; k++)
    sum += values[k];
  return sum / (double)count;
}

Medium front_medium(const Flow *flow, int64_t rows, int64_t columns) {
  double dx = flow->period / (double)rows;
  rows = front_flow_is_parallel(flow) ? 1 : rows;
  int64_t count = rows * columns;
  Medium medium = {rows, columns, dx, 1 / (double)columns};
  medium.density = nacre_alloc(count, sizeof(double));
  medium.flux_x = nacre_alloc(count, sizeof(double));
  medium.flux_y = nacre_alloc(count, sizeof(double));
  double *stream = nacre_alloc(count, sizeof *stream);
  if (flow->kind == FROM_FILE) {
    resample(flow, flow->density, &medium, medium.density);
    resample(flow, flow->stream, &medium, stream);
  } else {
    sample_formulas(flow, &medium, stream);
  }
  differentiate(&medium, stream);
  free(stream);
  medium.row_density = nacre_alloc(rows, sizeof(double));
  for (int64_t i = 0; i < rows; i++)
    medium.row_density[i] = mean(medium.density + i * columns, columns);
  medium.mean_density = mean(medium.row_density, rows);
  for (int64_t k = 0; flow->compressibility == 0 && k < count; k++)
    medium.density[k] = medium.row_density[k / columns] = medium.mean_density;
  return medium;
}

void front_medium_clear(Medium *medium) {
  free(medium->density);
  free(medium->flux_x);
  free(medium->flux_y);
  free(medium->row_density);
}
