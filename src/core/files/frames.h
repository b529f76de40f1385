// An HDF5 file of arrays that grow in time. It is held in memory and saved whole, so that a kill
// leaves the old file or the new. One rank uses it, and nothing here communicates.
#pragma once

#include "core/files/file.h"

// An empty one, with the arrays `time` and `step`. It is released with nacre_file_close. `name`
// tells it from the others in memory.
NacreFile *nacre_frames_create(const char *name, const char *case_yaml);

// One with the same contents as another, or as a saved file. The latter is NULL after a failure.
NacreFile *nacre_frames_copy(NacreFile *file, const char *path);
NacreFile *nacre_frames_load(const char *path, char **error);

// Adds an array that has the time before its own axes.
void nacre_frames_add_array(NacreFile *file, const NacreArray *array);
void nacre_frames_add_coordinate(NacreFile *file, const NacreArray *array, const double *data);

int64_t nacre_frames_count(NacreFile *file);

// Lengthens one array by a frame. Returns the numbers in that.
size_t nacre_frames_append(NacreFile *file, const char *name, const double *data);

// Removes the frames from after `step`. Returns whether there were any.
bool nacre_frames_trim(NacreFile *file, int64_t step);

bool nacre_frames_save(NacreFile *file, char **error);
