// However a lattice is cut and its steps are grouped, it gets the bits of single steps on one rank.
#include "check.h"

#include "models/tdgl/ensemble.h"
#include "nacre/team.h"

#include <petscsys.h>

static int64_t choose(int trial, int what, int64_t most) {
  return 1 + (int64_t)(nacre_random_uniform(trial, what, 0, 0) * (double)most);
}

static Ensemble *begin(MPI_Comm comm, const Equation *equation) {
  Ensemble *e = tdgl_ensemble_create(comm, NULL, equation, 1);
  tdgl_ensemble_begin(e, 1, 0.3, 5, 0, NULL);
  return e;
}

static void compare(MPI_Comm comm, const Equation *equation, int trial) {
  Ensemble *cut = begin(comm, equation), *whole = begin(MPI_COMM_SELF, equation);
  int64_t steps = choose(trial, 3, 23), interval = choose(trial, 4, 12);
  for (int step = 1; step <= steps; step++) {
    tdgl_ensemble_step(cut, 0.01 + 0.001 * step, step % interval == 0 || step == steps);
    tdgl_ensemble_step(whole, 0.01 + 0.001 * step, false);
    tdgl_ensemble_catch_up(whole);
  }
  for (int64_t row = 0; row < cut->slab.rows; row++)
    for (int k = 0; k < equation->thetas; k++)
      assert_memory_equal(
          tdgl_slab_row(&cut->slab, cut->paths->field, row, k),
          tdgl_slab_row(&whole->slab, whole->paths->field, cut->slab.first_row + row, k),
          equation->nx * sizeof(double));
  Record ours[2] = {0}, theirs[2] = {0};
  tdgl_ensemble_observe(cut, 1, nacre_rank(comm) ? NULL : ours);
  tdgl_ensemble_observe(whole, 1, theirs);
  if (!nacre_rank(comm))
    assert_memory_equal(ours, theirs, sizeof ours);
  tdgl_ensemble_destroy(cut);
  tdgl_ensemble_destroy(whole);
}

TEST(any_shape_and_any_grouping_of_steps) {
  int rank = nacre_rank(MPI_COMM_WORLD), ranks = nacre_ranks(MPI_COMM_WORLD);
  for (int trial = 0; trial < 24; trial++) {
    Equation equation = {choose(trial, 0, 8 << trial % 8),
                         choose(trial, 1, 200 << trial % 3 * 2),
                         0.9,
                         0.8,
                         (int)choose(trial, 2, 2),
                         {1.1, -0.4}};
    bool used = rank < tdgl_layout(&equation, 1, ranks).slabs;
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, used, rank, &comm);
    if (used)
      compare(comm, &equation, trial);
    MPI_Comm_free(&comm);
  }
}

int main(int count, char **arguments) {
  PetscInitialize(&count, &arguments, NULL, NULL);
  const struct CMUnitTest tests[] = {cmocka_unit_test(any_shape_and_any_grouping_of_steps)};
  int failed = cmocka_run_group_tests(tests, NULL, NULL);
  PetscFinalize();
  return failed;
}
