// A sweep: the members that a case's `sweep` block makes.
#pragma once

#include "core/case/case.h"

#include <jansson.h>

enum { NACRE_MAX_MEMBERS = 10000 };

typedef struct {
  NacreSettings base; // Everything outside the block.
  NacreSettings axes; // Each swept key with its list: those of the product, then those of the zip.
  size_t product_count;
  int count; // 0: the case has no sweep.
  bool chain, chain_given;
  char *inherited; // A line for each value that came from the stored sweep, or NULL.
  // Set by nacre_sweep_validate.
  json_t *members; // The folder and the parameters of each.
  char *case_yaml;
} NacreSweep;

// The sweep must be cleared afterwards, even on failure.
bool nacre_sweep_read(NacreSweep *sweep, const NacreSettings *settings, char **error);
void nacre_sweep_clear(NacreSweep *sweep);

// Takes the keys that the sweep omits from the one that a used folder holds.
bool nacre_sweep_inherit(NacreSweep *sweep, const NacreSweep *stored, char **error);

// Collective. Checks every member as a new run, and names its folder.
bool nacre_sweep_validate(NacreSweep *sweep, const NacreModel *const *models, MPI_Comm comm,
                          const char *folder, char **error);

// A member's value of the swept key `axis`.
const NacreNode *nacre_sweep_value(const NacreSweep *sweep, size_t axis, int member);

// The name of a validated member's folder.
const char *nacre_sweep_name(const NacreSweep *sweep, int member);

// A member's settings. `folder` is the sweep's, where a chain finds the member before.
NacreSettings nacre_sweep_settings(const NacreSweep *sweep, int member, const char *folder);
