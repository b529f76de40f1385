#include "core/run/results.h"

#include "nacre/text.h"

#include <math.h>
#include <string.h>

bool nacre_result_is_statistic(const NacreValues *results, const char *name) {
  const char *ending = strrchr(name, '_');
  if (!ending || nacre_word_position("_mean _error", ending) < 0)
    return false;
  NACRE_SCOPED char *stem = nacre_format("%.*s", (int)(ending - name), name);
  return nacre_values_has(results, stem);
}

static double suffixed(const NacreValues *results, const char *name, const char *suffix) {
  NACRE_SCOPED char *full_name = nacre_format("%s%s", name, suffix);
  return nacre_values_get(results, full_name);
}

char *nacre_result_average_text(const NacreValues *results, const char *name) {
  double mean = suffixed(results, name, "_mean"), error = suffixed(results, name, "_error");
  if (!isfinite(mean))
    return NULL;
  return isfinite(error) ? nacre_format("%.6g +- %.2g", mean, error) : nacre_format("%.6g", mean);
}

char *nacre_result_error_text(const NacreValues *results, const char *name) {
  double error = suffixed(results, name, "_error");
  bool own = isfinite(error) && !isfinite(suffixed(results, name, "_mean"));
  return own ? nacre_format(" +- %.2g", error) : nacre_copy("");
}

const char *nacre_results_caveat(const NacreValues *results) {
  const char *speeds = "speed_si equatorial_jet_si zonal_flow_max_si radial_flow_max_si";
  for (size_t i = 0; i < results->count; i++)
    if (nacre_word_position(speeds, results->items[i].name) >= 0 &&
        isfinite(results->items[i].value))
      return "Speeds in m/s are the model's, at its own Rossby number. For the moon's, extrapolate "
             "a sweep: see doc/scaling.md";
  return NULL;
}

char *nacre_results_table(const NacreValues *results) {
  NACRE_SCOPED char *rows = nacre_copy("");
  bool averaged = false;
  for (size_t i = 0; i < results->count; i++) {
    const NacreValue *result = &results->items[i];
    if (!isfinite(result->value) || nacre_result_is_statistic(results, result->name))
      continue;
    NACRE_SCOPED char *average = nacre_result_average_text(results, result->name);
    NACRE_SCOPED char *error = nacre_result_error_text(results, result->name);
    nacre_append(&rows, "\n  %-26s %16.9g%s%s", result->name, result->value,
                 average ? "   " : error, average ? average : "");
    averaged |= average != NULL;
  }
  return nacre_format("%-28s %16s%s%s", "result", "value", averaged ? "   time average" : "", rows);
}
