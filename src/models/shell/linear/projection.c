#include "models/shell/linear/projection.h"

#include "models/shell/linear/dense.h"
#include "models/shell/linear/meridian.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// A source's values around one circle, by longitude.
typedef struct {
  const NacreSource *source;
  int count;
  double (*values)[3];
  double complex *roots; // exp(-iφ)
} Circle;

static Circle circle_create(const NacreSource *source, int count) {
  Circle circle = {source, count, nacre_alloc(count, sizeof *circle.values),
                   nacre_alloc(count, sizeof *circle.roots)};
  for (int k = 0; k < count; k++)
    circle.roots[k] = cexp(-2 * M_PI * I * k / count);
  return circle;
}

static void circle_destroy(Circle *circle) {
  free(circle->values);
  free(circle->roots);
}

static void evaluate(const Circle *circle, double r, double theta) {
  for (int k = 0; k < circle->count; k++)
    circle->source->function(circle->source->data, r, theta, 2 * M_PI * k / circle->count,
                             circle->values[k]);
}

static double complex order_of(const Circle *circle, int component, int m) {
  double complex sum = 0;
  for (int k = 0; k < circle->count; k++)
    sum += circle->values[k][component] * circle->roots[k * m % circle->count];
  return (m ? 2 : 1) * sum / circle->count;
}

// A source of any vector but the velocity is an emf, which acts through its curl.
static bool is_emf(const Field *field) {
  return field->kind == SOLENOIDAL && !field->stepped_as_vorticity;
}

double complex *shell_sample_source(const Physics *physics, const NacreSource *source) {
  const Field *field = &physics->fields[source->field];
  const bool flipped = is_emf(field) != field->opposite_parity;
  double complex(*samples)[2][SAMPLES_OF_ORDER] = nacre_alloc(SAMPLED_ORDERS, sizeof *samples);
  Circle circle = circle_create(source, 2 * SAMPLED_ORDERS);
  for (int point = 0; point < SAMPLES_OF_ORDER / 3; point++)
    for (int south = 0; south <= 1; south++) {
      const double r = physics->radius[INNER] + 3 * (point + 0.5) / SAMPLES_OF_ORDER;
      const double theta = M_PI_2 * fmod((point + 1) * M_SQRT2, 1);
      evaluate(&circle, r, south ? M_PI - theta : theta);
      for (int m = 0; m < SAMPLED_ORDERS; m++)
        for (int c = 0; c < shell_components(field); c++) {
          const double complex value = order_of(&circle, c, m) * (south && c == 1 ? -0.5 : 0.5);
          samples[m][!flipped][3 * point + c] += value;
          samples[m][flipped][3 * point + c] += south ? -value : value;
        }
    }
  circle_destroy(&circle);
  return **samples;
}

// Coefficients at the interior radii, as [degree][part][radius]. A scalar has only the first part.
enum { RADIAL, DIVERGENCE, CURL, PARTS };

static double complex *analyse(const Linear *linear, const Circle *circle, int lmax) {
  const int m = linear->m, count = 2 * (lmax / 2 + 4);
  const ptrdiff_t n = linear->rows, degrees = lmax + 1 - m;
  double complex *parts = nacre_alloc(degrees * PARTS * n, sizeof *parts);
  NACRE_SCOPED NacreRing *rings = shell_meridian(count);
  NACRE_SCOPED double *p = nacre_alloc(2 * degrees + 1, sizeof *p);
  double *by_theta = p + degrees + 1;
  for (const NacreRing *ring = rings; ring < rings + count; ring++) {
    shell_legendre(m, lmax, *ring, p, by_theta);
    const double complex by_phi = -I * (m / (double)ring->sine);
    for (ptrdiff_t i = 0; i < n; i++) {
      const double r = linear->operators->radial.r[i + 1];
      evaluate(circle, r, (double)atan2l(ring->sine, ring->cosine));
      double complex f[3];
      for (int c = 0; c < 3; c++)
        f[c] = ring->weight * (c ? -r : 1) * order_of(circle, c, m);
      const double complex turned[] = {by_phi * f[2], -by_phi * f[1]};
      for (ptrdiff_t k = 0; k < degrees; k++) {
        double complex *at = parts + k * PARTS * n + i;
        at[RADIAL * n] += p[k] * f[0];
        at[DIVERGENCE * n] += by_theta[k] * f[1] + p[k] * turned[0];
        at[CURL * n] += by_theta[k] * f[2] + p[k] * turned[1];
      }
    }
  }
  return parts;
}

static double largest_of(const double complex *numbers, ptrdiff_t count) {
  double largest = 0;
  for (ptrdiff_t k = 0; k < count; k++)
    largest = fmax(largest, fabs(creal(numbers[k])) + fabs(cimag(numbers[k])));
  return largest;
}

// Most sources have only the lowest degrees. Sets *lmax to the last one that was needed.
static double complex *analyse_enough(const Linear *linear, const Circle *circle, int *lmax) {
  enum { TAIL = 4 };
  const ptrdiff_t size = (ptrdiff_t)PARTS * linear->rows;
  for (int degrees = 3 * TAIL;; degrees *= 2) {
    const int last = (int)nacre_least(linear->m + degrees - 1, *lmax);
    double complex *parts = analyse(linear, circle, last);
    if (last == *lmax || largest_of(parts + (degrees - TAIL) * size, TAIL * size) <
                             1e-11 * largest_of(parts, degrees * size)) {
      *lmax = last;
      return parts;
    }
    free(parts);
  }
}

// The curls are those of terms/velocity.c. What is left of a gradient is round-off.
void shell_project_source(const Linear *linear, const NacreSource *source, int highest,
                          double complex weight, double complex *vector) {
  const Field *field = &linear->physics->fields[source->field];
  const ptrdiff_t n = linear->rows;
  int lmax = linear->blocks[linear->count - 1].l;
  Circle circle = circle_create(source, 2 * highest + 2);
  NACRE_SCOPED double complex *parts = analyse_enough(linear, &circle, &lmax);
  circle_destroy(&circle);
  const double negligible = 1e-10 * largest_of(parts, (lmax + 1 - linear->m) * n * PARTS);
  for (int k = 0; k < linear->count && linear->blocks[k].l <= lmax; k++) {
    const Block block = linear->blocks[k];
    const Variable *variable = &linear->physics->variables[block.variable];
    if (block.boundary || variable->field != source->field)
      continue;
    const double L = block.l * (block.l + 1.0);
    const bool curl = field->kind == SOLENOIDAL && (variable->part == TOROIDAL) != is_emf(field);
    double complex *own = parts + (block.l - linear->m) * n * PARTS;
    if (field->kind == SOLENOIDAL && !curl)
      shell_add_product(nacre_matrix_inner_columns(linear->open_derivative), 1 / L,
                        own + DIVERGENCE * n, own + RADIAL * n);
    own += (curl ? CURL : RADIAL) * n;
    for (ptrdiff_t i = 0, count = largest_of(own, n) > negligible ? n : 0; i < count; i++)
      vector[linear->start[k] + i] += weight / linear->unit[k] / (curl ? L : 1) * own[i];
  }
}
