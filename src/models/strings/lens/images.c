// Faint images hug the string, far closer than any pixel, so the search has its own quadtree. Away
// from the string's corners, the lens equation is a series plus a constant jump across each piece.
// That bounds where a square's rays can land, and squares are divided until a source is out of
// reach or the equation is nearly linear. A root on the wrong side of a piece is a false image: the
// whole sum drops it.
#include "models/strings/lens/images.h"

#include "nacre/team.h"
#include "nacre/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_JUMPS = 6, MOST_ITERATIONS = 20, SOURCES_AT_ONCE = 1024 };

typedef struct {
  const Deflector *deflector;
  const Source *points;
  double width, faintest;
  double finest; // A radius within which a corner makes only fainter images.
  int rank, ranks;
  ImageSearch *state;
  double until;
  int square; // The latest at SHARED_LEVEL.
  bool advanced, paused;
} Search;

// What may matter within a square.
typedef struct {
  size_t piece_count, source_count;
  Piece *pieces;
  int *sources;
} Nearby;

static double complex newton_step(double complex miss, double complex shear) {
  return (miss + shear * conj(miss)) / (1 - squared(shear));
}

static void confirm(Search *search, int source, double complex z) {
  for (int k = 0; k < MOST_ITERATIONS; k++) {
    Deflection exact = strings_deflection_at(search->deflector, z);
    double complex miss = search->points[source].middle - (z - exact.angle);
    double jacobian = 1 - squared(exact.shear);
    if (cabs(miss) <= IMAGE_TOLERANCE * search->width) {
      if (square_through(z) <= search->width && search->faintest * fabs(jacobian) <= 1)
        NACRE_APPEND(search->state->images, search->state->count) = (Image){source, z, jacobian};
      return;
    }
    z += newton_step(miss, exact.shear);
  }
}

// The point whose ray lands on `target`, by the series. NAN if that leaves the disc that it serves.
static double complex solve(const Series *series, double radius, double complex target) {
  double complex offset = 0, step = radius;
  for (int k = 0; k < MOST_ITERATIONS && squared(step) > pow(1e-4 * radius, 2); k++) {
    double complex f = 0, derivative = 0, w = offset / series->unit;
    for (int n = TERMS - 1; n >= 0; n--)
      derivative = derivative * w + f, f = f * w + series->terms[n];
    step =
        newton_step(target - (series->middle + offset - conj(f)), conj(derivative) / series->unit);
    if (!(squared(offset += step) <= pow(1.5 * radius, 2)))
      return NAN;
  }
  return series->middle + offset;
}

// The lens equation over a disc that no corner is near.
typedef struct {
  Series series;
  double radius;
  double complex shear;
  double bend; // How far rays can land from where the middle's shear would put them.
  int jump_count;
  const Piece *cuts[MOST_JUMPS];
  double complex jumps[MOST_JUMPS]; // Of the deflection, on crossing each cut.
} Patch;

// Positive to its left.
static double side_of(const Piece *piece, double complex z) {
  return cimag((z - piece->from) * conj(piece->to - piece->from));
}

static bool corner_near(const Nearby *near, double complex z, double distance) {
  for (const Piece *piece = near->pieces; piece < near->pieces + near->piece_count; piece++)
    if (fmin(squared(piece->from - z), squared(piece->to - z)) < distance * distance)
      return true;
  return false;
}

// The most that the terms from `first` on add within a disc.
static double largest_terms(const Series *series, int first, double radius) {
  double sum = 0;
  for (int n = TERMS - 1; n > 0; n--)
    sum = (sum + (n >= first ? sqrt(squared(series->terms[n])) : 0)) * (radius / series->unit);
  return sum;
}

// Keeps the sources that a ray through the disc may land on, if it passes no corner within
// `finest`.
static void keep_reachable(const Search *search, const Series *series, double radius,
                           Nearby *near) {
  double reach = radius + largest_terms(series, 1, radius);
  for (const Piece *piece = near->pieces; piece < near->pieces + near->piece_count; piece++) {
    double gap = sqrt(squared_distance(piece, series->middle)) - radius;
    if (gap > radius / 4 || piece->line == 0)
      reach += piece->strength / fmax(gap, search->finest);
    else
      reach += sqrt(squared(piece->line)) *
               (M_PI + log1p(sqrt(squared(piece->to - piece->from)) / search->finest));
  }
  double complex landing = series->middle - conj(series->terms[0]);
  size_t kept = 0;
  for (size_t s = 0; s < near->source_count; s++)
    if (squared(search->points[near->sources[s]].middle - landing) <= reach * reach)
      near->sources[kept++] = near->sources[s];
  near->source_count = kept;
}

// False if too many pieces cut the disc.
static bool complete_patch(Patch *patch, const Nearby *near) {
  Series *series = &patch->series;
  strings_series_add(series, near->pieces, near->piece_count);
  patch->shear = conj(series->terms[1]) / series->unit;
  patch->bend = largest_terms(series, 2, patch->radius);
  for (const Piece *piece = near->pieces; piece < near->pieces + near->piece_count; piece++)
    if (squared_distance(piece, series->middle) <= pow(patch->radius, 2)) {
      if (patch->jump_count == MOST_JUMPS)
        return false;
      patch->cuts[patch->jump_count] = piece;
      patch->jumps[patch->jump_count++] =
          conj(copysign(2 * M_PI, side_of(piece, series->middle)) * I * piece->line);
    }
  return true;
}

// Bit k says that cut k parts z from the middle.
static int region_of(const Patch *patch, double complex z) {
  int region = 0;
  for (int k = 0; k < patch->jump_count; k++)
    region |= (side_of(patch->cuts[k], z) * side_of(patch->cuts[k], patch->series.middle) < 0) << k;
  return region;
}

// Keeps the sources that need a closer look, which none gets from the `last` patch.
static void search_patch(Search *search, const Patch *patch, bool last, Nearby *near) {
  double size = cabs(patch->shear), radius = patch->radius;
  double complex squeezed =
      size > 0 ? csqrt(conj(patch->shear) / size) : 1; // Turns that axis to x.
  double narrow = fabs(1 - size) * radius, wide = (1 + size) * radius;
  bool linear = last || 8 * patch->bend < narrow;
  double complex landing = patch->series.middle - conj(patch->series.terms[0]),
                 jumps[1 << MOST_JUMPS] = {0};
  for (int k = 0; k < patch->jump_count; k++)
    for (int region = 0; region < 1 << k; region++)
      jumps[region | 1 << k] = jumps[region] + patch->jumps[k];
  // Term n changes the shear n times as much as it does the landing, over the radius.
  double least_shear = size - TERMS * patch->bend / radius;
  if (least_shear > sqrt(1 + 1 / search->faintest))
    near->source_count = 0;
  size_t kept = 0;
  for (size_t s = 0; s < near->source_count; s++)
    for (int region = 0, source = near->sources[s]; region < 1 << patch->jump_count; region++) {
      double complex target = search->points[source].middle + jumps[region];
      double complex miss = (target - landing) * squeezed;
      if (fabs(creal(miss)) > narrow + patch->bend || fabs(cimag(miss)) > wide + patch->bend)
        continue;
      if (!linear) {
        near->sources[kept++] = source;
        break;
      }
      double complex z = solve(&patch->series, radius, target);
      if (cabs(z - patch->series.middle) <= 1.001 * radius && region_of(patch, z) == region)
        confirm(search, source, z);
    }
  near->source_count = kept;
}

static void descend(Search *search, Series series, int level, const Nearby *outer, double begin);

// The part of its shared square that a square takes up.
static double share_at(int level) {
  return ldexp(1, 2 * (SHARED_LEVEL - level));
}

// The root's side is the series' unit.
static void search_square(Search *search, Series series, int level, const Nearby *outer,
                          double begin) {
  double radius = ldexp(M_SQRT1_2 * series.unit, -level);
  NACRE_SCOPED Piece *pieces = nacre_alloc(outer->piece_count, sizeof *pieces);
  NACRE_SCOPED int *sources = nacre_alloc(outer->source_count, sizeof *sources);
  Nearby near = {strings_series_add_far(&series, radius, outer->pieces, outer->piece_count, pieces),
                 outer->source_count, pieces,
                 memcpy(sources, outer->sources, outer->source_count * sizeof *sources)};
  bool fine = level >= SHARED_LEVEL && radius < search->finest;
  if (level >= SHARED_LEVEL && !corner_near(&near, series.middle, FAR * radius)) {
    Patch patch = {series, radius};
    if (complete_patch(&patch, &near) || fine)
      search_patch(search, &patch, radius < 100 * IMAGE_TOLERANCE * search->width, &near);
  } else if (fine) {
    return;
  } else if (level >= SHARED_LEVEL) {
    keep_reachable(search, &series, radius, &near);
  }
  for (int k = 0; k < 4 && near.source_count; k++) {
    double complex shift = ldexp(0.25, -level) * CMPLX(k % 2 ? 1 : -1, k / 2 ? 1 : -1);
    descend(search, strings_series_shifted(&series, shift), level + 1, &near,
            level < SHARED_LEVEL ? 0 : begin + k * share_at(level + 1));
  }
}

// Squares come in one order, so `begin`, the share of the shared square that comes before this
// one, tells whether an earlier pass has been here.
static void descend(Search *search, Series series, int level, const Nearby *outer, double begin) {
  if (level < SHARED_LEVEL) {
    search_square(search, series, level, outer, 0);
    return;
  }
  if (level == SHARED_LEVEL && ++search->square % search->ranks != search->rank)
    return;
  double *done = &search->state->done[search->square], end = begin + share_at(level);
  if (level % SHARED_LEVEL == 0 && search->advanced && !search->paused)
    search->paused = nacre_clock() > search->until;
  if (search->paused || end <= *done)
    return;
  search_square(search, series, level, outer, begin);
  if (!search->paused) {
    *done = end;
    search->advanced = true;
  }
}

// The shear is about |line|/r at a distance r from a corner, and strength/r^2 from a point.
static double finest_radius(const Deflector *deflector, double width, double faintest) {
  double shear = sqrt(1 + 1 / faintest), finest = INFINITY;
  for (const Piece *piece = deflector->pieces; piece < deflector->pieces + deflector->count;
       piece++)
    finest = fmin(finest, piece->line == 0
                              ? sqrt(piece->strength / shear)
                              : fmin(cabs(piece->line) / shear, cabs(piece->to - piece->from)));
  return fmax(finest / 16, 100 * IMAGE_TOLERANCE * width);
}

bool strings_search_images(MPI_Comm comm, const ImageQuery *query, ImageSearch *state,
                           double until) {
  const Deflector *deflector = query->deflector;
  double width = query->width;
  Search search = {deflector,
                   query->points,
                   width,
                   query->faintest,
                   finest_radius(deflector, width, query->faintest),
                   nacre_rank(comm),
                   nacre_ranks(comm),
                   state,
                   until};
  // Off centre, so that no square's middle lies on a string through 0.
  Series root = {width * CMPLX(M_PI, M_E) / 400, 1.02 * width};
  for (; state->first_point < query->point_count; state->first_point += SOURCES_AT_ONCE) {
    int sources[SOURCES_AT_ONCE];
    Nearby all = {deflector->count, 0, deflector->pieces, sources};
    for (size_t k = state->first_point;
         k < query->point_count && all.source_count < SOURCES_AT_ONCE; k++)
      sources[all.source_count++] = (int)k;
    search.square = -1;
    descend(&search, root, 0, &all, 0);
    MPI_Allreduce(MPI_IN_PLACE, state->done, SHARED_SQUARES, MPI_DOUBLE, MPI_MAX, comm);
    for (int square = 0; square < SHARED_SQUARES; square++)
      if (state->done[square] < 1)
        return false;
    memset(state->done, 0, sizeof state->done);
  }
  return true;
}
