// The pieces of physics. Each is one file in this folder, and one line of terms.c.
#pragma once

#include "models/shell/physics/physics.h"

// Nacre's own and then the user's, ending with NULL.
const NacreTerm *const *shell_terms(void);

// The keys of case/keys.c and of every term, for the model.
enum { MOST_KEYS = 1000 };
extern NacreKey shell_keys[MOST_KEYS];

// ---- For key tables.

#define MOST_NR 4097
#define MOST_LMAX 32767

#define TEXT(number) #number
#define VALUE_OF(name) TEXT(name)
#define BETWEEN(low, high) "[" TEXT(low) ", " TEXT(high) "]"
#define POSITIVE .range = "(0, inf)"

#define EVOLVE .tasks = "evolve"
#define FORCED .tasks = "evolve response"
#define FLOWS .tasks = "evolve growth onset response"

// {l, m, amplitude}
extern const NacreKey shell_harmonic_fields[];
#define HARMONICS_OR_FORMULA .fields = shell_harmonic_fields, .variables = OF_POSITION

// clang-format off
#define VECTOR_KEYS_FOR(TASKS, key, what, unit)                                                    \
  {key ".r", NACRE_FORMULA, what ": its radial part", unit, .variables = OF_POSITION, TASKS},      \
  {key ".theta", NACRE_FORMULA, "Its southward part", unit, .variables = OF_POSITION, TASKS},      \
  {key ".phi", NACRE_FORMULA, "Its eastward part", unit, .variables = OF_POSITION, TASKS}
#define VECTOR_KEYS(key, what, unit) VECTOR_KEYS_FOR(EVOLVE, key, what, unit)
// clang-format on

// ---- For checks and descriptions.

bool shell_task_is(const NacreCase *c, const char *task);

// The number under BLOCK.NAME, or 0 if it has none.
double shell_real_or_zero(const NacreCase *c, const char *block, const char *name);

// Refuses a block that has only one of two keys.
void shell_require_both(NacreCase *c, const char *block, const char *one, const char *other);

bool shell_has_composition(const NacreCase *c);
bool shell_rotates(const NacreCase *c);
bool shell_has_no_slip(const NacreCase *c, int wall);
