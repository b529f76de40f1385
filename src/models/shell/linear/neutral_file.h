// neutral.h5: the neutral curve of each symmetry.
#pragma once

#include "models/shell/linear/onset.h"

// Collective.
void shell_write_curves(NacreRun *run, const OnsetQuestion *question, const Onset *onset);
