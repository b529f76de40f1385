// A file is named by its first step, and is saved before each checkpoint. So the files are never
// behind the checkpoint, and resuming has only to cut them back.
#include "core/evolution/recordings.h"

#include "core/files/frames.h"
#include "core/files/layout.h"
#include "core/run/contents.h"
#include "nacre/recording.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

struct NacreRecording {
  NacreWork *work;
  char *folder;
  double every;
  int steps;
  bool due;

  // Rank 0 alone has the rest.
  NacreFile *blank, *open; // What each file starts as, and the one being filled, if any.
  bool unsaved;
  size_t array_count;
  char **names;
  int64_t frame_bytes;
  unsigned long layout; // A checksum of all but the frames, which files that go together share.
};

NacreRecording *nacre_run_record(NacreRun *run, const char *slice, double every, int steps) {
  NacreWork *work = nacre_work_of(run);
  NacreRecording *recording = nacre_alloc(1, sizeof *recording);
  char *folder = slice ? nacre_format("%s/" NACRE_SLICES "/%s", work->folder, slice)
                       : nacre_format("%s/" NACRE_PROBES, work->folder);
  *recording = (NacreRecording){work, folder, every, steps, .frame_bytes = 2 * sizeof(double)};
  if (!nacre_rank(run->comm))
    recording->blank = nacre_frames_create(folder, work->case_yaml);
  return NACRE_APPEND(work->recordings, work->recording_count) = recording;
}

void nacre_recordings_destroy(NacreWork *work) {
  for (size_t k = 0; k < work->recording_count; k++) {
    NacreRecording *recording = work->recordings[k];
    nacre_file_close(recording->blank);
    nacre_file_close(recording->open);
    for (size_t i = 0; i < recording->array_count; i++)
      free(recording->names[i]);
    free(recording->names);
    free(recording->folder);
    free(recording);
  }
  free(work->recordings);
}

// ---- What the files hold.

// Rounded, since a coordinate's last bits may differ from one machine to the next.
static void note_layout(NacreRecording *recording, const char *name, const double *values,
                        int64_t count) {
  recording->layout = crc32(recording->layout, (const Bytef *)name, strlen(name) + 1);
  for (int64_t i = 0; i < count; i++) {
    const float value = values ? (float)values[i] : 0;
    recording->layout = crc32(recording->layout, (const Bytef *)&value, sizeof value);
  }
}

static int64_t size_of(const NacreArray *array) {
  int64_t size = 1;
  for (int d = 0; d < array->dimensions; d++)
    size *= array->axes[d].size;
  return size;
}

void nacre_recording_add_array(NacreRecording *recording, const NacreArray *array) {
  if (!recording->blank)
    return;
  nacre_frames_add_array(recording->blank, array);
  NACRE_APPEND(recording->names, recording->array_count) = nacre_copy(array->name);
  recording->frame_bytes += size_of(array) * (int64_t)sizeof(double);
  note_layout(recording, array->name, NULL, 0);
  for (const NacreAxis *axis = array->axes; axis < array->axes + array->dimensions; axis++)
    note_layout(recording, axis->name, axis->values, axis->size);
}

void nacre_recording_add_coordinate(NacreRecording *recording, const NacreArray *array,
                                    const double *data) {
  if (!recording->blank)
    return;
  nacre_frames_add_coordinate(recording->blank, array, data);
  note_layout(recording, array->name, data, size_of(array));
}

void nacre_recording_set_number(NacreRecording *recording, const char *name, double value) {
  if (recording->blank)
    nacre_hdf5_set_number(recording->blank, name, value);
}

// ---- Frames.

bool nacre_recordings_mark(NacreWork *work, double before, bool ends) {
  const NacreRun *run = &work->shown;
  bool any = false;
  for (size_t k = 0; k < work->recording_count; k++) {
    NacreRecording *recording = work->recordings[k];
    const bool on_cadence =
        recording->every > 0
            ? nacre_interval_passed(recording->every, before, run->time)
            : run->step % recording->steps == 0 && nacre_step_is_written(run->step);
    any |= recording->due = on_cadence || ends || !run->step;
  }
  return any;
}

bool nacre_recording_is_due(const NacreRecording *recording) {
  return recording->due;
}

static void save(NacreRecording *recording) {
  if (recording->unsaved)
    recording->unsaved = !nacre_frames_save(recording->open, &recording->work->error);
}

void nacre_recordings_save(NacreWork *work) {
  for (size_t k = 0; k < work->recording_count; k++)
    save(work->recordings[k]);
}

static void close_if_full(NacreRecording *recording) {
  if ((nacre_frames_count(recording->open) + 1) * recording->frame_bytes <= NACRE_RECORDING_BYTES)
    return;
  save(recording);
  nacre_file_close(recording->open);
  recording->open = NULL;
  recording->unsaved = false;
}

static bool begin_file(NacreRecording *recording) {
  NacreWork *work = recording->work;
  NACRE_SCOPED char *path =
      nacre_format("%s/%010lld.h5", recording->folder, (long long)work->shown.step);
  if (!nacre_may_replace(path, &work->error))
    return false;
  recording->open = nacre_frames_copy(recording->blank, path);
  nacre_hdf5_set_number(recording->open, "step", (double)work->shown.step);
  nacre_hdf5_set_number(recording->open, "layout", (double)recording->layout);
  return true;
}

void nacre_recording_add_frame(NacreRecording *recording, const double *frame) {
  if (!recording->blank || (!recording->open && !begin_file(recording)))
    return;
  const NacreRun *run = &recording->work->shown;
  nacre_frames_append(recording->open, "time", &run->time);
  nacre_frames_append(recording->open, "step", &(double){(double)run->step});
  for (size_t i = 0; i < recording->array_count; i++)
    frame += nacre_frames_append(recording->open, recording->names[i], frame);
  recording->unsaved = true;
  close_if_full(recording);
}

// ---- Resuming.

// A folder that the case no longer names is cut back too, in case it is named again.
static void resume_folder(const char *folder, void *context) {
  NacreWork *work = context;
  NacreRecording *recording = NULL;
  for (size_t k = 0; k < work->recording_count; k++)
    if (!strcmp(work->recordings[k]->folder, folder))
      recording = work->recordings[k];
  const int64_t last_kept = work->shown.step - (recording != NULL);
  NACRE_SCOPED char *path = nacre_folder_discard_after(folder, last_kept);
  NacreFile *file = path ? nacre_frames_load(path, &work->error) : NULL;
  if (!file)
    return;
  if (nacre_frames_trim(file, last_kept))
    nacre_frames_save(file, &work->error);
  if (!recording || nacre_file_number(file, "layout") != (double)recording->layout) {
    nacre_file_close(file);
    return;
  }
  nacre_hdf5_sign(file, work->case_yaml);
  recording->open = file;
  close_if_full(recording);
}

void nacre_recordings_resume(NacreWork *work) {
  if (!nacre_rank(work->shown.comm))
    nacre_folder_visit_recordings(work->folder, resume_folder, work);
}
