// The fast kernels, each against its definition.
#include "check.h"

#include "models/darcy/dense.h"
#include "models/darcy/flow/direct.h"
#include "models/darcy/flow/shrink.h"
#include "models/darcy/flow/upscale.h"
#include "models/darcy/prior/waves.h"

static const bool ALONG_X[SIDES] = {true, true};

static Network create_network(Grid grid, const bool open[SIDES]) {
  return darcy_network_create(grid, (Rows){0, grid.ny}, (double)grid.nx / (double)grid.ny, open);
}

static double *noise(int64_t count, double scale, uint64_t stream) {
  double *values = darcy_cells_alloc(count);
  for (int64_t k = 0; k < count; k++)
    values[k] = scale * nacre_random_normal(1, stream, k, count);
  return values;
}

static double *rough_resistivity(Grid grid) {
  double *values = noise(grid.nx * grid.ny, 2, 0);
  darcy_resistivity(grid.nx * grid.ny, values, values);
  return values;
}

TEST(the_exponential_is_accurate_to_round_off) {
  enum { COUNT = 10001 };
  double *ln_k = noise(COUNT, 100, 0), *r = darcy_cells_alloc(COUNT);
  darcy_resistivity(COUNT, ln_k, r);
  for (int k = 0; k < COUNT; k++)
    expect_near(r[k] / exp(-ln_k[k]), 1, 1e-15);
  free(ln_k);
  free(r);
}

static double *solve(const Network *n, const double *source) {
  double *p = nacre_alloc(n->size, sizeof *p);
  Direct *direct = darcy_direct_create(n);
  darcy_direct_factor(direct, NULL);
  darcy_direct_solve(direct, source, p);
  darcy_direct_destroy(direct);
  return p;
}

TEST(the_direct_solver_leaves_no_residual_on_any_grid) {
  const int64_t sides[] = {1, 2, 3, 4, 7, 8, 16, 17, 33, 50};
  for (size_t k = 0; k < NACRE_COUNT(sides) * NACRE_COUNT(sides); k++) {
    Grid grid = {sides[k % NACRE_COUNT(sides)], sides[k / NACRE_COUNT(sides)]};
    Network n = create_network(grid, (bool[]){k % 2, k % 3, k % 5, !(k % 2)});
    double *r = rough_resistivity(grid), *source = noise(n.size, 1, 1);
    darcy_network_set(&n, r, r, 0);
    double *p = solve(&n, source);
    FOR_CELLS(c, &n)
    expect_near(total_conductance(&n, c) * p[c] - n.west[c] * p[c - 1] - n.west[c + 1] * p[c + 1] -
                    n.south[c] * p[c - n.stride] - n.south[c + n.stride] * p[c + n.stride],
                source[c], 1e-8);
    darcy_network_clear(&n);
    free(r);
    free(source);
    free(p);
  }
}

// Of a block alone, whose cells have the given height over width.
static double block_resistivity(const double *corner, Grid block, int64_t along, int64_t across,
                                double aspect) {
  double *r = darcy_cells_alloc(block.nx * block.ny),
         *other = darcy_cells_alloc(block.nx * block.ny);
  double stretch = aspect * (double)block.ny / (double)block.nx; // From a unit square's cells.
  for (int64_t c = 0; c < block.nx * block.ny; c++) {
    r[c] = corner[c % block.nx * along + c / block.nx * across];
    other[c] = r[c] * stretch * stretch;
  }
  Network n = create_network(block, ALONG_X);
  darcy_network_set(&n, r, other, 0);
  double *source = nacre_alloc(n.size, sizeof *source), flux = 0;
  for (int64_t j = 0; j < block.ny; j++)
    source[cell_index(&n, 0, j)] = n.west[cell_index(&n, 0, j)];
  double *p = solve(&n, source);
  for (int64_t j = 0, c = cell_index(&n, block.nx, 0); j < block.ny; j++, c += n.stride)
    flux += n.west[c] * p[c - 1];
  darcy_network_clear(&n);
  free(r);
  free(other);
  free(source);
  free(p);
  return 1 / flux;
}

TEST(upscaling_equals_a_flow_through_each_block) {
  const Grid grids[][2] = {{{64, 64}, {16, 16}},
                           {{12, 35}, {4, 7}},
                           {{30, 6}, {3, 6}},
                           {{5, 5}, {5, 5}},
                           {{9, 4}, {1, 1}}};
  for (size_t k = 0; k < NACRE_COUNT(grids); k++) {
    Grid fine = grids[k][0], coarse = grids[k][1], b = {fine.nx / coarse.nx, fine.ny / coarse.ny};
    double *r = rough_resistivity(fine), x[256], y[256], aspect = (double)fine.nx / (double)fine.ny;
    Upscaler *upscaler = darcy_upscaler_create(fine, aspect, coarse, (Rows){0, coarse.ny});
    darcy_upscale(upscaler, r, x, y);
    for (int64_t c = 0; c < coarse.nx * coarse.ny; c++) {
      const double *corner = r + c / coarse.nx * b.ny * fine.nx + c % coarse.nx * b.nx;
      expect_near(x[c] / block_resistivity(corner, b, 1, fine.nx, aspect), 1, 1e-10);
      expect_near(y[c] / block_resistivity(corner, (Grid){b.ny, b.nx}, fine.nx, 1, 1 / aspect), 1,
                  1e-10);
    }
    darcy_upscaler_destroy(upscaler);
    free(r);
  }
}

TEST(shrinking_keeps_the_mean_and_has_its_transpose) {
  enum { FINE = 23 * 16, COARSE = 7 * 8 };
  double *fine = noise(FINE, 1, 0), *coarse = noise(COARSE, 1, 0), shrunk[COARSE], spread[FINE];
  Shrinker *shrinker = darcy_shrinker_create((Grid){23, 16}, (Grid){7, 8});
  darcy_shrink(shrinker, fine, shrunk);
  darcy_shrink_transposed(shrinker, coarse, spread);
  expect_near(dot(COARSE, shrunk, coarse), dot(FINE, fine, spread), 1e-12);
  double difference = 0;
  for (int c = 0; c < FINE; c++)
    difference += fine[c] / FINE - (c < COARSE ? shrunk[c] / COARSE : 0);
  expect_near(difference, 0, 1e-14);
  darcy_shrinker_destroy(shrinker);
  free(fine);
  free(coarse);
}

TEST(a_prior_gives_the_same_modes_by_field_by_cell_and_by_transpose) {
  enum { NX = 45, NY = 12, MODES = 54 };
  for (int parts = 1; parts <= 3; parts++) {
    Rows rows = {3, 10};
    Prior *prior = darcy_prior_create((PriorSettings){parts == 2 ? WAVES : MULTISCALE,
                                                      {NX, NY},
                                                      {1, 1},
                                                      0,
                                                      MODES,
                                                      {2, 0.2, 0.3, 1, 0.5},
                                                      parts,
                                                      0.1,
                                                      0.15},
                                      rows);
    double *theta = noise(MODES, 1, 0), *weights = noise(NX * NY, 1, 1);
    double field[NX * NY], modes[MODES], projected[MODES];
    darcy_prior_field(prior, theta, field);
    for (int64_t c = 0; c < row_count(rows) * NX; c++) {
      darcy_prior_at(prior, c % NX, rows.first + c / NX, modes);
      expect_near(field[c], dot(MODES, modes, theta), 1e-13);
    }
    darcy_prior_project(prior, weights, projected);
    expect_near(dot(MODES, projected, theta), dot(row_count(rows) * NX, weights, field), 1e-11);
    darcy_prior_destroy(prior);
    free(theta);
    free(weights);
  }
}

// For a smoothness of 0.5, 1.5 or infinity.
static double correlation(Covariance c, double dx, double dy) {
  double r = hypot((dx * cos(c.angle) + dy * sin(c.angle)) / c.length_x,
                   (dy * cos(c.angle) - dx * sin(c.angle)) / c.length_y);
  return c.smoothness < 1   ? exp(-r)
         : c.smoothness < 2 ? (1 + sqrt(3) * r) * exp(-sqrt(3) * r)
                            : exp(-r * r / 2);
}

// The waves that are left out can change a covariance by as much as their variance.
TEST(waves_have_the_stated_covariance_at_any_lag) {
  double worst = 0;
  for (int trial = 0; trial < 36; trial++) {
    double length = 200 * pow(20, nacre_random_uniform(2, 0, trial, 0));
    Covariance c = {1, length, length / (1 + trial % 4), (double[]){0.5, 1.5, INFINITY}[trial % 3],
                    trial % 5 ? 6 * nacre_random_uniform(2, 1, trial, 0) : 0};
    PriorSettings settings = {
        WAVES, {64, 40}, {2000, 1000}, .covariance = c, .length_spread = trial % 2 ? 0.4 : 0};
    Waves *waves = darcy_waves_create(&settings, (Rows){0}, 0.999);
    double stretch = settings.length_spread * (trial % 7 - 3) * 0.8;
    darcy_waves_stretch(waves, (double[]){stretch, stretch});
    c.length_x *= exp(stretch);
    c.length_y *= exp(stretch);
    int modes = darcy_waves_modes(waves);
    double *one = darcy_cells_alloc(modes), *other = darcy_cells_alloc(modes);
    darcy_waves_at(waves, 0, 2, one);
    double lost = 1 - dot(modes, one, one);
    assert_true(lost > -0.01 && lost < 0.35 * 25 / c.length_y + 0.01);
    for (int64_t j = 0; j < 40; j += 3)
      for (int64_t i = 0; i < 64; i += 3) {
        darcy_waves_at(waves, i, j, other);
        double exact = correlation(c, (double)i * 2000 / 64, (double)(j - 2) * 25);
        worst = fmax(worst, fabs(dot(modes, one, other) - exact) - fmax(lost, 0));
      }
    darcy_waves_destroy(waves);
    free(one);
    free(other);
  }
  expect_near(worst, 0, 0.01);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_exponential_is_accurate_to_round_off),
      cmocka_unit_test(the_direct_solver_leaves_no_residual_on_any_grid),
      cmocka_unit_test(upscaling_equals_a_flow_through_each_block),
      cmocka_unit_test(waves_have_the_stated_covariance_at_any_lag),
      cmocka_unit_test(shrinking_keeps_the_mean_and_has_its_transpose),
      cmocka_unit_test(a_prior_gives_the_same_modes_by_field_by_cell_and_by_transpose)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
