// A survey ranks the modes on a coarse grid, and the leading ones are followed to finer grids until
// they settle. That grid may have lacked a faster mode, so a second survey must then agree.
#include "models/shell/linear/growth.h"

#include "models/shell/linear/leading.h"
#include "models/shell/linear/progress.h"
#include "nacre/team.h"

#include <math.h>
#include <stdlib.h>

// A grid that is wrong by more than this may have ranked the modes wrongly, or invented some.
static const double TRUSTED_ERROR = 0.03;
static const double SURVEY_ERROR = 1e-4;
static const double RIVAL_MARGIN = 0.1;

void shell_growth_destroy(Growth *growth) {
  for (int k = 0; k < growth->count; k++)
    free(growth->modes[k].numbers);
  growth->count = 0;
}

static int by_growth(const void *a, const void *b) {
  const double rates[] = {creal(((const Mode *)a)->value), creal(((const Mode *)b)->value)};
  return (rates[0] < rates[1]) - (rates[0] > rates[1]);
}

// Eigenvalues alone.
static Growth survey(const Physics *physics, GrowthQuestion question, int level,
                     double highest_frequency) {
  Sector sector = shell_sector(physics, question.least, level);
  Growth growth = {0};
  for (int symmetric = 1; symmetric >= 0; symmetric--) {
    if (!shell_equator_admits(question.equator, symmetric))
      continue;
    sector.symmetric = symmetric;
    Spectrum *spectrum = shell_spectrum_create(physics, sector);
    double complex values[MOST_MODES];
    Mode both[2 * MOST_MODES];
    const double lowest = growth.count ? creal(growth.modes[growth.count - 1].value) : -INFINITY;
    const int found =
        shell_leading_eigenvalues(spectrum, lowest, highest_frequency, question.count, values);
    for (int k = 0; k < growth.count + found; k++)
      both[k] = k < found ? (Mode){sector, values[k]} : growth.modes[k - found];
    qsort(both, growth.count + found, sizeof *both, by_growth);
    for (growth.count = 0; growth.count < question.count; growth.count++)
      growth.modes[growth.count] = both[growth.count];
    shell_spectrum_destroy(spectrum);
  }
  return growth;
}

// A damped mode may have any frequency up to twice the rotation's, and that band is dear on a fine
// grid. So a coarser one finds how far from 0 any mode lies that comes close to the leading ones.
static double rival_band(const Physics *physics, GrowthQuestion question, int level,
                         const Growth *leading) {
  const double small = shell_viscous_rate(physics, question.least.m);
  const double last = leading->count ? creal(leading->modes[leading->count - 1].value) : 0;
  if (last >= 0)
    return INFINITY;
  Sector sector = shell_sector(physics, question.least, level);
  double band = shell_frequency_bound(physics, 0);
  for (int symmetric = 0; symmetric <= 1; symmetric++) {
    if (!shell_equator_admits(question.equator, symmetric))
      continue;
    sector.symmetric = symmetric;
    Spectrum *spectrum = shell_spectrum_create(physics, sector);
    double complex rivals[2 * MOST_MODES];
    const int found = shell_leading_eigenvalues(spectrum, last - RIVAL_MARGIN * (small - last),
                                                INFINITY, question.count + MOST_MODES, rivals);
    for (int k = 0; k < found; k++)
      band = fmax(band, 1.1 * fabs(cimag(rivals[k])));
    shell_spectrum_destroy(spectrum);
  }
  for (int k = 0; k < leading->count; k++)
    band = fmax(band, 1.1 * fabs(cimag(leading->modes[k].value)));
  return band + small;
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
    free(after->modes[--after->count].numbers);
}

// Whether the modes of one list grow as fast as those of the other, place by place.
static bool rank_alike(const Physics *physics, double tolerance, const Growth *a, const Growth *b) {
  for (int k = 0; k < a->count; k++)
    if (change(physics, &(Mode){.value = creal(b->modes[k].value)},
               &(Mode){a->modes[k].sector, creal(a->modes[k].value)}) > tolerance + SURVEY_ERROR)
      return false;
  return true;
}

typedef struct {
  Growth growth;
  int level, surveyed; // The levels of its grid, and of the last survey's.
  bool done;
} Refinement;

static void start_anew(Refinement *state, Growth surveyed, int level) {
  shell_growth_destroy(&state->growth);
  *state = (Refinement){surveyed, level, level};
}

static void refine(NacreRun *run, const Physics *physics, GrowthQuestion question,
                   Refinement *state) {
  const int level = ++state->level;
  const Sector sector = shell_sector(physics, question.least, level);
  const bool last = !shell_level_fits(physics, question.least, level + 1);
  Growth before = state->growth, *growth = &state->growth;
  *growth = follow(physics, &before, sector);
  nacre_run_log(run, "On %d radii, to degree %d: growth rate %.8g; modes changed by %.1e",
                sector.nr, sector.lmax, creal(growth->modes[0].value), growth->error);
  const bool twins = has_twins(physics, growth), settled = growth->error <= question.tolerance;
  if (last)
    keep_settled(physics, twins ? -1 : question.tolerance, &before, growth);
  shell_growth_destroy(&before);
  if (!last && (twins || growth->error > TRUSTED_ERROR)) {
    start_anew(state, survey(physics, question, level, INFINITY), level);
  } else if (last || settled) {
    qsort(growth->modes, growth->count, sizeof *growth->modes, by_growth);
    // The grid before is as good, and costs less.
    const int cheapest = level - 1 > state->surveyed ? level - 1 : level;
    const double band = cheapest > state->surveyed + 1
                            ? rival_band(physics, question, state->surveyed + 1, growth)
                            : INFINITY;
    const Growth second = survey(physics, question, cheapest, band);
    state->done = rank_alike(physics, question.tolerance, growth, &second);
    if (!state->done)
      start_anew(state, second, cheapest);
    if (!state->done && !shell_level_fits(physics, question.least, cheapest + 1))
      *state = (Refinement){.done = true};
  }
}

enum { LEVEL, SURVEYED, IS_SYMMETRIC, REAL, IMAGINARY, COLUMNS };

static bool note_progress(Progress *progress, const Refinement *state) {
  double table[MOST_MODES][COLUMNS];
  for (int k = 0; k < state->growth.count; k++) {
    const Mode *mode = &state->growth.modes[k];
    table[k][LEVEL] = state->level;
    table[k][SURVEYED] = state->surveyed;
    table[k][IS_SYMMETRIC] = mode->sector.symmetric;
    table[k][REAL] = creal(mode->value);
    table[k][IMAGINARY] = cimag(mode->value);
  }
  return shell_note_progress(progress, state->growth.count, *table);
}

static Refinement load(Progress *progress) {
  Refinement state = {0};
  double(*table)[COLUMNS] = (double(*)[COLUMNS])shell_load_progress(progress, &state.growth.count);
  for (int k = 0; k < state.growth.count; k++) {
    state.level = (int)table[k][LEVEL];
    state.surveyed = (int)table[k][SURVEYED];
    state.growth.modes[k] = (Mode){{.symmetric = table[k][IS_SYMMETRIC] != 0},
                                   CMPLX(table[k][REAL], table[k][IMAGINARY])};
  }
  free(table);
  return state;
}

Growth shell_find_growth(NacreRun *run, const Physics *physics, GrowthQuestion question) {
  Progress progress = {run,
                       "growth_progress.h5",
                       "level, level of the survey, symmetric, real part, imaginary part",
                       COLUMNS,
                       physics,
                       question.least,
                       {question.equator, question.count, question.tolerance}};
  int rank = nacre_rank(run->comm);
  for (Refinement state = load(&progress);;) {
    if (rank == 0 && state.growth.count)
      refine(run, physics, question, &state);
    else if (rank == 0)
      start_anew(&state, survey(physics, question, 0, INFINITY), 0);
    MPI_Bcast(&state, sizeof state, MPI_BYTE, 0, run->comm);
    for (int k = 0; k < state.growth.count && rank > 0; k++)
      state.growth.modes[k].numbers = NULL;
    if (state.done)
      return state.growth;
    if (note_progress(&progress, &state)) {
      shell_growth_destroy(&state.growth);
      return state.growth;
    }
  }
}
