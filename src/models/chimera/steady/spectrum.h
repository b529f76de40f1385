// The discrete eigenvalues of a profile.
//
// Its essential spectrum is the sites' rates and their conjugates: part of the negative real axis,
// and part of the imaginary one. Eigenvalues within a margin of it are not looked for. That leaves
// out the zeros that come from shifting a chimera, or turning a free one.
#pragma once

#include "models/chimera/steady/evans.h"
#include "nacre/journal.h"

typedef struct {
  double complex value;
  Parity parity;
} Eigenvalue;

enum { MOST_EIGENVALUES = 512 };

typedef struct {
  int count;
  Eigenvalue eigenvalues[MOST_EIGENVALUES];           // By falling real part, conjugates included.
  double fastest_decay, slowest_drift, fastest_drift; // The ends of the essential spectrum.
  // It is 1e-6, unless eigenvalues crowd there and others, further out, prove the instability.
  double margin;
} Spectrum;

// False if the search failed.
bool spectrum_find(NacreJournal *journal, const Profile *profile, Spectrum *spectrum);

// 1 if no eigenvalue grows, 0 if one does, and NAN after a failure. It is quicker than finding
// them.
double spectrum_is_stable(NacreJournal *journal, const Profile *profile);
