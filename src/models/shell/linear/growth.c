#include "models/shell/linear/growth.h"

#include "models/shell/linear/survey.h"

#include <math.h>
#include <stdlib.h>

// A grid that is wrong by more than this may have ranked the modes wrongly, or invented some.
static const double TRUSTED_ERROR = 0.03;

void shell_growth_destroy(Growth *growth) {
  for (int k = 0; k < growth->count; k++)
    free(growth->modes[k].profiles);
  growth->count = 0;
}

static int by_growth(const void *a, const void *b) {
  const double rates[] = {creal(((const Mode *)a)->value), creal(((const Mode *)b)->value)};
  return (rates[0] < rates[1]) - (rates[0] > rates[1]);
}

// Eigenvalues alone.
static Growth survey(const Physics *physics, GrowthQuestion question, Sector sector) {
  Growth growth = {0};
  for (int symmetric = 1; symmetric >= 0; symmetric--) {
    if (!shell_equator_admits(question.equator, symmetric))
      continue;
    sector.symmetric = symmetric;
    Spectrum *spectrum = shell_spectrum_create(physics, sector);
    double complex values[MOST_MODES];
    Mode both[2 * MOST_MODES];
    const double lowest = growth.count ? creal(growth.modes[growth.count - 1].value) : -INFINITY;
    const int found = shell_survey(spectrum, lowest, question.count, values);
    for (int k = 0; k < growth.count + found; k++)
      both[k] = k < found ? (Mode){sector, values[k]} : growth.modes[k - found];
    qsort(both, growth.count + found, sizeof *both, by_growth);
    for (growth.count = 0; growth.count < question.count; growth.count++)
      growth.modes[growth.count] = both[growth.count];
    shell_spectrum_destroy(spectrum);
  }
  return growth;
}

static double change(const Physics *physics, const Mode *before, const Mode *after) {
  const double scale = shell_viscous_rate(physics, after->sector.m) + fabs(creal(after->value));
  const double relative = cabs(after->value - before->value) / scale;
  return isnan(relative) ? INFINITY : relative;
}

// The same modes on another grid, in the same order.
static Growth follow(const Physics *physics, const Growth *before, Sector sector) {
  Growth after = {before->count};
  for (int symmetric = 0; symmetric <= 1; symmetric++) {
    Spectrum *spectrum = NULL;
    sector.symmetric = symmetric;
    for (int k = 0; k < before->count; k++) {
      if (before->modes[k].sector.symmetric != symmetric)
        continue;
      spectrum = spectrum ? spectrum : shell_spectrum_create(physics, sector);
      after.modes[k] = shell_mode_nearest(spectrum, before->modes[k].value);
      after.error = fmax(after.error, change(physics, &before->modes[k], &after.modes[k]));
    }
    if (spectrum)
      shell_spectrum_destroy(spectrum);
  }
  return after;
}

// Two that were close may have been followed to one.
static bool has_twins(const Physics *physics, const Growth *growth) {
  for (const Mode *a = growth->modes; a < growth->modes + growth->count; a++)
    for (const Mode *b = growth->modes; b < a; b++)
      if (a->sector.symmetric == b->sector.symmetric && change(physics, a, b) < 1e-8)
        return true;
  return false;
}

// Keeps the leading modes up to the first that is still changing.
static void keep_settled(const Physics *physics, double tolerance, const Growth *before,
                         Growth *after) {
  int kept = 0;
  after->error = 0;
  for (; kept < after->count; kept++) {
    const double error = change(physics, &before->modes[kept], &after->modes[kept]);
    if (error > tolerance)
      break;
    after->error = fmax(after->error, error);
  }
  while (after->count > kept)
    free(after->modes[--after->count].profiles);
}

Growth shell_find_growth(NacreRun *run, bool stoppable, const Physics *physics,
                         GrowthQuestion question) {
  const double most_bytes = shell_most_sector_bytes(physics, question.least);
  Growth growth = survey(physics, question, shell_sector(physics, question.least, 0));
  for (int level = 1; !(stoppable && nacre_run_stopping(run)); level++) {
    const Sector sector = shell_sector(physics, question.least, level);
    Growth finer = follow(physics, &growth, sector);
    nacre_run_log(run, "On %d radii, to degree %d: growth rate %.8g; modes changed by %.1e",
                  sector.nr, sector.lmax, creal(finer.modes[0].value), finer.error);
    const bool twins = has_twins(physics, &finer);
    const bool last =
        level + 1 == LEVELS ||
        shell_sector_bytes(physics, shell_sector(physics, question.least, level + 1)) > most_bytes;
    if (last || (finer.error <= question.tolerance && !twins)) {
      keep_settled(physics, twins ? -1 : question.tolerance, &growth, &finer);
      qsort(finer.modes, finer.count, sizeof *finer.modes, by_growth);
      shell_growth_destroy(&growth);
      return finer;
    }
    shell_growth_destroy(&growth);
    growth = finer;
    if (finer.error > TRUSTED_ERROR || twins) {
      shell_growth_destroy(&growth);
      growth = survey(physics, question, sector);
    }
  }
  shell_growth_destroy(&growth);
  return growth;
}
