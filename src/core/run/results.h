// Results as people read them: NAME, NAME_mean and NAME_error belong together.
#pragma once

#include "nacre/values.h"

// Whether `name` is the mean or the error of another of the results.
bool nacre_result_is_statistic(const NacreValues *results, const char *name);

// "1.234 +- 0.005", or NULL if `name` was not averaged.
char *nacre_result_average_text(const NacreValues *results, const char *name);

// " +- 0.005" for a result that has an error of its own, and otherwise "".
char *nacre_result_error_text(const NacreValues *results, const char *name);

// What a reader of these results must know so as not to mistake them, or NULL.
const char *nacre_results_caveat(const NacreValues *results);

// A line for each result, with its final value and its average. It has no closing newline.
char *nacre_results_table(const NacreValues *results);
