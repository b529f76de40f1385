// Plain serial programs for bench_strings.py, which passes them arrays in files. Each prints the
// seconds that its computing took.
//
//   plain_strings quicksort|radix LINKS SIDE STEPS   evolves the links in that file, in place
//   plain_strings points|pieces PIECES POINTS WIDTH  replaces the pieces with their deflection map
#include <err.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
  int32_t end[3], next;
  int8_t span[3], motion[3]; // The motion is twice the velocity.
} Link;

typedef struct {
  uint32_t site, link;
} Point;

static void move(const Link *links, Link *moved, size_t count, int side) {
  for (size_t i = 0; i < count; i++) {
    const Link *link = &links[i], *next = &links[link->next];
    moved[i].next = link->next;
    for (int k = 0; k < 3; k++) {
      int x = link->end[k] + (next->span[k] + next->motion[k]) / 2;
      moved[i].end[k] = x < 0 ? x + side : x >= side ? x - side : x;
      moved[i].span[k] =
          (int8_t)((link->span[k] + next->span[k] + next->motion[k] - link->motion[k]) / 2);
      moved[i].motion[k] =
          (int8_t)((link->motion[k] + next->motion[k] + next->span[k] - link->span[k]) / 2);
    }
  }
}

static int compare_points(const void *a, const void *b) {
  const Point *one = a, *other = b;
  if (one->site != other->site)
    return one->site < other->site ? -1 : 1;
  return one->link < other->link ? -1 : 1;
}

// Returns whichever of the two arrays ends up sorted.
static Point *radix_sort(Point *points, Point *spare, size_t count) {
  enum { BITS = 11, DIGITS = 1 << BITS };
  for (int shift = 0; shift < 32; shift += BITS) {
    size_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
      starts[(points[i].site >> shift) % DIGITS + 1]++;
    for (int digit = 0; digit < DIGITS; digit++)
      starts[digit + 1] += starts[digit];
    for (size_t i = 0; i < count; i++)
      spare[starts[(points[i].site >> shift) % DIGITS]++] = points[i];
    Point *sorted = spare;
    spare = points, points = sorted;
  }
  return points;
}

// The same only for equal cusps that are each followed by one more.
static int32_t flight(const Link *links, uint32_t i) {
  const Link *link = &links[i];
  if (link->span[0] | link->span[1] | link->span[2] ||
      memcmp(link->motion, links[link->next].motion, 3) != 0)
    return (int32_t)i;
  return link->motion[0] + 3 * link->motion[1] + 9 * link->motion[2] - 100;
}

static void reconnect(Link *links, const Point *points, size_t count, int32_t *flights) {
  for (size_t first = 0, end; first < count; first = end) {
    for (end = first + 1; end < count && points[end].site == points[first].site;)
      end++;
    for (size_t k = first; end - first > 1 && k < end; k++)
      flights[k] = flight(links, points[k].link);
    for (size_t k = first; k < end; k++)
      for (size_t m = k + 1; m < end; m++) {
        int32_t i = (int32_t)points[k].link, j = (int32_t)points[m].link, after = links[i].next;
        if (flights[k] != flights[m] && after != j && links[j].next != i) {
          links[i].next = links[j].next, links[j].next = after;
          break;
        }
      }
  }
}

// For a side of up to 1625.
static Link *evolve(Link *links, size_t count, uint32_t side, int steps, bool radix) {
  Link *moved = calloc(count, sizeof *moved);
  Point *points = calloc(2 * count, sizeof *points);
  int32_t *flights = calloc(count, sizeof *flights);
  for (int step = 0; step < steps; step++) {
    move(links, moved, count, (int)side);
    Link *old = links;
    links = moved, moved = old;
    for (size_t i = 0; i < count; i++)
      points[i] = (Point){links[i].end[0] + side * (links[i].end[1] + side * links[i].end[2]), i};
    if (!radix)
      qsort(points, count, sizeof *points, compare_points);
    reconnect(links, radix ? radix_sort(points, points + count, count) : points, count, flights);
  }
  free(moved);
  free(points);
  free(flights);
  return links;
}

typedef struct {
  double x, y, dx, dy, strength; // It starts at x and y.
} Piece;

// As the paper does, with each piece a point mass. The compiler turns this loop into vectors.
static void add_point(Piece piece, const double *x, double y, double *restrict row, int points) {
  for (int i = 0; i < points; i++) {
    double dx = x[i] - (piece.x + piece.dx / 2), dy = y - (piece.y + piece.dy / 2);
    double scale = piece.strength / (dx * dx + dy * dy);
    row[i] += scale * dx, row[points + i] += scale * dy;
  }
}

static void add_piece(Piece piece, const double *x, double y, double *restrict row, int points) {
  double scale = piece.strength / (piece.dx * piece.dx + piece.dy * piece.dy);
  for (int i = 0; i < points; i++) {
    double x1 = x[i] - piece.x, y1 = y - piece.y, x2 = x1 - piece.dx, y2 = y1 - piece.dy;
    double along = log((x1 * x1 + y1 * y1) / (x2 * x2 + y2 * y2)) / 2;
    double across = atan2(x1 * y2 - y1 * x2, x1 * x2 + y1 * y2);
    row[i] += scale * (along * piece.dx - across * piece.dy);
    row[points + i] += scale * (along * piece.dy + across * piece.dx);
  }
}

// Each row has its x parts, and then its y parts.
static double *deflect(Piece *pieces, size_t count, int points, double width, bool exact) {
  double *map = calloc((size_t)points * points, 2 * sizeof *map);
  double *x = calloc(points, sizeof *x);
  for (int i = 0; i < points; i++)
    x[i] = ((i + 0.5) / points - 0.5) * width;
  for (size_t j = 0; j < (size_t)points; j++)
    for (const Piece *piece = pieces; piece < pieces + count; piece++)
      (exact && (piece->dx != 0 || piece->dy != 0) ? add_piece : add_point)(
          *piece, x, x[j], map + 2 * j * points, points);
  free(x);
  free(pieces);
  return map;
}

int main(int argc, char **argv) {
  FILE *file = argc == 5 ? fopen(argv[2], "r+b") : NULL;
  if (!file || fseek(file, 0, SEEK_END))
    errx(1, "give a method, a file and two numbers");
  size_t bytes = ftell(file);
  void *data = calloc(bytes, 1);
  if (fseek(file, 0, SEEK_SET) || fread(data, 1, bytes, file) != bytes)
    errx(1, "cannot read %s", argv[2]);
  int size = (int)strtol(argv[3], NULL, 10);
  double last = strtod(argv[4], NULL), began = (double)clock();
  if (!strcmp(argv[1], "quicksort") || !strcmp(argv[1], "radix")) {
    data = evolve(data, bytes / sizeof(Link), size, (int)last, !strcmp(argv[1], "radix"));
  } else {
    data = deflect(data, bytes / sizeof(Piece), size, last, !strcmp(argv[1], "pieces"));
    bytes = 2 * sizeof(double) * size * size;
  }
  printf("%.9f\n", ((double)clock() - began) / CLOCKS_PER_SEC);
  if (fseek(file, 0, SEEK_SET) || fwrite(data, 1, bytes, file) != bytes || fclose(file))
    errx(1, "cannot write %s", argv[2]);
  free(data);
  return 0;
}
