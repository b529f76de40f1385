// Even samples come first, about as close as a resonance is wide. Then intervals are halved
// wherever a sample is not where its neighbours predict it, and each peak is followed to its top.
#include "models/shell/linear/scan.h"

#include "nacre/team.h"
#include "nacre/text.h"
#include "sphere/layout.h"

#include <math.h>
#include <stdlib.h>

// A sample is predicted well enough within the first share. A peak must stand out by the second.
static const double ROUGHNESS = 0.02, PROMINENCE = 0.01;

// As a share of the range.
static const double FINEST_STEP = 1e-7;

// The results start with the kinetic energy and the dissipation.
enum { ENERGY, DISSIPATION };

double shell_point_energy(const Response *point) {
  return point->results.items[ENERGY].value;
}

// Friction on a no-slip wall damps an inertial mode at a few times √Ω. Between stress-free walls it
// is the shear layers that do, at about ∛Ω.
int shell_scan_width(const ResponseQuestion *question) {
  const Physics *physics = question->physics;
  const double fastest = shell_frequency_bound(&question->forcings.physics, -1);
  const double damping = shell_viscous_rate(physics, 0) / 4 +
                         (physics->no_slip[INNER] + physics->no_slip[OUTER]) * sqrt(fastest / 2) +
                         4 * cbrt(fastest);
  const double range =
      fabs((question->scales[1] - question->scales[0]) * shell_leading_frequency(physics));
  return 1 + 2 * (int)fmin(fmax(ceil(fmin(range, 2 * fastest) / damping / 4), 8), 512);
}

// ---- Sharing the work.

typedef struct {
  const ResponseQuestion *question;
  Journal *journal;
  Scan scan;
  int job_count;
  Response *jobs;
} Scanner;

static double finest_step(const Scanner *self) {
  return FINEST_STEP * (self->question->scales[1] - self->question->scales[0]);
}

// A steady forcing is another problem: its mean square is not half its square.
static void add_job(Scanner *self, double scale) {
  const double step = finest_step(self);
  scale = fabs(scale) < step ? copysign(step, self->question->scales[1] - step) : scale;
  bool known = false;
  for (int k = 0; k < self->scan.count; k++)
    known |= fabs(self->scan.points[k].scale - scale) < step;
  for (int k = 0; k < self->job_count; k++)
    known |= fabs(self->jobs[k].scale - scale) < step;
  if (!known)
    NACRE_APPEND(self->jobs, self->job_count) = (Response){scale};
}

static void do_own_jobs(void *context) {
  Scanner *self = context;
  const MPI_Comm comm = self->journal->run->comm;
  for (int k = 0; k < self->job_count && !self->journal->interrupted; k++)
    if (nacre_snake_owner(k, nacre_ranks(comm)) == nacre_rank(comm)) {
      shell_response_destroy(self->question, &self->jobs[k]);
      self->jobs[k] =
          shell_find_response(self->question, self->jobs[k].scale, false, self->journal);
    }
}

static Response shared(const Scanner *self, const Response *job, int owner) {
  const MPI_Comm comm = self->journal->run->comm;
  Response point = *job;
  MPI_Bcast(&point, sizeof point, MPI_BYTE, owner, comm);
  point.results = shell_blank_response(self->question);
  NACRE_SCOPED double *values = nacre_alloc(point.results.count, sizeof *values);
  for (size_t k = 0; k < job->results.count; k++)
    values[k] = job->results.items[k].value;
  MPI_Bcast(values, (int)point.results.count, MPI_DOUBLE, owner, comm);
  for (size_t k = 0; k < point.results.count; k++)
    point.results.items[k].value = values[k];
  return point;
}

static int by_scale(const void *a, const void *b) {
  const double scales[] = {((const Response *)a)->scale, ((const Response *)b)->scale};
  return (scales[0] > scales[1]) - (scales[0] < scales[1]);
}

// Returns whether the run can go on.
static bool run_jobs(Scanner *self) {
  const int ranks = nacre_ranks(self->journal->run->comm);
  const bool done = shell_complete(self->journal, do_own_jobs, self);
  for (int k = 0; k < self->job_count; k++) {
    if (done)
      NACRE_APPEND(self->scan.points, self->scan.count) =
          shared(self, &self->jobs[k], nacre_snake_owner(k, ranks));
    shell_response_destroy(self->question, &self->jobs[k]);
  }
  self->job_count = 0;
  if (done)
    qsort(self->scan.points, self->scan.count, sizeof(Response), by_scale);
  return done;
}

// ---- Where to look next.

// Of a result, with a floor so that a deep trough is not followed for ever.
static double logarithm(const Response *point, int result, double floor) {
  return log(fmax(point->results.items[result].value, 0) + floor);
}

// By the cubic through the four nearest other points.
static double prediction(const Scan *scan, int point, int result, double floor) {
  const Response *points = scan->points;
  const int first = (int)nacre_most(0, nacre_least(point - 2, scan->count - 5));
  double sum = 0;
  for (int j = first; j < first + 5; j++) {
    double weight = j != point;
    for (int k = first; k < first + 5 && j != point; k++)
      if (k != j && k != point)
        weight *= (points[point].scale - points[k].scale) / (points[j].scale - points[k].scale);
    sum += weight * logarithm(&points[j], result, floor);
  }
  return sum;
}

// Dissipation that is mere round-off, as in a rigid rotation, lies under its floor.
static void refine_curve(Scanner *self, int result) {
  const Scan *scan = &self->scan;
  const Response *points = scan->points;
  double floor = 0;
  for (int k = 0; k < scan->count; k++)
    floor += 1e-3 / scan->count *
             fmax(points[k].results.items[result].value, shell_point_energy(&points[k]));
  const double roughness = fmax(ROUGHNESS, 10 * self->question->tolerance);
  for (int k = 1; k < scan->count - 1; k++) {
    const double left = points[k].scale - points[k - 1].scale;
    const double right = points[k + 1].scale - points[k].scale;
    if (!(fabs(prediction(scan, k, result, floor) - logarithm(&points[k], result, floor)) >
          roughness))
      continue;
    if (left > 0.4 * right)
      add_job(self, points[k].scale - left / 2);
    if (right > 0.4 * left)
      add_job(self, points[k].scale + right / 2);
  }
}

// Whether the energy falls by PROMINENCE on each side, before it rises any higher.
static bool is_peak(const Scan *scan, int point) {
  const double height = shell_point_energy(&scan->points[point]);
  int falls = 0;
  for (int side = -1; side <= 1; side += 2)
    for (int k = point + side; k >= 0 && k < scan->count; k += side) {
      const double energy = shell_point_energy(&scan->points[k]);
      falls += energy < (1 - PROMINENCE) * height;
      if (energy < (1 - PROMINENCE) * height || energy > height || (energy == height && side < 0))
        break;
    }
  return falls == 2;
}

// Near a resonance, one over the energy is least + curvature × (scale - centre)².
typedef struct {
  double centre, least, curvature;
} Parabola;

static Parabola fit_peak(const Scan *scan, int point) {
  double x[3], y[3];
  for (int k = 0; k < 3; k++) {
    x[k] = scan->points[point + k - 1].scale;
    y[k] = 1 / shell_point_energy(&scan->points[point + k - 1]);
  }
  const double fall = (y[1] - y[0]) / (x[1] - x[0]), rise = (y[2] - y[1]) / (x[2] - x[1]);
  const double curvature = (rise - fall) / (x[2] - x[0]);
  const double centre = (x[0] + x[1] - fall / curvature) / 2;
  return (Parabola){centre, y[1] - curvature * pow(x[1] - centre, 2), curvature};
}

double shell_resonance_width(const Scan *scan, int point) {
  const Parabola peak = fit_peak(scan, point);
  return 2 * sqrt(peak.least / peak.curvature);
}

// The top is found once a sample is as high, between two that are nearly so.
static void refine_peaks(Scanner *self) {
  const Scan *scan = &self->scan;
  for (int k = 1; k < scan->count - 1; k++) {
    if (!is_peak(scan, k))
      continue;
    const Parabola peak = fit_peak(scan, k);
    const double height = shell_point_energy(&scan->points[k]), scale = scan->points[k].scale;
    if (1 - peak.least * height > self->question->tolerance)
      add_job(self, peak.centre);
    for (const Response *beside = scan->points + k - 1; beside <= scan->points + k + 1; beside += 2)
      if (shell_point_energy(beside) < (1 - 3 * PROMINENCE) * height)
        add_job(self, scale + (beside->scale - scale) / 3);
  }
}

static void list_resonances(Scan *scan) {
  for (int k = 1; k < scan->count - 1; k++) {
    if (!is_peak(scan, k))
      continue;
    NACRE_APPEND(scan->resonances, scan->resonance_count) = k;
    for (int *at = scan->resonances + scan->resonance_count - 1;
         at > scan->resonances &&
         shell_point_energy(&scan->points[at[-1]]) < shell_point_energy(&scan->points[k]);
         at--) {
      at[0] = at[-1];
      at[-1] = k;
    }
  }
}

// Keeps only `kept`, which may be NULL.
static void give_up(const ResponseQuestion *question, Scan *scan, const Response *kept) {
  for (Response *point = scan->points; point < scan->points + scan->count; point++)
    if (point != kept)
      shell_response_destroy(question, point);
  scan->count = kept != NULL;
  if (kept)
    scan->points[0] = *kept;
}

// A peak that is still sharp at the finest step has no top.
static const Response *find_trouble(Scan *scan, bool finished) {
  for (int k = 0; k < scan->count; k++) {
    Response *point = &scan->points[k];
    if (finished && is_peak(scan, k) &&
        fmin(shell_point_energy(point - 1), shell_point_energy(point + 1)) <
            shell_point_energy(point) / 2)
      point->outcome = UNDAMPED;
    if (point->outcome != SETTLED)
      return point;
  }
  return NULL;
}

Scan shell_scan(const ResponseQuestion *question, Journal *journal) {
  Scanner self = {question, journal};
  const double *scales = question->scales;
  const int first = shell_scan_width(question);
  for (int k = 0; k < first; k++)
    add_job(&self, scales[0] + (scales[1] - scales[0]) * k / (first - 1));
  // Waves travel only below some frequency, which may be a small part of the range.
  const double band = shell_frequency_bound(&question->forcings.physics, -1) /
                      fabs(shell_leading_frequency(question->physics));
  const double low = fmax(scales[0], -band), high = fmin(scales[1], band);
  for (int k = 0; k < first && high > low && high - low < 0.7 * (scales[1] - scales[0]); k++)
    add_job(&self, low + (high - low) * k / (first - 1));
  while (self.job_count) {
    const bool stopped = !run_jobs(&self);
    const Response *trouble = find_trouble(&self.scan, false);
    if (!stopped && !trouble) {
      refine_curve(&self, ENERGY);
      refine_curve(&self, DISSIPATION);
      refine_peaks(&self);
      nacre_run_log(journal->run, "%d frequencies are done, and %d follow", self.scan.count,
                    self.job_count);
      trouble = find_trouble(&self.scan, !self.job_count);
    }
    if (stopped || trouble)
      give_up(question, &self.scan, stopped ? NULL : trouble);
  }
  list_resonances(&self.scan);
  free(self.jobs);
  return self.scan;
}

void shell_scan_destroy(const ResponseQuestion *question, Scan *scan) {
  give_up(question, scan, NULL);
  free(scan->points);
  free(scan->resonances);
}
