#include "core/case/refusal.h"

#include "core/case/keys.h"
#include "nacre/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool nacre_setting_refuse(const NacreSetting *setting, char **error, const char *format, ...) {
  NACRE_SCOPED char *text = NACRE_FORMAT_ARGUMENTS(format);
  const char *value = setting->value.text ? setting->value.text : "";
  return nacre_set_error(error, "%s: %s%s%.200s: %s", setting->value.origin, setting->name,
                         *value ? " = " : "", value, text);
}

// What a word processor or a web page leaves in pasted text looks right, but is not.
static bool is_ascii(const char *text) {
  while (*text > 0 && (unsigned char)*text < 0x80)
    text++;
  return !*text;
}

static const char *const not_ascii =
    "it has a character outside ASCII, such as a no-break space, a long dash or a curly quote: "
    "type it again";

// A key that was put in the wrong section, or in none, still has the right last word.
static char *same_last_word(const char *known, const char *name) {
  const char *dot = strrchr(name, '.');
  NACRE_SCOPED char *tail = nacre_format(".%s ", dot ? dot + 1 : name);
  NACRE_SCOPED char *padded = nacre_format(" %s ", known);
  const char *end = strcasestr(padded, tail), *start = end;
  if (!end)
    return nacre_word_position(known, dot ? dot + 1 : name) < 0 || !dot ? NULL
                                                                        : nacre_copy(dot + 1);
  while (start[-1] != ' ')
    start--;
  return nacre_format("%.*s", (int)strcspn(start, " "), start);
}

bool nacre_setting_unknown(const NacreSetting *setting, const char *word, const char *known,
                           char **error) {
  if (!is_ascii(word))
    return nacre_setting_refuse(setting, error, "unknown key: %s", not_ascii);
  if (strpbrk(word, ":="))
    return nacre_setting_refuse(setting, error, "write \"key: value\", with a colon and a space");
  NACRE_SCOPED char *likely = nacre_closest_word(known, word);
  if (!likely)
    likely = same_last_word(known, word);
  if (likely)
    return nacre_setting_refuse(setting, error, "unknown key: did you mean %s?", likely);
  return nacre_setting_refuse(setting, error, "unknown key: `nacre help MODEL` lists them all");
}

bool nacre_setting_misfits(const NacreSetting *setting, const NacreKey *key, char **error) {
  const char *text = setting->value.text ? setting->value.text : "", *comma = strchr(text, ',');
  NACRE_SCOPED char *wanted = nacre_key_describe(key);
  NACRE_SCOPED char *likely = isalpha(*text & 0x7f) ? nacre_closest_word(key->choices, text) : NULL;
  if (nacre_node_is_blank(&setting->value))
    return nacre_setting_refuse(setting, error, "has no value: give %s", wanted);
  if (!is_ascii(text))
    return nacre_setting_refuse(setting, error, "must be %s, and %s", wanted, not_ascii);
  if (comma && isdigit(comma[1]) && key->type != NACRE_REALS && key->type != NACRE_NAMES)
    return nacre_setting_refuse(
        setting, error, "a number takes no decimal comma or thousands comma: write 0.35 or 1e5");
  if (likely)
    return nacre_setting_refuse(setting, error, "must be %s: did you mean %s?", wanted, likely);
  return nacre_setting_refuse(setting, error, "must be %s%s", wanted,
                              key->type >= NACRE_REALS && !key->variables ? ", in [brackets]" : "");
}
