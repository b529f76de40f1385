// Which files in a folder are Nacre's own. No other is ever replaced or removed.
// None of these functions communicates.
#pragma once

#include "core/case/case.h"

#define NACRE_PROBES "probes"
#define NACRE_SLICES "slices"

typedef void NacreVisitor(const char *path, void *context);

// Visits the folders in which a run may have probes and slices.
void nacre_folder_visit_recordings(const char *folder, NacreVisitor *visit, void *context);

// Whether `path` is free, or Nacre wrote what is there. If not, *error says so.
bool nacre_may_replace(const char *path, char **error);

// Whether a folder that holds no run yet is free of other files under the kinds of name that a run
// writes. The case's own input files may lie there.
bool nacre_folder_is_clear(const char *folder, const NacreCase *c, char **error);

// Removes the files that killed jobs left incomplete.
void nacre_folder_tidy(const char *folder);

// Of a folder's files that are named by a step, removes those from after `step`, which a run that
// resumes there will make again. Returns the path of the last one that is left, or NULL.
char *nacre_folder_discard_after(const char *folder, int64_t step);
