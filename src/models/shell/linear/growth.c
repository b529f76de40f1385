// A survey ranks the modes on a coarse grid, and the leading ones are followed to finer grids until
// they settle. That grid may have lacked a faster mode, so a second survey must then agree.
#include "models/shell/linear/growth.h"

#include "models/shell/linear/leading.h"
#include "nacre/team.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A grid that is wrong by more than this may have ranked the modes wrongly, or invented some.
static const double TRUSTED_ERROR = 0.03;
static const double SURVEY_ERROR = 1e-4;
static const double RIVAL_MARGIN = 0.1;

// How far the refinement has come. Its modes have eigenvalues alone.
typedef struct {
  Growth growth;
  int level, surveyed; // The levels of its grid, and of the last survey's.
  bool done;
} Refinement;

typedef struct {
  const Physics *physics;
  GrowthQuestion question;
  Journal *journal;
  Refinement state, next;
  Growth followed; // For the log.
} Search;

void shell_growth_destroy(Growth *growth) {
  for (int k = 0; k < growth->count; k++)
    free(growth->modes[k].numbers);
  growth->count = 0;
}

static int by_growth(const void *a, const void *b) {
  const double rates[] = {creal(((const Mode *)a)->value), creal(((const Mode *)b)->value)};
  return (rates[0] < rates[1]) - (rates[0] > rates[1]);
}

static Growth survey(const Search *search, int level, double highest_frequency) {
  const Physics *physics = search->physics;
  const GrowthQuestion question = search->question;
  Sector sector = shell_sector(physics, question.least, level);
  Growth growth = {0};
  for (int symmetric = 1; symmetric >= 0; symmetric--) {
    if (!shell_equator_admits(question.equator, symmetric))
      continue;
    sector.symmetric = symmetric;
    Spectrum *spectrum = shell_spectrum_create(physics, sector, search->journal);
    double complex values[MOST_MODES];
    Mode both[2 * MOST_MODES];
    const double lowest = growth.count ? creal(growth.modes[growth.count - 1].value) : -INFINITY;
    const int found =
        shell_leading_eigenvalues(spectrum, lowest, highest_frequency, question.count, values);
    for (int k = 0; k < growth.count + found; k++)
      both[k] = k < found ? (Mode){sector, values[k]} : growth.modes[k - found];
    qsort(both, growth.count + found, sizeof *both, by_growth);
    growth.count = (int)nacre_least(growth.count + found, question.count);
    memcpy(growth.modes, both, growth.count * sizeof *both);
    shell_spectrum_destroy(spectrum);
  }
  return growth;
}

// A damped mode may have any frequency up to twice the rotation's, and that band is dear on a fine
// grid. So a coarser one finds how far from 0 any mode lies that comes close to the leading ones.
static double rival_band(const Search *search, int level, const Growth *leading) {
  const Physics *physics = search->physics;
  const GrowthQuestion question = search->question;
  const double last = leading->count ? creal(leading->modes[leading->count - 1].value) : 0;
  if (last >= 0)
    return INFINITY;
  const double small = shell_small_rate(physics, question.least.m, last);
  Sector sector = shell_sector(physics, question.least, level);
  double band = shell_frequency_bound(physics, 0);
  for (int symmetric = 0; symmetric <= 1; symmetric++) {
    if (!shell_equator_admits(question.equator, symmetric))
      continue;
    sector.symmetric = symmetric;
    Spectrum *spectrum = shell_spectrum_create(physics, sector, search->journal);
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
  const double scale =
      shell_small_rate(physics, after->sector.m, after->value) + fabs(creal(after->value));
  const double relative = cabs(after->value - before->value) / scale;
  return isnan(relative) ? INFINITY : relative;
}

// The same modes on a grid, in the same order, and with their profiles if `whole`.
static Growth follow(const Search *search, const Growth *before, Sector sector, bool whole) {
  Growth after = {before->count};
  for (int symmetric = 0; symmetric <= 1; symmetric++) {
    sector.symmetric = symmetric;
    Spectrum *spectrum = shell_spectrum_create(search->physics, sector, search->journal);
    for (int k = 0; k < before->count; k++) {
      const Mode *old = &before->modes[k];
      if (old->sector.symmetric != symmetric)
        continue;
      after.modes[k] = whole ? shell_mode_nearest(spectrum, old->value)
                             : (Mode){sector, shell_spectrum_nearest(spectrum, old->value)};
      after.error = fmax(after.error, change(search->physics, old, &after.modes[k]));
    }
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
  after->count = kept;
}

// Whether the modes of one list grow as fast as those of the other, place by place.
static bool rank_alike(const Physics *physics, double tolerance, const Growth *a, const Growth *b) {
  for (int k = 0; k < a->count; k++)
    if (change(physics, &(Mode){.value = creal(b->modes[k].value)},
               &(Mode){a->modes[k].sector, creal(a->modes[k].value)}) > tolerance + SURVEY_ERROR)
      return false;
  return true;
}

// ---- Refinement.

Sector shell_growth_sector(const Physics *physics, const GrowthQuestion *question, int level) {
  Sector least = question->least;
  if (question->nearby) {
    const Sector waves = shell_wave_sector(physics, least, cimag(question->target));
    least.nr = (int)fmax(least.nr, 0.7 * waves.nr);
    least.lmax = waves.lmax;
  }
  return shell_sector(physics, least, level);
}

static double level_bytes(const Physics *physics, const GrowthQuestion *question, int level) {
  return shell_spectrum_bytes(physics, shell_growth_sector(physics, question, level),
                              (1 + question->nearby) * question->count);
}

double shell_growth_memory(const Physics *physics, GrowthQuestion question) {
  return shell_memory_budget(level_bytes(physics, &question, USUAL_LEVEL));
}

static bool level_fits(const Search *search, int level) {
  return level < LEVELS && level_bytes(search->physics, &search->question, level) <=
                               shell_growth_memory(search->physics, search->question);
}

static void refine_leading(Search *search, Refinement *state) {
  const Physics *physics = search->physics;
  const double tolerance = search->question.tolerance;
  const int level = ++state->level;
  const bool last = !level_fits(search, level + 1);
  Growth before = state->growth, *growth = &state->growth;
  search->followed = *growth =
      follow(search, &before, shell_growth_sector(physics, &search->question, level), false);
  const bool twins = has_twins(physics, growth), settled = growth->error <= tolerance;
  if (last)
    keep_settled(physics, twins ? -1 : tolerance, &before, growth);
  if (!last && (twins || growth->error > TRUSTED_ERROR)) {
    *state = (Refinement){survey(search, level, INFINITY), level, level};
  } else if (last || settled) {
    qsort(growth->modes, growth->count, sizeof *growth->modes, by_growth);
    // The grid before is as good, and costs less.
    const int cheapest = level - 1 > state->surveyed ? level - 1 : level;
    const double band =
        cheapest > state->surveyed + 1 ? rival_band(search, state->surveyed + 1, growth) : INFINITY;
    const Growth second = survey(search, cheapest, band);
    state->done = rank_alike(physics, tolerance, growth, &second);
    if (!state->done)
      *state = level_fits(search, cheapest + 1) ? (Refinement){second, cheapest, cheapest}
                                                : (Refinement){.done = true};
  }
}

// Puts a mode in its place by its distance from the target, unless that is too far. At order 0 a
// conjugate pair counts once.
static void rank_by_distance(const Search *search, Mode mode, Growth *growth) {
  const double complex target = search->question.target;
  if (mode.sector.m == 0 || search->physics->rotation == 0)
    mode.value = CMPLX(creal(mode.value), copysign(cimag(mode.value), cimag(target)));
  int place = 0;
  for (const Mode *other = growth->modes; other < growth->modes + growth->count; other++) {
    if (other->sector.symmetric == mode.sector.symmetric &&
        change(search->physics, other, &mode) < 1e-8)
      return;
    place += cabs(other->value - target) <= cabs(mode.value - target);
  }
  if (place == search->question.count)
    return;
  growth->count += growth->count < search->question.count;
  memmove(growth->modes + place + 1, growth->modes + place,
          (growth->count - 1 - place) * sizeof mode);
  growth->modes[place] = mode;
}

// Each grid has its own nearest modes, so none is lost that a coarser one lacked.
static void refine_nearby(Search *search, Refinement *state) {
  const GrowthQuestion *question = &search->question;
  const int level = state->level++;
  Sector sector = shell_growth_sector(search->physics, question, level);
  const Growth before = state->growth;
  Growth *growth = &state->growth;
  *growth = (Growth){0};
  for (int symmetric = 1; symmetric >= 0; symmetric--) {
    if (!shell_equator_admits(question->equator, symmetric))
      continue;
    sector.symmetric = symmetric;
    Spectrum *spectrum = shell_spectrum_create(search->physics, sector, search->journal);
    double complex values[2 * MOST_MODES];
    const bool paired = sector.m == 0 || search->physics->rotation == 0;
    const int found =
        shell_spectrum_nearby(spectrum, question->target, (1 + paired) * question->count, values);
    for (int k = 0; k < found; k++)
      rank_by_distance(search, (Mode){sector, values[k]}, growth);
    shell_spectrum_destroy(spectrum);
  }
  Growth matched = *growth; // Two that are about as near may have swapped places.
  for (int k = 0; k < growth->count; k++) {
    Mode *best = &matched.modes[k];
    best->value = NAN;
    for (const Mode *old = before.modes; old < before.modes + before.count; old++)
      if (change(search->physics, old, &growth->modes[k]) <
          change(search->physics, best, &growth->modes[k]))
        *best = *old;
    growth->error = fmax(growth->error, change(search->physics, best, &growth->modes[k]));
  }
  search->followed = level ? *growth : (Growth){0};
  state->done = !level_fits(search, level + 1) ||
                (growth->count == question->count && growth->error <= question->tolerance);
  if (state->done)
    keep_settled(search->physics, question->tolerance, &matched, growth);
}

static void take_step(void *context) {
  Search *search = context;
  search->next = search->state;
  search->followed.count = 0;
  if (nacre_rank(search->journal->run->comm))
    return;
  if (search->question.nearby)
    refine_nearby(search, &search->next);
  else if (search->state.growth.count)
    refine_leading(search, &search->next);
  else
    search->next = (Refinement){survey(search, 0, INFINITY)};
}

static void find_profiles(void *context) {
  Search *search = context;
  const Growth *growth = &search->state.growth;
  shell_growth_destroy(&search->followed);
  if (!nacre_rank(search->journal->run->comm))
    search->followed = follow(search, growth, growth->modes[0].sector, true);
}

// Collective. Returns whether the run can go on.
static bool refine(Search *search) {
  NacreRun *run = search->journal->run;
  while (!search->state.done) {
    if (!shell_complete(search->journal, take_step, search))
      return false;
    const Mode *first = &search->followed.modes[0];
    if (search->followed.count)
      nacre_run_log(run, "On %d radii, to degree %d: growth rate %.8g; modes changed by %.1e",
                    first->sector.nr, first->sector.lmax, creal(first->value),
                    search->followed.error);
    search->state = search->next;
    MPI_Bcast(&search->state, sizeof search->state, MPI_BYTE, 0, run->comm);
  }
  return true;
}

Growth shell_find_growth(NacreRun *run, const Physics *physics, GrowthQuestion question) {
  Journal journal = shell_journal_open(run);
  Search search = {physics, question, &journal};
  const bool found = refine(&search) && shell_complete(&journal, find_profiles, &search);
  shell_journal_close(&journal);
  Growth growth = found ? search.state.growth : (Growth){0};
  for (int k = 0; k < growth.count && k < search.followed.count; k++)
    growth.modes[k] = search.followed.modes[k];
  if (!found)
    shell_growth_destroy(&search.followed);
  return growth;
}
