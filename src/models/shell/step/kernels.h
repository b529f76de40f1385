// Runs the terms' kernels. They see plain arrays of physical values, and this turns the cells of a
// circle into those and back.
#pragma once

#include "models/shell/step/grid.h"
#include "sphere/cell.h"

// So many longitudes at a time keep all their arrays in the nearest cache.
enum { KERNEL_POINTS = 16 };

// Where speed matters most, a kernel of Nacre's own can work on the cells themselves, in the
// transform's precision. Its `compute` is then NULL, and its data are a CellKernel. Its inputs are
// fields, and its outputs are forces and emfs, at most two.
typedef struct {
  const NacreCircle *arc;
  const Slots *slots; // By field.
  const void *data;
  double time;
  Cell radius, wavenumber[2];
} CellPoints;

// Sets out[point][component], scaled as recipes.h says of the products. Returns its fastest rate.
typedef double CellFunction(const CellPoints *points, Cell *out);

typedef struct {
  CellFunction *in_double, *in_single;
  const void *data;
} CellKernel;

typedef struct Kernels Kernels;

// For one pass. NULL if no kernel has work in it.
Kernels *REAL(shell_kernels_create)(const GridWork *work);
void REAL(shell_kernels_destroy)(Kernels *kernels);

// Starts on a circle. The next two then take arcs of it, of at most KERNEL_POINTS.
void REAL(shell_kernels_move)(Kernels *kernels, const NacreCircle *circle);
void REAL(shell_kernels_gather)(Kernels *kernels, const NacreCircle *arc);
void REAL(shell_kernels_add)(Kernels *kernels, const NacreCircle *arc);

// The interior radius of a cell's number `lane`. Those past the batch repeat its last.
static inline int shell_row_of_lane(const NacreCircle *circle, int lane) {
  return circle->first_row + (lane / 2 < circle->rows ? lane / 2 : circle->rows - 1);
}
