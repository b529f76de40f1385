// A long string from a snapshot, of which only as much is read as the light cone needs.
#include "models/strings/lens/cone.h"

#include "models/strings/exchange.h"
#include "nacre/disk.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_SIDES = 4 }; // Of the box, in string.extent.

typedef struct {
  int64_t first, links;
} Extent;

// Collective.
static NacreFile *open_snapshot(MPI_Comm comm, NacreCase *c) {
  const char *path = nacre_case_text(c, "string.from");
  if (!nacre_share(comm, nacre_disk_is_folder(path)))
    return nacre_file_open(comm, path);
  NACRE_SCOPED char *last = nacre_last_snapshot(comm, path);
  if (!last)
    nacre_case_refuse(c, "string.from",
                      "holds no finished run of task evolve: finish it, or name a snapshot");
  return nacre_file_open(comm, last ? last : path);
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

static Curve cut_string(NacreCase *c, NacreFile *file, Extent string) {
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
    outcome = strings_follow_cone(&stretch, -1, axis, extent, &steps[0], &counts[0]);
    if (outcome == ENDED)
      outcome = strings_follow_cone(&stretch, 1, axis, extent, &steps[1], &counts[1]);
  }
  Curve curve = strings_join_steps(steps, counts, scale);
  double complex first = curve.corners[0], last = curve.corners[curve.pieces];
  curve.reach = outcome == CLOSED ? INFINITY : fmin(square_through(first), square_through(last));
  free(stretch.kinds);
  free(steps[0]);
  free(steps[1]);
  return curve;
}

Curve strings_stored_curve(MPI_Comm comm, NacreCase *c) {
  NacreFile *file = open_snapshot(comm, c);
  if (nacre_file_error(file))
    nacre_case_refuse(c, "string.from", "%s", nacre_file_error(file));
  if (!(nacre_file_number(file, "long_length") > 0 && nacre_file_number(file, "side") >= 4))
    nacre_case_refuse(c, "string.from", "is not a snapshot of a network of strings, nor its run");
  Curve curve = {0};
  if (!nacre_case_refused(c)) {
    int64_t count, number = nacre_case_integer(c, "string.number");
    NACRE_SCOPED Extent *strings = long_strings(comm, file, &count);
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
      curve = cut_string(c, file, strings[number]);
  }
  nacre_file_close(file);
  return curve;
}
