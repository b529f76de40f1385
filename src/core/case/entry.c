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

// Takes "[3]" or "[3].name" off the front of *path, and gives the name, or NULL.
static char *next_field(const char **path, size_t *index) {
  char *end;
  *index = strtoul(*path + 1, &end, 10);
  end += *end == ']';
  *path = *end == '.' ? end + strcspn(end, "[") : "";
  return *end == '.' ? nacre_format("%.*s", (int)(*path - end - 1), end + 1) : NULL;
}

const NacreEntry *nacre_entry_part(const NacreEntry *entry, const char *path) {
  while (entry && *path) {
    size_t index;
    NACRE_SCOPED char *field = next_field(&path, &index);
    if (index >= entry->count)
      return NULL;
    entry = field ? nacre_entry_field(&entry->children[index], field) : &entry->children[index];
  }
  return entry;
}

static const NacreKey *field_named(const NacreKey *key, const char *name) {
  for (const NacreKey *field = key->fields; field && field->name; field++)
    if (!strcmp(field->name, name))
      return field;
  return NULL;
}

bool nacre_key_has_part(const NacreKey *key, const char *path) {
  while (key && *path) {
    size_t index;
    NACRE_SCOPED char *field = next_field(&path, &index);
    key = field ? field_named(key, field) : key;
  }
  return key;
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
  if (comma && isdigit(comma[1]) && key->type != NACRE_REALS && key->type != NACRE_NAMES)
    return nacre_setting_refuse(
        setting, error, "a number takes no decimal comma or thousands comma: write 0.35 or 1e5");
  if (likely)
    return nacre_setting_refuse(setting, error, "must be %s: did you mean %s?", wanted, likely);
  return nacre_setting_refuse(setting, error, "must be %s%s", wanted,
                              key->type >= NACRE_REALS && !key->variables ? ", in [brackets]" : "");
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

static void begin(NacreEntry *entry, const NacreKey *key, const NacreSetting *setting) {
  *entry = (NacreEntry){key, nacre_copy(setting->name), nacre_copy(setting->value.origin),
                        setting->layer};
}

// Whether a scalar that is not among the key's words must be a formula, if it is anything.
static bool wants_formula(const NacreKey *key, const NacreNode *value) {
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

static bool read_formula(NacreEntry *entry, const NacreSetting *setting, char **error) {
  const NacreKey *key = entry->key;
  const char *variables = key->variables ? key->variables : "";
  NacreSetting shown = *setting;
  shown.value.text = entry->text = on_one_line(setting->value.text);
  NACRE_SCOPED char *mistake = NULL;
  NacreFormula *formula = nacre_formula_create(entry->text, variables, &mistake);
  if (!formula) {
    NACRE_SCOPED char *word = nacre_closest_word(key->choices, entry->text);
    return word && isalpha((unsigned char)*entry->text) && strlen(entry->text) > 3
               ? refuse_value(key, &shown, error)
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

static bool read_single(NacreEntry *entry, const NacreKey *key, const NacreSetting *setting,
                        char **error) {
  begin(entry, key, setting);
  return (setting->value.kind == NACRE_SCALAR && read_scalar(entry, setting)) ||
         refuse_value(key, setting, error);
}

// Spells the fields whose names start with the `length` bytes of `prefix`, and strikes them out.
static void spell_fields(char **yaml, const NacreEntry **fields, size_t count, const char *prefix,
                         size_t length) {
  const char *joint = "";
  nacre_append(yaml, "{");
  for (size_t i = 0; i < count; i++) {
    if (!fields[i] || strncmp(fields[i]->key->name, prefix, length) != 0)
      continue;
    const char *name = fields[i]->key->name;
    size_t word = strcspn(name + length, ".");
    nacre_append(yaml, "%s%.*s: ", joint, (int)word, name + length);
    if (name[length + word])
      spell_fields(yaml, fields, count, name, length + word + 1);
    else
      nacre_append(yaml, "%s", fields[i]->yaml);
    fields[i] = NULL;
    joint = ", ";
  }
  nacre_append(yaml, "}");
}

static void spell_record(NacreEntry *record) {
  NACRE_SCOPED const NacreEntry **fields = nacre_alloc(record->count, sizeof(NacreEntry *));
  for (size_t i = 0; i < record->count; i++)
    fields[i] = &record->children[i];
  spell_fields(&record->yaml, fields, record->count, "", 0);
}

static void spell_list(NacreEntry *list) {
  size_t size;
  FILE *text = open_memstream(&list->yaml, &size);
  if (!text)
    nacre_abort("out of memory");
  fputc('[', text);
  for (size_t i = 0; i < list->count; i++)
    fprintf(text, "%s%s", i ? ", " : "", list->children[i].yaml);
  fputc(']', text);
  fclose(text);
}

// Whether `setting`, which its record calls `name`, is a field or an empty section of fields.
static bool is_known_field(const NacreKey *key, const NacreSetting *setting, const char *name,
                           char **error) {
  if (field_named(key, name))
    return true;
  NACRE_SCOPED char *known = NULL;
  for (const NacreKey *field = key->fields; field->name; field++) {
    nacre_append(&known, "%s ", field->name);
    if (nacre_name_within(name, field->name)) {
      NACRE_SCOPED char *wanted = nacre_key_describe(field);
      return nacre_setting_refuse(setting, error, "%s must be %s, not a map", field->name, wanted);
    }
    if (nacre_name_within(field->name, name))
      return nacre_node_is_blank(&setting->value) || nacre_node_is_null(&setting->value) ||
             nacre_setting_refuse(setting, error, "is a section: write it as {%s: ...}",
                                  field->name + strlen(name) + 1);
  }
  return nacre_setting_unknown(setting, name, known, error);
}

static bool read_field(NacreEntry *record, const NacreKey *field, const NacreSettings *given,
                       const NacreSetting *whole, char **error) {
  NACRE_SCOPED char *name = nacre_format("%s.%s", whole->name, field->name);
  NacreSetting fallback = {name, {.origin = whole->value.origin, .text = (char *)field->fallback}};
  const NacreSetting *setting = nacre_settings_find(given, name);
  const bool unset = !setting || nacre_node_is_null(&setting->value);
  if (unset && field->required)
    return setting ? nacre_setting_refuse(setting, error, "is needed: give it a value")
                   : nacre_setting_refuse(whole, error, "needs its %s too", field->name);
  if (unset && !field->fallback)
    return true;
  NacreSetting chosen = unset ? fallback : *setting;
  chosen.overrides = whole->overrides;
  return nacre_entry_read(&NACRE_APPEND(record->children, record->count), field, &chosen, error);
}

// Those of a list within the record are left for when that list is read.
static bool put_overrides(NacreSettings *given, const NacreSetting *record, char **error) {
  const NacreSettings *overrides = record->overrides;
  for (size_t i = 0; overrides && i < overrides->count; i++) {
    const NacreSetting *other = &overrides->items[i];
    const char *rest =
        nacre_name_within(other->name, record->name) ? other->name + strlen(record->name) : "";
    if (*rest && !strchr(rest, '[') && !nacre_settings_put(given, other, error))
      return false;
  }
  return true;
}

bool nacre_entry_read_record(NacreEntry *entry, const NacreKey *key, const NacreSetting *setting,
                             char **error) {
  begin(entry, key, setting);
  if (setting->value.kind != NACRE_MAP)
    return refuse_value(key, setting, error);
  NacreSettings given = {0};
  bool good = (!setting->value.count || nacre_settings_put(&given, setting, error)) &&
              put_overrides(&given, setting, error);
  for (size_t i = 0, skip = strlen(setting->name) + 1; good && i < given.count; i++)
    good = is_known_field(key, &given.items[i], given.items[i].name + skip, error);
  for (const NacreKey *field = key->fields; good && field->name; field++)
    good = read_field(entry, field, &given, setting, error);
  nacre_settings_clear(&given);
  if (good)
    spell_record(entry);
  return good;
}

// Names that differ only in case would collide in files and tables.
static bool has_new_names(const NacreEntry *list, const NacreEntry *record, char **error) {
  for (size_t i = 0; i < record->count; i++) {
    const NacreEntry *name = &record->children[i];
    for (const NacreEntry *other = list->children; name->key->type == NACRE_NAME && other < record;
         other++) {
      const NacreEntry *taken = nacre_entry_field(other, name->key->name);
      if (taken && !strcasecmp(taken->text, name->text))
        return nacre_setting_refuse(
            &(NacreSetting){name->name, {.origin = name->origin, .text = name->text}}, error,
            "%s has this name already: give each its own", other->name);
    }
  }
  return true;
}

static bool read_list(NacreEntry *entry, const NacreSetting *setting, char **error) {
  const NacreKey *key = entry->key;
  if (setting->value.kind != NACRE_LIST)
    return refuse_value(key, setting, error);
  for (size_t i = 0; i < setting->value.count; i++) {
    NACRE_SCOPED char *name = nacre_format("%s[%zu]", setting->name, i);
    const NacreSetting *own =
        setting->overrides ? nacre_settings_find(setting->overrides, name) : NULL;
    if (own && nacre_node_is_null(&own->value))
      return nacre_setting_refuse(own, error, "to drop an entry, give all of %s", setting->name);
    NacreSetting item =
        own ? *own
            : (NacreSetting){name, setting->value.children[i], setting->layer, setting->base};
    item.overrides = setting->overrides;
    NacreEntry *child = &NACRE_APPEND(entry->children, entry->count);
    if (key->type != NACRE_RECORDS ? !read_single(child, key, &item, error)
                                   : !nacre_entry_read_record(child, key, &item, error) ||
                                         !has_new_names(entry, child, error))
      return false;
  }
  spell_list(entry);
  return true;
}

bool nacre_entry_read(NacreEntry *entry, const NacreKey *key, const NacreSetting *setting,
                      char **error) {
  bool formula = wants_formula(key, &setting->value);
  if (!formula && key->type < NACRE_REALS)
    return read_single(entry, key, setting, error);
  begin(entry, key, setting);
  return (formula ? read_formula : read_list)(entry, setting, error);
}
