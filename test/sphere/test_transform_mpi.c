// Each test runs on every rank grid that the ranks can form.
#include "check.h"
#include "sphere/transform.h"

#include <complex.h>

enum { Q, S, T, FIELDS };

typedef struct {
  NacreLayout layout;
  NacreTransform *transform;
  double *panels[FIELDS], tolerance;
} Fixture;

static double complex coefficient(int field, int row, int l, int m) {
  size_t site = nacre_mode_index(1, l, m);
  double scale = field == Q ? 1 : l ? 1.0 / l : 0; // Components are then of order 1.
  return scale * (nacre_random_uniform(row, field, site, 0) - 0.5 +
                  (m ? I * (nacre_random_uniform(row, field, site, 1) - 0.5) : 0));
}

static double complex *entry(const Fixture *x, const NacrePanel *p, int field, int row, int k) {
  return (double complex *)(x->panels[field] + (ptrdiff_t)row * p->width) + k;
}

static void fill(Fixture *x) {
  for (const NacrePanel *p = x->layout.panels; p < x->layout.panels + x->layout.panel_count; p++) {
    for (int f = 0; f < FIELDS; f++)
      for (int row = 0; row < x->layout.rows; row++)
        for (int k = 0; k < p->modes; k++)
          *entry(x, p, f, row, k) = coefficient(f, row, p->l, p->m[k]);
    nacre_transform_put(x->transform, p, x->layout.rows, FIELDS, (const double *const *)x->panels);
  }
}

static void on_every_grid(int nr, int lmax, int symmetry, void (*test)(Fixture *)) {
  enum { TWO_TABLES, SHARED_TABLE, SINGLE, KINDS };
  int ranks, rank;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int radial = 1; radial <= ranks; radial++)
    for (int kind = 0; kind < KINDS && ranks % radial == 0 && radial <= nr - 2; kind++) {
      const bool single = kind == SINGLE;
      Fixture x = {nacre_layout_create((NacreSphere){nr, lmax, symmetry, single, FIELDS, 4}),
                   .tolerance = single ? 3e-5 : 1e-12};
      x.layout.shares_table = kind == SHARED_TABLE;
      x.layout.radial_ranks = radial;
      x.layout.order_ranks = ranks / radial;
      nacre_layout_place(&x.layout, rank);
      x.transform = nacre_transform_create(MPI_COMM_WORLD, &x.layout, NULL);
      for (int f = 0; f < FIELDS; f++)
        x.panels[f] = nacre_alloc((size_t)nr * NACRE_PANEL_WIDTH, sizeof(double));
      fill(&x);
      test(&x);
      for (int f = 0; f < FIELDS; f++)
        free(x.panels[f]);
      nacre_transform_destroy(x.transform);
      nacre_layout_destroy(&x.layout);
    }
}

// Value k of a row is at point k / 2, in the north if k is even.
static double get_point(const NacreCircle *circle, int field, int row, int k) {
  return nacre_circle_number(circle, nacre_circle_index(circle, field, row, k / 2) + k % 2);
}

static void set_point(const NacreCircle *circle, int field, int row, int k, double value) {
  nacre_circle_set(circle, nacre_circle_index(circle, field, row, k / 2) + k % 2, value);
}

static NacrePass there_and_back(Fixture *x, void (*kernel)(void *, const NacreCircle *)) {
  static const NacreRecipe to_grid[] = {
      {RECIPE_VALUE, Q}, {RECIPE_THETA, S, T}, {RECIPE_PHI, S, T}, {RECIPE_MINUS_LAPLACIAN, S}};
  static const NacreRecipe from_grid[] = {
      {RECIPE_VALUE, 0}, {RECIPE_DIVERGENCE, 1, 2}, {RECIPE_CURL, 1, 2}};
  return (NacrePass){x->layout.rows, 4, to_grid, kernel, x, 3, 3, from_grid};
}

static void divide_by_sine(void *x, const NacreCircle *circle) {
  (void)x;
  for (int f = 1; f <= 2; f++)
    for (int row = 0; row < circle->rows; row++)
      for (int k = 0; k < 2 * circle->points; k++)
        set_point(circle, f, row, k, get_point(circle, f, row, k) / pow(circle->sine, 2));
}

static void round_trip(Fixture *x) {
  NacrePass pass = there_and_back(x, divide_by_sine);
  nacre_transform_run(x->transform, &pass);
  for (const NacrePanel *p = x->layout.panels; p < x->layout.panels + x->layout.panel_count; p++) {
    nacre_transform_get(x->transform, p, FIELDS, x->panels);
    double L = p->l * (p->l + 1.0), factor[] = {1, -L, L};
    for (int f = 0; f < FIELDS; f++)
      for (int row = 0; row < x->layout.rows; row++)
        for (int k = 0; k < p->modes; k++)
          expect_near(
              cabs(*entry(x, p, f, row, k) - factor[f] * coefficient(f, row, p->l, p->m[k])), 0,
              x->tolerance * (f == Q ? 1 : p->l + 1));
  }
  int rank = x->layout.radial_rank * x->layout.order_ranks + x->layout.order_rank;
  NacreLoad load = nacre_layout_load(&x->layout, rank);
  expect_near(nacre_transform_traffic(x->transform).bytes, load.bytes, 0);
  expect_near(nacre_transform_traffic(x->transform).messages, load.messages, 0);
}

TEST(round_trips_return_the_coefficients_and_send_what_was_planned) {
  on_every_grid(5, 213, 1, round_trip);
  on_every_grid(21, 37, 1, round_trip);
  on_every_grid(12, 64, 5, round_trip);
  on_every_grid(9, 8, 1, round_trip);
}

// Sums the series point by point, with derivatives in θ by differences.
static void compare_row(const Fixture *x, const NacreCircle *circle, int row) {
  const NacreSphere *sphere = &x->layout.sphere;
  for (int k = 0; k < 2 * circle->points; k += 7) {
    long double theta = acosl(k % 2 ? -circle->cosine : circle->cosine), h = 1e-5L;
    NacreRing at[3];
    for (int j = 0; j < 3; j++)
      at[j] = (NacreRing){cosl(theta + (j - 1) * h), sinl(theta + (j - 1) * h)};
    const int whole_points = k / 2, radius = circle->first_row + row;
    const double phi = circle->longitude + whole_points * circle->spacing;
    double complex sums[4] = {0};
    for (int m = 0; m <= sphere->lmax; m += sphere->symmetry) {
      double p[3 * 16];
      int count = sphere->lmax - m + 1;
      nacre_harmonic_table(m, sphere->lmax, 3, at, p);
      double complex wave = (m ? 2 : 1) * cexp(I * m * phi);
      for (int l = m; l <= sphere->lmax; l++) {
        double complex y = wave * p[count + l - m], along_phi = I * m * y;
        double complex along_theta =
            wave * circle->sine * (p[2 * count + l - m] - p[l - m]) / (double)(2 * h);
        double complex s = coefficient(S, radius, l, m), t = coefficient(T, radius, l, m);
        sums[0] += coefficient(Q, radius, l, m) * y;
        sums[1] += s * along_theta + t * along_phi;
        sums[2] += s * along_phi - t * along_theta;
        sums[3] += l * (l + 1) * s * y;
      }
    }
    for (int f = 0; f < 4; f++)
      expect_near(get_point(circle, f, row, k), creal(sums[f]), 1e-7 + 10 * x->tolerance);
  }
}

static void compare_with_sums(void *x, const NacreCircle *circle) {
  for (int row = 0; row < circle->rows; row++)
    compare_row(x, circle, row);
}

static void synthesis(Fixture *x) {
  NacrePass pass = there_and_back(x, compare_with_sums);
  pass.product_count = 0;
  nacre_transform_run(x->transform, &pass);
  pass.stored_longitudes = true;
  nacre_transform_run(x->transform, &pass);
}

TEST(the_grid_matches_plain_sums) {
  on_every_grid(8, 15, 1, synthesis);
  on_every_grid(8, 15, 2, synthesis);
  on_every_grid(8, 15, 15, synthesis);
}

static void square(void *x, const NacreCircle *circle) {
  (void)x;
  for (int k = 0; k < 2 * circle->points; k++)
    set_point(circle, 0, 0, k, pow(get_point(circle, 0, 0, k), 2));
}

// The square of f = 2 Re Y_LL has orders 0 and 2L alone. Aliasing would bring the latter back.
static void products(Fixture *x) {
  const NacrePanel *end = x->layout.panels + x->layout.panel_count;
  const int lmax = x->layout.sphere.lmax;
  for (const NacrePanel *p = x->layout.panels; p < end; p++) {
    for (int k = 0; k < p->modes; k++)
      *entry(x, p, Q, 0, k) = p->m[k] == lmax;
    nacre_transform_put(x->transform, p, 1, 1, (const double *const *)x->panels);
  }
  const NacreRecipe value = {RECIPE_VALUE};
  NacrePass pass = {1, 1, &value, square, x, 1, 1, &value};
  nacre_transform_run(x->transform, &pass);
  for (const NacrePanel *p = x->layout.panels; p < end; p++) {
    nacre_transform_get(x->transform, p, 1, x->panels);
    for (int k = 0; k < p->modes; k++)
      if (p->m[k] > 0 || p->l == 0)
        expect_near(cabs(*entry(x, p, Q, 0, k)), p->l ? 0 : 2, x->tolerance);
  }
}

TEST(products_are_dealiased) {
  for (int lmax = 15; lmax <= 43; lmax++)
    on_every_grid(8, lmax, 1, products);
}

int main(int count, char **arguments) {
  MPI_Init(&count, &arguments);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(round_trips_return_the_coefficients_and_send_what_was_planned),
      cmocka_unit_test(the_grid_matches_plain_sums), cmocka_unit_test(products_are_dealiased)};
  int failed = cmocka_run_group_tests(tests, NULL, NULL);
  MPI_Finalize();
  return failed;
}
