// A grid that follows the flow. Every choice follows from the state and from the shell's Control,
// which checkpoints keep, so a resumed run makes the same ones. All are collective.
#pragma once

#include "models/shell/shell.h"

// Before a start: moves to the first grid, given the other run's if there is one. After it: notes
// the degrees that the walls' patterns need.
void shell_choose_first_grid(Shell *s, const NacreSphere *from);
void shell_begin_control(Shell *s);

// Before each step: changes the grid if it is time to. If a limit forbids that, s->obstacle says
// why.
void shell_control_grid(Shell *s);

// Keeps the grid and the Control in a checkpoint, and moves to them from one.
void shell_save_control(const Shell *s, NacreFile *file);
void shell_load_control(Shell *s, NacreFile *file);

// The grid of a checkpoint.
GridSize shell_stored_size(NacreFile *file, const NacreCase *its_case);
