// Who holds what. Ranks form a grid of radial_ranks × order_ranks, and data has three homes:
//
//   modes    all radii of the rank's degrees l and orders m      radial operators
//   orders   all degrees of the rank's orders, at its radii      Legendre transforms
//   rings    all orders of the rank's rings, at its radii        FFTs and products
//
// One transpose, among ranks with the same orders, goes from modes to orders. Another, among ranks
// with the same radii, goes on to rings, and is no work when order_ranks is 1. Radii are split into
// blocks. Degrees, orders and rings vary in cost, so they are shared out in snake order. Nothing
// here communicates.
#pragma once

#include "sphere/cut.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  int nr, lmax, symmetry;
  bool single; // Transforms are in single precision.
  // The most fields that a transform carries: as coefficients, and on the grid.
  int spectral_fields, grid_fields;
} NacreSphere;

// Up to NACRE_PANEL_MODES of a rank's modes of one degree: the unit of radial work. A field's panel
// is nr rows of `width` doubles, the modes' real and imaginary parts and then zeros.
enum { NACRE_PANEL_MODES = 16, NACRE_PANEL_WIDTH = 2 * NACRE_PANEL_MODES };

typedef struct {
  int l, modes, width;
  int degree;     // The position of l among the rank's degrees.
  int first_mode; // The position of the first mode among all the rank's modes.
  int m[NACRE_PANEL_MODES];
  size_t offset; // Where the panel starts in a field.
} NacrePanel;

// A panel's part of the mean over the sphere of the product of two fields, summed over `rows` rows.
double nacre_panel_dot(const NacrePanel *panel, int rows, const double *a, const double *b);

typedef struct {
  NacreSphere sphere;
  int rows;          // Interior radii.
  int orders;        // Order number i is m = i × symmetry.
  int rings;         // Half the latitudes.
  int longitudes;    // Of stored fields, in one sector.
  int batch;         // Radii in a cell.
  bool shares_table; // One Legendre table serves both parities about the equator.
  int *reach;        // For each order, the rings from the equator on which it does not vanish.
  NacreCut *cuts;    // For each ring.
  int radial_ranks, order_ranks;

  // This rank's part, after nacre_layout_place.
  bool idle; // It is beyond the grid of ranks, and has nothing.
  int radial_rank, order_rank;
  int panel_count;
  NacrePanel *panels;
  size_t field_size; // The doubles in one field's panels.
} NacreLayout;

// A layout for one rank.
NacreLayout nacre_layout_create(NacreSphere sphere);
void nacre_layout_destroy(NacreLayout *layout);

// Chooses the fastest grid of at most `ranks` ranks. The rest are to stay idle.
void nacre_layout_choose_ranks(NacreLayout *layout, int ranks);

// Fills in the part of `rank`. Those from radial_ranks × order_ranks on are idle.
void nacre_layout_place(NacreLayout *layout, int rank);

// The most ranks that make sense for this resolution.
int nacre_layout_most_ranks(const NacreLayout *layout);

// Snake order gives items 0, 1, 2... to owners 0, 1, ..., n - 1, then n - 1, ..., 1, 0, and so on.
int nacre_snake_owner(int item, int owners);
int nacre_snake_item(int position, int owner, int owners); // The owner's item at that position.
int nacre_snake_count(int items, int owner, int owners);

// A radial rank's degrees, from the highest down.
int nacre_layout_degree_count(const NacreLayout *layout, int radial_rank);
int nacre_layout_degree(const NacreLayout *layout, int radial_rank, int position);

// An order rank's modes of degree l, and all the modes of one rank.
int nacre_layout_modes_of_degree(const NacreLayout *layout, int order_rank, int l);
int nacre_layout_modes(const NacreLayout *layout, int radial_rank, int order_rank);

// The doubles in a panel's row of `modes` modes, padded to whole vectors.
int nacre_layout_width(int modes);

// A radial rank's rows, which end where the next rank's start. Rank 0 has the most.
int nacre_layout_first_row(const NacreLayout *layout, int radial_rank);
int nacre_layout_rows(const NacreLayout *layout, int radial_rank);
int nacre_layout_batches(const NacreLayout *layout, int radial_rank);

// The orders that do not vanish on a ring.
int nacre_layout_ring_orders(const NacreLayout *layout, int ring);

// Harmonics below this are taken as 0 near the poles.
double nacre_layout_tolerance(const NacreLayout *layout);

// The position of a mode in a file: by degree, and then by order.
size_t nacre_mode_index(int symmetry, int l, int m);

// What one transform to the grid and back will take, worked out without allocating.
typedef struct {
  double memory;          // Bytes on the rank, for the transform alone.
  double field_bytes;     // Bytes of one field's panels on the rank.
  double work;            // In equivalent floating-point operations.
  double bytes, messages; // Sent by the rank.
} NacreLoad;

NacreLoad nacre_layout_load(const NacreLayout *layout, int rank);
