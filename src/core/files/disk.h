// Plain files, handled so that a kill or a power cut at any moment leaves the old or the new.
// A function that fails returns false, NULL or -1, and sets *error as nacre_set_error does.
#pragma once

#include "nacre/disk.h"

// Reports that `action`, as "write", failed on `path` for the reason in errno.
bool nacre_disk_error(char **error, const char *action, const char *path);

// `path` seen from the folder `base`, or from the working folder if that is NULL. Links are
// followed as far as the path exists.
char *nacre_disk_absolute(const char *base, const char *path);

// The folder that holds `path`.
char *nacre_disk_parent(const char *path);

// Makes a folder, and any above it.
bool nacre_disk_make_folder(const char *path, char **error);

// Creates the file that is to become `path`, and returns its descriptor. Its name, in *partial, has
// never been used before, since other nodes may remember an earlier file by that name.
int nacre_disk_begin(const char *path, char **partial, char **error);

// Whether a name is one that nacre_disk_begin gives.
bool nacre_disk_is_partial(const char *name);

// Renames a partial file, which the caller has synced, to `path`.
bool nacre_disk_commit(const char *partial, const char *path, char **error);

// Makes NFS look the name of `path` up anew, in case another node has replaced the file.
void nacre_disk_refresh(const char *path);

// Replaces a file with `text`, all at once.
bool nacre_disk_write(const char *path, const char *text, char **error);
bool nacre_disk_write_bytes(const char *path, const char *bytes, size_t size, char **error);

// Takes a folder for this process, waiting up to `patience` seconds for another to let go.
// The lock ends when the descriptor is closed or the process dies, so it is never stale.
int nacre_disk_lock(const char *folder, double patience, char **error);
bool nacre_disk_is_locked(const char *folder);
