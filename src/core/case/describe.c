// What a key takes, in words, for `nacre help` and for refusals.
#include "core/case/keys.h"

#include "nacre/text.h"

static char *usual_value(const NacreKey *key) {
  static const char *const kinds[] = {
      [NACRE_REAL] = "a number",
      [NACRE_INTEGER] = "a whole number",
      [NACRE_BOOLEAN] = "true or false",
      [NACRE_CHOICE] = "a name",
      [NACRE_NAME] = "a name of at most 32 letters, digits and underscores, with a letter first",
      [NACRE_FORMULA] = "a number",
      [NACRE_PATH] = "a path",
      [NACRE_DURATION] = "a duration with its unit, as 90s, 30m, 2h or 12:00:00,",
      [NACRE_REALS] = "a list of numbers",
      [NACRE_NAMES] = "a list of names",
      [NACRE_RECORDS] = "a list of",
  };
  NACRE_SCOPED char *choices = key->choices ? nacre_word_list(key->choices) : NULL;
  if (key->type == NACRE_CHOICE && choices)
    return nacre_copy(choices);
  if (key->type == NACRE_NAMES && choices)
    return nacre_format("a list of %s", choices);
  char *text = nacre_copy(kinds[key->type]);
  for (const NacreKey *field = key->fields; field && field->name; field++)
    nacre_append(&text, "%s%s%s", field == key->fields ? " {" : ", ", field->name,
                 field[1].name ? "" : "}");
  if (key->range)
    nacre_append(&text, " in %s", key->range);
  if (choices)
    nacre_append(&text, ", or %s", choices);
  return text;
}

char *nacre_key_describe(const NacreKey *key) {
  char *text = usual_value(key);
  NACRE_SCOPED char *variables = key->variables ? nacre_word_list(key->variables) : NULL;
  if (variables)
    nacre_append(&text, ", or a formula in %s", variables);
  return text;
}
