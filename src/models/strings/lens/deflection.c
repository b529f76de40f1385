// The map is a quadtree. Each square carries a Taylor series for the pieces that are far from it,
// and passes the rest down. Only in the smallest squares are the nearest pieces summed pixel by
// pixel.
#include "models/strings/lens/deflection.h"

#include "models/strings/lens/kernel.h"

#include <stdlib.h>
#include <string.h>

enum { SMALLEST_SQUARE = 8 };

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
  Pair f = {0}, derivative = {0}, place = splat_pair(z);
  for (size_t k = 0; k < deflector->count; k += LANES)
    add_pieces(&deflector->vectors[k / LANES], place, &f, &derivative);
  return (Deflection){conj(sum_lanes(f)), conj(sum_lanes(derivative))};
}

typedef struct {
  int column, row, size;
  Series series; // Its unit is a pixel.
} Square;

static Square quarter_of(const Square *whole, int right, int up) {
  int size = whole->size / 2;
  return (Square){whole->column + right * size, whole->row + up * size, size,
                  strings_series_shifted(&whole->series, size * CMPLX(right - 0.5, up - 0.5))};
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
      Pair f[WAYS] = {0}, derivative[WAYS] = {0};
      Vector x = lanes + (i - half);
      for (int n = TERMS - 1; n >= 0; n--)
#pragma GCC unroll 4
        for (int w = 0; w < WAYS; w++) {
          Pair offset = {x, vector_splat(j + w - half)};
          derivative[w] = times_plus(derivative[w], offset, f[w]);
          f[w] = times_plus(f[w], offset, splat_pair(square->series.terms[n]));
        }
      for (int w = 0; w < WAYS; w++)
        derivative[w] =
            (Pair){derivative[w].x * (1 / map->spacing), derivative[w].y * (1 / map->spacing)};
      x = (lanes + (square->column + i + 0.5 - 0.5 * map->points)) * map->spacing;
      for (size_t k = 0; k < count; k++) {
        Pieces piece = in_every_lane(&near[k]);
#pragma GCC unroll 4
        for (int w = 0; w < WAYS; w++)
          add_pieces(&piece, (Pair){x, vector_splat(pixel_middle(map, square->row + j + w))}, &f[w],
                     &derivative[w]);
      }
      for (int w = 0; w < WAYS; w++)
        if (row + w >= 0 && row + w < map->rows) {
          size_t place = (size_t)(row + w) * map->points + square->column + i;
          store(map->angle, place, f[w], map->points - square->column - i);
          store(map->shear, place, derivative[w], map->points - square->column - i);
        }
    }
  }
}

// `room` has space for `count` pieces at each level from here down.
static void descend(Map *map, Square square, const Piece *pieces, size_t count, Piece *room) {
  if (square.column >= map->points || square.row >= map->first_row + map->rows ||
      square.row + square.size <= map->first_row)
    return;
  double radius = M_SQRT1_2 * (square.size - 1) * map->spacing;
  size_t near = strings_series_add_far(&square.series, radius, pieces, count, room);
  if (!near || square.size == SMALLEST_SQUARE)
    fill_square(map, &square, room, near);
  else
    for (int k = 0; k < 4; k++)
      descend(map, quarter_of(&square, k % 2, k / 2), room, near, room + near);
}

void strings_deflection_map(const Deflector *deflector, Map *map) {
  int size = SMALLEST_SQUARE, levels = 1;
  for (; size < map->points; size *= 2)
    levels++;
  double middle = pixel_middle(map, (size - 1) / 2.0);
  Piece *room = nacre_alloc(deflector->count, levels * sizeof *room);
  descend(map, (Square){0, 0, size, {CMPLX(middle, middle), map->spacing}}, deflector->pieces,
          deflector->count, room);
  free(room);
}
