// On a coarse grid, one order gives a first bound. A ladder of all orders is surveyed somewhat
// above that bound, and the neutral curves' dips are narrowed down to single orders. The deepest
// are then followed to finer grids, until the least Rayleigh number stops changing.
#include "models/shell/linear/onset.h"

#include "models/shell/terms/terms.h"
#include "nacre/team.h"
#include "nacre/text.h"
#include "sphere/layout.h"

#include <math.h>
#include <stdlib.h>

// These are relative changes of the Rayleigh number.
static const double LADDER_HEIGHT = 0.3, DIP_MARGIN = 0.1, TRUSTED_ERROR = 0.02;
static const double RUNG_RATIO = 1.35;

enum { MOST_JOBS = 256, MOST_FAILED_SURVEYS = 3 };

typedef struct {
  NacreRun *run;
  Journal *journal;
  bool ended, drops_stable;
  const OnsetQuestion *question;
  Onset *onset;
  int job_count;
  Neutral jobs[MOST_JOBS], answers[MOST_JOBS];
} Search;

static bool has_symmetry(const OnsetQuestion *question, bool symmetric) {
  return shell_has_axis(&question->physics) ? shell_equator_admits(question->equator, symmetric)
                                            : symmetric;
}

static int lowest_order(const OnsetQuestion *question) {
  return !shell_has_axis(&question->physics);
}

static int next_rung(int m) {
  return (int)fmax(m + 1, round(m * RUNG_RATIO));
}

static int ladder_top(const OnsetQuestion *question) {
  return 2 * shell_guess_order(&question->physics) + 2;
}

int shell_onset_width(const OnsetQuestion *question) {
  int rungs = 1;
  for (int m = lowest_order(question); m < ladder_top(question); m = next_rung(m))
    rungs++;
  return rungs * (has_symmetry(question, false) + has_symmetry(question, true));
}

static double above(const Search *search, double rayleigh, double fraction) {
  return rayleigh + fraction * shell_rayleigh_scale(search->question, rayleigh);
}

static bool on_one_curve(const Neutral *a, const Neutral *b) {
  return a->symmetric == b->symmetric && a->level == b->level;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `point` is a name to declare.
#define FOR_POINTS(point, search)                                                                  \
  for (const Neutral *point = (search)->onset->points;                                             \
       point < (search)->onset->points + (search)->onset->count; point++)
// NOLINTEND(bugprone-macro-parentheses)

// Returns whether the job is a new one.
static bool add_job(Search *search, Neutral job) {
  bool known = job.m < lowest_order(search->question) || search->job_count == MOST_JOBS;
  FOR_POINTS(point, search)
    known |= on_one_curve(point, &job) && point->m == job.m;
  for (const Neutral *other = search->jobs; other < search->jobs + search->job_count; other++)
    known |= on_one_curve(other, &job) && other->m == job.m;
  if (!known)
    search->jobs[search->job_count++] = job;
  return !known;
}

static void do_own_jobs(void *context) {
  Search *search = context;
  const int rank = nacre_rank(search->run->comm), ranks = nacre_ranks(search->run->comm);
  for (int k = 0; k < search->job_count; k++)
    if (nacre_snake_owner(k, ranks) == rank)
      search->answers[k] = shell_find_neutral(search->question, search->jobs[k], search->journal);
}

// Returns whether there were any, and the search can go on.
static bool run_jobs(Search *search) {
  const int count = search->job_count, ranks = nacre_ranks(search->run->comm);
  search->ended = search->ended || !shell_complete(search->journal, do_own_jobs, search);
  for (int k = 0; k < count && !search->ended; k++) {
    MPI_Bcast(&search->answers[k], sizeof(Neutral), MPI_BYTE, nacre_snake_owner(k, ranks),
              search->run->comm);
    if (!search->drops_stable || !isinf(search->answers[k].rayleigh))
      NACRE_APPEND(search->onset->points, search->onset->count) = search->answers[k];
  }
  search->job_count = 0;
  return count && !search->ended;
}

// The lowest point of a level. Its Rayleigh number is INFINITY if there is none.
static Neutral lowest_point(const Search *search, int level) {
  Neutral lowest = {.rayleigh = INFINITY};
  FOR_POINTS(point, search)
    if (point->level == level && point->rayleigh < lowest.rayleigh)
      lowest = *point;
  return lowest;
}

// The next point on a curve, towards lower (side -1) or higher (1) orders, or NULL.
static const Neutral *beside(const Search *search, const Neutral *point, int side) {
  const Neutral *nearest = NULL;
  FOR_POINTS(other, search)
    if (on_one_curve(other, point) && side * (other->m - point->m) > 0 &&
        (!nearest || side * (other->m - nearest->m) < 0))
      nearest = other;
  return nearest;
}

static bool is_dip(const Search *search, const Neutral *point, int level, double margin) {
  if (point->level != level ||
      !(point->rayleigh <= above(search, lowest_point(search, level).rayleigh, margin)))
    return false;
  const Neutral *left = beside(search, point, -1), *right = beside(search, point, 1);
  return !(left && left->rayleigh < point->rayleigh) &&
         !(right && right->rayleigh < point->rayleigh);
}

static bool add_survey(Search *search, const Neutral *like, double m, double ceiling) {
  return add_job(search, (Neutral){m, like->symmetric, like->level, INFINITY, ceiling});
}

// Tries the three orders at the bottom of a parabola, or else halves the gap on each side.
static void narrow_dip(Search *search, const Neutral *dip) {
  const Neutral *left = beside(search, dip, -1), *right = beside(search, dip, 1);
  const double ceiling = above(search, dip->rayleigh, DIP_MARGIN / 2);
  bool added = false;
  if (left && right && isfinite(left->rayleigh + right->rayleigh)) {
    const double fall = (dip->rayleigh - left->rayleigh) / (dip->m - left->m);
    const double rise = (right->rayleigh - dip->rayleigh) / (right->m - dip->m);
    const double bottom =
        round((left->m + dip->m + (right->m - left->m) * fall / (fall - rise)) / 2);
    for (int k = -1; k <= 1; k++)
      if (bottom + k > left->m && bottom + k < right->m)
        added |= add_survey(search, dip, bottom + k, ceiling);
  }
  if (!added && left)
    add_survey(search, dip, floor((left->m + dip->m) / 2), ceiling);
  if (!added && right)
    add_survey(search, dip, ceil((dip->m + right->m) / 2), ceiling);
}

// Steady or slowly drifting convection has a smooth neutral curve. Waves of any kind have many
// branches, and one of those may dip between two rungs.
static bool has_waves(const Physics *physics) {
  int scalars = 0;
  for (const Field *f = physics->fields; f < physics->fields + physics->field_count; f++)
    scalars += f->kind == SCALAR && shell_is_linear_field(f);
  return scalars > 1 || physics->boundary_count > 0 || physics->linear_count > 1 ||
         physics->fields[TEMPERATURE].diffusivity > 2;
}

// Adds any order between the rungs that is unstable about as soon as the lowest point.
static void try_all_orders(Search *search, int level) {
  const OnsetQuestion *question = search->question;
  const double ceiling = above(search, lowest_point(search, level).rayleigh, TRUSTED_ERROR);
  int top = 0;
  FOR_POINTS(point, search)
    top = point->level == level ? (int)fmax(top, point->m) : top;
  search->drops_stable = true;
  for (int m = 0; m <= top && !search->ended; m++) {
    for (int symmetric = 0; symmetric <= 1; symmetric++)
      if (has_symmetry(question, symmetric))
        add_job(search, (Neutral){m, symmetric, level, INFINITY, ceiling});
    if (m == top || search->job_count + 2 > MOST_JOBS)
      run_jobs(search);
  }
  search->drops_stable = false;
}

static void survey_orders(Search *search, int level) {
  const OnsetQuestion *question = search->question;
  add_job(search, (Neutral){shell_guess_order(&question->physics), has_symmetry(question, true),
                            level, INFINITY, INFINITY});
  if (!run_jobs(search) || isinf(lowest_point(search, level).rayleigh))
    return;
  const double ceiling = above(search, lowest_point(search, level).rayleigh, LADDER_HEIGHT);
  for (int m = lowest_order(question), last = -1; last < ladder_top(question);
       last = m, m = next_rung(m))
    for (int symmetric = 0; symmetric <= 1; symmetric++)
      if (has_symmetry(question, symmetric))
        add_job(search, (Neutral){m, symmetric, level, INFINITY, ceiling});
  while (run_jobs(search))
    FOR_POINTS(point, search) {
      if (point->level == level && point->rayleigh < ceiling && !beside(search, point, 1) &&
          point->m < MOST_LMAX)
        add_survey(search, point, next_rung((int)point->m), ceiling);
      if (is_dip(search, point, level, DIP_MARGIN))
        narrow_dip(search, point);
    }
  if (has_waves(&question->physics))
    try_all_orders(search, level);
}

// Follows an order on a finer grid, from the same order on a coarser one or else from `guess`.
// One that lay more than `margin` above the lowest there cannot have overtaken it.
static void add_finer(Search *search, Neutral guess, double m, int level, double margin) {
  FOR_POINTS(point, search)
    if (point->symmetric == guess.symmetric && point->m == m && point->level < level &&
        point->level >= search->onset->survey_level)
      guess = *point;
  const double limit = above(search, lowest_point(search, (int)guess.level).rayleigh, margin);
  guess.m = m;
  guess.level = level;
  if (guess.rayleigh <= limit)
    add_job(search, guess);
}

static void refine_dips(Search *search, int level, double margin) {
  FOR_POINTS(point, search)
    if (is_dip(search, point, level - 1, margin))
      add_finer(search, *point, point->m, level, margin);
  Neutral lowest = lowest_point(search, level - 1);
  for (bool more = isfinite(lowest.rayleigh); more; lowest = lowest_point(search, level)) {
    for (int side = -1; side <= 1 && isfinite(lowest.rayleigh); side += 2)
      add_finer(search, lowest, lowest.m + side, level, margin);
    more = run_jobs(search);
  }
}

static void log_level(const Search *search, const Neutral *point) {
  const Sector sector = shell_onset_sector(search->question, (int)point->m, (int)point->level);
  nacre_run_log(search->run, "On %d radii, to degree %d: onset at Ra = %.9g and m = %d", sector.nr,
                sector.lmax, point->rayleigh, sector.m);
}

// The most that any order changed on coming to a level.
static double largest_change(const Search *search, int level) {
  double largest = 0;
  FOR_POINTS(point, search)
    FOR_POINTS(before, search)
      if (point->level == level && before->level == level - 1 && before->m == point->m &&
          before->symmetric == point->symmetric)
        largest = fmax(largest, fabs(point->rayleigh - before->rayleigh) /
                                    shell_rayleigh_scale(search->question, point->rayleigh));
  return largest;
}

// A point that could not be followed leaves its order in doubt.
static bool is_sound(const Search *search, int level) {
  FOR_POINTS(point, search)
    if (point->level == level && isnan(point->rayleigh))
      return false;
  return isfinite(lowest_point(search, level).rayleigh);
}

// Finds the lowest point of a level, and how far it lies from that of the level before.
static void search_level(Search *search, int level) {
  Onset *onset = search->onset;
  if (level == onset->survey_level + 1) {
    refine_dips(search, level, DIP_MARGIN);
  } else if (onset->error <= TRUSTED_ERROR) {
    refine_dips(search, level, fmin(DIP_MARGIN, 3 * largest_change(search, level - 1)));
  } else {
    onset->survey_level = level;
    survey_orders(search, level);
  }
  const Neutral before = onset->critical, now = lowest_point(search, level);
  if (!search->ended && is_sound(search, level))
    log_level(search, &now);
  onset->critical = now;
  onset->error = INFINITY;
  if (level > onset->survey_level && is_sound(search, level) &&
      is_sound(search, onset->survey_level) && !search->ended)
    onset->error =
        fabs(now.rayleigh - before.rayleigh) / shell_rayleigh_scale(search->question, now.rayleigh);
}

// Order 0 has the most degrees.
static double level_bytes(const OnsetQuestion *question, int level) {
  return shell_spectrum_bytes(&question->physics, shell_onset_sector(question, 0, level), 0);
}

double shell_onset_memory(const OnsetQuestion *question) {
  return shell_memory_budget(level_bytes(question, USUAL_LEVEL));
}

Onset shell_search_onset(Journal *journal, const OnsetQuestion *question) {
  Onset onset = {.error = INFINITY};
  Search search = {journal->run, journal, .question = question, .onset = &onset};
  for (int level = 0, failed = 0; !onset.found && !search.ended; level++) {
    if (level == LEVELS || failed == MOST_FAILED_SURVEYS ||
        level_bytes(question, level) > shell_onset_memory(question)) {
      nacre_run_fail(search.run,
                     isfinite(onset.error)
                         ? "the critical Rayleigh number still changes on the finest grid: "
                           "give task onset a higher grid.nr, grid.lmax or onset.tolerance"
                         : "no Rayleigh number was found below which all orders are stable, "
                           "and above which one is not");
      break;
    }
    search_level(&search, level);
    failed += level == onset.survey_level && !is_sound(&search, level);
    onset.found = onset.error <= question->tolerance;
  }
  return onset;
}

Onset shell_find_onset(NacreRun *run, const OnsetQuestion *question) {
  Journal journal = shell_journal_open(run);
  const Onset onset = shell_search_onset(&journal, question);
  shell_journal_close(&journal);
  return onset;
}
