// A case: the values of the keys that core and one model declare.
//
// One table of keys drives parsing, validation, `nacre help` and the resolved case.yaml:
//
//   static const NacreKey keys[] = {
//       {"physics.prandtl", NACRE_REAL, "Prandtl number", .range = "(0, inf)", .fallback = "1"},
//       {"inner.velocity", NACRE_CHOICE, "Wall", .choices = "no_slip stress_free"},
//       {"initial.temperature", NACRE_RECORDS, "Starting modes", .fields = mode_fields},
//       {0}};
//
// Core declares model, task, seed, initial.from, expect, sweep, time.{end, steps, dt, dt_max,
// average_from, wall_limit} and output.{series_every, snapshot_every, checkpoint_every}. A model
// adds any others, time.scheme among them. On resuming, only keys under time and output may change.
#pragma once

#include "nacre/formula.h"

typedef enum {
  NACRE_REAL,
  NACRE_INTEGER,
  NACRE_BOOLEAN,
  NACRE_CHOICE,
  NACRE_NAME,     // A word of the user's, safe in any file or result name. Unique in its list.
  NACRE_FORMULA,  // In `variables`. A number is one too.
  NACRE_PATH,     // Relative to the case file. It reads back as an absolute path.
  NACRE_DURATION, // Wall time, as 30m or 12:00:00. It reads back as real seconds.
  NACRE_REALS,    // A list of reals, each within `range`.
  NACRE_NAMES,    // A list of names, or of the words in `choices` if there are any.
  NACRE_RECORDS,  // A list of maps, each with the keys in `fields`.
} NacreKeyType;

typedef struct NacreKey {
  const char *name; // Dotted, to any depth. A table ends with a NULL name.
  NacreKeyType type;
  const char *help; // One phrase, without a full stop.
  const char *unit;
  // An interval, as "(0, 1)" or "[1, inf)". Only a closed infinite end, as in "(0, inf]", admits
  // .inf. NULL admits any finite number.
  const char *range;
  // Lower-case words between spaces. A real key may have some too, as well as numbers.
  const char *choices;
  const char *fallback; // The default, as a user would type it. NULL: the key may have no value.
  const char *derived;  // For `nacre help`: how the model's check chooses a default.
  bool required;
  const char *tasks;             // The tasks that take this key, between spaces. NULL: all.
  const struct NacreKey *fields; // Of a record. They are keys of any type, and may be dotted.
  // Those of a formula, between spaces. With them, a real, a choice or a list of records takes a
  // formula in place of its usual value. `range` bounds only a formula that has no variable in it.
  const char *variables;
  bool may_change; // On resuming, as the keys under time and output may.
} NacreKey;

typedef struct NacreCase NacreCase;

// Below, `key` is a printf format, so that one piece of code can serve "%s.velocity" for both
// walls. An entry of a list is "growth.orders[2]" or "tracers[0].inner.pattern[1].l", counted from
// 0. A key that no table declares is a bug, and aborts.

// Whether the key has a value, from any source. Keys of other tasks never do.
bool nacre_case_has(const NacreCase *c, const char *key, ...) NACRE_PRINTF(2);

// Whether the value came from a file or the command line, rather than a default. Every value in
// a resolved case counts as given when that case is rerun or resumed.
bool nacre_case_given(const NacreCase *c, const char *key, ...) NACRE_PRINTF(2);

// Asking for a value that is not there is a bug, and aborts.
double nacre_case_real(const NacreCase *c, const char *key, ...) NACRE_PRINTF(2);
int64_t nacre_case_integer(const NacreCase *c, const char *key, ...) NACRE_PRINTF(2);
bool nacre_case_boolean(const NacreCase *c, const char *key, ...) NACRE_PRINTF(2);
// A choice in lower case, a name, a formula or a path. The string lives as long as the case.
const char *nacre_case_text(const NacreCase *c, const char *key, ...) NACRE_PRINTF(2);
// The position of a choice in its key's `choices`, from 0. A formula has -1.
int nacre_case_choice(const NacreCase *c, const char *key, ...) NACRE_PRINTF(2);
// The length of a list, and 0 if it has no value or holds a formula.
int nacre_case_length(const NacreCase *c, const char *key, ...) NACRE_PRINTF(2);

// Whether the key has a value, and it is a formula. For a real key, arithmetic without variables,
// such as 2*pi, is a number. nacre_case_real gives NaN for a formula with variables.
bool nacre_case_is_formula(const NacreCase *c, const char *key, ...) NACRE_PRINTF(2);
// The formula or number that a key holds, in that key's `variables`. The caller destroys it.
NacreFormula *nacre_case_formula(const NacreCase *c, const char *key, ...) NACRE_PRINTF(2);

// The value of a real or integer key (a plain name), or `otherwise` if it has none or holds text.
double nacre_case_number_or(const NacreCase *c, const char *key, double otherwise);

// Whether a choice (a plain name) has a value, and it is `word`.
bool nacre_case_is(const NacreCase *c, const char *key, const char *word);

// Gives `key` (a plain name, not a format) a default, unless it has a value other than its table's
// fallback. The value is written as a user would type it, so print reals with "%.17g". It lands in
// case.yaml, which the model's check must accept in turn: derive only what does not conflict with
// the keys given.
void nacre_case_derive(NacreCase *c, const char *key, const char *format, ...) NACRE_PRINTF(3);

// Refuses the case as bad input. The message reads "FILE:LINE: KEY = VALUE: " and then the text,
// which should give the cause and the likely fix. `key` is a plain name, a list entry, or NULL for
// the case as a whole. Only the first refusal is kept. Core acts on it when the hook returns.
void nacre_case_refuse(NacreCase *c, const char *key, const char *format, ...) NACRE_PRINTF(3);
bool nacre_case_refused(const NacreCase *c);

// Another case of the same model, for a question that the model asks of itself. `yaml` must be
// valid and hold every value that the model's check would derive. The caller releases it.
NacreCase *nacre_case_auxiliary(const NacreCase *c, const char *yaml);
void nacre_case_release(NacreCase *auxiliary);
