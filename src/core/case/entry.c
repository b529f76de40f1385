#include "core/case/entry.h"

#include "core/case/keys.h"
#include "core/case/refusal.h"
#include "core/case/value.h"
#include "nacre/text.h"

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

static void begin(NacreEntry *entry, const NacreKey *key, const NacreSetting *setting) {
  *entry = (NacreEntry){key, nacre_copy(setting->name), nacre_copy(setting->value.origin),
                        setting->layer};
}

static bool read_single(NacreEntry *entry, const NacreKey *key, const NacreSetting *setting,
                        char **error) {
  begin(entry, key, setting);
  return nacre_value_read(entry, setting, error);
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
    return nacre_setting_misfits(setting, key, error);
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
    return nacre_setting_misfits(setting, key, error);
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
  begin(entry, key, setting);
  if (nacre_value_wants_formula(key, &setting->value))
    return nacre_value_read_formula(entry, setting, error);
  bool list = key->type >= NACRE_REALS;
  return (list ? read_list : nacre_value_read)(entry, setting, error);
}
