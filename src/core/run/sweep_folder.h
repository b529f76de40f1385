// A sweep's folder: its index of members, and the one stored case that they all share.
// All of these functions are collective.
#pragma once

#include "core/case/sweep.h"
#include "core/run/run.h"

// Before nacre_sweep_validate. Once a member has started in `folder`, the case stored there
// supplies the keys that the sweep omits.
bool nacre_sweep_recall(NacreSweep *sweep, const NacreModel *const *models, MPI_Comm comm,
                        const char *folder, char **error);

// A sweep at work in a folder.
typedef struct {
  const NacreSweep *sweep;
  NacreJob *job;
  MPI_Comm comm;
  const char *folder;
} NacreSweepFolder;

// Not collective.
char *nacre_member_folder(const NacreSweepFolder *home, int member);

// A member's case, as its own folder would take it.
NacreCase *nacre_member_case(const NacreSweepFolder *home, int member);

// Not collective. Passes on the refusal of a member's case, if any, and destroys the case.
bool nacre_member_accepted(NacreCase *c, int member, char **error);

// Whether the folder can take the sweep: it is new, or has the same members or the first of them.
bool nacre_sweep_check_index(const NacreSweepFolder *home, char **error);

// For a job that runs only some members. Whether `member` shares its fixed keys and its input files
// with the members that have started.
bool nacre_sweep_check_siblings(const NacreSweepFolder *home, int member, char **error);

// Whether the folder holds exactly this sweep already.
bool nacre_sweep_is_stored(const NacreSweepFolder *home);

// Writes the index and the case. The caller holds the folder's lock.
bool nacre_sweep_store(const NacreSweepFolder *home, char **error);
