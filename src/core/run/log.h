// A run's log: lines in its folder's log.txt and on standard output, and a bar on a terminal.
#pragma once

#include "nacre/base.h"

#include <stdio.h>

// {0} logs nothing, which is what ranks other than 0 use.
typedef struct {
  FILE *file;
  bool to_stdout, terminal, bar_shown;
  double began, next_bar, next_line;
  double marked_at, marked_fraction; // The progress that the time left is worked out from.
  double seconds_left;
} NacreLog;

NacreLog nacre_log_open(const char *folder, bool quiet);
void nacre_log_close(NacreLog *log);

void nacre_log_line(NacreLog *log, const char *line);

// Whether it is time to show progress again.
bool nacre_log_wants_progress(const NacreLog *log);

// Shows how much of the run is done, from 0 to 1, with the time left and `details`.
void nacre_log_progress(NacreLog *log, double fraction, const char *details);
