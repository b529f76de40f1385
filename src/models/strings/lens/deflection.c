// The map is a quadtree. Each square carries a Taylor series for the pieces that are far from it,
// and hands the rest down. Only in the smallest squares are the nearest pieces summed pixel by
// pixel.
#include "models/strings/lens/deflection.h"

#include "models/strings/lens/kernel.h"

#include <stdlib.h>
#include <string.h>

enum { TERMS = 16, SMALLEST_SQUARE = 8 };
// In radii of the square. Each term of a far piece's series is then under half the one before.
static const double FAR = 2.25;

typedef struct {
  double complex from, to, line;
  double strength;
} Piece;

struct Deflector {
  size_t count;
  Piece *pieces;
  Pieces *vectors; // The same again, filled up with pieces of no strength.
};

static void set_lane(Pieces *vector, int lane, const Piece *piece) {
  vector->from.x[lane] = creal(piece->from), vector->from.y[lane] = cimag(piece->from);
  vector->to.x[lane] = creal(piece->to), vector->to.y[lane] = cimag(piece->to);
  vector->line.x[lane] = creal(piece->line), vector->line.y[lane] = cimag(piece->line);
  vector->point[lane] = piece->from == piece->to ? piece->strength : 0;
  vector->strength[lane] = piece->strength;
}

static Pair splat_pair(double complex z) {
  return (Pair){splat(creal(z)), splat(cimag(z))};
}

static Pieces in_every_lane(const Piece *piece) {
  return (Pieces){splat_pair(piece->from), splat_pair(piece->to), splat_pair(piece->line),
                  splat(piece->from == piece->to ? piece->strength : 0), splat(piece->strength)};
}

// Up to LANES pieces. Spare lanes repeat a piece's place, with no strength.
static Pieces gather(const Piece *pieces, size_t count) {
  Pieces vector = in_every_lane(&(Piece){pieces->from, pieces->to});
  for (int lane = 0; lane < LANES && (size_t)lane < count; lane++)
    set_lane(&vector, lane, &pieces[lane]);
  return vector;
}

static double complex sum_lanes(Pair pair) {
  double complex sum = 0;
  for (int lane = 0; lane < LANES; lane++)
    sum += CMPLX(pair.x[lane], pair.y[lane]);
  return sum;
}

Deflector *strings_deflector_create(const Curve *curve, double factor) {
  Deflector *deflector = nacre_alloc(1, sizeof *deflector);
  *deflector = (Deflector){curve->pieces, nacre_alloc(curve->pieces, sizeof(Piece)),
                           nacre_alloc(curve->pieces / LANES + 1, sizeof(Pieces))};
  for (size_t k = 0; k < curve->pieces; k++) {
    double complex from = curve->corners[k], to = curve->corners[k + 1];
    double strength = factor * curve->masses[k];
    deflector->pieces[k] = (Piece){from, to, from == to ? 0 : strength / (to - from), strength};
  }
  for (size_t k = 0; k < curve->pieces; k += LANES)
    deflector->vectors[k / LANES] = gather(deflector->pieces + k, curve->pieces - k);
  return deflector;
}

void strings_deflector_destroy(Deflector *deflector) {
  free(deflector->pieces);
  free(deflector->vectors);
  free(deflector);
}

Deflection strings_deflection_at(const Deflector *deflector, double complex z) {
  Pair f = {0}, slope = {0}, place = splat_pair(z);
  for (size_t k = 0; k < deflector->count; k += LANES)
    add_pieces(&deflector->vectors[k / LANES], place, &f, &slope);
  return (Deflection){conj(sum_lanes(f)), conj(sum_lanes(slope))};
}

typedef struct {
  int column, row, size;
  double complex middle;
  double complex series[TERMS]; // In powers of (z - middle)/spacing.
} Square;

// With w = 1/(end - middle) for each end, term n is -s w1 w2 (w1^n - w2^n)/(w1 - w2)/n.
static void add_to_series(Square *square, const Piece *pieces, size_t count, double spacing) {
  Pair sums[TERMS] = {0}, middle = splat_pair(square->middle), unit = splat_pair(spacing);
  for (size_t k = 0; k < count; k += LANES) {
    Pieces vector = gather(pieces + k, count - k);
    Pair slope = {0}, one = times(unit, inverse(minus(vector.from, middle)));
    Pair two = times(unit, inverse(minus(vector.to, middle)));
    add_pieces(&vector, middle, &sums[0], &slope);
    Pair term = times(unit, slope), power = term;
    for (int n = 1; n < TERMS; n++) {
      sums[n] = (Pair){sums[n].x + term.x, sums[n].y + term.y};
      power = times(power, two);
      term = times_plus(term, one, power);
    }
  }
  for (int n = 0; count && n < TERMS; n++)
    square->series[n] += sum_lanes(sums[n]) / (n ? n : 1);
}

static bool is_far(const Piece *piece, double complex z, double distance) {
  double x = creal(z - piece->from), y = cimag(z - piece->from);
  double dx = creal(piece->to - piece->from), dy = cimag(piece->to - piece->from);
  double along = x * dx + y * dy, length = dx * dx + dy * dy;
  double share = along <= 0 ? 0 : along >= length ? 1 : along / length;
  x -= share * dx, y -= share * dy;
  return x * x + y * y >= distance * distance;
}

static Square quarter_of(const Map *map, const Square *whole, int right, int up) {
  Square part = *whole;
  part.size /= 2;
  part.column += right * part.size;
  part.row += up * part.size;
  double half = (part.size - 1) / 2.0, x = (right - 0.5) * part.size, y = (up - 0.5) * part.size;
  part.middle = CMPLX(pixel_middle(map, part.column + half), pixel_middle(map, part.row + half));
  for (int from = TERMS - 2; from >= 0; from--) // Horner's shift, ordered so that terms overlap.
    for (int n = from; n < TERMS - 1; n++) {
      double complex next = part.series[n + 1];
      part.series[n] += CMPLX(x * creal(next) - y * cimag(next), x * cimag(next) + y * creal(next));
    }
  return part;
}

static void store(double *const parts[2], size_t place, Pair f, int count) {
  Vector y = -f.y;
  if (count >= LANES) {
    memcpy(parts[0] + place, &f.x, sizeof y);
    memcpy(parts[1] + place, &y, sizeof y);
  }
  for (int lane = 0; count < LANES && lane < count; lane++)
    parts[0][place + lane] = f.x[lane], parts[1][place + lane] = y[lane];
}

static void fill_square(Map *map, const Square *square, const Piece *near, size_t count) {
  enum { WAYS = 4 }; // Rows that go together, to hide the latency of the series.
  Vector lanes = {0};
  for (int lane = 0; lane < LANES; lane++)
    lanes[lane] = lane;
  double half = (square->size - 1) / 2.0;
  for (int j = 0; j < square->size; j += WAYS) {
    int row = square->row + j - map->first_row;
    if (row + WAYS <= 0 || row >= map->rows)
      continue;
    for (int i = 0; i < square->size && square->column + i < map->points; i += LANES) {
      Pair f[WAYS] = {0}, slope[WAYS] = {0};
      Vector x = lanes + (i - half);
      for (int n = TERMS - 1; n >= 0; n--)
#pragma GCC unroll 4
        for (int w = 0; w < WAYS; w++) {
          Pair offset = {x, splat(j + w - half)};
          slope[w] = times_plus(slope[w], offset, f[w]);
          f[w] = times_plus(f[w], offset, splat_pair(square->series[n]));
        }
      for (int w = 0; w < WAYS; w++)
        slope[w] = (Pair){slope[w].x * (1 / map->spacing), slope[w].y * (1 / map->spacing)};
      x = (lanes + (square->column + i + 0.5 - 0.5 * map->points)) * map->spacing;
      for (size_t k = 0; k < count; k++) {
        Pieces piece = in_every_lane(&near[k]);
#pragma GCC unroll 4
        for (int w = 0; w < WAYS; w++)
          add_pieces(&piece, (Pair){x, splat(pixel_middle(map, square->row + j + w))}, &f[w],
                     &slope[w]);
      }
      for (int w = 0; w < WAYS; w++)
        if (row + w >= 0 && row + w < map->rows) {
          size_t place = (size_t)(row + w) * map->points + square->column + i;
          store(map->angle, place, f[w], map->points - square->column - i);
          store(map->shear, place, slope[w], map->points - square->column - i);
        }
    }
  }
}

// `room` has space for `count` pieces at each level from here down.
static void descend(Map *map, Square square, const Piece *pieces, size_t count, Piece *room) {
  if (square.column >= map->points || square.row >= map->first_row + map->rows ||
      square.row + square.size <= map->first_row)
    return;
  double distance = FAR * M_SQRT1_2 * (square.size - 1) * map->spacing;
  size_t near = 0, far = count;
  for (size_t k = 0; k < count; k++)
    room[is_far(&pieces[k], square.middle, distance) ? --far : near++] = pieces[k];
  add_to_series(&square, room + near, count - near, map->spacing);
  if (!near || square.size == SMALLEST_SQUARE)
    fill_square(map, &square, room, near);
  else
    for (int k = 0; k < 4; k++)
      descend(map, quarter_of(map, &square, k % 2, k / 2), room, near, room + near);
}

void strings_deflection_map(const Deflector *deflector, Map *map) {
  int size = SMALLEST_SQUARE, levels = 1;
  for (; size < map->points; size *= 2)
    levels++;
  double middle = pixel_middle(map, (size - 1) / 2.0);
  Piece *room = nacre_alloc(deflector->count, levels * sizeof *room);
  descend(map, (Square){0, 0, size, CMPLX(middle, middle)}, deflector->pieces, deflector->count,
          room);
  free(room);
}
