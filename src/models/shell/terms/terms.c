#include "models/shell/terms/terms.h"

#include "models/shell/case/keys.h"
#include "models/shell/case/ocean.h"
#include "models/shell/linear/response_task.h"
#include "nacre/text.h"

#include <string.h>

// In the order in which they are checked and described. A term may use the fields before it.
#define TERMS(TERM)                                                                                \
  TERM(coriolis)                                                                                   \
  TERM(velocity)                                                                                   \
  TERM(scalars)                                                                                    \
  TERM(buoyancy)                                                                                   \
  TERM(heating)                                                                                    \
  TERM(tracers)                                                                                    \
  TERM(biot)                                                                                       \
  TERM(hyperdiffusion)                                                                             \
  TERM(libration)                                                                                  \
  TERM(tides)                                                                                      \
  TERM(spin)                                                                                       \
  TERM(precession)                                                                                 \
  TERM(latitudinal_libration)                                                                      \
  TERM(eddies)                                                                                     \
  TERM(ice)                                                                                        \
  TERM(melting)                                                                                    \
  TERM(drag)                                                                                       \
  TERM(body_force)                                                                                 \
  TERM(given_flow)                                                                                 \
  TERM(magnetic)                                                                                   \
  TERM(torques)

#define DECLARE(name) extern const NacreTerm shell_##name##_term;
TERMS(DECLARE)

enum { MOST_TERMS = 100 };
static const NacreTerm *terms[MOST_TERMS + 1];
NacreKey shell_keys[MOST_KEYS];

const NacreTerm *const *shell_terms(void) {
  return terms;
}

// Each key goes after the last one of its section, so that help and case.yaml keep them together.
static void add_keys(const NacreKey *keys) {
  for (const NacreKey *key = keys; key && key->name; key++) {
    const size_t section = strcspn(key->name, ".") + 1;
    int count = 0, place = -1;
    for (; shell_keys[count].name; count++) {
      if (!strcmp(shell_keys[count].name, key->name))
        nacre_abort("two terms of the shell have the key %s", key->name);
      place = strncmp(shell_keys[count].name, key->name, section) ? place : count + 1;
    }
    if (count == MOST_KEYS - 1)
      nacre_abort("the shell can have at most %d keys", count);
    place = place < 0 ? count : place;
    memmove(shell_keys + place + 1, shell_keys + place, (count - place) * sizeof *shell_keys);
    shell_keys[place] = *key;
  }
}

void nacre_shell_add_term(const NacreTerm *term) {
  int count = 0;
  while (terms[count])
    count++;
  if (count == MOST_TERMS)
    nacre_abort("the shell can have at most %d terms", count);
  terms[count] = term;
  add_keys(term->keys);
}

__attribute__((constructor)) static void add_own_terms(void) {
  add_keys(shell_geometry_keys);
#define ADD(name) nacre_shell_add_term(&shell_##name##_term);
  TERMS(ADD)
  add_keys(shell_task_keys);
  add_keys(shell_response_keys);
  add_keys(shell_ocean_keys);
}

bool shell_task_is(const NacreCase *c, const char *task) {
  return nacre_case_is(c, "task", task);
}

double shell_real_or_zero(const NacreCase *c, const char *block, const char *name) {
  return nacre_case_has(c, "%s.%s", block, name) ? nacre_case_real(c, "%s.%s", block, name) : 0;
}

void shell_require_both(NacreCase *c, const char *block, const char *one, const char *other) {
  const bool has_one = nacre_case_has(c, "%s.%s", block, one);
  NACRE_SCOPED char *given = nacre_format("%s.%s", block, has_one ? one : other);
  if (has_one != nacre_case_has(c, "%s.%s", block, other))
    nacre_case_refuse(c, given, "%s needs both its %s and its %s", block, one, other);
}

char *shell_first_key(const NacreCase *c, const char *block, const char *names) {
  NACRE_SCOPED char *list = nacre_copy(names);
  for (char *rest, *name = strtok_r(list, " ", &rest); name; name = strtok_r(NULL, " ", &rest))
    if (nacre_case_has(c, "%s.%s", block, name))
      return nacre_format("%s.%s", block, name);
  return NULL;
}

void shell_refuse_all(NacreCase *c, const NacreKey *keys, const char *reason) {
  for (const NacreKey *key = keys; key->name; key++)
    if (nacre_case_has(c, "%s", key->name))
      nacre_case_refuse(c, key->name, "%s", reason);
}

void shell_refuse_any(NacreCase *c, const char *block, const char *names, const char *reason) {
  NACRE_SCOPED char *key = shell_first_key(c, block, names);
  if (key)
    nacre_case_refuse(c, key, "%s", reason);
}
