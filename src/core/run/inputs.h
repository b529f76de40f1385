// What a run knows of the files that it read. Each path in a case has a line
// "# Input KEY: FINGERPRINT" at the end of the case's text, which every file of the run carries.
#pragma once

#include "core/run/job.h"

// Collective. Takes the fingerprints of the case's paths. One that is gone keeps the fingerprint in
// `stored`, the text of the case so far, which may be NULL. So does initial.from.
void nacre_inputs_identify(NacreJob *job, MPI_Comm comm, NacreCase *c, const char *stored);

// Refuses the case if an input differs from what it was in `stored`, the text found in `source`.
void nacre_inputs_require_same(NacreCase *c, const char *stored, const char *source);

// The fingerprint of `key` in a case's text, or NULL.
char *nacre_inputs_find(const char *text, const char *key);

// Replaces that of `key`, or removes it if `fingerprint` is NULL.
void nacre_inputs_set(NacreCase *c, const char *key, const char *fingerprint);

// Whether one of the case's paths names this file.
bool nacre_inputs_include(const NacreCase *c, const char *path);
