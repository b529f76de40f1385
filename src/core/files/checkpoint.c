// The seal is a line of text after HDF5's last byte, with the CRC-32 of all that precedes it.
// HDF5 readers ignore it, and Nacre checks it before HDF5 sees a byte of a damaged file.
#include "core/files/checkpoint.h"

#include "core/base/version.h"
#include "core/files/disk.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define SEAL_FORMAT "\nnacre crc32 %08lx\n"
enum { SEAL_SIZE = sizeof "\nnacre crc32 12345678\n" - 1, BLOCK = 1 << 20 };

// Collective. Each rank reads a share of the first `size` bytes. Rank 0 gets their seal.
static char *seal_of(MPI_Comm comm, int descriptor, int64_t size, const char *path, char **error) {
  int rank = nacre_rank(comm), ranks = nacre_ranks(comm);
  NACRE_SCOPED Bytef *block = nacre_alloc(BLOCK, 1);
  unsigned long crc = 0;
  int64_t end = nacre_split(size, ranks, rank + 1);
  for (int64_t at = nacre_split(size, ranks, rank); at < end;) {
    ssize_t got = pread(descriptor, block, end - at < BLOCK ? end - at : BLOCK, at);
    if (got <= 0) {
      nacre_disk_error(error, "read", path);
      break;
    }
    crc = crc32(crc, block, (uInt)got);
    at += got;
  }
  NACRE_SCOPED unsigned long *shares = nacre_alloc(ranks, sizeof *shares);
  MPI_Gather(&crc, 1, MPI_UNSIGNED_LONG, shares, 1, MPI_UNSIGNED_LONG, 0, comm);
  for (int r = 1; !rank && r < ranks; r++)
    crc = crc32_combine(crc, shares[r],
                        nacre_split(size, ranks, r + 1) - nacre_split(size, ranks, r));
  return nacre_format(SEAL_FORMAT, crc);
}

char *nacre_seal_read(const char *path) {
  char found[SEAL_SIZE + 1] = "";
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return NULL;
  bool whole = pread(descriptor, found, SEAL_SIZE, lseek(descriptor, -SEAL_SIZE, SEEK_END)) > 0;
  close(descriptor);
  return whole && nacre_starts_with(found, "\nnacre crc32 ") ? nacre_copy(found) : NULL;
}

// Collective. Appends the seal, or checks it if the file is said to be `sealed_as` something.
static bool seal(MPI_Comm comm, const char *path, const char *sealed_as, char **error) {
  bool append = !sealed_as;
  int descriptor = open(path, (append ? O_RDWR : O_RDONLY) | O_CLOEXEC);
  if (descriptor < 0)
    nacre_disk_error(error, "read", path);
  if (nacre_agree(comm, error)) {
    int64_t size = lseek(descriptor, 0, SEEK_END) - (append ? 0 : SEAL_SIZE);
    MPI_Bcast(&size, 1, MPI_INT64_T, 0, comm);
    NACRE_SCOPED char *right = seal_of(comm, descriptor, size < 0 ? 0 : size, path, error);
    char found[SEAL_SIZE];
    bool first = !nacre_rank(comm);
    if (first && append && (dprintf(descriptor, "%s", right) < 0 || fsync(descriptor)))
      nacre_disk_error(error, "write", path);
    if (first && !append &&
        (pread(descriptor, found, SEAL_SIZE, size) != SEAL_SIZE ||
         memcmp(found, right, SEAL_SIZE) != 0))
      nacre_set_error(error, "%s is damaged, or no %s: its checksum does not hold", path,
                      sealed_as);
  }
  if (descriptor >= 0)
    close(descriptor);
  return nacre_agree(comm, error);
}

// With a second link, checkpoint.h5 is never absent. Without links, the previous one stands in.
static void keep_previous(const char *folder, const char *newest, char **error) {
  NACRE_SCOPED char *previous = nacre_format("%s/" NACRE_PREVIOUS_CHECKPOINT, folder);
  if (!nacre_disk_exists(newest))
    return;
  unlink(previous);
  if (link(newest, previous) && rename(newest, previous))
    nacre_disk_error(error, "write", previous);
}

bool nacre_file_complete_sealed(NacreFile *file) {
  nacre_file_complete(file);
  NACRE_SCOPED char *partial = nacre_disk_partial(file->path);
  return !file->error && seal(file->comm, partial, NULL, &file->error);
}

bool nacre_checkpoint_publish(NacreFile *file, const char *folder, char **error) {
  if (nacre_file_complete_sealed(file) && !nacre_rank(file->comm))
    keep_previous(folder, file->path, &file->error);
  return nacre_file_publish(file, error);
}

bool nacre_checkpoint_exists(MPI_Comm comm, const char *folder) {
  NACRE_SCOPED char *newest = nacre_format("%s/" NACRE_CHECKPOINT, folder);
  NACRE_SCOPED char *previous = nacre_format("%s/" NACRE_PREVIOUS_CHECKPOINT, folder);
  return nacre_share_exists(comm, newest) || nacre_share_exists(comm, previous);
}

// Takes over `error`.
static NacreFile *failed_file(MPI_Comm comm, const char *path, char *error) {
  hid_t access;
  NacreFile *file = nacre_file_new(comm, path, &access);
  H5Pclose(access);
  file->error = error;
  file->damaged = strstr(error, "its checksum does not hold");
  return file;
}

static NacreFile *open_sealed(MPI_Comm comm, const char *path) {
  NacreFile *file = nacre_file_open(comm, path);
  double format = nacre_file_number(file, "format_version");
  if (!(format <= NACRE_FORMAT_VERSION))
    nacre_set_error(&file->error, "%s has format %g, which needs a later release of Nacre", path,
                    format);
  return file;
}

NacreFile *nacre_file_open_sealed(MPI_Comm comm, const char *path, const char *kind) {
  char *error = NULL;
  return seal(comm, path, kind, &error) ? open_sealed(comm, path) : failed_file(comm, path, error);
}

NacreFile *nacre_checkpoint_open(MPI_Comm comm, const char *path, char **passed_over) {
  bool folder = nacre_share(comm, nacre_disk_is_folder(path));
  NACRE_SCOPED char *newest = nacre_format("%s%s", path, folder ? "/" NACRE_CHECKPOINT : "");
  NACRE_SCOPED char *previous = nacre_format("%s/" NACRE_PREVIOUS_CHECKPOINT, path);
  NACRE_SCOPED char *second = NULL;
  char *first = NULL;
  if (seal(comm, newest, "checkpoint", &first))
    return open_sealed(comm, newest);
  if (folder && nacre_share_exists(comm, previous) && seal(comm, previous, "checkpoint", &second)) {
    *passed_over = first;
    return open_sealed(comm, previous);
  }
  if (second)
    nacre_append(&first, "; and %s", second);
  return failed_file(comm, newest, first);
}

void nacre_checkpoint_set_aside(const char *folder) {
  NACRE_SCOPED char *newest = nacre_format("%s/" NACRE_CHECKPOINT, folder);
  NACRE_SCOPED char *aside = nacre_format("%s/checkpoint.damaged.h5", folder);
  rename(newest, aside);
}

char *nacre_last_snapshot(MPI_Comm comm, const char *folder) {
  NACRE_SCOPED char *name = nacre_format("%s/" NACRE_CHECKPOINT, folder);
  NacreFile *checkpoint = nacre_file_open(comm, name);
  double step = nacre_file_number(checkpoint, "step");
  nacre_file_close(checkpoint);
  if (isnan(step))
    return NULL;
  NACRE_SCOPED char *path = nacre_format("%s/" NACRE_SNAPSHOT, folder, (long long)step);
  return nacre_share_exists(comm, path) ? nacre_copy(path) : NULL;
}
