// What task lens accepts, needs and gives.
#include "models/strings/lens/lens.h"

#include "nacre/disk.h"

#include <math.h>

enum { MOST_SOURCES = 10000, MOST_POINTS = 16384, FEWEST_ROWS = 8, ARRAYS = 5 };
enum { MOST_POINTS_FOR_DISCS = 2048 }; // By default.

typedef struct {
  const char *key, *usual;
} Default;

static const Default STRAIGHT[] = {
    {"string.angle", "90"}, {"string.speed", "0"}, {"string.heading", "0"}, {0}};
static const Default STORED[] = {{"string.number", "0"},    {"string.place", "0.5"},
                                 {"string.axis", "z"},      {"string.scale", "0.1"},
                                 {"string.extent", "half"}, {0}};

static void check_string(NacreCase *c, bool stored) {
  for (const Default *entry = stored ? STORED : STRAIGHT; entry->key; entry++)
    nacre_case_derive(c, entry->key, "%s", entry->usual);
  for (const Default *entry = stored ? STRAIGHT : STORED; entry->key; entry++)
    if (nacre_case_has(c, "%s", entry->key))
      nacre_case_refuse(c, entry->key, "%s",
                        stored ? "is for a straight string: leave out this, or string.from"
                               : "is for a string from a run: give string.from, or leave this out");
  // The whole string would be a point, whose images are a ring too fine to resolve.
  double least = 1e-5 * 8 * M_PI * nacre_case_real(c, "physics.tension") * ARCSECONDS;
  if (stored && nacre_case_real(c, "string.scale") < least)
    nacre_case_refuse(c, "string.scale", "must be at least %.3g at this physics.tension", least);
  if (stored && !nacre_disk_exists(nacre_case_text(c, "string.from")))
    nacre_case_refuse(c, "string.from", "no such file or folder");
}

static void check_sources(NacreCase *c) {
  nacre_case_derive(c, "source.redshift", "2");
  if (nacre_case_real(c, "source.redshift") <= nacre_case_real(c, "string.redshift"))
    nacre_case_refuse(c, "source.redshift", "must lie behind the string, at string.redshift = %g",
                      nacre_case_real(c, "string.redshift"));
  bool named = nacre_case_has(c, "source.random_discs");
  for (size_t k = 0; k < NACRE_COUNT(SOURCE_LISTS); k++) {
    named |= nacre_case_has(c, "%s", SOURCE_LISTS[k]);
    if (nacre_case_length(c, "%s", SOURCE_LISTS[k]) > MOST_SOURCES)
      nacre_case_refuse(c, SOURCE_LISTS[k], "has more than %d sources", MOST_SOURCES);
  }
  if (!named)
    nacre_case_derive(c, "source.points", "[{x: 0, y: 0}]");
  nacre_case_derive(c, "source.random_discs", "%d", named ? 0 : 7);
  if (nacre_case_has(c, "source.radius") && !nacre_case_integer(c, "source.random_discs"))
    nacre_case_refuse(c, "source.radius", "is for source.random_discs, and there are none");
  if (!nacre_case_length(c, "source.points") && nacre_case_real(c, "output.faintest") != 0.001)
    nacre_case_refuse(c, "output.faintest", "is for source.points, and there are none");
}

// Pixels that give the smallest disc a radius of two.
static double points_for_discs(const NacreCase *c, bool stored) {
  double radius = nacre_case_number_or(c, "source.radius", INFINITY);
  for (int k = 0; k < nacre_case_length(c, "source.discs"); k++)
    radius = fmin(radius, nacre_case_real(c, "source.discs[%d].radius", k));
  double width = nacre_case_real(c, "grid.width");
  if (isnan(width))
    width = stored ? USUAL_STEPS * nacre_case_real(c, "string.scale") : strings_straight_width(c);
  return fmin(ceil(2 * width / radius), MOST_POINTS_FOR_DISCS);
}

void strings_lens_check(NacreCase *c) {
  bool stored = nacre_case_has(c, "string.from");
  check_string(c, stored);
  check_sources(c);
  if (nacre_case_refused(c))
    return;
  double steps = stored ? nacre_case_real(c, "grid.width") / nacre_case_real(c, "string.scale") : 0;
  double points = fmax(fmax(USUAL_STEPS, round(steps)), points_for_discs(c, stored));
  nacre_case_derive(c, "grid.points", "%.0f", fmin(points, MOST_POINTS));
}

void strings_lens_plan(NacreCase *c, int ranks, NacrePlan *plan) {
  int points = (int)nacre_case_integer(c, "grid.points");
  ranks = ranks < points / FEWEST_ROWS ? ranks : points / FEWEST_ROWS;
  int rows = (points + ranks - 1) / ranks;
  nacre_plan_use_ranks(plan, ranks);
  nacre_plan_memory(plan, ARRAYS * sizeof(double) * (double)rows * points);
  nacre_plan_note(plan, "rows of pixels per rank: %d", rows);
  nacre_plan_result(plan, "images image_separation magnification distance_ratio field_width "
                          "disc_magnification");
}
