// The strings are independent pieces, at rest and at random angles, with a fixed length in each
// horizon volume. Below, chi and eta are the comoving distance and horizon at a piece's redshift.
#include "models/strings/lens/depth.h"

#include "models/strings/lens/cosmology.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_BINS = 1000, CURVE_POINTS = 200 };

typedef struct {
  Universe universe;
  double deficit;        // 8 pi G mu.
  double length, spread; // L_ls and its uncertainty.
  double piece, sky;     // L_l, and the survey's solid angle.
  bool comoving;
} Population;

typedef struct {
  double redshift, sources;
} Bin;

// Of the sum over sources of the chance of being lensed.
typedef struct {
  double mean, variance;
} Moments;

void strings_depth_check(NacreCase *c) {
  nacre_case_derive(c, "physics.length_spread", "%.17g",
                    nacre_case_real(c, "physics.length_per_horizon") * 7 / 31);
  if (!nacre_case_has(c, "survey.bins")) {
    nacre_case_derive(c, "source.redshift", "2");
    nacre_case_derive(c, "survey.sources", "100000");
    return;
  }
  const char *single[] = {"source.redshift", "survey.sources"};
  for (size_t k = 0; k < NACRE_COUNT(single); k++)
    if (nacre_case_has(c, "%s", single[k]))
      nacre_case_refuse(c, single[k], "conflicts with survey.bins: give one of the two");
  int bins = nacre_case_length(c, "survey.bins");
  if (bins < 1 || bins > MOST_BINS)
    nacre_case_refuse(c, "survey.bins", "must have from 1 to %d entries", MOST_BINS);
  double sources = 0;
  for (int b = 0; b < bins && bins <= MOST_BINS; b++)
    sources += nacre_case_real(c, "survey.bins[%d].sources", b);
  if (bins > 1 && !sources)
    nacre_case_refuse(c, "survey.bins", "has no sources, by which to weigh its redshifts");
}

void strings_depth_plan(NacreCase *c, int ranks, NacrePlan *plan) {
  (void)c, (void)ranks;
  nacre_plan_use_ranks(plan, 1);
  nacre_plan_result(plan, "optical_depth optical_depth_spread lenses lenses_spread");
}

// The bins are in order of redshift. One piece of string lenses all the sources behind it, so their
// cross-sections add before they are squared.
static Moments moments(const Population *p, const Bin *bins, int count) {
  const Universe *universe = &p->universe;
  double mean = 0, variance = 0, behind = 0, behind_over_distance = 0;
  for (int b = count - 1; b >= 0; b--) {
    behind += bins[b].sources;
    behind_over_distance += bins[b].sources / strings_distance(universe, 0, bins[b].redshift);
    double from = b ? log1p(bins[b - 1].redshift) : 0, range = log1p(bins[b].redshift) - from;
    for (int k = 0; k < QUADRATURE_NODES; k++) {
      double z = expm1(from + range * universe->nodes[k]);
      double chi = strings_distance(universe, 0, z), eta = strings_distance(universe, z, INFINITY);
      double slice = universe->weights[k] * range * (1 + z) / strings_expansion_rate(universe, z) *
                     (p->comoving ? pow(1 + z, 3) : 1);
      double ratios = behind - chi * behind_over_distance; // The sum of D_ls/D_s.
      mean += slice * ratios * chi / (eta * eta);
      variance += slice * ratios * ratios / eta;
    }
  }
  // The means of sin^2 and sin^4 over a sphere are 2/3 and 8/15.
  mean *= 2.0 / 3 * p->deficit * p->length;
  variance *= 8.0 / 15 * p->deficit * p->deficit * p->length * p->piece / p->sky;
  return (Moments){mean, variance + pow(mean * p->spread / p->length, 2)};
}

static void write_curve(NacreRun *run, const Population *population, double farthest) {
  double redshifts[CURVE_POINTS], depths[CURVE_POINTS], spreads[CURVE_POINTS];
  double galaxies[CURVE_POINTS], strength = nacre_case_real(run->input, "physics.galaxy_strength");
  for (int k = 0; k < CURVE_POINTS; k++) {
    redshifts[k] = fmax(5, farthest) * (k + 1) / CURVE_POINTS;
    Moments one = moments(population, &(Bin){redshifts[k], 1}, 1);
    depths[k] = one.mean;
    spreads[k] = sqrt(one.variance);
    galaxies[k] = strength / 30 * pow(strings_distance(&population->universe, 0, redshifts[k]), 3);
  }
  NacreAxis axis = {"redshift", CURVE_POINTS, redshifts, "redshift of the source", "1"};
  NacreFile *file = nacre_run_create_file(run, "depth.h5");
  nacre_file_write_whole(
      file, &(NacreArray){"optical_depth", "chance of being lensed", "1", 1, {axis}}, depths);
  nacre_file_write_whole(
      file, &(NacreArray){"optical_depth_spread", "its standard deviation", "1", 1, {axis}},
      spreads);
  nacre_file_write_whole(
      file, &(NacreArray){"galaxy_depth", "chance of being lensed by a galaxy", "1", 1, {axis}},
      galaxies);
  nacre_run_publish_file(run, file);
}

static int compare_bins(const void *a, const void *b) {
  double one = ((const Bin *)a)->redshift, other = ((const Bin *)b)->redshift;
  return (one > other) - (one < other);
}

void strings_depth(NacreRun *run) {
  const NacreCase *c = run->input;
  Population population = {strings_universe(nacre_case_real(c, "physics.matter_density")),
                           8 * M_PI * nacre_case_real(c, "physics.tension"),
                           nacre_case_real(c, "physics.length_per_horizon"),
                           nacre_case_real(c, "physics.length_spread"),
                           nacre_case_real(c, "physics.correlation_length"),
                           4 * M_PI * nacre_case_real(c, "survey.sky_fraction"),
                           nacre_case_choice(c, "physics.volume")};
  Bin bins[MOST_BINS];
  int count = nacre_case_length(c, "survey.bins");
  for (int b = 0; b < count; b++)
    bins[b] = (Bin){nacre_case_real(c, "survey.bins[%d].redshift", b),
                    nacre_case_real(c, "survey.bins[%d].sources", b)};
  if (!count)
    bins[count++] =
        (Bin){nacre_case_real(c, "source.redshift"), nacre_case_real(c, "survey.sources")};
  qsort(bins, count, sizeof *bins, compare_bins);

  Moments survey = moments(&population, bins, count);
  nacre_values_set(&run->results, "lenses", survey.mean);
  nacre_values_set(&run->results, "lenses_spread", sqrt(survey.mean + survey.variance));

  // The depth is that of one source, drawn from the survey.
  double sources = 0;
  for (int b = 0; b < count; b++)
    sources += bins[b].sources;
  for (int b = 0; b < count; b++)
    bins[b].sources = count > 1 ? bins[b].sources / sources : 1;
  Moments one = moments(&population, bins, count);
  nacre_values_set(&run->results, "optical_depth", one.mean);
  nacre_values_set(&run->results, "optical_depth_spread", sqrt(one.variance));
  write_curve(run, &population, bins[count - 1].redshift);
}
