#include "nacre/team.h"

#include "core/files/disk.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int nacre_rank(MPI_Comm comm) {
  int rank;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

int nacre_ranks(MPI_Comm comm) {
  int ranks;
  MPI_Comm_size(comm, &ranks);
  return ranks;
}

static void share_bytes(MPI_Comm comm, int root, char **bytes, size_t *size) {
  MPI_Bcast(size, sizeof *size, MPI_BYTE, root, comm);
  if (nacre_rank(comm) != root) {
    free(*bytes);
    *bytes = nacre_alloc(*size + 1, 1);
  }
  MPI_Bcast(*bytes, nacre_int((int64_t)*size), MPI_CHAR, root, comm);
}

bool nacre_agree(MPI_Comm comm, char **error) {
  int first = *error ? nacre_rank(comm) : nacre_ranks(comm);
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm);
  if (first == nacre_ranks(comm))
    return true;
  size_t size = *error ? strlen(*error) : 0;
  share_bytes(comm, first, error, &size);
  return false;
}

int nacre_share(MPI_Comm comm, int value) {
  MPI_Bcast(&value, 1, MPI_INT, 0, comm);
  return value;
}

void nacre_share_text(MPI_Comm comm, char **text) {
  if (nacre_rank(comm)) {
    free(*text);
    *text = NULL;
  }
  nacre_agree(comm, text);
}

char *nacre_share_file(MPI_Comm comm, const char *path, size_t limit, size_t *size, char **error) {
  size_t length = 0;
  char *bytes = nacre_rank(comm) ? NULL : nacre_disk_read(path, limit, &length, error);
  if (!nacre_agree(comm, error)) {
    free(bytes);
    return NULL;
  }
  share_bytes(comm, 0, &bytes, &length);
  if (size)
    *size = length;
  return bytes;
}

bool nacre_share_exists(MPI_Comm comm, const char *path) {
  return nacre_share(comm, !nacre_rank(comm) && nacre_disk_exists(path));
}

void nacre_idle_barrier(MPI_Comm comm, void (*poll)(void *), void *argument) {
  MPI_Request request;
  MPI_Ibarrier(comm, &request);
  for (int done; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done; usleep(2000))
    if (poll)
      poll(argument);
}
