// How ParaView shows one of a run's files: a curved grid of three axes, or else straight lines
// between points, with scalars and vectors.
//
// Beside NAME.h5, core writes NAME.xdmf and NAME.view. Neither copies a field. The view is an HDF5
// file of virtual datasets, which repeat, reorder and spread the stored arrays over the grid. The
// XDMF has formulas over those, which the reader works out. Nothing here communicates.
#pragma once

#include "nacre/file.h"

typedef struct NacreView NacreView;

// For lines, call this first and then only nacre_view_show, which takes any array of the file with
// one or three values for each point. The file's array `points` has three coordinates a row, and
// `lines` two rows of that, counted from 0. The XDMF reads the file itself: there is no NAME.view.
void nacre_view_set_lines(NacreView *view, const char *points, const char *lines);

// The same for a straight grid, whose z, y and x are the file's three named axes, and arrays that
// have those axes in that order. Unlike a curved grid's, its cost does not grow with its size.
// An axis that the arrays lack is NULL.
void nacre_view_set_box(NacreView *view, const char *const axes[3]);

// For a grid, call this first, for axes 0 (the slowest) to 2. Point i of the `size` points along
// the axis shows element picks[i] of a borrowed array. Cells have positive volume if axes 2, 1, 0
// are right-handed.
void nacre_view_set_axis(NacreView *view, int axis, int64_t size, const int64_t *picks);

// Two ways to name an array on the grid. Bit d of `axes` says that it has axis d. Along any other
// it is constant. One takes an array of the file; the other stores a small one, with a value for
// each point along its axes.
void nacre_view_borrow(NacreView *view, const char *name, int axes);
void nacre_view_store(NacreView *view, const char *name, int axes, const double *data);

// Shows a named array.
void nacre_view_show(NacreView *view, const char *name);

// Formulas for x, y and z join named arrays with + - * /. Readers differ on precedence, so bracket
// every operation, as in "((a*b)+c)".
void nacre_view_set_points(NacreView *view, const char *const formulas[3]);
void nacre_view_show_vector(NacreView *view, const char *name, const char *const formulas[3]);
