// Which of a run's many results `nacre status` shows.
#pragma once

#include "nacre/values.h"

// Lists of names have spaces between them. NAME stands for NAME_mean and NAME_error too.

// The grid, the verdicts and up to `most` of the results that say most.
char *selection_headlines(const NacreValues *results, int most);

// The results that fit any of the comma-separated shell `patterns`, in the patterns' order.
char *selection_matching(const NacreValues *results, const char *patterns, char **error);

// Those of `results` that are listed, in the list's order.
NacreValues selection_apply(const NacreValues *results, const char *names);
