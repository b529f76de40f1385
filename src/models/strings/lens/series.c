#include "models/strings/lens/series.h"

#include "models/strings/lens/kernel.h"

// With w = 1/(end - middle) for each end, term n is -s w1 w2 (w1^n - w2^n)/(w1 - w2)/n.
void strings_series_add(Series *series, const Piece *pieces, size_t count) {
  if (!count)
    return;
  Pair sums[TERMS] = {0}, middle = splat_pair(series->middle), unit = splat_pair(series->unit);
  for (size_t k = 0; k < count; k += LANES) {
    Pieces vector = gather(pieces + k, count - k);
    Pair derivative = {0}, one = times(unit, inverse(minus(vector.from, middle)));
    Pair two = times(unit, inverse(minus(vector.to, middle)));
    add_pieces(&vector, middle, &sums[0], &derivative);
    Pair term = times(unit, derivative), power = term;
    for (int n = 1; n < TERMS; n++) {
      sums[n] = (Pair){sums[n].x + term.x, sums[n].y + term.y};
      power = times(power, two);
      term = times_plus(term, one, power);
    }
  }
  for (int n = 0; n < TERMS; n++)
    series->terms[n] += sum_lanes(sums[n]) / (n ? n : 1);
}

size_t strings_series_add_far(Series *series, double radius, const Piece *pieces, size_t count,
                              Piece *near) {
  size_t kept = 0, far = count;
  for (const Piece *piece = pieces; piece < pieces + count; piece++)
    near[squared_distance(piece, series->middle) < pow(FAR * radius, 2) ? kept++ : --far] = *piece;
  strings_series_add(series, near + kept, count - kept);
  return kept;
}

// Horner's shift, in an order that lets the terms overlap.
Series strings_series_shifted(const Series *series, double complex shift) {
  Series moved = *series;
  moved.middle += shift * series->unit;
  double x = creal(shift), y = cimag(shift);
  for (int from = TERMS - 2; from >= 0; from--)
    for (int n = from; n < TERMS - 1; n++) {
      double complex next = moved.terms[n + 1];
      moved.terms[n] += CMPLX(x * creal(next) - y * cimag(next), x * cimag(next) + y * creal(next));
    }
  return moved;
}
