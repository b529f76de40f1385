#include "nacre/scalar.h"

#include "nacre/text.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool nacre_parse_real(const char *text, double *value) {
  if (nacre_word_position(".inf inf infinity", text + (*text == '+' || *text == '-')) >= 0) {
    *value = *text == '-' ? -INFINITY : INFINITY;
    return true;
  }
  if (!*text || text[strspn(text, "0123456789+-.eEdD")])
    return false;
  NACRE_SCOPED char *copy = nacre_copy(text);
  char *end = strpbrk(copy, "dD");
  if (end)
    *end = 'e';
  errno = 0;
  *value = strtod(copy, &end);
  return !*end && !errno;
}

bool nacre_parse_integer(const char *text, int64_t *value) {
  double real;
  if (!nacre_parse_real(text, &real))
    return false;
  char *end;
  errno = 0;
  *value = strtoll(text, &end, 10);
  if (!*end)
    return !errno;
  if (real != floor(real) || fabs(real) > 0x1p53)
    return false;
  *value = (int64_t)real;
  return true;
}

static bool parse_clock(const char *text, double *seconds) {
  char days[8] = "0", hours[8], minutes[3], rest[3];
  int end = 0;
  if (strchr(text, '-'))
    sscanf(text, "%7[0-9]-%7[0-9]:%2[0-9]:%2[0-9]%n", days, hours, minutes, rest, &end);
  else
    sscanf(text, "%7[0-9]:%2[0-9]:%2[0-9]%n", hours, minutes, rest, &end);
  if (!end || text[end] || strtod(minutes, NULL) >= 60 || strtod(rest, NULL) >= 60)
    return false;
  *seconds = 86400 * strtod(days, NULL) + 3600 * strtod(hours, NULL) + 60 * strtod(minutes, NULL) +
             strtod(rest, NULL);
  return true;
}

static double seconds_in(const char *unit) {
  static const struct {
    const char *words;
    double seconds;
  } units[] = {{"ms", 1e-3},
               {"s sec second seconds", 1},
               {"m min minute minutes", 60},
               {"h hr hour hours", 3600},
               {"d day days", 86400}};
  for (size_t i = 0; i < NACRE_COUNT(units); i++)
    if (nacre_word_position(units[i].words, unit) >= 0)
      return units[i].seconds;
  return NAN;
}

bool nacre_parse_duration(const char *text, double *seconds) {
  if (nacre_parse_real(text, seconds) && isinf(*seconds))
    return true;
  if (strchr(text, ':'))
    return parse_clock(text, seconds);
  *seconds = 0;
  do {
    char number[32], unit[8];
    int end = 0;
    double count;
    sscanf(text, "%31[0-9.eE+-] %7[a-zA-Z] %n", number, unit, &end);
    if (!end || !nacre_parse_real(number, &count) || count < 0)
      return false;
    *seconds += count * seconds_in(unit);
    text += end;
  } while (*text);
  return isfinite(*seconds);
}

bool nacre_in_range(const char *range, double value) {
  if (!range)
    return isfinite(value);
  char *comma;
  double low = strtod(range + 1, &comma), high = strtod(comma + 1, NULL);
  return (*range == '[' ? value >= low : value > low) &&
         (strchr(range, ']') ? value <= high : value < high);
}
