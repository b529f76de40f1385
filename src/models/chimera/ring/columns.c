#include "models/chimera/ring/columns.h"

#include "nacre/base.h"
#include "nacre/team.h"

#include <stdlib.h>

struct Columns {
  MPI_Comm comm;
  int ranks, *ones, *zeros;
  MPI_Datatype *in_range, *in_matrix; // What this rank and each other have in common.
};

// The elements of a range that are in the columns, placed as in the range or as in the matrix.
static MPI_Datatype overlap(int numbers, int64_t width, Range range, Range columns, bool in_range) {
  int64_t end = range.start + range.count, first_row = range.start / width;
  int rows = nacre_int(end / width - first_row + 1);
  int *lengths = nacre_alloc(rows, sizeof *lengths);
  MPI_Aint *places = nacre_alloc(rows, sizeof *places);
  for (int k = 0; k < rows; k++) {
    int64_t row = first_row + k, edge = row * width + columns.start;
    int64_t from = nacre_most(edge, range.start);
    int64_t to = nacre_least(edge + columns.count, end);
    lengths[k] = to > from ? nacre_int(numbers * (to - from)) : 0;
    places[k] = numbers * (MPI_Aint)sizeof(double) *
                (in_range ? from - range.start : row * columns.count + from - edge);
  }
  MPI_Datatype type;
  MPI_Type_create_hindexed(rows, lengths, places, MPI_DOUBLE, &type);
  MPI_Type_commit(&type);
  free(lengths);
  free(places);
  return type;
}

Columns *columns_create(MPI_Comm comm, int numbers, int64_t width, Range held, Range wanted) {
  int ranks = nacre_ranks(comm);
  Columns *columns = nacre_alloc(1, sizeof *columns);
  *columns = (Columns){comm,
                       ranks,
                       nacre_alloc(ranks, sizeof(int)),
                       nacre_alloc(ranks, sizeof(int)),
                       nacre_alloc(ranks, sizeof(MPI_Datatype)),
                       nacre_alloc(ranks, sizeof(MPI_Datatype))};
  Range(*all)[2] = nacre_alloc(ranks, sizeof *all);
  MPI_Allgather((Range[]){held, wanted}, 4, MPI_INT64_T, all, 4, MPI_INT64_T, comm);
  for (int rank = 0; rank < ranks; rank++) {
    columns->ones[rank] = 1;
    columns->in_range[rank] = overlap(numbers, width, held, all[rank][1], true);
    columns->in_matrix[rank] = overlap(numbers, width, all[rank][0], wanted, false);
  }
  free(all);
  return columns;
}

void columns_destroy(Columns *columns) {
  if (!columns)
    return;
  for (int rank = 0; rank < columns->ranks; rank++) {
    MPI_Type_free(&columns->in_range[rank]);
    MPI_Type_free(&columns->in_matrix[rank]);
  }
  free(columns->ones);
  free(columns->zeros);
  free(columns->in_range);
  free(columns->in_matrix);
  free(columns);
}

void columns_scatter(const Columns *c, const void *range, void *matrix) {
  MPI_Alltoallw(range, c->ones, c->zeros, c->in_range, matrix, c->ones, c->zeros, c->in_matrix,
                c->comm);
}

void columns_gather(const Columns *c, const void *matrix, void *range) {
  MPI_Alltoallw(matrix, c->ones, c->zeros, c->in_matrix, range, c->ones, c->zeros, c->in_range,
                c->comm);
}
