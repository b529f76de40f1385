#include "core/files/seal.h"

#include "core/base/version.h"
#include "core/files/disk.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define SEAL_START "\nnacre crc32 "
#define SEAL_FORMAT SEAL_START "%08lx\n"
enum { SEAL_SIZE = sizeof SEAL_START "12345678\n" - 1, BLOCK = 1 << 20 };

// One pass over the first `size` bytes of a file, of which each rank reads a share.
typedef struct {
  MPI_Comm comm;
  const char *path;
  int descriptor;
  int64_t size;
  bool wants_crc;
  size_t extent_count;
  const NacreExtent *extents;
  unsigned long crc; // Of the whole, on rank 0.
  uint64_t sum;      // Of the extents within this rank's share, as nacre_sum_bits gives.
} Scan;

// A word of which only `size` bytes, after the first `skipped`, are given.
static uint64_t word_of(const char *bytes, int64_t skipped, int64_t size) {
  uint64_t word = 0;
  if (size)
    memcpy((char *)&word + skipped, bytes, size);
  return word;
}

uint64_t nacre_sum_bits(const void *bytes, int64_t offset, int64_t size) {
  int64_t at = nacre_least(-offset & 7, size);
  uint64_t sum = word_of(bytes, offset % 8, at);
  for (; at + 8 <= size; at += 8)
    sum += word_of((const char *)bytes + at, 0, 8);
  return sum + word_of((const char *)bytes + at, 0, size - at);
}

static void add_block(Scan *scan, const Bytef *block, int64_t at, int64_t size) {
  if (scan->wants_crc)
    scan->crc = crc32(scan->crc, block, (uInt)size);
  for (const NacreExtent *e = scan->extents; e < scan->extents + scan->extent_count; e++) {
    int64_t first = nacre_most(at, e->offset), end = nacre_least(at + size, e->offset + e->size);
    if (first < end)
      scan->sum += nacre_sum_bits(block + (first - at), first - e->offset, end - first);
  }
}

// Collective.
static bool read_all(Scan *scan, char **error) {
  int rank = nacre_rank(scan->comm), ranks = nacre_ranks(scan->comm);
  int64_t at = nacre_split(scan->size, ranks, rank), end = nacre_split(scan->size, ranks, rank + 1);
  NACRE_SCOPED Bytef *block = nacre_alloc(nacre_least(end - at, BLOCK), 1);
  for (ssize_t got; at < end; at += got) {
    errno = ENODATA; // If this node sees a shorter file.
    got = pread(scan->descriptor, block, nacre_least(end - at, BLOCK), at);
    if (got <= 0) {
      nacre_disk_error(error, "read", scan->path);
      break;
    }
    add_block(scan, block, at, got);
  }
  NACRE_SCOPED unsigned long *shares = nacre_alloc(ranks, sizeof *shares);
  MPI_Gather(&scan->crc, 1, MPI_UNSIGNED_LONG, shares, 1, MPI_UNSIGNED_LONG, 0, scan->comm);
  for (int r = 1; !rank && r < ranks; r++)
    scan->crc =
        crc32_combine(scan->crc, shares[r],
                      nacre_split(scan->size, ranks, r + 1) - nacre_split(scan->size, ranks, r));
  return nacre_agree(scan->comm, error);
}

// Collective. Rank 0's view of the size, less `tail` bytes.
static bool measure(Scan *scan, int64_t tail, char **error) {
  int64_t size = scan->descriptor < 0 ? -1 : lseek(scan->descriptor, 0, SEEK_END);
  if (size < 0)
    nacre_disk_error(error, "read", scan->path);
  scan->size = nacre_most(size - tail, 0);
  MPI_Bcast(&scan->size, 1, MPI_INT64_T, 0, scan->comm);
  return nacre_agree(scan->comm, error);
}

void nacre_file_read_back(NacreFile *file, int descriptor, bool sealed) {
  Scan scan = {file->comm,          file->path,         descriptor,
               .wants_crc = sealed, file->extent_count, file->extents};
  if (!measure(&scan, 0, &file->error) || !read_all(&scan, &file->error))
    return;
  uint64_t lost = file->written_sum - scan.sum;
  MPI_Allreduce(MPI_IN_PLACE, &lost, 1, MPI_UINT64_T, MPI_SUM, file->comm);
  if (lost)
    nacre_set_error(&file->error, "cannot write %s: it does not read back. Is the disk full?",
                    file->path);
  else if (sealed && !nacre_rank(file->comm) &&
           (dprintf(descriptor, SEAL_FORMAT, scan.crc) < 0 || fsync(descriptor)))
    nacre_disk_error(&file->error, "write", file->path);
  nacre_agree(file->comm, &file->error);
}

char *nacre_seal_read(const char *path) {
  char found[SEAL_SIZE + 1] = "";
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return NULL;
  bool whole = pread(descriptor, found, SEAL_SIZE, lseek(descriptor, -SEAL_SIZE, SEEK_END)) > 0;
  close(descriptor);
  return whole && nacre_starts_with(found, SEAL_START) ? nacre_copy(found) : NULL;
}

// Collective. True only if every byte was read and the checksum then failed.
static bool mismatches(MPI_Comm comm, const char *path, char **error) {
  nacre_disk_refresh(path);
  Scan scan = {comm, path, open(path, O_RDONLY | O_CLOEXEC), .wants_crc = true};
  bool differs = false;
  if (measure(&scan, SEAL_SIZE, error) && read_all(&scan, error) && !nacre_rank(comm)) {
    NACRE_SCOPED char *right = nacre_format(SEAL_FORMAT, scan.crc);
    char found[SEAL_SIZE] = "";
    if (pread(scan.descriptor, found, SEAL_SIZE, scan.size) < 0)
      nacre_disk_error(error, "read", path);
    differs = memcmp(found, right, SEAL_SIZE) != 0;
  }
  if (scan.descriptor >= 0)
    close(scan.descriptor);
  return nacre_agree(comm, error) && nacre_share(comm, differs);
}

// Collective. A node with a stale cache would make a good file seem damaged, so rank 0 confirms it.
static bool is_damaged(MPI_Comm comm, const char *path, char **error) {
  if (!mismatches(comm, path, error))
    return false;
  bool confirmed = nacre_share(comm, !nacre_rank(comm) && mismatches(MPI_COMM_SELF, path, error));
  if (nacre_agree(comm, error) && !confirmed)
    nacre_set_error(error, "%s does not read the same twice, or on all nodes: try again", path);
  return confirmed;
}

NacreFile *nacre_file_open_sealed(MPI_Comm comm, const char *path, const char *kind) {
  NACRE_SCOPED char *error = NULL;
  bool damaged = is_damaged(comm, path, &error);
  if (damaged)
    nacre_set_error(&error, "%s is damaged, or no %s: its checksum does not hold", path, kind);
  NacreFile *file = error ? nacre_file_new(comm, path) : nacre_file_open(comm, path);
  file->damaged = damaged;
  double format = nacre_file_number(file, "format_version");
  if (error)
    file->error = nacre_copy(error);
  else if (!(format <= NACRE_FORMAT_VERSION))
    nacre_set_error(&file->error, "%s has format %g, which needs a later release of Nacre", path,
                    format);
  return file;
}
