// A run's probes and slices, as core sees them: see nacre/recording.h. Nothing here communicates,
// and rank 0 reports failures through the run.
#pragma once

#include "core/run/run.h"

// Takes back the frames that the run will make again: from its present step on.
void nacre_recordings_resume(NacreWork *work);

// Notes which are due after a step from the time `before`, or all if the run ends here. Returns
// whether any is.
bool nacre_recordings_mark(NacreWork *work, double before, bool ends);

// Saves the frames that are in memory alone.
void nacre_recordings_save(NacreWork *work);

void nacre_recordings_destroy(NacreWork *work);
