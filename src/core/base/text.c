#include "nacre/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

char *nacre_vformat(const char *format, va_list arguments) {
  char *text;
  if (vasprintf(&text, format, arguments) < 0)
    nacre_abort("out of memory");
  return text;
}

// The capacity is the next power of two, so it need not be stored.
void *nacre_grow(void *items, size_t count, size_t size) {
  if (count & (count - 1))
    return items;
  items = reallocarray(items, count ? 2 * count : 1, size);
  if (!items)
    nacre_abort("out of memory");
  return items;
}

void nacre_free_scoped(void *pointer) {
  free(*(void **)pointer);
}

char *nacre_copy(const char *text) {
  return text ? nacre_format("%s", text) : NULL;
}

void nacre_append(char **text, const char *format, ...) {
  NACRE_SCOPED char *head = *text;
  NACRE_SCOPED char *tail = NACRE_FORMAT_ARGUMENTS(format);
  *text = nacre_format("%s%s", head ? head : "", tail);
}

bool nacre_set_error(char **error, const char *format, ...) {
  if (!*error)
    *error = NACRE_FORMAT_ARGUMENTS(format);
  return false;
}

bool nacre_starts_with(const char *text, const char *prefix) {
  return !strncmp(text, prefix, strlen(prefix));
}

static const char *next_word(const char *word) {
  word += strcspn(word, " ");
  return word + strspn(word, " ");
}

int nacre_word_position(const char *words, const char *word) {
  size_t length = strlen(word);
  for (int position = 0; words && *words; words = next_word(words), position++)
    if (strcspn(words, " ") == length && !strncasecmp(words, word, length))
      return position;
  return -1;
}

char *nacre_word_list(const char *words) {
  char *list = nacre_copy("");
  for (; *words; words = next_word(words)) {
    const char *joint = !*list ? "" : *next_word(words) ? ", " : " or ";
    nacre_append(&list, "%s%.*s", joint, (int)strcspn(words, " "), words);
  }
  return list;
}

enum { LONGEST_WORD = 80 };

// Edits that turn one word into the other, counting a swap of neighbours as one.
static int edit_distance(const char *a, int m, const char *b, int n) {
  int d[LONGEST_WORD + 1][LONGEST_WORD + 1];
  for (int i = 0; i <= m; i++)
    for (int j = 0; j <= n; j++) {
      int best = i + j;
      if (i && j) {
        best = d[i - 1][j - 1] + (tolower((unsigned char)a[i - 1]) != b[j - 1]);
        int gap = 1 + (d[i - 1][j] < d[i][j - 1] ? d[i - 1][j] : d[i][j - 1]);
        best = gap < best ? gap : best;
      }
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] && d[i - 2][j - 2] < best)
        best = d[i - 2][j - 2] + 1;
      d[i][j] = best;
    }
  return d[m][n];
}

char *nacre_closest_word(const char *words, const char *word) {
  size_t length = strlen(word);
  if (length > LONGEST_WORD)
    return NULL;
  const char *closest = NULL;
  int least = length < 12 ? 3 : 4;
  for (; words && *words; words = next_word(words)) {
    int size = (int)strcspn(words, " ");
    int distance = size > LONGEST_WORD ? least : edit_distance(word, (int)length, words, size);
    if (distance < least) {
      least = distance;
      closest = words;
    }
  }
  return closest ? nacre_format("%.*s", (int)strcspn(closest, " "), closest) : NULL;
}

char *nacre_real_text(double value) {
  if (isinf(value))
    return nacre_copy(value > 0 ? ".inf" : "-.inf");
  char text[32];
  for (int digits = 6; digits <= 17; digits++) {
    snprintf(text, sizeof text, "%.*g", digits, value + 0.0); // Adding 0 turns -0 into 0.
    if (strtod(text, NULL) == value)
      break;
  }
  // YAML 1.1 readers take 1e+06 for a string unless it has a point.
  const char *exponent = strchr(text, 'e');
  if (exponent && !strchr(text, '.'))
    return nacre_format("%.*s.0%s", (int)(exponent - text), text, exponent);
  return nacre_copy(text);
}

char *nacre_bytes_text(double bytes) {
  const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB"};
  size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < NACRE_COUNT(units); unit++)
    bytes /= 1000;
  return nacre_format("%.3g %s", bytes, units[unit]);
}

char *nacre_seconds_text(double seconds) {
  if (seconds < 59.5)
    return nacre_format("%.2g s", seconds);
  seconds = round(seconds);
  if (seconds < 3600)
    return nacre_format("%.0fm %02.0fs", floor(seconds / 60), fmod(seconds, 60));
  double minutes = floor(seconds / 60), hours = floor(minutes / 60);
  if (hours < 48)
    return nacre_format("%.0fh %02.0fm", hours, fmod(minutes, 60));
  return nacre_format("%.3g days", hours / 24);
}
