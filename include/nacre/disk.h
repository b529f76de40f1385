// A user's plain files, as one rank sees them. nacre/team.h has the collective forms.
#pragma once

#include "nacre/base.h"

bool nacre_disk_exists(const char *path);
bool nacre_disk_is_folder(const char *path);

// The bytes of a file of at most `limit` of them, followed by a NUL. After a failure it is NULL,
// and *error is set as nacre_set_error does.
char *nacre_disk_read(const char *path, size_t limit, size_t *size, char **error);
