// Chimeras with one coherent cluster, found with no guess from the user: they are followed from
// one that is known, first in length, then in phase lag, and then in the force.
#pragma once

#include "models/chimera/physics.h"
#include "models/chimera/steady/branch.h"
#include "models/chimera/steady/spectrum.h"

// Shorter rings need a phase lag within 0.003 of π/2. On longer ones a chimera no longer changes.
static const double SHORTEST_RING = 0.5, LONGEST_RING = 60;

// The functions that return text return NULL on success, and otherwise a reason to be freed.
// They are collective. Once the journal has stopped, what they give means nothing.

// The unforced chimera. Of the two that meet at a fold, it is the one that can be stable.
char *chimera_find_free(NacreJournal *journal, const Physics *physics, Profile *profile);

// The locked chimeras for every frequency of the force, in order along their curves.
typedef struct {
  int count;
  struct TonguePoint {
    Branch at;
    bool joined; // To the point before it.
  } * points;
  double frequency_min, frequency_max;
  double free_frequency; // NAN if there is no unforced chimera.
  bool closed; // One curve comes back to its start. Otherwise curves end where chimeras do.
} Tongue;

// The curves' turning points in Ω are among the points, which the caller frees.
char *chimera_find_tongue(NacreJournal *journal, const Physics *physics, Tongue *tongue);

typedef struct {
  Profile profile;
  Spectrum spectrum;
  int solutions; // How many there were to choose from.
} Chimera;

// The free chimera if there is no force, and otherwise the most stable of the locked ones.
char *chimera_find(NacreJournal *journal, const Physics *physics, Chimera *chimera);
