// The ring's state: how it starts, and how it goes to and from files.
#pragma once

#include "models/chimera/coarse.h"

// All are collective. `from` and `from_case` are those of the model's start.
void chimera_start(Ring *ring, NacreRun *run, NacreFile *from, const NacreCase *from_case);
void chimera_save(const Ring *ring, Coarse *coarse, NacreFile *checkpoint);
void chimera_load(Ring *ring, NacreFile *checkpoint);
void chimera_snapshot(Ring *ring, Coarse *coarse, double time, NacreFile *file);

void chimera_view(NacreFile *file, NacreView *view);
