// From a sweep block to its members.
#include "core/case/sweep.h"

#include "core/case/refusal.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <ctype.h>
#include <string.h>

void nacre_sweep_clear(NacreSweep *sweep) {
  nacre_settings_clear(&sweep->base);
  nacre_settings_clear(&sweep->axes);
  json_decref(sweep->members);
  free(sweep->case_yaml);
  free(sweep->inherited);
  *sweep = (NacreSweep){0};
}

static bool add_axis(NacreSweep *sweep, const NacreSetting *setting, size_t prefix, char **error) {
  // In the top layer, a swept value replaces the one in the rest of the file.
  NacreSetting axis = {setting->name + prefix, setting->value, NACRE_COMMAND, setting->base};
  if (axis.value.kind != NACRE_LIST || !axis.value.count)
    return nacre_setting_refuse(setting, error, "must be a list of values, as [1, 2, 5]");
  for (size_t i = 0; i < axis.value.count; i++)
    if (axis.value.children[i].kind == NACRE_MAP)
      return nacre_setting_refuse(setting, error, "holds maps: sweep the keys inside them instead");
  const NacreSetting *fixed = nacre_settings_find(&sweep->base, axis.name);
  if (fixed && fixed->layer == NACRE_COMMAND)
    return nacre_setting_refuse(fixed, error, "is swept at %s: override %s=[...] instead",
                                setting->value.origin, setting->name);
  return nacre_settings_put(&sweep->axes, &axis, error);
}

static bool add_axes(NacreSweep *sweep, const NacreSettings *settings, const char *prefix,
                     char **error) {
  for (size_t i = 0; i < settings->count; i++) {
    const NacreSetting *setting = &settings->items[i];
    if (nacre_starts_with(setting->name, prefix) && !nacre_node_is_null(&setting->value) &&
        !add_axis(sweep, setting, strlen(prefix), error))
      return false;
  }
  return true;
}

static bool read_option(NacreSweep *sweep, const NacreSetting *setting, char **error) {
  static const NacreKey chain = {"sweep.chain", NACRE_BOOLEAN};
  const char *name = setting->name;
  if (nacre_starts_with(name, "sweep.product.") || nacre_starts_with(name, "sweep.zip.") ||
      nacre_node_is_null(&setting->value))
    return true;
  if (!strcmp(name, chain.name)) {
    NacreEntry entry;
    bool good = nacre_entry_read(&entry, &chain, setting, error);
    sweep->chain = entry.integer;
    sweep->chain_given = true;
    nacre_entry_clear(&entry);
    return good;
  }
  if (nacre_word_position("sweep sweep.product sweep.zip", name) >= 0)
    return nacre_setting_refuse(setting, error, "write it as \"sweep: {product: {KEY: [1, 2]}}\"");
  const char *word = name + sizeof "sweep";
  NACRE_SCOPED char *head = nacre_format("%.*s", (int)strcspn(word, "."), word);
  NACRE_SCOPED char *likely = nacre_closest_word("product zip chain", head);
  return nacre_setting_refuse(
      setting, error, "unknown key: a sweep has product, zip and chain%s%s%s",
      likely ? ": did you mean " : "", likely ? likely : "", likely ? "?" : "");
}

// The zip is one more factor of the product, and the one that varies fastest.
static bool count_members(NacreSweep *sweep, char **error) {
  double count = 1;
  for (size_t k = 0; k < sweep->axes.count; k++) {
    const NacreSetting *axis = &sweep->axes.items[k];
    if (k <= sweep->product_count)
      count *= (double)axis->value.count;
    else if (axis->value.count != axis[-1].value.count)
      return nacre_setting_refuse(axis, error,
                                  "has %zu values and %s has %zu: a zip needs equal lists",
                                  axis->value.count, axis[-1].name, axis[-1].value.count);
    if (count > NACRE_MAX_MEMBERS)
      return nacre_setting_refuse(axis, error, "takes the sweep over the limit of %d members",
                                  NACRE_MAX_MEMBERS);
    if (sweep->chain && !strcmp(axis->name, "initial.from"))
      return nacre_setting_refuse(axis, error, "conflicts with sweep.chain, which sets it");
  }
  sweep->count = sweep->axes.count ? (int)count : 0;
  return true;
}

bool nacre_sweep_read(NacreSweep *sweep, const NacreSettings *settings, char **error) {
  *sweep = (NacreSweep){.base = {nacre_copy(settings->source)}};
  for (size_t i = 0; i < settings->count; i++) {
    const NacreSetting *setting = &settings->items[i];
    if (!(nacre_name_within(setting->name, "sweep")
              ? read_option(sweep, setting, error)
              : nacre_settings_put(&sweep->base, setting, error)))
      return false;
  }
  if (!add_axes(sweep, settings, "sweep.product.", error))
    return false;
  sweep->product_count = sweep->axes.count;
  if (!add_axes(sweep, settings, "sweep.zip.", error))
    return false;
  const NacreSetting *chain = nacre_settings_find(settings, "sweep.chain");
  if (chain && !sweep->axes.count && !nacre_node_is_null(&chain->value))
    return nacre_setting_refuse(chain, error, "needs a sweep.product or a sweep.zip");
  return count_members(sweep, error);
}

bool nacre_sweep_inherit(NacreSweep *sweep, const NacreSweep *stored, char **error) {
  if (sweep->chain_given && sweep->chain != stored->chain)
    return nacre_set_error(error, "%s: sweep.chain: differs from %s: give -o a new folder",
                           sweep->base.source, stored->base.source);
  sweep->chain = stored->chain;
  for (size_t i = 0; i < stored->base.count; i++)
    nacre_settings_put(&sweep->base, &stored->base.items[i], error);
  // The sweep's values outrank those that a member has stored, and its lack of a limit does too.
  NacreSetting no_limit = {"time.wall_limit", {.origin = stored->base.source, .text = "null"}};
  if (!nacre_settings_find(&sweep->base, no_limit.name))
    nacre_settings_put(&sweep->base, &no_limit, error);
  for (NacreSetting *item = sweep->base.items; item < sweep->base.items + sweep->base.count;
       item++) {
    if (item->layer == NACRE_STORED)
      nacre_append(&sweep->inherited, "from the stored sweep: %s = %.100s\n", item->name,
                   item->value.text ? item->value.text : "[...]");
    item->layer = item->layer < NACRE_FILE ? NACRE_FILE : item->layer;
  }
  return !*error;
}

// How many members pass before axis `k` moves on to its next value.
static size_t stride_of(const NacreSweep *sweep, size_t k) {
  size_t stride = 1;
  for (size_t later = k + 1; later <= sweep->product_count && later < sweep->axes.count; later++)
    stride *= sweep->axes.items[later].value.count;
  return stride;
}

const NacreNode *nacre_sweep_value(const NacreSweep *sweep, size_t axis, int member) {
  const NacreNode *list = &sweep->axes.items[axis].value;
  return &list->children[(size_t)member / stride_of(sweep, axis) % list->count];
}

const char *nacre_sweep_name(const NacreSweep *sweep, int member) {
  return json_string_value(json_object_get(json_array_get(sweep->members, member), "folder"));
}

NacreSettings nacre_sweep_settings(const NacreSweep *sweep, int member, const char *folder) {
  NacreSettings settings = {nacre_copy(sweep->base.source)};
  NACRE_SCOPED char *error = NULL;
  bool chained = sweep->chain && member;
  for (size_t i = 0; i < sweep->base.count; i++)
    if (!(chained && nacre_name_within(sweep->base.items[i].name, "initial")))
      nacre_settings_put(&settings, &sweep->base.items[i], &error);
  for (size_t k = 0; k < sweep->axes.count; k++) {
    NacreSetting setting = sweep->axes.items[k];
    setting.value = *nacre_sweep_value(sweep, k, member);
    nacre_settings_put(&settings, &setting, &error);
  }
  if (chained) {
    NACRE_SCOPED char *origin = nacre_format("%s (by sweep.chain)", settings.source);
    NACRE_SCOPED char *path = nacre_format("%s/%s", folder, nacre_sweep_name(sweep, member - 1));
    NacreSetting from = {
        "initial.from", {.origin = origin, .text = path, .quoted = true}, NACRE_CHAIN};
    nacre_settings_put(&settings, &from, &error);
  }
  return settings;
}

// Adds "_key=value" to a folder's name, in letters that no shell or file system minds.
static void extend_name(char **name, const char *key, const char *value) {
  const char *dot = strrchr(key, '.');
  size_t before = strlen(*name);
  if (*value == '[' || before > 100)
    return;
  nacre_append(name, "_%.30s=%.30s", dot ? dot + 1 : key, basename(value));
  for (char *letter = *name + before; *letter; letter++)
    if (*letter & 0x80 || !(isalnum(*letter) || strchr("._+-=", *letter)))
      *letter = '_';
}

// A swept value in its standard spelling. Nulls and the fields of `expect` have no entry.
static const char *spelling(const NacreSweep *sweep, size_t k, int member, const NacreCase *c) {
  const NacreEntry *entry = nacre_case_entry(c, sweep->axes.items[k].name);
  const NacreNode *value = nacre_sweep_value(sweep, k, member);
  return entry && !nacre_node_is_null(value) ? entry->yaml : value->text ? value->text : "[]";
}

// Also adds each value that this member is the first to take to its axis's list in `lists`.
static json_t *describe(const NacreSweep *sweep, int member, const NacreCase *c, char **lists) {
  NACRE_SCOPED char *name = nacre_format("%04d", member);
  json_t *parameters = json_object();
  for (size_t k = 0; k < sweep->axes.count; k++) {
    const NacreSetting *axis = &sweep->axes.items[k];
    const NacreEntry *entry = nacre_case_entry(c, axis->name);
    const char *yaml = spelling(sweep, k, member, c);
    const char *text = entry && entry->text ? entry->text : yaml;
    extend_name(&name, axis->name, text);
    json_object_set_new(parameters, axis->name, json_string(text));
    size_t stride = stride_of(sweep, k);
    if (member % stride == 0 && member / stride < axis->value.count)
      nacre_append(&lists[k], "%s%s", member ? ", " : "", yaml);
  }
  return json_pack("{s:s, s:o}", "folder", name, "parameters", parameters);
}

static void append_block(NacreSweep *sweep, char *const *lists) {
  nacre_append(&sweep->case_yaml, "sweep:\n  chain: %s\n", sweep->chain ? "true" : "false");
  for (size_t k = 0; k < sweep->axes.count; k++) {
    if (!k || k == sweep->product_count)
      nacre_append(&sweep->case_yaml, "  %s:\n", k < sweep->product_count ? "product" : "zip");
    nacre_append(&sweep->case_yaml, "    %s: [%s]\n", sweep->axes.items[k].name, lists[k]);
  }
}

bool nacre_sweep_validate(NacreSweep *sweep, const NacreModel *const *models, MPI_Comm comm,
                          const char *folder, char **error) {
  NACRE_SCOPED char **lists = nacre_alloc(sweep->axes.count, sizeof *lists), *swept = NULL;
  for (size_t k = 0; k < sweep->axes.count; k++)
    nacre_append(&swept, "%s ", sweep->axes.items[k].name);
  sweep->members = json_array();
  for (int member = 0; member < sweep->count && !*error; member++) {
    NacreSettings settings = nacre_sweep_settings(sweep, member, folder);
    NacreCase *c = nacre_case_resolve(models, &settings, NULL);
    if (c->refusal)
      nacre_set_error(error, "%s (in member %d)", c->refusal, member);
    else
      json_array_append_new(sweep->members, describe(sweep, member, c, lists));
    if (!c->refusal && !member)
      sweep->case_yaml = nacre_case_yaml(c, swept);
    nacre_case_destroy(c);
    nacre_settings_clear(&settings);
  }
  if (!*error)
    append_block(sweep, lists);
  for (size_t k = 0; k < sweep->axes.count; k++)
    free(lists[k]);
  return nacre_agree(comm, error);
}
