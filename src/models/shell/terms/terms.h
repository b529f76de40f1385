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

// Those of a wall that let the fluid through it.
#define TIDE_KEYS "tide eccentricity_tide obliquity_tide"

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

// The first key BLOCK.NAME that the case has, for the names between spaces, or NULL. Release it
// with free().
char *shell_first_key(const NacreCase *c, const char *block, const char *names);

// Refuses that key, if there is one.
void shell_refuse_any(NacreCase *c, const char *block, const char *names, const char *reason);

// Refuses whichever key of a table the case has.
void shell_refuse_all(NacreCase *c, const NacreKey *keys, const char *reason);

// A block gives its `frequency` in Ω, or its `angular_frequency` in ν/D². Without either it is 0.
void shell_check_frequency(NacreCase *c, const char *block);
double shell_given_frequency(const NacreCase *c, const char *block);

// Refuses a key that the case has, and that needs rotation to give it a time scale.
void shell_require_rotation(NacreCase *c, const char *key);

bool shell_has_composition(const NacreCase *c);
bool shell_rotates(const NacreCase *c);
bool shell_has_no_slip(const NacreCase *c, int wall);
