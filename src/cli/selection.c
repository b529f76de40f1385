#include "cli/selection.h"

#include "core/run/results.h"
#include "nacre/text.h"

#include <fnmatch.h>
#include <string.h>

static const char CONTEXT[] = "nr lmax settled resolved converged fits time_needed";
static const char BOOKKEEPING[] = "time steps dt average_from started_from_time started_from_step";
// In order of interest. Other results follow in their own order.
static const char HEADLINES[] =
    "nusselt_outer sherwood_outer reynolds magnetic_energy equatorial_jet growth_rate "
    "rayleigh_critical rayleigh_composition_critical m_critical angular_frequency kinetic_energy "
    "dissipation rossby flux_contrast jet_count speed_si equatorial_jet_si flow_length "
    "nusselt_inner zonal_energy buoyancy_power zonal_flow_max radial_flow_max heat_flux_polar "
    "heat_flux_equatorial rayleigh_rotating rayleigh_nonrotating rotating_over_gastine";

static bool is_listed(const char *names, const char *name) {
  return nacre_word_position(names, name) >= 0;
}

NacreValues selection_apply(const NacreValues *results, const char *names) {
  const char *suffixes[] = {"", "_mean", "_error"};
  NacreValues chosen = {0};
  NACRE_SCOPED char *list = nacre_copy(names);
  for (char *rest, *name = strtok_r(list, " ", &rest); name; name = strtok_r(NULL, " ", &rest))
    for (size_t k = 0; k < NACRE_COUNT(suffixes); k++) {
      NACRE_SCOPED char *full_name = nacre_format("%s%s", name, suffixes[k]);
      if (nacre_values_has(results, full_name))
        nacre_values_set(&chosen, full_name, nacre_values_get(results, full_name));
    }
  return chosen;
}

static void append_headlines(char **names, const NacreValues *results, int *room) {
  for (size_t i = 0; *room > 0 && i < results->count; i++) {
    const char *name = results->items[i].name;
    if (!nacre_result_is_statistic(results, name) && !is_listed(*names, name) &&
        !is_listed(BOOKKEEPING, name)) {
      nacre_append(names, " %s", name);
      --*room;
    }
  }
}

char *selection_headlines(const NacreValues *results, int most) {
  char *names = nacre_copy(CONTEXT);
  NacreValues known = selection_apply(results, HEADLINES);
  append_headlines(&names, &known, &most);
  append_headlines(&names, results, &most);
  if (!known.count) // The other models have no grid among their results, which leaves room.
    nacre_append(&names, " started_from_time");
  nacre_values_clear(&known);
  return names;
}

static bool fits(const char *pattern, const char *name) {
  NACRE_SCOPED char *mean = nacre_format("%s_mean", name);
  NACRE_SCOPED char *error = nacre_format("%s_error", name);
  return !fnmatch(pattern, name, 0) || !strcmp(pattern, mean) || !strcmp(pattern, error);
}

char *selection_matching(const NacreValues *results, const char *patterns, char **error) {
  char *names = nacre_copy("");
  NACRE_SCOPED char *list = nacre_copy(patterns), *all = nacre_copy("");
  for (size_t i = 0; i < results->count; i++)
    nacre_append(&all, "%s%s", i ? " " : "", results->items[i].name);
  for (char *rest, *pattern = strtok_r(list, ", ", &rest); pattern;
       pattern = strtok_r(NULL, ", ", &rest)) {
    const size_t before = strlen(names);
    for (size_t i = 0; i < results->count; i++) {
      const char *name = results->items[i].name;
      if (!nacre_result_is_statistic(results, name) && fits(pattern, name))
        nacre_append(&names, " %s", name);
    }
    if (strlen(names) == before && results->count) {
      NACRE_SCOPED char *likely = nacre_closest_word(all, pattern);
      nacre_set_error(error, "--show %s: there is no such result: %s%s%s", pattern,
                      likely ? "did you mean " : "--all lists them", likely ? likely : "",
                      likely ? "?" : "");
    }
  }
  return names;
}
