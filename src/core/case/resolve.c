// From settings to a case: the model's keys, the stored case, defaults, and checks on the whole.
#include "core/case/case.h"

#include "core/case/keys.h"
#include "core/case/refusal.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const NacreSetting *given(const NacreSettings *settings, const char *name) {
  const NacreSetting *setting = nacre_settings_find(settings, name);
  return setting && !nacre_node_is_null(&setting->value) ? setting : NULL;
}

// Reads `model` or `task`, whose choices no table can list. Returns its position, or -1.
static int choose(NacreCase *c, const NacreSetting *setting, const char *choices) {
  const NacreKey *key = nacre_key_find(NULL, setting->name);
  NacreKey listed = *key;
  listed.choices = choices;
  NacreEntry *entry = &NACRE_APPEND(c->entries, c->count);
  bool good = nacre_entry_read(entry, &listed, setting, &c->refusal);
  entry->key = key;
  return good ? (int)entry->integer : -1;
}

static bool choose_model(NacreCase *c, const NacreModel *const *models,
                         const NacreSettings *settings) {
  NACRE_SCOPED char *names = nacre_copy("");
  for (size_t i = 0; models[i]; i++)
    nacre_append(&names, "%s ", models[i]->name);
  const NacreSetting *setting = given(settings, "model");
  if (setting) {
    int position = choose(c, setting, names);
    c->model = position < 0 ? NULL : models[position];
    return c->model;
  }
  for (size_t i = 0; i < settings->count; i++) {
    const NacreSetting *other = &settings->items[i];
    NACRE_SCOPED char *slip = nacre_closest_word("model", other->name);
    if (slip && strcmp(other->name, "model") != 0)
      return nacre_setting_unknown(other, other->name, "model", &c->refusal);
  }
  NACRE_SCOPED char *list = nacre_word_list(names);
  nacre_case_refuse(c, "model", "is missing: give %s", list);
  return false;
}

static bool choose_task(NacreCase *c, const NacreSettings *settings) {
  NACRE_SCOPED char *names = NULL;
  for (const NacreTask *task = c->model->tasks; task->name; task++)
    nacre_append(&names, "%s ", task->name);
  NacreSetting first = {"task", {.origin = c->source, .text = (char *)c->model->tasks->name}};
  const NacreSetting *setting = given(settings, "task");
  int position = choose(c, setting ? setting : &first, names);
  c->task = position < 0 ? NULL : &c->model->tasks[position];
  return c->task;
}

// A setting that matches no key is an empty section, or a mistake.
static void read_stray(NacreCase *c, const NacreSetting *setting) {
  NACRE_SCOPED char *known = nacre_copy("expect sweep");
  const NacreKey *key;
  for (size_t i = 0; (key = nacre_key_at(c->model, i)); i++) {
    nacre_append(&known, " %s", key->name);
    if (nacre_name_within(setting->name, key->name)) {
      NACRE_SCOPED char *wanted = nacre_key_describe(key);
      nacre_setting_refuse(setting, &c->refusal, "%s must be %s, not a map", key->name, wanted);
      return;
    }
    if (!nacre_name_within(key->name, setting->name))
      continue;
    if (!nacre_node_is_blank(&setting->value) && !nacre_node_is_null(&setting->value))
      nacre_setting_refuse(setting, &c->refusal,
                           "is a section: it holds lines of \"key: value\", such as %s",
                           key->name + strlen(setting->name) + 1);
    return;
  }
  // A slip in the section's name hides which of its keys was meant.
  NACRE_SCOPED char *head = nacre_format("%.*s", (int)strcspn(setting->name, "."), setting->name);
  NACRE_SCOPED char *block = nacre_closest_word("expect sweep", head);
  nacre_setting_unknown(setting, block && strlen(head) > 4 ? head : setting->name, known,
                        &c->refusal);
}

// Gathers the fields of expect.RESULT, which may come from different layers, into one record.
static void read_expect(NacreCase *c, const NacreSettings *settings, const NacreSetting *setting) {
  static const NacreKey key = {"expect", NACRE_RECORDS, .fields = nacre_expect_fields};
  const char *result = strchr(setting->name, '.'), *field = result ? strchr(result + 1, '.') : NULL;
  if (nacre_node_is_null(&setting->value) || (!result && nacre_node_is_blank(&setting->value)))
    return;
  if (!field) {
    nacre_setting_refuse(setting, &c->refusal,
                         "write each expectation as \"result: {value: 1.5, tolerance: 0.01}\"");
    return;
  }
  NACRE_SCOPED char *name = nacre_format("%.*s", (int)(field - setting->name), setting->name);
  for (size_t i = 0; i < c->expect_count; i++)
    if (!strcmp(c->expects[i].name, name))
      return;
  NacreSetting record = {name, {NACRE_MAP, .origin = setting->value.origin}, setting->layer};
  for (size_t i = 0; i < settings->count; i++) {
    NacreSetting other = settings->items[i];
    if (!nacre_name_within(other.name, name) || !strcmp(other.name, name))
      continue;
    other.value.key = other.name + strlen(name) + 1;
    NACRE_APPEND(record.value.children, record.value.count) = other.value;
  }
  nacre_entry_read_record(&NACRE_APPEND(c->expects, c->expect_count), &key, &record, &c->refusal);
  free(record.value.children);
}

static bool is_list_entry(const NacreSetting *setting) {
  return strchr(setting->name, '[') && !nacre_name_within(setting->name, "expect");
}

// A setting of a list's entry is read with that list, which must therefore have the entry.
static void require_list_entry(NacreCase *c, const NacreSetting *setting) {
  const char *name = setting->name, *bracket = strrchr(name, '['),
             *field = bracket + strcspn(bracket, ".");
  NACRE_SCOPED char *list_name = nacre_format("%.*s", (int)(bracket - name), name);
  NACRE_SCOPED char *entry_name = nacre_format("%.*s", (int)(field - name), name);
  const NacreEntry *list = nacre_case_entry(c, list_name), *entry = nacre_case_entry(c, entry_name);
  if (!list || !list->count)
    nacre_setting_refuse(setting, &c->refusal, "the case gives no list named %s", list_name);
  else if (!entry || strcmp(entry->name, entry_name) != 0)
    nacre_setting_refuse(setting, &c->refusal, "%s has only the entries [0] to [%zu]", list_name,
                         list->count - 1);
  else if (*field && list->key->type != NACRE_RECORDS)
    nacre_setting_refuse(setting, &c->refusal, "%s is a number, not a map", entry_name);
}

static void read_setting(NacreCase *c, const NacreSettings *settings, const NacreSetting *setting) {
  const NacreKey *key = nacre_key_find(c->model, setting->name);
  if (nacre_name_within(setting->name, "expect"))
    read_expect(c, settings, setting);
  else if (!key)
    read_stray(c, setting);
  else if (nacre_node_is_null(&setting->value) || nacre_case_entry(c, key->name))
    return;
  else if (!nacre_key_applies(key, c->task))
    nacre_setting_refuse(setting, &c->refusal, "does not apply to task %s: remove it",
                         c->task->name);
  else
    nacre_entry_read(
        &NACRE_APPEND(c->entries, c->count), key,
        &(NacreSetting){setting->name, setting->value, setting->layer, setting->base, settings},
        &c->refusal);
}

static void fill_defaults(NacreCase *c) {
  const NacreKey *key;
  for (size_t i = 0; (key = nacre_key_at(c->model, i)) && !c->refusal; i++) {
    if (key->fallback)
      nacre_case_derive(c, key->name, "%s", key->fallback);
    if (key->required && nacre_key_applies(key, c->task) && !nacre_case_entry(c, key->name)) {
      NACRE_SCOPED char *wanted = nacre_key_describe(key);
      nacre_case_refuse(c, key->name, "is missing: give %s (%s)", wanted, key->help);
    }
  }
}

static NacreCase *begin(const NacreModel *const *models, const NacreSettings *settings) {
  NacreCase *c = nacre_alloc(1, sizeof *c);
  c->source = nacre_copy(settings->source);
  if (choose_model(c, models, settings))
    choose_task(c, settings);
  return c;
}

static void read_settings(NacreCase *c, const NacreSettings *settings) {
  for (size_t i = 0; i < settings->count && !c->refusal; i++)
    if (!is_list_entry(&settings->items[i]))
      read_setting(c, settings, &settings->items[i]);
  for (size_t i = 0; i < settings->count && !c->refusal; i++)
    if (is_list_entry(&settings->items[i]))
      require_list_entry(c, &settings->items[i]);
  fill_defaults(c);
}

NacreCase *nacre_case_recall(const NacreModel *const *models, const char *text, const char *path) {
  NacreSettings settings = {0};
  NACRE_SCOPED char *error = NULL;
  nacre_settings_parse(&settings, text, strlen(text), path, NACRE_STORED, &error);
  NacreCase *c = begin(models, &settings);
  if (error) {
    free(c->refusal);
    c->refusal = nacre_copy(error);
  }
  read_settings(c, &settings);
  nacre_settings_clear(&settings);
  return c;
}

static void check_time(NacreCase *c) {
  double end = nacre_case_number_or(c, "time.end", INFINITY);
  double dt = nacre_case_number_or(c, "time.dt", 0);
  if (nacre_case_number_or(c, "time.average_from", 0) > end)
    nacre_case_refuse(c, "time.average_from", "lies after time.end = %g, so nothing is averaged",
                      end);
  if (dt > nacre_case_number_or(c, "time.dt_max", INFINITY) && nacre_case_given(c, "time.dt_max"))
    nacre_case_refuse(c, "time.dt", "conflicts with a smaller time.dt_max: give one of the two");
  // A model's default bound has no meaning beside a fixed step, and case.yaml must run as it is.
  if (dt > 0 && !nacre_case_given(c, "time.dt_max"))
    nacre_case_unset(c, "time.dt_max");
}

static void check_whole(NacreCase *c) {
  if (c->model->check)
    c->model->check(c);
  if (!c->refusal && !c->task->compute)
    check_time(c);
}

NacreCase *nacre_case_resolve(const NacreModel *const *models, const NacreSettings *settings,
                              const NacreSettings *stored) {
  NacreSettings merged = {nacre_copy(settings->source)};
  NACRE_SCOPED char *error = NULL;
  for (size_t i = 0; i < settings->count; i++)
    nacre_settings_put(&merged, &settings->items[i], &error);
  for (size_t i = 0; stored && i < stored->count; i++)
    nacre_settings_put(&merged, &stored->items[i], &error);

  NacreCase *c = begin(models, &merged), *before = stored ? begin(models, stored) : NULL;
  if (error)
    nacre_set_error(&c->refusal, "%s", error);
  if (before && !before->refusal) {
    // First, or the stored keys would be blamed for not fitting another model or task.
    nacre_case_require_same_value(c, before, "model");
    nacre_case_require_same_value(c, before, "task");
    read_settings(before, stored);
  }
  read_settings(c, &merged);
  if (before)
    nacre_case_require_same(c, before);
  if (c->model && c->task && !c->refusal)
    check_whole(c);
  nacre_case_destroy(before);
  nacre_settings_clear(&merged);
  return c;
}
