#include "core/files/disk.h"

#include "nacre/text.h"
#include "nacre/timers.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

bool nacre_disk_error(char **error, const char *action, const char *path) {
  return nacre_set_error(error, "cannot %s %s: %s", action, path, strerror(errno));
}

bool nacre_disk_exists(const char *path) {
  // A file that cannot be reached just now must not pass for one that was never written.
  return !access(path, F_OK) || errno == EIO || errno == ESTALE;
}

bool nacre_disk_is_folder(const char *path) {
  struct stat status;
  return !stat(path, &status) && S_ISDIR(status.st_mode);
}

char *nacre_disk_parent(const char *path) {
  NACRE_SCOPED char *copy = nacre_copy(path);
  return nacre_copy(dirname(copy));
}

char *nacre_disk_absolute(const char *base, const char *path) {
  NACRE_SCOPED char *joined =
      base && *path != '/' ? nacre_format("%s/%s", base, path) : nacre_copy(path);
  char *real = realpath(joined, NULL);
  if (real)
    return real;
  NACRE_SCOPED char *parent = nacre_disk_parent(joined);
  if (!strcmp(parent, joined))
    return nacre_copy(joined);
  NACRE_SCOPED char *above = nacre_disk_absolute(NULL, parent);
  return nacre_format("%s/%s", strcmp(above, "/") ? above : "", basename(joined));
}

char *nacre_disk_read(const char *path, size_t limit, size_t *size, char **error) {
  FILE *file = fopen(path, "rb");
  if (!file) {
    nacre_disk_error(error, "read", path);
    return NULL;
  }
  char *bytes;
  FILE *memory = open_memstream(&bytes, size);
  if (!memory)
    nacre_abort("out of memory");
  char block[BUFSIZ];
  size_t total = 0;
  for (size_t got; total <= limit && (got = fread(block, 1, sizeof block, file)); total += got)
    fwrite(block, 1, got, memory);
  bool good = !ferror(file) || nacre_disk_error(error, "read", path);
  fclose(file);
  fclose(memory);
  if (good && total <= limit)
    return bytes;
  nacre_set_error(error, "%s is larger than the limit of %zu KiB", path, limit / 1024);
  free(bytes);
  return NULL;
}

static int open_parent(const char *path) {
  NACRE_SCOPED char *parent = nacre_disk_parent(path);
  return open(parent, O_RDONLY | O_CLOEXEC);
}

// Opening a folder makes NFS check whether it has changed, and if so forget the names in it.
void nacre_disk_refresh(const char *path) {
  int folder = open_parent(path);
  if (folder >= 0)
    close(folder);
}

// Makes the name of `path` outlast a power cut. Some file systems cannot sync a folder, and the
// rename is atomic even so, which is why a failure is no error.
static void sync_name(const char *path) {
  int folder = open_parent(path);
  if (folder >= 0) {
    fsync(folder);
    close(folder);
  }
}

bool nacre_disk_make_folder(const char *path, char **error) {
  if (nacre_disk_is_folder(path))
    return true;
  NACRE_SCOPED char *parent = nacre_disk_parent(path);
  if (strcmp(parent, path) != 0 && !nacre_disk_make_folder(parent, error))
    return false;
  if (mkdir(path, 0777) && !(errno == EEXIST && nacre_disk_is_folder(path)))
    return nacre_disk_error(error, "make the folder", path);
  sync_name(path);
  return true;
}

int nacre_disk_begin(const char *path, char **partial, char **error) {
  unsigned long long tag = 0;
  int descriptor = -1;
  if (getrandom(&tag, sizeof tag, 0) > 0) {
    *partial = nacre_format("%s.nacre-%016llx.partial", path, tag);
    descriptor = open(*partial, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  }
  if (descriptor < 0)
    nacre_disk_error(error, "write", path);
  return descriptor;
}

bool nacre_disk_is_partial(const char *name) {
  // Open MPI makes files of its own beside one that is being written, by adding to its name.
  return !fnmatch("*.nacre-????????????????.partial*", name, 0);
}

bool nacre_disk_commit(const char *partial, const char *path, char **error) {
  if (rename(partial, path))
    return nacre_disk_error(error, "write", path);
  sync_name(path);
  return true;
}

bool nacre_disk_write(const char *path, const char *text, char **error) {
  return nacre_disk_write_bytes(path, text, strlen(text), error);
}

bool nacre_disk_write_bytes(const char *path, const char *bytes, size_t size, char **error) {
  NACRE_SCOPED char *partial = NULL;
  int descriptor = nacre_disk_begin(path, &partial, error);
  if (descriptor < 0)
    return false;
  for (ssize_t done; size && (done = write(descriptor, bytes, size)) > 0; size -= done)
    bytes += done;
  bool good = (!size && !fsync(descriptor)) || nacre_disk_error(error, "write", path);
  close(descriptor);
  if (good && nacre_disk_commit(partial, path, error))
    return true;
  unlink(partial);
  return false;
}

static int open_lock(const char *folder, int flags) {
  NACRE_SCOPED char *path = nacre_format("%s/.lock", folder);
  return open(path, flags | O_CLOEXEC, 0666);
}

int nacre_disk_lock(const char *folder, double patience, char **error) {
  int descriptor = open_lock(folder, O_RDWR | O_CREAT);
  if (descriptor < 0) {
    nacre_disk_error(error, "write in", folder);
    return -1;
  }
  double deadline = nacre_clock() + patience;
  while (fcntl(descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK})) {
    bool held = errno == EAGAIN || errno == EACCES;
    if (held && nacre_clock() < deadline) {
      usleep(20000);
      continue;
    }
    if (held)
      nacre_set_error(error, "%s is in use by another job: wait for it, or give -o another folder",
                      folder);
    else
      nacre_set_error(error,
                      "cannot lock %s: %s. Use a file system with locks, or pass --no-lock "
                      "and see to it yourself that only one job writes there",
                      folder, strerror(errno));
    close(descriptor);
    return -1;
  }
  return descriptor;
}

bool nacre_disk_is_locked(const char *folder) {
  int descriptor = open_lock(folder, O_RDONLY);
  if (descriptor < 0)
    return false;
  struct flock lock = {.l_type = F_RDLCK};
  bool locked = !fcntl(descriptor, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK;
  close(descriptor);
  return locked;
}
