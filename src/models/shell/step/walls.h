// The walls' data at any time, and the boundaries' part of a solve: see physics/walls.h.
#pragma once

#include "models/shell/shell.h"

typedef struct WallSolver WallSolver;

WallSolver *shell_wall_solver_create(const Shell *s);
void shell_wall_solver_destroy(WallSolver *solver);

// A panel of what is imposed at `time`, waves included. It lasts until the next call here.
const double *shell_wall_data(const Shell *s, const NacrePanel *panel, double time);

// Copies a variable's two data from that into the wall rows of a column.
void shell_give_data(const Shell *s, const NacrePanel *panel, int variable, const double *data,
                     double *column);

// Follows shell_implicit_factor, with the same weight.
void shell_wall_solver_factor(const Shell *s, double weight);

// `columns` has each variable's solution for `data`, as if there were no offsets. This finds the
// boundaries' unknowns, given their right sides, and corrects those columns.
void shell_solve_boundaries(const Shell *s, const NacrePanel *panel, const double *data,
                            const double *right, double *const *columns, double *unknowns);

// Makes a panel of the state meet its walls at `time`. The interior, and the unknowns that evolve,
// stay as they are.
void shell_close_walls(const Shell *s, const NacrePanel *panel, double time);
