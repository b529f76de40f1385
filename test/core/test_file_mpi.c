#include "check.h"

#include "core/files/disk.h"
#include "core/files/file.h"
#include "core/files/slabs.h"
#include "nacre/random.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { A = 7, B = 5, C = 4 };
static const NacreArray cube = {"cube", "a cube", "1", 3, {{"a", A}, {"b", B}, {"c", C}}};

static int make_path(void **state) {
  char name[] = "/tmp/nacre-test-XXXXXX";
  if (!nacre_rank(MPI_COMM_WORLD))
    close(mkstemp(name));
  MPI_Bcast(name, sizeof name, MPI_CHAR, 0, MPI_COMM_WORLD);
  *state = nacre_copy(name);
  return 0;
}

static int remove_path(void **state) {
  MPI_Barrier(MPI_COMM_WORLD);
  unlink(*state);
  free(*state);
  return 0;
}

// Each element holds its own position.
static void fill(const NacreArray *array, double *data) {
  for (const NacreBox *box = array->boxes; box < array->boxes + array->box_count; box++)
    for (int64_t a = box->start[0]; a < box->start[0] + box->count[0]; a++)
      for (int64_t b = box->start[1]; b < box->start[1] + box->count[1]; b++)
        for (int64_t c = box->start[2]; c < box->start[2] + box->count[2]; c++)
          *data++ = (double)(1 + (a * B + b) * C + c);
}

static void publish(NacreFile *file) {
  char *error = NULL;
  nacre_file_complete(file);
  assert_true(nacre_file_publish(file, &error));
}

// Strided boxes, in falling order, dealt to ranks at random, and written in two calls.
static NacreFile *write_cube(const char *path, int seed) {
  MPI_Comm comm = MPI_COMM_WORLD;
  NacreFile *file = nacre_file_create(comm, path, "model: none\n");
  for (int half = 0; half < 2; half++) {
    NacreBox boxes[B];
    NacreArray array = cube;
    array.boxes = boxes;
    for (int b = B - 1; b >= 0; b--)
      if ((int)(nacre_random_uniform(seed, 0, b, half) * nacre_ranks(comm)) == nacre_rank(comm))
        boxes[array.box_count++] = (NacreBox){{0, b, half}, {A, 1, half ? C - 1 : 1}};
    double data[A * B * C];
    fill(&array, data);
    nacre_file_write(file, &array, data);
  }
  return file;
}

static void any_boxes_read_back(void **state) {
  for (int seed = 0; seed < 3; seed++) {
    publish(write_cube(*state, seed));
    NacreFile *file = nacre_file_open(MPI_COMM_WORLD, *state);
    int rank = nacre_rank(MPI_COMM_WORLD);
    NacreBox boxes[] = {{{rank, 1, 1}, {2, 3, 2}}, {{0}, {0, B, C}}, {{0, 0, 3}, {A, B, 1}}};
    NacreArray array = {"cube", .dimensions = 3, .box_count = (rank + seed) % 4, boxes};
    double found[A * B * C] = {0}, wanted[A * B * C] = {0};
    fill(&array, wanted);
    assert_true(nacre_file_read(file, &array, found));
    assert_memory_equal(found, wanted, sizeof found);
    NACRE_SCOPED double *whole = nacre_file_read_whole(file, "cube");
    for (int i = 0; i < A * B * C; i++)
      expect_near(whole[i], i + 1, 0);
    nacre_file_close(file);
  }
}

static void an_empty_table_reads_back(void **state) {
  NacreFile *file = nacre_file_create(MPI_COMM_WORLD, *state, "model: none\n");
  nacre_file_write_whole(file, &(NacreArray){"table", "no rows", "1", 2, {{"a", 0}, {"c", C}}},
                         &(double){0});
  publish(file);
  file = nacre_file_open(MPI_COMM_WORLD, *state);
  free(nacre_file_read_whole(file, "table"));
  assert_null(file->error);
  nacre_file_close(file);
}

static void one_ranks_bad_box_fails_all(void **state) {
  publish(write_cube(*state, 0));
  NacreFile *file = nacre_file_open(MPI_COMM_WORLD, *state);
  assert_int_equal(nacre_file_shape(file, "absent", NULL), -1);
  NACRE_SCOPED char *cubes = nacre_file_arrays(file, "a b c"), *none = nacre_file_arrays(file, "a");
  assert_string_equal(cubes, "cube");
  assert_string_equal(none, "");
  assert_true(isnan(nacre_file_number(file, "absent")));
  bool last = nacre_rank(MPI_COMM_WORLD) + 1 == nacre_ranks(MPI_COMM_WORLD);
  NacreArray array = {"cube", .dimensions = 3, .box_count = last,
                      &(NacreBox){{0, B, 0}, {1, 1, 1}}};
  assert_false(nacre_file_read(file, &array, (double[1]){0}));
  assert_non_null(strstr(nacre_file_error(file), "too short in dimension 1"));
  nacre_file_close(file);
}

static void a_lost_write_is_noticed_and_replaces_nothing(void **state) {
  publish(write_cube(*state, 0));
  NacreFile *file = write_cube(*state, 1);
  nacre_file_set_number(file, "newer", 1);
  MPI_Barrier(MPI_COMM_WORLD);
  if (!nacre_rank(MPI_COMM_WORLD))
    assert_int_equal(pwrite(file->descriptor, &(double){0}, 8, file->extents[0].offset), 8);
  NACRE_SCOPED char *error = NULL, *partial = nacre_copy(file->partial);
  nacre_file_complete(file);
  assert_false(nacre_file_publish(file, &error));
  assert_non_null(strstr(error, "does not read back"));
  assert_false(nacre_disk_exists(partial));
  file = nacre_file_open(MPI_COMM_WORLD, *state);
  assert_true(!nacre_file_error(file) && isnan(nacre_file_number(file, "newer")));
  nacre_file_close(file);
}

static int writes, reads;

int MPI_File_write_at_all(MPI_File file, MPI_Offset offset, const void *data, int count,
                          MPI_Datatype type, MPI_Status *status) {
  writes++;
  return PMPI_File_write_at_all(file, offset, data, count, type, status);
}

int MPI_File_read_at_all(MPI_File file, MPI_Offset offset, void *data, int count, MPI_Datatype type,
                         MPI_Status *status) {
  reads++;
  return PMPI_File_read_at_all(file, offset, data, count, type, status);
}

static void thousands_of_boxes_take_one_collective_call(void **state) {
  enum { ROWS = 6000, COLUMNS = 50 };
  MPI_Comm comm = MPI_COMM_WORLD;
  NACRE_SCOPED NacreBox *boxes = nacre_alloc(ROWS, sizeof *boxes);
  NacreArray array = {"rows", "rows", "1", 2, {{"row", ROWS}, {"column", COLUMNS}}, 0, boxes};
  NACRE_SCOPED double *data = nacre_alloc(ROWS, sizeof(double[COLUMNS]));
  NACRE_SCOPED double *found = nacre_alloc(ROWS, sizeof(double[COLUMNS]));
  for (int row = nacre_rank(comm); row < ROWS; row += nacre_ranks(comm)) {
    for (int k = 0; k < COLUMNS; k++)
      data[array.box_count * COLUMNS + k] = row * COLUMNS + k;
    boxes[array.box_count++] = (NacreBox){{row}, {1, COLUMNS}};
  }
  writes = reads = 0;
  NacreFile *file = nacre_file_create(comm, *state, "model: none\n");
  nacre_file_write(file, &array, data);
  publish(file);
  file = nacre_file_open(comm, *state);
  assert_true(nacre_file_read(file, &array, found));
  assert_int_equal(writes, nacre_ranks(comm) > 1);
  assert_in_range(reads, 0, 1);
  assert_memory_equal(found, data, ROWS * sizeof(double[COLUMNS]));
  NACRE_SCOPED double *whole = nacre_file_read_whole(file, "rows");
  for (int i = 0; i < ROWS * COLUMNS; i++)
    expect_near(whole[i], i, 0);
  nacre_file_close(file);
}

static void an_array_on_one_rank_takes_no_collective_write(void **state) {
  NacreArray array = {"row", "row", "1", 1, {{"column", 3}}};
  const double data[] = {3, 1, 2};
  writes = 0;
  NacreFile *file = nacre_file_create(MPI_COMM_WORLD, *state, "model: none\n");
  nacre_file_write_whole(file, &array, data);
  publish(file);
  assert_int_equal(writes, 0);
  file = nacre_file_open(MPI_COMM_WORLD, *state);
  NACRE_SCOPED double *found = nacre_file_read_whole(file, "row");
  assert_memory_equal(found, data, sizeof data);
  nacre_file_close(file);
}

static int pick(int seed, int stream, int index, int count) {
  return (int)(nacre_random_uniform(seed, stream, index, 0) * count);
}

// These stand in for a file whose elements hold their positions.
static void serve_slab(void *context, const NacreSlab *slab) {
  (void)context;
  for (int64_t i = 0; i < slab->size; i++)
    slab->values[i] = (double)(1 + slab->first + i);
}

static void mark_slab(void *marks, const NacreSlab *slab) {
  for (int64_t i = 0; i < slab->size; i++)
    if (!slab->given || slab->given[i]) {
      expect_near(slab->values[i], (double)(1 + slab->first + i), 0);
      ((int *)marks)[slab->first + i] = 1;
    }
}

static void expect_no_copy(void *data, const NacreSlab *slab) {
  assert_ptr_equal(slab->values, data);
  mark_slab((int[A *B *C]){0}, slab);
}

static void whole_stretches_are_not_copied(void **state) {
  (void)state;
  int64_t rank = nacre_rank(MPI_COMM_WORLD);
  NacreBox boxes[] = {{{rank, 2}, {1, B - 2, C}}, {{0}, {0}}, {{rank + 1}, {1, 1, 3}}};
  NacreArray array = {.dimensions = 3, .box_count = 3, boxes};
  double data[A * B * C];
  fill(&array, data);
  nacre_slabs_exchange(MPI_COMM_WORLD, &array, (int64_t[]){A, B, C}, data, true, 1, expect_no_copy,
                       data);
}

static void random_boxes_pass_through_slabs_of_any_size(void **state) {
  (void)state;
  const int64_t shape[] = {A, B, C};
  for (int seed = 0; seed < 12; seed++) {
    int stream = 10 * nacre_rank(MPI_COMM_WORLD), limit = 1 + seed * seed / 2;
    NacreBox boxes[4];
    NacreArray array = {.dimensions = 3, .box_count = pick(seed, stream, 0, 5), boxes};
    for (int b = 0; b < 4; b++)
      for (int d = 0; d < 3; d++) {
        int count = (int)nacre_least(pick(seed, stream + 1 + d, b, 9), shape[d]);
        boxes[b].count[d] = count;
        boxes[b].start[d] = pick(seed, stream + 4 + d, b, (int)shape[d] - count + 1);
      }
    double found[4 * A * B * C] = {0}, wanted[4 * A * B * C] = {0};
    fill(&array, wanted);
    nacre_slabs_exchange(MPI_COMM_WORLD, &array, shape, found, false, limit, serve_slab, NULL);
    assert_memory_equal(found, wanted, sizeof found);
    int marks[2][A * B * C] = {0}; // The elements that reached a slab, and those that should have.
    nacre_slabs_exchange(MPI_COMM_WORLD, &array, shape, wanted, true, limit, mark_slab, marks[0]);
    for (size_t i = 0; i < nacre_array_local_size(&array); i++)
      marks[1][(int)wanted[i] - 1] = 1;
    MPI_Allreduce(MPI_IN_PLACE, marks, 2 * A * B * C, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    assert_memory_equal(marks[0], marks[1], sizeof marks[0]);
  }
}

int main(void) {
  MPI_Init(NULL, NULL);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_boxes_read_back),
      cmocka_unit_test(an_empty_table_reads_back),
      cmocka_unit_test(one_ranks_bad_box_fails_all),
      cmocka_unit_test(thousands_of_boxes_take_one_collective_call),
      cmocka_unit_test(an_array_on_one_rank_takes_no_collective_write),
      cmocka_unit_test(random_boxes_pass_through_slabs_of_any_size),
      cmocka_unit_test(whole_stretches_are_not_copied),
      cmocka_unit_test(a_lost_write_is_noticed_and_replaces_nothing)};
  int failed = cmocka_run_group_tests(tests, make_path, remove_path);
  MPI_Finalize();
  return failed;
}
