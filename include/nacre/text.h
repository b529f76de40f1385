// Strings, and the growing arrays that hold them. Every returned string is released with free().
#pragma once

#include "nacre/base.h"

#include <stdarg.h>
#include <stdio.h>

// The string that a printf-like function was asked for; `format` is its last named parameter.
#define NACRE_FORMAT_ARGUMENTS(format)                                                             \
  ({                                                                                               \
    va_list arguments_;                                                                            \
    va_start(arguments_, format);                                                                  \
    char *text_ = nacre_vformat(format, arguments_);                                               \
    va_end(arguments_);                                                                            \
    text_;                                                                                         \
  })

// Lengthens a heap array by one element, and gives that element to assign to.
#define NACRE_APPEND(items, count)                                                                 \
  (*((items) = nacre_grow(items, count, sizeof(__typeof__(*(items)))), &(items)[(count)++]))

// Marks a pointer to be freed when it goes out of scope.
#define NACRE_SCOPED __attribute__((cleanup(nacre_free_scoped)))

char *nacre_vformat(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));
void *nacre_grow(void *items, size_t count, size_t size);
void nacre_free_scoped(void *pointer);

// NULL gives NULL.
char *nacre_copy(const char *text);

// Appends to *text, which may start as NULL.
void nacre_append(char **text, const char *format, ...) NACRE_PRINTF(2);

// Sets *error unless it is set already, since the first error is the cause. Returns false.
bool nacre_set_error(char **error, const char *format, ...) NACRE_PRINTF(2);

bool nacre_starts_with(const char *text, const char *prefix);

// The position of `word` among space-separated `words`, in any letter case, or -1.
int nacre_word_position(const char *words, const char *word);

// "a b c" as "a, b or c".
char *nacre_word_list(const char *words);

// The one of `words` that `word` is most likely a slip for, or NULL if none is close.
char *nacre_closest_word(const char *words, const char *word);

// The shortest text that reads back as exactly `value`, and that any YAML reader takes as a number.
char *nacre_real_text(double value);

// For people: "1.5 GB", "2h 05m".
char *nacre_bytes_text(double bytes);
char *nacre_seconds_text(double seconds);
