// What the ranks of a communicator must know alike.
#pragma once

#include "nacre/base.h"

#include <mpi.h>

int nacre_rank(MPI_Comm comm);
int nacre_ranks(MPI_Comm comm);

// Collective. Gives every rank the error of the first rank that has one. True if none has.
bool nacre_agree(MPI_Comm comm, char **error);

// Collective. Rank 0's `value`.
int nacre_share(MPI_Comm comm, int value);

// Collective. Replaces *text with a copy of rank 0's, which may be NULL.
void nacre_share_text(MPI_Comm comm, char **text);

// Collective. Rank 0 reads a file of at most `limit` bytes for all. Returns the bytes followed by
// a NUL, or NULL with *error set. `size` may be NULL.
char *nacre_share_file(MPI_Comm comm, const char *path, size_t limit, size_t *size, char **error);

// Collective. Whether rank 0 sees anything at `path`.
bool nacre_share_exists(MPI_Comm comm, const char *path);

// Collective. A barrier at which ranks with nothing to do sleep, and call `poll` now and then.
void nacre_idle_barrier(MPI_Comm comm, void (*poll)(void *), void *argument);
