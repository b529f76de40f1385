// Distributed arrays of doubles in HDF5 files. Models read and write only through this.
//
// A failure is remembered by the file, on all its ranks, and makes later calls do nothing. Core
// reports it when the model's hook returns, so a model that writes need not check anything.
#pragma once

#include "nacre/case.h"

#include <mpi.h>

enum { NACRE_MAX_DIMENSIONS = 5 };

// One dimension. Arrays in a file that use the same axis name share it, and must agree on its size.
typedef struct {
  const char *name;
  int64_t size;
  const double *values; // All `size` coordinates, needed on rank 0. NULL there numbers them from 0.
  const char *long_name, *units;
} NacreAxis;

// An axis with the coordinates (first + i) × spacing, in units of 1. Free its `values`.
NacreAxis nacre_even_axis(const char *name, const char *long_name, int64_t first, int64_t size,
                          double spacing);

// A block of an array. In memory it is dense, with the last dimension fastest.
typedef struct {
  int64_t start[NACRE_MAX_DIMENSIONS], count[NACRE_MAX_DIMENSIONS];
} NacreBox;

// An array, and the boxes of it that this rank holds: many, one or none. Their data lie one after
// another in one buffer. With no dimensions the array is one number, and a box holds that number.
typedef struct {
  const char *name, *long_name, *units;
  int dimensions;
  NacreAxis axes[NACRE_MAX_DIMENSIONS];
  size_t box_count;
  const NacreBox *boxes;
  // Of an averaged array: its samples carry their own weight, so it may join a run that is under
  // way. Its sums then start from 0.
  bool weighted;
} NacreArray;

// How many doubles this rank's boxes hold.
size_t nacre_array_local_size(const NacreArray *array);

// Writing or reading an array takes up to three times its own memory for a while, and about this
// much at most.
enum { NACRE_FILE_BUFFER_BYTES = 16 << 20 };

typedef struct NacreFile NacreFile;

// Collective. Writes this rank's boxes, which overlap no others. The first call with a name creates
// the array. Further calls with other boxes add to it, so it need never be whole in memory.
// Elements that nobody writes are 0. A call costs a few collective writes, whatever the boxes.
void nacre_file_write(NacreFile *file, const NacreArray *array, const double *data);

// Collective. Writes a whole small array from rank 0's `data`, and ignores the array's boxes.
void nacre_file_write_whole(NacreFile *file, const NacreArray *array, const double *data);

// Collective. The same for a new array that labels the others, as a time or an axis's quadrature
// weights do. xarray takes it as a coordinate.
void nacre_file_write_coordinate(NacreFile *file, const NacreArray *array, const double *data);

// Collective. Stores a number, the same on all ranks, as an attribute of the file.
void nacre_file_set_number(NacreFile *file, const char *name, double value);

// That number, or NAN. Checkpoints and snapshots have "time" and "step".
double nacre_file_number(NacreFile *file, const char *name);

// The number of dimensions of an array, whose sizes go to `shape` unless that is NULL.
// Returns -1 if the file has no such array.
int nacre_file_shape(NacreFile *file, const char *name, int64_t shape[NACRE_MAX_DIMENSIONS]);

// The names, between spaces, of the arrays whose axes are exactly `axes`, such as "r theta phi", in
// a file that is open for reading. Released with free().
char *nacre_file_arrays(NacreFile *file, const char *axes);

// Collective. Reads any boxes within the stored shape; ranks may overlap. Only the array's name,
// dimensions and boxes are used. Returns false on all ranks after a failure.
bool nacre_file_read(NacreFile *file, const NacreArray *array, double *data);

// Collective. The whole of a small array (at most 2^27 numbers) on every rank, converted to
// doubles and released with free(), or NULL after a failure.
double *nacre_file_read_whole(NacreFile *file, const char *name);

// Collective. Opens a user's HDF5 file for reading. Never NULL: ask nacre_file_error.
NacreFile *nacre_file_open(MPI_Comm comm, const char *path);

// Collective. The same for a file that Nacre has sealed. It fails if a byte has changed since.
// `kind` is a noun for the message.
NacreFile *nacre_file_open_sealed(MPI_Comm comm, const char *path, const char *kind);

// Collective. The path of the snapshot that ends the run in `folder`, released with free(), or NULL
// if the run has none at the step of its checkpoint.
char *nacre_last_snapshot(MPI_Comm comm, const char *folder);

// What went wrong first, naming the file, or NULL. The same on all ranks.
const char *nacre_file_error(const NacreFile *file);

// Collective. Closes a file from nacre_file_open.
void nacre_file_close(NacreFile *file);
