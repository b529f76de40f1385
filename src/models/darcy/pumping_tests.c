#include "models/darcy/pumping_tests.h"

#include "nacre/progress.h"
#include "nacre/text.h"

// Tests are solved from the last to the first, and saved in that order.
static int test_at(const Flow *f, int place) {
  return f->tests - 1 - place;
}

static NacreArray heads_array(const Flow *f, int solved, int place, Rows rows, NacreBox *box) {
  const Grid grid = f->network.grid;
  *box = (NacreBox){{place, rows.first}, {1, row_count(rows), grid.nx}};
  return (NacreArray){"heads",
                      "Heads in the tests that are solved",
                      "1",
                      3,
                      {{"solved", solved}, {"y", grid.ny}, {"x", grid.nx}},
                      1,
                      box};
}

static void save(NacreRun *run, const Flow *f, int solved) {
  const Network *n = &f->network;
  NACRE_SCOPED double *heads = nacre_alloc(n->size, sizeof *heads);
  NacreFile *file = nacre_progress_create(run);
  for (int place = 0; place < solved; place++) {
    darcy_flow_own_heads(f, test_at(f, place), heads);
    NacreBox box;
    NacreArray array = heads_array(f, solved, place, n->rows, &box);
    nacre_file_write(file, &array, heads);
  }
  nacre_progress_publish(run, file);
}

// Returns how many tests an earlier job has solved.
static int load(NacreRun *run, Flow *f) {
  NacreFile *file = nacre_progress_open(run);
  if (!file)
    return 0;
  int64_t shape[NACRE_MAX_DIMENSIONS] = {0};
  nacre_file_shape(file, "heads", shape);
  const int solved = (int)shape[0];
  NACRE_SCOPED double *heads = nacre_alloc(f->network.size, sizeof *heads);
  for (int place = 0; place < solved; place++) {
    NacreBox box;
    NacreArray array = heads_array(f, solved, place, f->held, &box);
    nacre_file_read(file, &array, heads);
    darcy_flow_set_heads(f, test_at(f, place), heads);
  }
  nacre_progress_close(run, file);
  return solved;
}

const char *darcy_solve_tests(NacreRun *run, Flow *f) {
  int saved = load(run, f);
  for (int solved = saved; solved < f->tests; solved++) {
    const char *failure = darcy_flow_solve_test(f, test_at(f, solved));
    if (!failure && solved + 1 == f->tests)
      break;
    const bool stopping = nacre_run_stopping(run);
    const int done = solved + !failure;
    if (done > saved && (stopping || nacre_progress_due(run)))
      save(run, f, saved = done);
    if (failure || stopping)
      return failure ? failure : "stopped";
  }
  return NULL;
}
