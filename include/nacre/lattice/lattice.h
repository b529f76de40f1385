// Fields on a partitioned lattice, with halos that are filled in place. A step reads:
//
//   nacre_lattice_begin_exchange(lattice, field);
//   update(lattice->interior);
//   nacre_lattice_end_exchange(lattice, field);
//   for (int k = 0; k < lattice->rim_count; k++)
//     update(lattice->rim[k]);
//
// A field points at its first owned point. Point (i, j) of the rank's part is
// field[i * lattice->storage.stride + j], and the halo has the indices just outside the part.
#pragma once

#include "nacre/lattice/partition.h"
#include "nacre/view.h"

// Local indices from first up to, but not including, end.
typedef struct {
  int64_t first[2], end[2];
} NacreRegion;

typedef struct {
  MPI_Comm comm;
  int rank;
  NacrePartition partition;
  NacreBox box; // This rank's part.
  NacreStorage storage;
  // Together these cover the part once. The interior, which may be empty, needs nothing from other
  // ranks. A rim lies only beside a cut, and regions start at aligned points of a row.
  NacreRegion interior, rim[4];
  int rim_count;
  struct NacreHalo *halo;
} NacreLattice;

// Collective. The partition must use every rank of `comm`. MPI_COMM_SELF gives a whole lattice,
// whose exchanges are plain copies.
NacreLattice *nacre_lattice_create(MPI_Comm comm, const NacreLatticeShape *shape);
// Collective.
void nacre_lattice_destroy(NacreLattice *lattice);

// A field of zeros.
double *nacre_lattice_create_field(const NacreLattice *lattice);
void nacre_lattice_destroy_field(const NacreLattice *lattice, double *field);

// Collective. They fill the halo, corners included. What lies past an end that is not periodic is
// left alone, to hold a boundary condition. Between the two calls no owned point may change, as
// rows are sent in place, and only the interior's stencils may be read. Exchanges of several fields
// may be under way at once.
void nacre_lattice_begin_exchange(const NacreLattice *lattice, double *field);
void nacre_lattice_end_exchange(const NacreLattice *lattice, double *field);

// Collective. Between two lattices on the same ranks, with whole rows of the same length: sets each
// row i of `to` that can be set to row i + shift of `from`. So a window can move, grow or shrink.
void nacre_lattice_copy_rows(const NacreLattice *from, const double *from_field, int64_t shift,
                             const NacreLattice *to, double *to_field);

// This rank's part as an array, with the sizes of `axes` filled in. It borrows the lattice's box.
// As it stands it suits dense data: nacre_file_write, nacre_file_read and nacre_run_average.
NacreArray nacre_lattice_array(const NacreLattice *lattice, const char *name, const char *long_name,
                               const char *units, const NacreAxis axes[2]);

// Collective. The same for a field, a few rows at a time. Reading leaves the halo alone.
void nacre_lattice_write(const NacreLattice *lattice, NacreFile *file, const NacreArray *array,
                         const double *field);
bool nacre_lattice_read(const NacreLattice *lattice, NacreFile *file, const NacreArray *array,
                        double *field);

// For a model's view hook: shows as a flat sheet those arrays of `names` (which ends with NULL)
// that the file has. Their axes are named x and y, and `x_axis` says which of the two is x.
void nacre_lattice_view(NacreFile *file, NacreView *view, int x_axis, const char *const *names);
