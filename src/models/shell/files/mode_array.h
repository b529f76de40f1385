// Arrays in files that have a row for each harmonic: (mode, rows, real and imaginary part).
#pragma once

#include "models/shell/shell.h"

// This rank's boxes of such an array, to be released with shell_free_modes. Its data are in the
// order of the rank's panels.
NacreArray shell_mode_array(const Shell *s, const char *name, const char *long_name,
                            NacreAxis rows);
void shell_free_modes(NacreArray *array);

// Copies a panel's rows, which lie `row_stride` doubles apart, into such data or out of them.
void shell_pack_modes(const NacrePanel *panel, int rows, ptrdiff_t row_stride, const double *values,
                      double *data);
void shell_unpack_modes(const NacrePanel *panel, int rows, ptrdiff_t row_stride, const double *data,
                        double *values);

// Appends a row to boxes that vary in their first dimension only. There must be room for one more.
void shell_add_row(NacreBox *boxes, size_t *count, NacreBox row);
