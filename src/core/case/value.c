#include "core/case/value.h"

#include "core/case/refusal.h"
#include "core/files/disk.h"
#include "nacre/scalar.h"
#include "nacre/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool read_word(NacreEntry *entry, const char *text) {
  entry->integer = nacre_word_position(entry->key->choices, text);
  if (entry->integer < 0)
    return false;
  entry->text = nacre_copy(text);
  for (char *letter = entry->text; *letter; letter++)
    *letter = (char)tolower((unsigned char)*letter);
  entry->yaml = nacre_copy(entry->text);
  entry->real = NAN;
  return true;
}

static bool read_path(NacreEntry *entry, const char *text, const char *base) {
  const char *home = getenv("HOME");
  bool at_home = home && nacre_starts_with(text, "~/");
  entry->text = nacre_disk_absolute(at_home ? home : base, at_home ? text + 2 : text);
  entry->yaml = nacre_document_quote(entry->text);
  return *text && entry->yaml;
}

static bool read_name(NacreEntry *entry, const char *text) {
  size_t length = 0;
  while (isalnum((unsigned char)text[length]) || text[length] == '_')
    length++;
  entry->text = nacre_copy(text);
  entry->yaml = nacre_document_quote(text); // Or "no" and "null" would not stay words.
  return isalpha((unsigned char)*text) && !text[length] && length <= 32;
}

static char *duration_text(double seconds) {
  if (isinf(seconds))
    return nacre_copy(".inf");
  bool minutes = seconds >= 60 && seconds < 1e9 && fmod(seconds, 60) == 0;
  NACRE_SCOPED char *number = nacre_real_text(minutes ? seconds / 60 : seconds);
  return nacre_format("%s%s", number, minutes ? "m" : "s");
}

static bool read_scalar(NacreEntry *entry, const NacreSetting *setting) {
  const NacreKey *key = entry->key;
  const char *text = setting->value.text;
  if (read_word(entry, text))
    return true;
  switch (key->type) {
  case NACRE_REAL:
  case NACRE_REALS:
    if (!nacre_parse_real(text, &entry->real))
      return false;
    entry->yaml = nacre_real_text(entry->real);
    break;
  case NACRE_DURATION:
    if (!nacre_parse_duration(text, &entry->real))
      return false;
    entry->yaml = duration_text(entry->real);
    break;
  case NACRE_INTEGER:
    if (!nacre_parse_integer(text, &entry->integer))
      return false;
    entry->real = (double)entry->integer;
    entry->yaml = nacre_format("%lld", (long long)entry->integer);
    break;
  case NACRE_BOOLEAN:
    entry->integer = nacre_word_position("true yes on", text) >= 0;
    entry->yaml = nacre_copy(entry->integer ? "true" : "false");
    return entry->integer || nacre_word_position("false no off", text) >= 0;
  case NACRE_NAME:
    return read_name(entry, text);
  case NACRE_NAMES:
    return !key->choices && read_name(entry, text);
  case NACRE_PATH:
    return read_path(entry, text, setting->base);
  default:
    return false;
  }
  return nacre_in_range(key->range, entry->real);
}

bool nacre_value_read(NacreEntry *entry, const NacreSetting *setting, char **error) {
  return (setting->value.kind == NACRE_SCALAR && read_scalar(entry, setting)) ||
         nacre_setting_misfits(setting, entry->key, error);
}

bool nacre_value_wants_formula(const NacreKey *key, const NacreNode *value) {
  double number;
  if (!(key->variables || key->type == NACRE_FORMULA) || value->kind != NACRE_SCALAR ||
      !*value->text || nacre_word_position(key->choices, value->text) >= 0)
    return false;
  return key->type != NACRE_REAL || !nacre_parse_real(value->text, &number);
}

// YAML lets a long formula run over several lines.
static char *on_one_line(const char *text) {
  char *line = nacre_copy(text + strspn(text, " \t\r\n")), *end = line;
  for (char *letter = line; *letter; letter++)
    if (isspace((unsigned char)*letter))
      *letter = ' ';
    else
      end = letter + 1;
  *end = 0;
  return line;
}

bool nacre_value_read_formula(NacreEntry *entry, const NacreSetting *setting, char **error) {
  const NacreKey *key = entry->key;
  const char *variables = key->variables ? key->variables : "";
  NacreSetting shown = *setting;
  shown.value.text = entry->text = on_one_line(setting->value.text);
  NACRE_SCOPED char *mistake = NULL;
  NacreFormula *formula = nacre_formula_create(entry->text, variables, &mistake);
  if (!formula) {
    NACRE_SCOPED char *word = nacre_closest_word(key->choices, entry->text);
    return word && isalpha((unsigned char)*entry->text) && strlen(entry->text) > 3
               ? nacre_setting_misfits(&shown, key, error)
               : nacre_setting_refuse(&shown, error, "%s", mistake);
  }
  NACRE_SCOPED double *zeros = nacre_alloc(strlen(variables) + 1, sizeof *zeros);
  bool constant = !nacre_formula_uses(formula, variables);
  entry->real = constant ? nacre_formula_value(formula, zeros) : NAN;
  nacre_formula_destroy(formula);
  entry->integer = -1;
  entry->formula = !constant || key->type != NACRE_REAL;
  entry->yaml = constant ? nacre_real_text(entry->real) : nacre_document_quote(entry->text);
  if (!constant)
    return true;
  free(entry->text);
  shown.value.text = setting->value.text;
  entry->text = entry->formula ? nacre_copy(entry->yaml) : NULL;
  return (isfinite(entry->real) && nacre_in_range(key->range, entry->real)) ||
         nacre_setting_refuse(&shown, error, "comes to %g, and must be %s%s", entry->real,
                              key->range ? "finite and in " : "finite",
                              key->range ? key->range : "");
}
