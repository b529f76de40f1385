// The network in checkpoints and snapshots, which are the same on any ranks.
#pragma once

#include "models/strings/network/census.h"
#include "models/strings/network/fractal.h"
#include "nacre/file.h"

// All are collective.
void strings_save_links(const Network *network, NacreFile *checkpoint);
// Into an empty network, which stays empty if the file fails.
void strings_load_links(Network *network, NacreFile *checkpoint);

// The strings with at least `fewest_links`.
void strings_write_strings(const Network *network, int64_t fewest_links, NacreFile *file);
void strings_write_loops(const Census *census, int64_t long_links, NacreFile *file);
void strings_write_fractal(const Fractal *fractal, NacreFile *file);
