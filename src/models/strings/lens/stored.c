// A long string from a snapshot, cut by the light cone. It moves freely meanwhile, so the cut
// follows exactly from the a and b of its links.
#include "models/strings/lens/curve.h"

#include "models/strings/network/box.h"
#include "models/strings/post.h"
#include "nacre/disk.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

// A string that winds round the box is endless. One that winds along the light may never leave the
// view.
enum { MOST_LAPS = 16, MOST_SIDES = 4 };

typedef struct {
  int64_t first, links;
} Extent;

// The links on both sides of a place on a string.
typedef struct {
  int64_t each_way, links; // The latter are the whole string's. Each way has at most those.
  Kind *kinds;
} Stretch;

// Collective.
static NacreFile *open_snapshot(NacreRun *run) {
  const char *path = nacre_case_text(run->input, "string.from");
  if (!nacre_share(run->comm, nacre_disk_is_folder(path)))
    return nacre_file_open(run->comm, path);
  NACRE_SCOPED char *last = nacre_last_snapshot(run->comm, path);
  if (!last)
    nacre_case_refuse(run->input, "string.from",
                      "holds no finished run of task evolve: finish it, or name a snapshot");
  return nacre_file_open(run->comm, last ? last : path);
}

// Collective. Zeros after a failure.
static double *read_rows(NacreFile *file, const char *name, int64_t first, int64_t count,
                         int width) {
  double *data = nacre_alloc(count, width * sizeof *data);
  NacreBox box = {{first}, {count, width}};
  nacre_file_read(file, &(NacreArray){name, .dimensions = width > 1 ? 2 : 1, .box_count = 1, &box},
                  data);
  return data;
}

static int longest_first(const void *a, const void *b) {
  const Extent *one = a, *other = b;
  int64_t order =
      one->links != other->links ? other->links - one->links : one->first - other->first;
  return (order > 0) - (order < 0);
}

// Collective. All the long strings, on every rank.
static Extent *long_strings(MPI_Comm comm, NacreFile *file, int64_t *count) {
  int64_t shape[NACRE_MAX_DIMENSIONS] = {0};
  nacre_file_shape(file, "links", shape);
  Share share = strings_share(comm, shape[0]);
  NACRE_SCOPED double *firsts = read_rows(file, "first_link", share.first, share.count, 1);
  NACRE_SCOPED double *links = read_rows(file, "links", share.first, share.count, 1);
  NACRE_SCOPED Extent *found = NULL;
  double least = nacre_file_number(file, "long_length") / 2;
  size_t here = 0;
  for (int64_t k = 0; k < share.count; k++)
    if (links[k] >= least)
      NACRE_APPEND(found, here) = (Extent){(int64_t)firsts[k], (int64_t)links[k]};
  Extent *all = strings_gather(comm, found, &here, sizeof *all);
  qsort(all, here, sizeof *all, longest_first);
  *count = (int64_t)here;
  return all;
}

// Collective. `count` rows of three, from link `from` of a string on, and round it as often as
// needed.
static double *read_around(NacreFile *file, const char *name, Extent string, int64_t from,
                           int64_t count) {
  NACRE_SCOPED NacreBox *boxes = NULL;
  size_t box_count = 0;
  double *data = nacre_alloc(count, 3 * sizeof *data);
  for (from = (from % string.links + string.links) % string.links; count; from = 0) {
    int64_t run = nacre_least(count, string.links - from);
    NACRE_APPEND(boxes, box_count) = (NacreBox){{string.first + from}, {run, 3}};
    count -= run;
  }
  nacre_file_read(file, &(NacreArray){name, .dimensions = 2, .box_count = box_count, boxes}, data);
  return data;
}

// The direction that is the unit vector half + sign * velocity, or -1.
static int direction_of(const double half[3], const double velocity[3], int sign) {
  for (int direction = 0; direction < 6; direction++) {
    bool same = true;
    for (int axis = 0; axis < 3; axis++)
      same &= half[axis] + sign * velocity[axis] == component(direction, axis);
    if (same)
      return direction;
  }
  return -1;
}

// Collective. False if a link does not lie on the lattice.
static bool read_stretch(NacreFile *file, Extent string, int64_t place, Stretch *stretch) {
  int64_t count = 2 * stretch->each_way, from = place - stretch->each_way;
  NACRE_SCOPED double *ends = read_around(file, "position", string, from - 1, count + 1);
  NACRE_SCOPED double *velocities = read_around(file, "velocity", string, from, count);
  double side = nacre_file_number(file, "side");
  free(stretch->kinds);
  stretch->kinds = nacre_alloc(count, sizeof(Kind));
  for (int64_t i = 0; i < count; i++) {
    double half[3];
    for (int axis = 0; axis < 3; axis++)
      half[axis] = remainder(ends[3 * i + 3 + axis] - ends[3 * i + axis], side) / 2;
    int a = direction_of(half, &velocities[3 * i], -1),
        b = direction_of(half, &velocities[3 * i], 1);
    if (a < 0 || b < 0)
      return false;
    stretch->kinds[i] = kind_of(a, b);
  }
  return true;
}

// One of a and b, followed along the string in units of lambda.
typedef struct {
  int64_t passed; // Links used up or begun.
  int direction, left;
} Mover;

// The steps that take the cut once round a loop. 0 if the string winds, or is not all here.
static size_t steps_round(const Stretch *stretch, int axis) {
  int64_t spans[3] = {0}, steps = 0;
  for (int64_t i = 0; stretch->each_way == stretch->links && i < stretch->links; i++) {
    steps += 1 + component(forward_mover(stretch->kinds[i]), axis);
    for (int k = 0; k < 3; k++)
      spans[k] += span(stretch->kinds[i], k);
  }
  return spans[0] || spans[1] || spans[2] ? 0 : steps;
}

typedef enum { RAN_OUT, ENDED, CLOSED } Outcome;

// Follows the cut one way (`sign`) and lists its steps on the sky, until it leaves the square,
// closes, or runs out of the stretch.
static Outcome follow_cone(const Stretch *stretch, int sign, int axis, double extent,
                           double complex **steps, size_t *count) {
  Mover movers[2] = {0};
  double complex at = 0;
  size_t round = steps_round(stretch, axis);
  for (*count = 0;;) {
    for (int k = 0; k < 2; k++)
      for (Mover *mover = &movers[k]; !mover->left; mover->passed++) {
        if (mover->passed == stretch->each_way && stretch->each_way < stretch->links)
          return RAN_OUT;
        if (mover->passed == MOST_LAPS * stretch->links)
          return ENDED;
        int64_t passed = mover->passed % stretch->links;
        Kind kind = stretch->kinds[stretch->each_way + (sign > 0 ? passed : -1 - passed)];
        mover->direction = k ? backward_mover(kind) : forward_mover(kind);
        mover->left = 1 + (k ? -1 : 1) * component(mover->direction, axis);
      }
    double complex step = 0;
    for (Mover *mover = movers; mover < movers + 2; mover++) {
      step += CMPLX(component(mover->direction, (axis + 1) % 3),
                    component(mover->direction, (axis + 2) % 3));
      mover->left--;
    }
    NACRE_APPEND(*steps, *count) = step;
    if (square_through(at += step) > extent)
      return ENDED;
    if (*count == round)
      return CLOSED;
  }
}

// Equal steps in a row make one piece.
static Curve join_steps(double complex *const steps[2], const size_t counts[2], double scale) {
  size_t count = counts[0] + counts[1];
  Curve curve = {0, nacre_alloc(count + 1, sizeof(double complex)),
                 nacre_alloc(count, sizeof(double))};
  // Off the lattice's lines and diagonals, so that no pixel's middle lies on the string.
  const double complex middle = CMPLX(1 / M_PI, 1 / (2 * M_PI));
  double complex at = 0, last = NAN;
  for (size_t k = 0; k < counts[0]; k++)
    at -= steps[0][k];
  curve.corners[0] = scale * (middle + at);
  for (size_t k = 0; k < count; k++) {
    double complex step = k < counts[0] ? steps[0][counts[0] - 1 - k] : steps[1][k - counts[0]];
    curve.pieces += step != last;
    at += last = step;
    curve.corners[curve.pieces] = scale * (middle + at);
    curve.masses[curve.pieces - 1] += 2 * scale;
  }
  return curve;
}

static Curve cut_string(NacreRun *run, NacreFile *file, Extent string) {
  NacreCase *c = run->input;
  double extent = nacre_case_real(c, "string.extent"), scale = nacre_case_real(c, "string.scale");
  extent = isnan(extent) ? nacre_file_number(file, "side") / 2 : extent;
  int64_t place = llround(nacre_case_real(c, "string.place") * (double)string.links);
  int axis = nacre_case_choice(c, "string.axis");
  Stretch stretch = {(int64_t)extent, string.links};
  double complex *steps[2] = {0};
  size_t counts[2] = {0};
  Outcome outcome = RAN_OUT;
  while (outcome == RAN_OUT) {
    stretch.each_way = nacre_least(4 * stretch.each_way, string.links);
    if (!read_stretch(file, string, place, &stretch)) {
      nacre_case_refuse(c, "string.from", "%s",
                        nacre_file_error(file) ?: "has a link that does not lie on the lattice");
      break;
    }
    outcome = follow_cone(&stretch, -1, axis, extent, &steps[0], &counts[0]);
    if (outcome == ENDED)
      outcome = follow_cone(&stretch, 1, axis, extent, &steps[1], &counts[1]);
  }
  Curve curve = join_steps(steps, counts, scale);
  double complex first = curve.corners[0], last = curve.corners[curve.pieces];
  curve.reach = outcome == CLOSED ? INFINITY : fmin(square_through(first), square_through(last));
  free(stretch.kinds);
  free(steps[0]);
  free(steps[1]);
  return curve;
}

Curve strings_stored_curve(NacreRun *run) {
  NacreCase *c = run->input;
  NacreFile *file = open_snapshot(run);
  if (nacre_file_error(file))
    nacre_case_refuse(c, "string.from", "%s", nacre_file_error(file));
  if (!(nacre_file_number(file, "long_length") > 0 && nacre_file_number(file, "side") >= 4))
    nacre_case_refuse(c, "string.from", "is not a snapshot of a network of strings, nor its run");
  Curve curve = {0};
  if (!nacre_case_refused(c)) {
    int64_t count, number = nacre_case_integer(c, "string.number");
    NACRE_SCOPED Extent *strings = long_strings(run->comm, file, &count);
    if (nacre_file_error(file))
      nacre_case_refuse(c, "string.from", "%s", nacre_file_error(file));
    else if (!count)
      nacre_case_refuse(c, "string.from",
                        "has no long string: evolve for less time, or lower long_strings.length");
    else if (number >= count)
      nacre_case_refuse(c, "string.number", "the last long string there is number %lld",
                        (long long)count - 1);
    else if (nacre_case_real(c, "string.extent") > MOST_SIDES * nacre_file_number(file, "side"))
      nacre_case_refuse(c, "string.extent", "must be at most %d sides of the box, which is %g wide",
                        MOST_SIDES, nacre_file_number(file, "side"));
    else
      curve = cut_string(run, file, strings[number]);
  }
  nacre_file_close(file);
  return curve;
}
