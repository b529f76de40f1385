#include "core/case/settings.h"

#include "core/files/disk.h"
#include "nacre/text.h"

#include <stdlib.h>
#include <string.h>

bool nacre_name_within(const char *name, const char *section) {
  size_t length = strlen(section);
  return !strncmp(name, section, length) && (!name[length] || name[length] == '.');
}

const NacreSetting *nacre_settings_find(const NacreSettings *settings, const char *name) {
  for (size_t i = 0; i < settings->count; i++)
    if (!strcmp(settings->items[i].name, name))
      return &settings->items[i];
  return NULL;
}

static void clear_setting(NacreSetting *setting) {
  free(setting->name);
  free(setting->base);
  nacre_node_clear(&setting->value);
}

void nacre_settings_clear(NacreSettings *settings) {
  for (size_t i = 0; i < settings->count; i++)
    clear_setting(&settings->items[i]);
  free(settings->items);
  free(settings->source);
  *settings = (NacreSettings){0};
}

// A fixed step and a bound on an adaptive one are two answers to one question.
static bool chooses_step(const NacreSetting *setting) {
  return (!strcmp(setting->name, "time.dt") || !strcmp(setting->name, "time.dt_max")) &&
         !nacre_node_is_null(&setting->value);
}

static bool replaces(const NacreSetting *high, const NacreSetting *low) {
  if (high->layer <= low->layer)
    return false;
  if (nacre_starts_with(low->name, high->name) && low->name[strlen(high->name)] == '[')
    return true;
  if (nacre_node_is_null(&high->value))
    return nacre_name_within(low->name, high->name);
  return !strcmp(high->name, low->name) || (chooses_step(high) && chooses_step(low));
}

static bool put_leaf(NacreSettings *settings, const NacreSetting *leaf, char **error) {
  const NacreSetting *same = nacre_settings_find(settings, leaf->name);
  if (same && same->layer == leaf->layer)
    return nacre_set_error(error, "%s: %s is repeated (first at %s): give it once",
                           leaf->value.origin, leaf->name, same->value.origin);
  if (settings->count >= NACRE_MAX_KEYS || strlen(leaf->name) > 200)
    return nacre_set_error(error, "%s: a case is limited to %d keys, each of at most 200 bytes",
                           leaf->value.origin, NACRE_MAX_KEYS);
  for (size_t i = 0; i < settings->count; i++)
    if (replaces(&settings->items[i], leaf))
      return true;
  NacreSetting copy = {nacre_copy(leaf->name), nacre_node_copy(&leaf->value), leaf->layer,
                       nacre_copy(leaf->base)};
  size_t kept = 0;
  bool placed = false;
  for (size_t i = 0; i < settings->count; i++) {
    if (!replaces(leaf, &settings->items[i])) {
      settings->items[kept++] = settings->items[i];
      continue;
    }
    clear_setting(&settings->items[i]);
    if (!placed) // Taking the old one's place keeps a sweep's order.
      settings->items[kept++] = copy;
    placed = true;
  }
  settings->count = kept;
  if (!placed)
    NACRE_APPEND(settings->items, settings->count) = copy;
  return true;
}

bool nacre_settings_put(NacreSettings *settings, const NacreSetting *setting, char **error) {
  const NacreNode *value = &setting->value;
  if (value->kind != NACRE_MAP || !value->count)
    return put_leaf(settings, setting, error);
  for (size_t i = 0; i < value->count; i++) {
    NACRE_SCOPED char *name =
        nacre_format("%s%s%s", setting->name, *setting->name ? "." : "", value->children[i].key);
    NacreSetting child = {name, value->children[i], setting->layer, setting->base};
    if (!nacre_settings_put(settings, &child, error))
      return false;
  }
  return true;
}

bool nacre_settings_parse(NacreSettings *settings, const char *bytes, size_t size, const char *path,
                          NacreLayer layer, char **error) {
  free(settings->source);
  settings->source = nacre_copy(path);
  NACRE_SCOPED char *base = nacre_disk_parent(path);
  NacreSetting root = {"", .layer = layer, .base = base};
  bool good = nacre_document_parse(bytes, size, path, true, &root.value, error);
  if (good && (root.value.kind != NACRE_MAP || !root.value.count))
    good = nacre_set_error(error, "%s: a case is lines of \"key: value\", such as \"model: shell\"",
                           root.value.origin);
  good = good && nacre_settings_put(settings, &root, error);
  nacre_node_clear(&root.value);
  return good;
}

bool nacre_settings_override(NacreSettings *settings, const char *argument, char **error) {
  const char *source = "command line", *equals = strchr(argument, '=');
  if (!equals || equals == argument)
    return nacre_set_error(error, "%s: \"%s\" is not KEY=VALUE, as in time.end=2", source,
                           argument);
  NACRE_SCOPED char *name = nacre_format("%.*s", (int)(equals - argument), argument);
  NacreSetting setting = {name, .layer = NACRE_COMMAND};
  const char *text = equals + 1;
  bool good = true;
  // The shell has already unquoted a bare value, so a # or a colon in it is just text.
  if (*text && strchr("[{\"'", *text))
    good = nacre_document_parse(text, strlen(text), source, false, &setting.value, error);
  else
    setting.value = (NacreNode){.origin = nacre_copy(source), .text = nacre_copy(text)};
  good = good && nacre_settings_put(settings, &setting, error);
  nacre_node_clear(&setting.value);
  return good;
}
