// The fast kernels, each against its definition.
#include "check.h"

#include "models/darcy/dense.h"
#include "models/darcy/flow/direct.h"
#include "models/darcy/flow/shrink.h"
#include "models/darcy/flow/upscale.h"
#include "models/darcy/prior/prior.h"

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
  darcy_direct_factor(direct);
  darcy_direct_solve(direct, source, p);
  darcy_direct_destroy(direct);
  return p;
}

TEST(the_direct_solver_leaves_no_residual_on_any_grid) {
  const int64_t sides[] = {1, 2, 3, 4, 7, 8, 16, 17, 33, 50};
  for (size_t k = 0; k < NACRE_COUNT(sides) * NACRE_COUNT(sides); k++) {
    Grid grid = {sides[k % NACRE_COUNT(sides)], sides[k / NACRE_COUNT(sides)]};
    Network n = darcy_network_create(grid, (Rows){0, grid.ny});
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
  Network n = darcy_network_create(block, (Rows){0, block.ny});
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
    Upscaler *upscaler = darcy_upscaler_create(fine, coarse, (Rows){0, coarse.ny});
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
  enum { NX = 45, NY = 12, MODES = 27 };
  for (int parts = 1; parts <= 3; parts += 2) {
    Rows rows = {3, 10};
    Prior *prior = darcy_prior_create(
        (PriorSettings){MULTISCALE, {NX, NY}, 0, MODES, {2, 0.2, 0.3}, parts, 0.1, 0.15}, rows);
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

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_exponential_is_accurate_to_round_off),
      cmocka_unit_test(the_direct_solver_leaves_no_residual_on_any_grid),
      cmocka_unit_test(upscaling_equals_a_flow_through_each_block),
      cmocka_unit_test(shrinking_keeps_the_mean_and_has_its_transpose),
      cmocka_unit_test(a_prior_gives_the_same_modes_by_field_by_cell_and_by_transpose)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
