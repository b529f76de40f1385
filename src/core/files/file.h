// HDF5 files as core sees them. file_read.c and file_write.c share the structure.
#pragma once

#include "nacre/file.h"

#include <hdf5.h>

#ifndef H5_HAVE_PARALLEL
#error "This HDF5 is serial. Load a parallel one, or give its pkg-config name: make HDF5=NAME"
#endif

// Bytes of a file that hold an array.
typedef struct {
  int64_t offset, size;
} NacreExtent;

struct NacreFile {
  MPI_Comm comm;
  char *path;
  hid_t id; // While a file is written, only rank 0 has it open in HDF5.
  char *error;
  bool damaged; // Whether the error is that its checksum does not hold.

  // For writing.
  bool finite_only, saw_not_finite;
  char *partial;    // Its name until it is published.
  MPI_File shared;  // Through which all ranks write arrays. It is opened when first needed.
  int descriptor;   // Rank 0's, of the partial file.
  int64_t reserved; // Bytes of disk set aside for it.
  size_t extent_count;
  NacreExtent *extents;
  uint64_t written_sum; // Of the bit patterns that this rank wrote.
};

// Collective. Starts `path` under its partial name, with the attributes that every file has.
NacreFile *nacre_file_create(MPI_Comm comm, const char *path, const char *case_yaml);

// Collective. Closes the partial file, syncs it, and checks that it holds what was written.
void nacre_file_complete(NacreFile *file);

// Collective. The same, and then seals it. False after a failure.
bool nacre_file_complete_sealed(NacreFile *file);

// Collective. Gives a completed file its name, or removes it if it has failed, and releases `file`.
bool nacre_file_publish(NacreFile *file, char **error);

// A text attribute of the file, or NULL.
char *nacre_file_text(NacreFile *file, const char *name);

// ---- Shared by reading and writing.

// A file that is not open yet.
NacreFile *nacre_file_new(MPI_Comm comm, const char *path);

// The property list for opening a file on the ranks of `comm`. The caller closes it.
hid_t nacre_hdf5_access(MPI_Comm comm);

// HDF5's account of its latest failure.
char *nacre_hdf5_reason(void);
