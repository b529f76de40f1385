#include "models/darcy/sample/fit.h"

#include "models/darcy/output.h"
#include "nacre/statistics.h"
#include "nacre/text.h"

#include <math.h>

// In standard deviations: of a sum of squares, and of one well among the rest.
static const double UNLIKELY = 3.7, OUTLYING = 5.5;
// Wells that are left out err together, so their sum of squares scatters more.
static const double LEFT_OUT_SLACK = 1.5;

// Wilson and Hilferty's cube root is nearly normal.
bool darcy_is_implausible(double sum, double count) {
  double variance = 2 / (9 * count);
  return count > 0 && cbrt(sum / count) > 1 - variance + UNLIKELY * sqrt(variance);
}

typedef struct {
  double squares; // Of the misses over their errors, in the mean over the posterior.
  double left_out, left_out_squares, covered;
  const Well *worst;
  double worst_miss;
} Fit;

static Fit judge(Wells wells, const Summary *summary) {
  Fit fit = {0};
  for (size_t w = 0; w < wells.count; w++) {
    const Well *well = &wells.items[w];
    fit.squares += precision_of(well) * (pow(well->value - summary->readings.mean[w], 2) +
                                         pow(summary->readings.deviation[w], 2));
    double miss = fabs(well->value - summary->left_out.mean[w]) / summary->left_out.deviation[w];
    if (!well->error || !isfinite(miss))
      continue;
    fit.left_out++;
    fit.left_out_squares += miss * miss;
    fit.covered += miss < NACRE_95;
    fit.worst = miss >= fit.worst_miss ? well : fit.worst;
    fit.worst_miss = fmax(fit.worst_miss, miss);
  }
  return fit;
}

static void warn(const Sampler *s, Fit fit) {
  nacre_run_log(s->run,
                "warning: the model does NOT fit the data, so its intervals mean little. Check the "
                "wells' columns, units and errors, the boundaries, the sources and the prior");
  if (!nacre_values_get(&s->run->results, "converged"))
    nacre_run_log(s->run, "chains that have not converged may also just need more steps");
  if (!fit.worst)
    return;
  NACRE_SCOPED char *line = nacre_format(", on line %zu,", fit.worst->origin);
  nacre_run_log(s->run,
                "the worst well, at x = %.9g, y = %.9g%s is %.1f deviations from what the others "
                "predict",
                fit.worst->x, fit.worst->y, s->problem.synthetic ? "," : line, fit.worst_miss);
}

static void write_wells(const Survey *survey, const Summary *summary, NacreFile *file) {
  List lists[SURVEY_LISTS];
  darcy_survey_lists(survey, lists);
  for (size_t k = 0, first = 0; k < SURVEY_LISTS; first += lists[k++].wells.count) {
    darcy_list_write(lists[k], file, "fitted", "Posterior mean of the reading",
                     summary->readings.mean + first);
    darcy_list_write(lists[k], file, "fitted_deviation", "Posterior deviation of the reading",
                     summary->readings.deviation + first);
    darcy_list_write(lists[k], file, "left_out", "The measurement as the others predict it",
                     summary->left_out.mean + first);
    darcy_list_write(lists[k], file, "left_out_deviation", "Deviation of that prediction",
                     summary->left_out.deviation + first);
  }
}

void darcy_fit_report(const Sampler *s, const Summary *summary, NacreFile *file) {
  const Survey *survey = &s->problem.survey;
  if (!survey->all.count)
    return;
  write_wells(survey, summary, file);
  Fit fit = judge(survey->all, summary);
  // Under the prior, what each exact permeability adds to those before is standard normal.
  const Kriging *kriging = &s->likelihood->kriging;
  double exact_squares = 0, noisy = (double)s->problem.noisy;
  for (int k = 0; k < kriging->count; k++)
    exact_squares += pow(kriging->targets[k], 2);
  bool fits = !darcy_is_implausible(fit.squares, noisy) &&
              !darcy_is_implausible(fit.left_out_squares / LEFT_OUT_SLACK, fit.left_out) &&
              !darcy_is_implausible(exact_squares, kriging->count) && fit.worst_miss < OUTLYING;
  NacreValues *results = &s->run->results;
  nacre_values_set(results, "misfit", sqrt(fit.squares / noisy));
  nacre_values_set(results, "left_out_misfit", sqrt(fit.left_out_squares / fit.left_out));
  nacre_values_set(results, "left_out_coverage", fit.covered / fit.left_out);
  nacre_values_set(results, "fits", fits);
  if (!fits)
    warn(s, fit);
}
