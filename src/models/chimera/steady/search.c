#include "models/chimera/steady/search.h"

#include "nacre/text.h"

#include <stdlib.h>

enum { MOST_STEPS = 1000, SEEDS = 32 };

// Branch's costly moves, through the journal.
typedef struct {
  Branch branch;
  bool found;
} Move;

static bool advance(NacreJournal *journal, Branch *branch) {
  Move move = {*branch};
  NACRE_JOURNALED(journal, move)
    move.found = branch_advance(&move.branch);
  *branch = move.branch;
  return move.found;
}

static bool locate(NacreJournal *journal, const Branch *from, const Branch *to,
                   BranchMeasure *measure, const Mark *mark, double tolerance, Branch *point) {
  Move move = {*to};
  NACRE_JOURNALED(journal, move)
    move.found = branch_locate(from, to, measure, mark, tolerance, &move.branch);
  *point = move.branch;
  return move.found;
}

static bool take_steps(NacreJournal *journal, Profile *profile, int parameter, double value,
                       double *nearest) {
  Mark mark = {parameter, value};
  Branch here, next, point;
  double way = value - profile->u[parameter];
  if (way == 0 || !branch_start(&next, profile, parameter, way))
    return way == 0;
  for (int steps = 0; steps < MOST_STEPS; steps++) {
    here = next;
    if (!advance(journal, &next))
      return false;
    point = next;
    if (here.tangent[parameter] * way > 0 && next.tangent[parameter] * way < 0 &&
        !locate(journal, &here, &next, branch_derivative, &mark, 1e-5, &point))
      return false;
    if (branch_excess(&point, &mark) * way >= 0) {
      if (!locate(journal, &here, &point, branch_excess, &mark, 1e-9, &next))
        return false;
      *profile = next.profile;
      profile->u[parameter] = value;
      return true;
    }
    if ((point.profile.u[parameter] - *nearest) * way > 0)
      *nearest = point.profile.u[parameter];
  }
  return false;
}

// Follows the curve, through any folds, until the parameter has the value. `nearest` gets the
// closest that it came.
static bool follow(NacreJournal *journal, Profile *profile, int parameter, double value,
                   double *nearest) {
  struct {
    Profile profile;
    double nearest;
    bool found;
  } end = {*profile, profile->u[parameter]};
  NACRE_JOURNALED(journal, end)
    end.found = take_steps(journal, &end.profile, parameter, value, &end.nearest);
  *profile = end.profile;
  *nearest = end.nearest;
  return end.found;
}

// A chimera of the right length, at a phase lag for which there always is one: the least lag is
// about π/2 - 0.012 L² on short rings. A negative lag mirrors everything.
static bool find_by_length(NacreJournal *journal, const Physics *physics, Profile *profile) {
  double side = physics->phase_lag < 0 ? -1 : 1, goal = log(physics->length), nearest;
  *profile = (Profile){1, {log(4.41), 1.457 * side, 0, 0, -0.8 * side, 0.84}};
  double lag = side * fmax(1.457, M_PI / 2 - 0.006 * physics->length * physics->length);
  bool found = profile_settle(profile) && follow(journal, profile, LAG, lag, &nearest);
  do {
    found = found && follow(journal, profile, LOG_LENGTH, fmin(goal, profile->u[LOG_LENGTH] + 0.5),
                            &nearest);
    profile_divide(profile);
    found = found && profile_settle(profile);
  } while (found && profile->u[LOG_LENGTH] != goal);
  return found;
}

char *chimera_find_free(NacreJournal *journal, const Physics *physics, Profile *profile) {
  double nearest;
  if (!find_by_length(journal, physics, profile))
    return nacre_format("the search for a chimera lost its way at length %g", physics->length);
  if (follow(journal, profile, LAG, physics->phase_lag, &nearest))
    return NULL;
  if (fabs(nearest) < fabs(physics->phase_lag))
    return nacre_format("no chimera exists at phase_lag %g: the coherent part vanishes as the lag "
                        "nears pi/2 = 1.5708 in size",
                        physics->phase_lag);
  return nacre_format("no chimera exists at length %g and phase_lag %g: at this length the lag "
                      "must lie between %.6g and %spi/2",
                      physics->length, physics->phase_lag, nearest, nearest < 0 ? "-" : "");
}

static void add(Tongue *tongue, const Branch *at, bool joined) {
  NACRE_APPEND(tongue->points, tongue->count) = (struct TonguePoint){*at, joined};
  tongue->frequency_min = fmin(tongue->frequency_min, at->profile.u[FREQUENCY]);
  tongue->frequency_max = fmax(tongue->frequency_max, at->profile.u[FREQUENCY]);
}

// Whether the curve between two neighbours passes through `profile`, give or take whole turns of
// the force. If so, `point` is there.
static bool passes(NacreJournal *journal, const Branch *from, const Branch *to,
                   const Profile *profile, Branch *point) {
  double phase = from->profile.u[FORCE_PHASE], distance = 0;
  Mark mark = {FORCE_PHASE, phase + remainder(profile->u[FORCE_PHASE] - phase, 2 * M_PI)};
  if (branch_excess(from, &mark) * branch_excess(to, &mark) > 0 ||
      !locate(journal, from, to, branch_excess, &mark, 1e-8, point))
    return false;
  for (int i = FREQUENCY; i < MOST_NUMBERS; i++)
    distance += fabs(point->profile.u[i] - profile->u[i]);
  return distance < 1e-5;
}

// Adds the points after `start`. True if the curve closes, and false if it ends.
static bool trace(NacreJournal *journal, Tongue *tongue, const Branch *start) {
  Branch here = *start, next = here, point;
  for (int steps = 0; steps < MOST_STEPS && advance(journal, &next); steps++) {
    bool closed = steps > 0 && passes(journal, &here, &next, &start->profile, &point);
    if (closed)
      next = point;
    if (here.tangent[FREQUENCY] * next.tangent[FREQUENCY] < 0 &&
        locate(journal, &here, &next, branch_derivative, &(Mark){FREQUENCY}, 1e-5, &point))
      add(tongue, &point, true);
    add(tongue, &next, true);
    if (closed)
      return true;
    here = next;
  }
  return false;
}

static void add_curve(NacreJournal *journal, Tongue *tongue, const Profile *seed) {
  Branch start;
  for (int k = 1; k < tongue->count; k++)
    if (tongue->points[k].joined &&
        passes(journal, &tongue->points[k - 1].at, &tongue->points[k].at, seed, &start))
      return;
  for (int way = 1; way >= -1 && branch_start(&start, seed, FORCE_PHASE, way); way -= 2) {
    add(tongue, &start, false);
    if (trace(journal, tongue, &start)) {
      tongue->closed = true;
      return;
    }
  }
}

// A strong force leaves a chimera at only some of its phases, so many are tried. It can also
// hold one at a lag that has no free chimera, so then the force is raised first.
char *chimera_find_tongue(NacreJournal *journal, const Physics *physics, Tongue *tongue) {
  *tongue = (Tongue){.frequency_min = INFINITY, .frequency_max = -INFINITY};
  Profile origin;
  char *reason = chimera_find_free(journal, physics, &origin);
  tongue->free_frequency = reason ? NAN : origin.u[FREQUENCY];
  if (!reason && physics->force_amplitude == 0)
    add(tongue, &(Branch){origin}, false);
  if (physics->force_amplitude == 0 || (reason && !find_by_length(journal, physics, &origin)))
    return reason;
  double strongest = 0, nearest;
  for (int k = 0; k < SEEDS && !tongue->closed && !journal->stopped; k++) {
    Profile seed = origin;
    seed.u[FORCE_PHASE] = copysign(2 * M_PI * k / SEEDS, origin.u[LAG]);
    if (!follow(journal, &seed, AMPLITUDE, physics->force_amplitude, &nearest))
      strongest = fmax(strongest, nearest);
    else if (follow(journal, &seed, LAG, physics->phase_lag, &nearest))
      add_curve(journal, tongue, &seed);
  }
  if (tongue->count) {
    free(reason);
    return NULL;
  }
  return reason ? reason
                : nacre_format("no locked chimera exists at force_amplitude %g: a force above "
                               "about %.2g destroys the one that this ring has",
                               physics->force_amplitude, strongest);
}

// Stable ones tie, and then the one that a lead of the force would speed up is the better.
static double badness(const Spectrum *spectrum, const Branch *at) {
  double growth = spectrum->count ? creal(spectrum->eigenvalues[0].value) : 0;
  return growth > 0 ? growth : -(at->tangent[FREQUENCY] * at->tangent[FORCE_PHASE] > 0);
}

static char *choose(NacreJournal *journal, const Physics *physics, const Tongue *tongue,
                    Chimera *chimera) {
  Mark mark = {FREQUENCY, physics->force_frequency};
  double least = INFINITY;
  for (int k = 0; k < tongue->count; k++) {
    Branch point = tongue->points[k].at;
    if (physics->force_amplitude > 0) {
      if (!tongue->points[k].joined)
        continue;
      const Branch *from = &tongue->points[k - 1].at, *to = &tongue->points[k].at;
      if ((branch_excess(from, &mark) < 0) == (branch_excess(to, &mark) < 0))
        continue;
      if (!locate(journal, from, to, branch_excess, &mark, 1e-10, &point))
        return nacre_format("the search for a locked chimera did not converge");
    }
    Spectrum spectrum;
    if (!spectrum_find(journal, &point.profile, &spectrum))
      return nacre_format("the search for the chimera's eigenvalues did not converge");
    chimera->solutions++;
    if (badness(&spectrum, &point) < least) {
      least = badness(&spectrum, &point);
      chimera->profile = point.profile;
      chimera->spectrum = spectrum;
    }
  }
  if (chimera->solutions)
    return NULL;
  bool within = mark.value > tongue->frequency_min && mark.value < tongue->frequency_max;
  return nacre_format("no locked chimera exists at force_frequency %g: at this amplitude the "
                      "tongue reaches from %.6g to %.6g%s",
                      mark.value, tongue->frequency_min, tongue->frequency_max,
                      within ? ", but has a gap here" : "");
}

char *chimera_find(NacreJournal *journal, const Physics *physics, Chimera *chimera) {
  Tongue tongue;
  chimera->solutions = 0;
  char *reason = chimera_find_tongue(journal, physics, &tongue);
  if (!reason)
    reason = choose(journal, physics, &tongue, chimera);
  free(tongue.points);
  return reason;
}
