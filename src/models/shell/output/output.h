// What a case chooses to see of the fields: in snapshots, in means, at probes and on slices.
#pragma once

#include "models/shell/shell.h"

// These three do not communicate. The memory is the fullest rank's, in bytes.
void shell_check_output(NacreCase *c);
void shell_plan_output(NacreCase *c, Physics *physics, NacrePlan *plan);
double shell_output_memory(const NacreCase *c, const NacreLayout *layout);

// The rest are collective. The output outlasts the shell's grids, and its arrays are the last to
// be averaged.
struct Output *shell_output_create(Shell *s);
void shell_output_destroy(struct Output *output);

// Once the shell has another grid. That of `before` must still exist.
void shell_regrid_output(const Shell *s, const Shell *before);

// Fills its share of the buffers of the model's `diagnose`.
void shell_average_output(const Shell *s, double *const *buffers);

// Adds to mean.h5, and writes mean_3d.h5.
void shell_finish_output(Shell *s, const double *const *means, NacreFile *file);

// The model's hooks.
void shell_record_frames(void *self);
void shell_snapshot(void *self, NacreFile *file);
