// An array that ranks hold in consecutive ranges, seen as a matrix and redistributed by columns.
#pragma once

#include <mpi.h>
#include <stdint.h>

typedef struct {
  int64_t start, count;
} Range;

typedef struct Columns Columns;

// Collective. This rank holds the range `held` of a matrix with rows `width` long, and wants the
// columns `wanted`, as a narrower matrix of its own. The ranges need not reach the matrix's end.
// An element is `numbers` doubles.
Columns *columns_create(MPI_Comm comm, int numbers, int64_t width, Range held, Range wanted);
void columns_destroy(Columns *columns);

// Collective.
void columns_scatter(const Columns *columns, const void *range, void *matrix);
void columns_gather(const Columns *columns, const void *matrix, void *range);
