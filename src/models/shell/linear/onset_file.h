// The files of an onset search. All are collective.
#pragma once

#include "models/shell/linear/onset.h"

// neutral.h5: the neutral curve of each symmetry.
void shell_write_curves(NacreRun *run, const OnsetQuestion *question, const Onset *onset);

// search.h5: the points of a search that was stopped. Without a sound one, there are none.
void shell_save_search(NacreRun *run, const Onset *onset);
Onset shell_load_search(NacreRun *run);
