// The present state of the maps that terms have: see fill_maps in shell.h. All are collective.
#pragma once

#include "models/shell/shell.h"

// Puts four series for each of a term's maps: NAME_rms about its mean, NAME_north and NAME_south at
// the poles, and NAME_equator, which is averaged over longitude.
void shell_put_map_series(const Hooks *hooks, const Shell *s, Series series);

// Adds every term's maps to a snapshot.
void shell_write_maps(Shell *s, NacreFile *file);
