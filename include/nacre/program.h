// Nacre's commands, for a program of your own. doc/building.md says how to build one.
#pragma once

#include "nacre/model.h"

// To be called before nacre_main. The model must outlive it, and have a name that no other has.
void nacre_add_model(const NacreModel *model);

// Does what the command line asks, as the program nacre does, and returns the exit status. It
// starts and ends MPI itself, so it can be called only once.
int nacre_main(int argc, char **argv);
