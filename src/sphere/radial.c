#include "sphere/radial.h"

#include "nacre/base.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const NacreWalls nacre_walls_value = {1, {{{1}}, {{1}}}};

static long double stretched(NacreGathering gathering, double r) {
  return asinhl(((long double)r - gathering.radius) / gathering.width);
}

NacreRadial nacre_radial_create(int nr, double inner, double outer) {
  NacreRadial radial = {nr, nacre_alloc(nr, sizeof(double)), nacre_alloc(nr, sizeof(double)),
                        nacre_alloc(nr, sizeof(double))};
  int n = nr - 1;
  for (int i = 0; i <= n; i++) {
    double angle = M_PI * i / n, sum = 1;
    radial.r[i] = inner + (outer - inner) * (1 + sin(M_PI * (2 * i - n) / (2 * n))) / 2;
    for (int k = 2; k <= n; k += 2)
      sum -= (k == n ? 1 : 2) * cos(k * angle) / ((double)k * k - 1);
    radial.weight[i] = (outer - inner) * sum / (i == 0 || i == n ? 2 * n : n);
    for (int k = 1; k < n && i % n; k += 2)
      radial.interior_weight[i] += (outer - inner) * 2 * sin(angle) * sin(k * angle) / (k * n);
  }
  radial.r[n] = outer;
  return radial;
}

NacreRadial nacre_radial_create_gathered(int nr, double inner, double outer,
                                         NacreGathering gathering) {
  if (gathering.width == 0)
    return nacre_radial_create(nr, inner, outer);
  NacreRadial radial = nacre_radial_create(nr, (double)stretched(gathering, inner),
                                           (double)stretched(gathering, outer));
  for (int i = 0; i < nr; i++) {
    const double jacobian = gathering.width * cosh(radial.r[i]);
    radial.weight[i] *= jacobian;
    radial.interior_weight[i] *= jacobian;
    radial.r[i] = gathering.radius + gathering.width * sinh(radial.r[i]);
  }
  radial.r[0] = inner;
  radial.r[nr - 1] = outer;
  radial.gathering = gathering;
  return radial;
}

void nacre_radial_destroy(NacreRadial *radial) {
  free(radial->r);
  free(radial->weight);
  free(radial->interior_weight);
}

// The polynomials' argument, which runs from -1 to 1, and its first four derivatives in r.
static void find_argument(const NacreRadial *radial, double r, long double x[5]) {
  const NacreGathering g = radial->gathering;
  const double inner = radial->r[0], outer = radial->r[radial->nr - 1];
  if (g.width == 0) {
    const long double gap = outer - inner;
    x[0] = 2 * (r - inner) / gap - 1;
    x[1] = 2 / gap;
    return;
  }
  const long double span = stretched(g, outer) - stretched(g, inner);
  const long double d = (long double)r - g.radius, w2 = g.width * g.width, q = w2 + d * d;
  x[0] = 2 * (stretched(g, r) - stretched(g, inner)) / span - 1;
  x[1] = 2 / (span * sqrtl(q));
  x[2] = x[1] * -d / q;
  x[3] = x[1] * (2 * d * d - w2) / (q * q);
  x[4] = x[1] * d * (9 * w2 - 6 * d * d) / (q * q * q);
}

// Adds weight × the derivative of `order` of `terms` Chebyshev polynomials, from degree `first` on.
static void add_chebyshev(const NacreRadial *radial, double r, int order, double weight, int first,
                          int terms, double *row) {
  long double argument[5] = {0};
  find_argument(radial, r, argument);
  const long double x = argument[0], x1 = argument[1], x2 = argument[2], x3 = argument[3];
  // The chain rule: what each derivative in x, but for the highest, gives to each in r.
  const long double chain[5][4] = {
      [2] = {0, x2},
      [3] = {0, x3, 3 * x1 * x2},
      [4] = {0, argument[4], 3 * x2 * x2 + 4 * x1 * x3, 6 * x1 * x1 * x2}};
  long double below[5] = {x, 1}, now[5] = {1}; // T_-1 = T_1 starts the recurrence.
  const long double scale = weight * powl(x1, order);
  for (int j = 0; j < first + terms; j++) {
    long double sum = scale * now[order];
    for (int k = 1; k < order; k++)
      sum += weight * chain[order][k] * now[k];
    if (j >= first)
      row[j - first] += (double)sum;
    for (int k = order; k >= 0; k--) {
      long double next = 2 * x * now[k] + (k ? 2 * k * now[k - 1] : 0) - below[k];
      below[k] = now[k];
      now[k] = next;
    }
  }
}

NacreMatrix nacre_radial_derivative(const NacreRadial *radial, const NacreWalls *walls, int order,
                                    int count, const double *at) {
  int nr = radial->nr, interior = nr - 2, terms = interior + 2 * walls->per_wall, row = 0;
  // A function without conditions is in practice another's derivative. On gathered radii it must be
  // expanded in the polynomials' derivatives, or an explicit drag would have false, fast rates.
  const int raised = !walls->per_wall && radial->gathering.width > 0;
  // `known` maps Chebyshev coefficients to what fixes them: interior values, then conditions.
  NacreMatrix known = nacre_matrix_create(terms, terms), wanted = nacre_matrix_create(count, terms);
  for (int i = 1; i <= interior; i++)
    add_chebyshev(radial, radial->r[i], raised, 1, raised, terms, nacre_matrix_row(known, row++));
  for (int k = 0; k < walls->per_wall; k++)
    for (int wall = 0; wall < 2; wall++, row++)
      for (int d = 0; d < 3; d++)
        add_chebyshev(radial, radial->r[wall ? nr - 1 : 0], d, walls->condition[wall][k][d], 0,
                      terms, nacre_matrix_row(known, row));
  for (int i = 0; i < count; i++)
    add_chebyshev(radial, at[i], order + raised, 1, raised, terms, nacre_matrix_row(wanted, i));
  nacre_matrix_divide(wanted, known);

  NacreMatrix matrix = nacre_matrix_create(count, nr);
  for (int i = 0; i < count; i++) {
    double *to = nacre_matrix_row(matrix, i), *from = nacre_matrix_row(wanted, i);
    memcpy(to + 1, from, interior * sizeof *to);
    if (walls->per_wall) {
      to[0] = from[interior];
      to[nr - 1] = from[interior + 1];
    }
  }
  free(known.entry);
  free(wanted.entry);
  return matrix;
}

NacreMatrix nacre_radial_coefficients(int nr) {
  NacreMatrix matrix = nacre_matrix_create(nr, nr);
  int n = nr - 1;
  for (int k = 0; k <= n; k++)
    for (int i = 0; i <= n; i++)
      nacre_matrix_row(matrix, k)[i] =
          cos(M_PI * k * (n - i) / n) * (k % n ? 2 : 1) * (i % n ? 1 : 0.5) / n;
  return matrix;
}
