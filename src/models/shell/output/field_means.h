// Time means of the fields that output.fields names: over longitude too, for mean.h5, or in three
// dimensions.
#pragma once

#include "models/shell/output/sample.h"

typedef struct FieldMeans FieldMeans;

// Collective. Asks core to average what the quantities need. The zonal ones must come first.
FieldMeans *shell_field_means_create(const Shell *s, Quantities quantities, bool zonal);
void shell_field_means_destroy(FieldMeans *means);

// The bytes that they take on the fullest rank.
double shell_field_means_memory(const NacreLayout *layout, const Physics *physics,
                                Quantities quantities, bool zonal);

// The rest are collective.

// Carries the sums over from the grid of `before`, which must still exist.
void shell_regrid_field_means(FieldMeans *means, const Shell *s, const Shell *before);

// Fills their share of the buffers of the model's `diagnose`.
void shell_sample_field_means(const FieldMeans *means, Sample *present, double *const *buffers);

// Adds the zonal ones to mean.h5, given the means of all averaged arrays.
void shell_write_zonal_means(const FieldMeans *means, Shell *s, const double *const *averaged,
                             NacreFile *file);

// Writes mean_3d.h5.
void shell_write_volume_means(const FieldMeans *means, Shell *s);
