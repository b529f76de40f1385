// Small arrays that a run writes again and again, at their own cadence: probes and slices.
//
// Each recording has a folder of HDF5 files, which hold its frames along the axis `time`. Core
// decides when a frame is due, and on resuming takes back those from after the checkpoint. Only
// rank 0's numbers count, and nothing here communicates.
#pragma once

#include "nacre/model.h"

typedef struct NacreRecording NacreRecording;

// A file is closed once its frames would exceed this. Rank 0 holds each open file in memory, and
// one of them twice while it is saved.
enum { NACRE_RECORDING_BYTES = 32 << 20 };

// In `create`, on all ranks. `slice` names a folder in slices/, and NULL stands for probes/. Frames
// are `every` apart in time, or if that is 0, `steps` apart, which is a multiple of 10. The first
// and the last step of a run have one too. Core releases the recording.
NacreRecording *nacre_run_record(NacreRun *run, const char *slice, double every, int steps);

// In `create`. These give it an array of each frame, a coordinate that is not an axis, and an
// attribute. All is copied. A run that resumes with other ones starts a new file.
void nacre_recording_add_array(NacreRecording *recording, const NacreArray *array);
void nacre_recording_add_coordinate(NacreRecording *recording, const NacreArray *array,
                                    const double *data);
void nacre_recording_set_number(NacreRecording *recording, const char *name, double value);

// In the model's `record`. The answer is the same on all ranks.
bool nacre_recording_is_due(const NacreRecording *recording);

// Then: the arrays, one after another.
void nacre_recording_add_frame(NacreRecording *recording, const double *frame);
