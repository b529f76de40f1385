// Seeded lattices of every kind, against the definition of a halo.
#include "check.h"
#include "nacre/lattice/dmda.h"
#include "nacre/lattice/lattice.h"

enum { TRIALS = 60 };
static const double UNTOUCHED = -1;

static int draw(int trial, int what, int low, int high) {
  return low + (int)(nacre_random_uniform(1, what, trial, 0) * (high - low + 1));
}

static NacreLatticeShape random_shape(int trial) {
  NacreLatticeShape shape = {0};
  for (int axis = 0; axis < 2; axis++) {
    shape.size[axis] = draw(trial, axis, axis ? 6 : 1, axis ? 90 : 14);
    shape.halo[axis] = draw(trial, 2 + axis, 0, trial % 3 ? 2 : 17);
    shape.periodic[axis] = draw(trial, 4 + axis, 0, 1);
  }
  return shape;
}

static double expected(const NacreLattice *lattice, int64_t i, int64_t j) {
  const NacreLatticeShape *shape = &lattice->partition.shape;
  int64_t point[2] = {lattice->box.start[0] + i, lattice->box.start[1] + j};
  for (int axis = 0; axis < 2; axis++) {
    if (shape->periodic[axis])
      point[axis] = (point[axis] + 100 * shape->size[axis]) % shape->size[axis];
    if (point[axis] < 0 || point[axis] >= shape->size[axis])
      return UNTOUCHED;
  }
  return (double)(1000 * point[0] + point[1]);
}

static double *numbered_field(const NacreLattice *lattice) {
  double *field = nacre_lattice_create_field(lattice);
  for (size_t k = 0; k < lattice->storage.length; k++)
    (field - lattice->storage.origin)[k] = UNTOUCHED;
  for (int64_t i = 0; i < lattice->box.count[0]; i++)
    for (int64_t j = 0; j < lattice->box.count[1]; j++)
      field[i * lattice->storage.stride + j] = expected(lattice, i, j);
  return field;
}

// Checks all that the region's stencils reach, and counts its points in `visits`.
static void visit(const NacreLattice *lattice, const double *field, NacreRegion region,
                  double *visits) {
  if (region.first[0] == region.end[0] || region.first[1] == region.end[1])
    return;
  const int *halo = lattice->partition.shape.halo;
  ptrdiff_t stride = lattice->storage.stride;
  assert_int_equal((uintptr_t)(field + region.first[0] * stride + region.first[1]) % 64, 0);
  for (int64_t i = region.first[0] - halo[0]; i < region.end[0] + halo[0]; i++)
    for (int64_t j = region.first[1] - halo[1]; j < region.end[1] + halo[1]; j++)
      expect_near(field[i * stride + j], expected(lattice, i, j), 0);
  for (int64_t i = region.first[0]; i < region.end[0]; i++)
    for (int64_t j = region.first[1]; j < region.end[1]; j++)
      visits[i * stride + j]++;
}

TEST(every_region_has_its_halo_in_time) {
  for (int trial = 0; trial < TRIALS; trial++) {
    NacreLatticeShape shape = random_shape(trial);
    NacreLattice *lattice = nacre_lattice_create(MPI_COMM_WORLD, &shape);
    double *first = numbered_field(lattice), *second = numbered_field(lattice);
    double *visits = nacre_lattice_create_field(lattice);
    nacre_lattice_begin_exchange(lattice, first);
    nacre_lattice_begin_exchange(lattice, second);
    visit(lattice, first, lattice->interior, visits);
    nacre_lattice_end_exchange(lattice, first);
    nacre_lattice_end_exchange(lattice, second);
    for (int k = 0; k < lattice->rim_count; k++)
      visit(lattice, k % 2 ? first : second, lattice->rim[k], visits);
    for (int64_t i = 0; i < lattice->box.count[0]; i++)
      for (int64_t j = 0; j < lattice->box.count[1]; j++)
        expect_near(visits[i * lattice->storage.stride + j], 1, 0);
    assert_true(3.0 * sizeof(double) * lattice->storage.length <=
                nacre_partition_bytes(&lattice->partition, 3));
    nacre_lattice_destroy_field(lattice, first);
    nacre_lattice_destroy_field(lattice, second);
    nacre_lattice_destroy_field(lattice, visits);
    nacre_lattice_destroy(lattice);
  }
}

TEST(rows_move_between_lattices) {
  for (int trial = 0; trial < TRIALS; trial++) {
    int64_t columns = draw(trial, 0, 1, 20), shift = draw(trial, 1, -30, 30);
    NacreLattice *lattices[2];
    for (int k = 0; k < 2; k++) {
      NacreLatticeShape shape = {
          {draw(trial, 2 + k, 6, 40), columns}, {2, 1}, .least = {1, columns}};
      lattices[k] = nacre_lattice_create(MPI_COMM_WORLD, &shape);
    }
    const NacreLattice *from = lattices[0], *to = lattices[1];
    double *source = numbered_field(from), *target = numbered_field(to);
    nacre_lattice_copy_rows(from, source, shift, to, target);
    for (int64_t i = 0; i < to->box.count[0]; i++) {
      int64_t row = to->box.start[0] + i + shift;
      bool copied = row >= 0 && row < from->partition.shape.size[0];
      for (int64_t j = 0; j < columns; j++)
        expect_near(target[i * to->storage.stride + j],
                    expected(to, i, j) + 1000.0 * (double)(copied * shift), 0);
    }
    nacre_lattice_destroy_field(from, source);
    nacre_lattice_destroy_field(to, target);
    nacre_lattice_destroy(lattices[0]);
    nacre_lattice_destroy(lattices[1]);
  }
}

TEST(a_dmda_has_the_same_parts) {
  int rank, ranks;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  for (int trial = 0; trial < 6; trial++) {
    NacreLatticeShape shape = {{7 + trial, 13 + 20 * trial}, {1, 1}, {trial % 2, true}};
    NacrePartition partition = nacre_partition(&shape, ranks);
    DM dmda = nacre_partition_create_dmda(&partition, MPI_COMM_WORLD, DMDA_STENCIL_STAR);
    PetscInt start[2], count[2];
    DMDAGetCorners(dmda, &start[1], &start[0], NULL, &count[1], &count[0], NULL);
    NacreBox box = nacre_partition_box(&partition, rank);
    for (int axis = 0; axis < 2; axis++) {
      assert_int_equal(start[axis], box.start[axis]);
      assert_int_equal(count[axis], box.count[axis]);
    }
    DMDestroy(&dmda);
  }
}

TEST(partitions_keep_to_their_limits) {
  for (int trial = 0; trial < 10 * TRIALS; trial++) {
    NacreLatticeShape shape = random_shape(trial);
    shape.least[0] = draw(trial, 6, 0, 5);
    shape.least[1] = draw(trial, 7, 0, 50);
    int ranks = draw(trial, 8, 1, 40);
    NacrePartition partition = nacre_partition(&shape, ranks);
    assert_true(partition.ranks >= 1 && partition.ranks <= ranks);
    assert_int_equal(nacre_partition(&shape, partition.ranks).parts[0], partition.parts[0]);
    assert_int_equal(nacre_partition(&shape, partition.ranks).parts[1], partition.parts[1]);
    for (int rank = 0; rank < partition.ranks; rank++) {
      NacreBox box = nacre_partition_box(&partition, rank);
      assert_int_equal(nacre_partition_owner(&partition, box.start), rank);
      for (int axis = 0; axis < 2; axis++)
        assert_true(box.count[axis] >= shape.least[axis] || partition.parts[axis] == 1);
    }
  }
  NacrePartition huge = nacre_partition(&(NacreLatticeShape){{1 << 20, 1 << 20}, {1, 1}}, 4096);
  assert_null(nacre_partition_problem(&huge));
  expect_near(nacre_partition_bytes(&huge, 2) / 0x1p32, 1, 0.01);
}

int main(int count, char **arguments) {
  PetscInitialize(&count, &arguments, NULL, NULL);
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_region_has_its_halo_in_time),
                                     cmocka_unit_test(rows_move_between_lattices),
                                     cmocka_unit_test(a_dmda_has_the_same_parts),
                                     cmocka_unit_test(partitions_keep_to_their_limits)};
  int failed = cmocka_run_group_tests(tests, NULL, NULL);
  PetscFinalize();
  return failed;
}
