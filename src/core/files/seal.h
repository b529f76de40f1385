// The seal is a line of text after HDF5's last byte, with the CRC-32 of all that precedes it.
// HDF5 readers ignore it, and Nacre checks it before HDF5 sees a byte of a damaged file.
#pragma once

#include "core/files/file.h"

// The sum, as 64-bit words, of `size` bytes that start `offset` bytes into an array. However an
// array is cut up, the sums of its pieces add up to the same number.
uint64_t nacre_sum_bits(const void *bytes, int64_t offset, int64_t size);

// Collective. Reads a closed partial file once, to check that it holds what was written and, if
// `sealed`, to append its seal.
void nacre_file_read_back(NacreFile *file, int descriptor, bool sealed);

// The seal at the end of a file, unchecked, or NULL if it has none.
char *nacre_seal_read(const char *path);
