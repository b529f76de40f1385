#include "core/case/entry.h"

#include "core/case/keys.h"
#include "core/files/disk.h"
#include "nacre/scalar.h"
#include "nacre/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void nacre_entry_clear(NacreEntry *entry) {
  for (size_t i = 0; i < entry->count; i++)
    nacre_entry_clear(&entry->children[i]);
  free(entry->children);
  free(entry->name);
  free(entry->origin);
  free(entry->yaml);
  free(entry->text);
  *entry = (NacreEntry){0};
}

const NacreEntry *nacre_entry_field(const NacreEntry *record, const char *field) {
  for (size_t i = 0; i < record->count; i++)
    if (!strcmp(record->children[i].key->name, field))
      return &record->children[i];
  return NULL;
}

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

static bool refuse_value(const NacreKey *key, const NacreSetting *setting, char **error) {
  const char *text = setting->value.text ? setting->value.text : "", *comma = strchr(text, ',');
  NACRE_SCOPED char *wanted = nacre_key_describe(key);
  NACRE_SCOPED char *likely = isalpha(*text & 0x7f) ? nacre_closest_word(key->choices, text) : NULL;
  if (nacre_node_is_blank(&setting->value))
    return nacre_setting_refuse(setting, error, "has no value: give %s", wanted);
  if (!is_ascii(text))
    return nacre_setting_refuse(setting, error, "must be %s, and %s", wanted, not_ascii);
  if (comma && isdigit(comma[1]) && key->type != NACRE_REALS)
    return nacre_setting_refuse(
        setting, error, "a number takes no decimal comma or thousands comma: write 0.35 or 1e5");
  if (likely)
    return nacre_setting_refuse(setting, error, "must be %s: did you mean %s?", wanted, likely);
  return nacre_setting_refuse(setting, error, "must be %s%s", wanted,
                              key->type >= NACRE_REALS ? ", in [brackets]" : "");
}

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
  case NACRE_PATH:
    return read_path(entry, text, setting->base);
  default:
    return false;
  }
  return nacre_in_range(key->range, entry->real);
}

static void begin(NacreEntry *entry, const NacreKey *key, const NacreSetting *setting) {
  *entry = (NacreEntry){key, nacre_copy(setting->name), nacre_copy(setting->value.origin),
                        setting->layer};
}

static bool read_single(NacreEntry *entry, const NacreKey *key, const NacreSetting *setting,
                        char **error) {
  begin(entry, key, setting);
  return (setting->value.kind == NACRE_SCALAR && read_scalar(entry, setting)) ||
         refuse_value(key, setting, error);
}

static void spell_children(NacreEntry *entry, bool record) {
  size_t size;
  FILE *text = open_memstream(&entry->yaml, &size);
  if (!text)
    nacre_abort("out of memory");
  fputc(record ? '{' : '[', text);
  for (size_t i = 0; i < entry->count; i++) {
    const NacreEntry *child = &entry->children[i];
    fprintf(text, "%s%s%s%s", i ? ", " : "", record ? child->key->name : "", record ? ": " : "",
            child->yaml);
  }
  fputc(record ? '}' : ']', text);
  fclose(text);
}

static bool has_known_fields(const NacreKey *key, const NacreSetting *record, char **error) {
  NACRE_SCOPED char *known = NULL;
  for (const NacreKey *field = key->fields; field->name; field++)
    nacre_append(&known, "%s ", field->name);
  for (size_t i = 0; i < record->value.count; i++) {
    const NacreNode *node = &record->value.children[i];
    int position = nacre_word_position(known, node->key);
    if (position >= 0 && !strcmp(key->fields[position].name, node->key))
      continue;
    NACRE_SCOPED char *name = nacre_format("%s.%s", record->name, node->key);
    return nacre_setting_unknown(&(NacreSetting){name, *node}, node->key, known, error);
  }
  return true;
}

bool nacre_entry_read_record(NacreEntry *entry, const NacreKey *key, const NacreSetting *setting,
                             char **error) {
  begin(entry, key, setting);
  const NacreNode *map = &setting->value;
  if (map->kind != NACRE_MAP)
    return refuse_value(key, setting, error);
  if (!has_known_fields(key, setting, error))
    return false;
  for (const NacreKey *field = key->fields; field->name; field++) {
    NACRE_SCOPED char *name = nacre_format("%s.%s", setting->name, field->name);
    NacreSetting child = {name, {.origin = map->origin, .text = (char *)field->fallback}};
    for (size_t i = 0; i < map->count; i++)
      if (!strcmp(map->children[i].key, field->name))
        child = (NacreSetting){name, map->children[i], setting->layer, setting->base};
    bool absent = child.value.kind == NACRE_SCALAR && !child.value.text;
    if (absent && field->required)
      return nacre_setting_refuse(setting, error, "needs its %s too", field->name);
    if (!absent && !read_single(&NACRE_APPEND(entry->children, entry->count), field, &child, error))
      return false;
  }
  spell_children(entry, true);
  return true;
}

bool nacre_entry_read(NacreEntry *entry, const NacreKey *key, const NacreSetting *setting,
                      char **error) {
  if (key->type != NACRE_REALS && key->type != NACRE_RECORDS)
    return read_single(entry, key, setting, error);
  begin(entry, key, setting);
  if (setting->value.kind != NACRE_LIST)
    return refuse_value(key, setting, error);
  for (size_t i = 0; i < setting->value.count; i++) {
    NACRE_SCOPED char *name = nacre_format("%s[%zu]", setting->name, i);
    NacreSetting item = {name, setting->value.children[i], setting->layer, setting->base};
    NacreEntry *child = &NACRE_APPEND(entry->children, entry->count);
    if (!(key->type == NACRE_REALS ? read_single : nacre_entry_read_record)(child, key, &item,
                                                                            error))
      return false;
  }
  spell_children(entry, false);
  return true;
}
