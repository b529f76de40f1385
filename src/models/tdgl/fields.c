#include "models/tdgl/fields.h"

#include "nacre/team.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum { WRITE, READ, READ_FIRST } Direction;

static int64_t clamp(int64_t value, int64_t low, int64_t high) {
  return value < low ? low : value > high ? high : value;
}

// Copies between a box of the file's array, dense in `piece`, and the padded fields.
static void copy_piece(Ensemble *e, int theta, const NacreBox *box, double *piece, Direction how) {
  size_t bytes = box->count[2] * sizeof *piece;
  for (int64_t i = 0; i < box->count[0]; i++)
    for (int64_t y = 0; y < box->count[1]; y++) {
      double *row = tdgl_slab_row(&e->slab, e->paths[box->start[0] - e->first + i].field,
                                  box->start[1] - e->slab.first_row + y, theta);
      double *packed = piece + ((how == READ_FIRST ? 0 : i) * box->count[1] + y) * box->count[2];
      memcpy(how == WRITE ? packed : row, how == WRITE ? row : packed, bytes);
    }
}

static void move_piece(Ensemble *e, NacreFile *file, NacreArray array, int theta, NacreBox box,
                       double *piece, Direction how) {
  NacreBox stored = box;
  if (how == READ_FIRST) {
    stored.start[0] = 0;
    stored.count[0] = 1;
  }
  array.box_count = box.count[0] && box.count[1];
  array.boxes = &stored;
  if (how == WRITE) {
    copy_piece(e, theta, &box, piece, how);
    nacre_file_write(file, &array, piece);
  } else if (nacre_file_read(file, &array, piece)) {
    copy_piece(e, theta, &box, piece, how);
  }
}

static NacreAxis path_axis(const Ensemble *e) {
  return (NacreAxis){"path", e->total, NULL, "number of the path", "1"};
}

// Every rank goes through as many pieces as the fullest one.
static void move_field(Ensemble *e, NacreFile *file, const char *group, int theta, Direction how) {
  const Slab *slab = &e->slab;
  const Equation *equation = &slab->equation;
  char *name = theta ? nacre_format("%sphi_%d", group, theta) : nacre_format("%sphi", group);
  NacreArray array = {name,
                      "order parameter",
                      "1",
                      3,
                      {path_axis(e),
                       nacre_even_axis("y", "position", 0, equation->ny, equation->dx),
                       nacre_even_axis("x", "position", 0, equation->nx, equation->dx)}};
  int64_t rows = clamp(PIECE_SIZE / equation->nx, 1, slab->layout.most_rows);
  int64_t paths = clamp(PIECE_SIZE / (rows * equation->nx), 1, slab->layout.most_paths);
  double *piece = nacre_alloc(paths * rows * equation->nx, sizeof *piece);
  for (int64_t i = 0; i < slab->layout.most_paths; i += paths)
    for (int64_t y = 0; y < slab->layout.most_rows; y += rows) {
      NacreBox box = {
          {e->first + i, slab->first_row + y},
          {clamp(e->count - i, 0, paths), clamp(slab->rows - y, 0, rows), equation->nx}};
      move_piece(e, file, array, theta, box, piece, how);
    }
  free(piece);
  free((double *)array.axes[1].values);
  free((double *)array.axes[2].values);
  free(name);
}

static void move_state(Ensemble *e, NacreFile *file, const char *group, Direction how) {
  const Slab *slab = &e->slab;
  const Equation *equation = &slab->equation;
  for (int k = 0; k < equation->thetas; k++)
    move_field(e, file, group, k, how);
  char *name = nacre_format("%srow_integral", group);
  NacreBox box = {{e->first, 0, slab->first_row}, {e->count, equation->thetas, slab->rows}};
  NacreArray array = {name,
                      "time integral of the sum of phi over a row",
                      "1",
                      3,
                      {path_axis(e),
                       {"theta", equation->thetas, equation->theta, "theta", "1"},
                       {"y", equation->ny}},
                      1,
                      &box};
  if (how == WRITE)
    nacre_file_write(file, &array, e->integrals);
  else
    nacre_file_read(file, &array, e->integrals);
  free(name);
}

void tdgl_write_phi(Ensemble *e, NacreFile *file) {
  tdgl_ensemble_catch_up(e);
  move_field(e, file, "", 0, WRITE);
}

void tdgl_read_phi(Ensemble *e, NacreFile *file, bool first_for_all) {
  move_field(e, file, "", 0, first_for_all ? READ_FIRST : READ);
}

double tdgl_read_amplitude(MPI_Comm comm, NacreFile *file) {
  int64_t shape[NACRE_MAX_DIMENSIONS] = {0};
  nacre_file_shape(file, "phi", shape);
  int64_t rows = clamp(PIECE_SIZE / shape[2], 1, shape[1]), bands = (shape[1] + rows - 1) / rows;
  int64_t paths = clamp(PIECE_SIZE / (rows * shape[2]), 1, shape[0]);
  int64_t pieces = (shape[0] + paths - 1) / paths * bands;
  NACRE_SCOPED double *values = nacre_alloc(paths * rows * shape[2], sizeof *values);
  double amplitude = 0;
  for (int64_t first = 0; first < pieces; first += nacre_ranks(comm)) {
    int64_t piece = first + nacre_rank(comm), i = piece / bands * paths, y = piece % bands * rows;
    NacreBox box = {{i, y},
                    {clamp(shape[0] - i, 0, paths), clamp(shape[1] - y, 0, rows), shape[2]}};
    NacreArray array = {"phi", .dimensions = 3, .box_count = piece < pieces, &box};
    nacre_file_read(file, &array, values);
    for (size_t k = 0, count = nacre_array_local_size(&array); k < count; k++)
      amplitude = fmax(amplitude, fabs(values[k]));
  }
  MPI_Allreduce(MPI_IN_PLACE, &amplitude, 1, MPI_DOUBLE, MPI_MAX, comm);
  return amplitude;
}

void tdgl_save_state(Ensemble *e, NacreFile *checkpoint, const char *group) {
  tdgl_ensemble_catch_up(e);
  nacre_file_set_number(checkpoint, "noise_step", (double)e->step);
  move_state(e, checkpoint, group, WRITE);
}

void tdgl_load_state(Ensemble *e, NacreFile *checkpoint, const char *group) {
  e->step = (int64_t)nacre_file_number(checkpoint, "noise_step");
  move_state(e, checkpoint, group, READ);
}
