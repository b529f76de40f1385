// Looking values up in a case, and printing it.
#include "core/case/case.h"

#include "core/case/keys.h"
#include "core/case/refusal.h"
#include "nacre/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void nacre_case_destroy(NacreCase *c) {
  if (!c)
    return;
  for (size_t i = 0; i < c->count; i++)
    nacre_entry_clear(&c->entries[i]);
  for (size_t i = 0; i < c->expect_count; i++)
    nacre_entry_clear(&c->expects[i]);
  free(c->entries);
  free(c->expects);
  free(c->source);
  free(c->inputs);
  free(c->refusal);
  free(c);
}

const NacreEntry *nacre_case_entry(const NacreCase *c, const char *name) {
  size_t length = strcspn(name, "[");
  const NacreEntry *entry = NULL;
  for (size_t i = 0; i < c->count + c->expect_count && !entry; i++) {
    const NacreEntry *next = i < c->count ? &c->entries[i] : &c->expects[i - c->count];
    if (!strncmp(next->name, name, length) && !next->name[length])
      entry = next;
  }
  return nacre_entry_part(entry, name + length);
}

double nacre_case_number_or(const NacreCase *c, const char *key, double otherwise) {
  const NacreEntry *entry = nacre_case_entry(c, key);
  return entry && !isnan(entry->real) ? entry->real : otherwise;
}

static const NacreKey *declared(const NacreCase *c, const char *name) {
  NACRE_SCOPED char *plain = nacre_format("%.*s", (int)strcspn(name, "["), name);
  const NacreKey *key = nacre_key_find(c->model, plain);
  if (!nacre_key_has_part(key, name + strlen(plain)))
    nacre_abort("bug: the model asks for %s, which no table declares", name);
  return key;
}

// Takes over `name`.
static const NacreEntry *look_up(const NacreCase *c, char *name, bool needed) {
  const NacreEntry *entry = nacre_case_entry(c, name);
  if (!entry && declared(c, name) && needed)
    nacre_abort("bug: the model asks for %s, which has no value", name);
  free(name);
  return entry;
}

bool nacre_case_has(const NacreCase *c, const char *key, ...) {
  return look_up(c, NACRE_FORMAT_ARGUMENTS(key), false);
}

bool nacre_case_given(const NacreCase *c, const char *key, ...) {
  const NacreEntry *entry = look_up(c, NACRE_FORMAT_ARGUMENTS(key), false);
  return entry && entry->layer != NACRE_DEFAULT;
}

double nacre_case_real(const NacreCase *c, const char *key, ...) {
  return look_up(c, NACRE_FORMAT_ARGUMENTS(key), true)->real;
}

int64_t nacre_case_integer(const NacreCase *c, const char *key, ...) {
  return look_up(c, NACRE_FORMAT_ARGUMENTS(key), true)->integer;
}

bool nacre_case_boolean(const NacreCase *c, const char *key, ...) {
  return look_up(c, NACRE_FORMAT_ARGUMENTS(key), true)->integer;
}

const char *nacre_case_text(const NacreCase *c, const char *key, ...) {
  return look_up(c, NACRE_FORMAT_ARGUMENTS(key), true)->text;
}

bool nacre_case_is(const NacreCase *c, const char *key, const char *word) {
  const NacreEntry *entry = look_up(c, nacre_copy(key), false);
  return entry && entry->text && !strcmp(entry->text, word);
}

bool nacre_case_is_formula(const NacreCase *c, const char *key, ...) {
  const NacreEntry *entry = look_up(c, NACRE_FORMAT_ARGUMENTS(key), false);
  return entry && entry->formula;
}

NacreFormula *nacre_case_formula(const NacreCase *c, const char *key, ...) {
  const NacreEntry *entry = look_up(c, NACRE_FORMAT_ARGUMENTS(key), true);
  const char *variables = entry->key->variables ? entry->key->variables : "";
  NACRE_SCOPED char *error = NULL;
  NacreFormula *formula =
      nacre_formula_create(entry->formula ? entry->text : entry->yaml, variables, &error);
  if (!formula)
    nacre_abort("bug: the model asks for %s as a formula: %s", entry->name, error);
  return formula;
}

int nacre_case_choice(const NacreCase *c, const char *key, ...) {
  return (int)look_up(c, NACRE_FORMAT_ARGUMENTS(key), true)->integer;
}

int nacre_case_length(const NacreCase *c, const char *key, ...) {
  const NacreEntry *entry = look_up(c, NACRE_FORMAT_ARGUMENTS(key), false);
  return entry ? (int)entry->count : 0;
}

void nacre_case_unset(NacreCase *c, const char *key) {
  for (size_t i = 0; i < c->count; i++)
    if (!strcmp(c->entries[i].name, key)) {
      nacre_entry_clear(&c->entries[i]);
      c->entries[i] = c->entries[--c->count];
      return;
    }
}

void nacre_case_derive(NacreCase *c, const char *key, const char *format, ...) {
  const NacreKey *declaration = declared(c, key);
  if (declaration->fallback && !nacre_case_given(c, "%s", key))
    nacre_case_unset(c, key);
  if (nacre_case_entry(c, key) || !nacre_key_applies(declaration, c->task))
    return;
  NACRE_SCOPED char *text = NACRE_FORMAT_ARGUMENTS(format);
  NACRE_SCOPED char *origin = nacre_format("%s (by default)", c->source);
  NACRE_SCOPED char *error = NULL;
  NacreSetting setting = {(char *)key, .layer = NACRE_DEFAULT};
  if (nacre_document_parse(text, strlen(text), origin, false, &setting.value, &error)) {
    // A default out of range refuses the case, but is still there for the model's check to read.
    nacre_entry_read(&NACRE_APPEND(c->entries, c->count), declaration, &setting, &error);
  }
  if (error)
    nacre_set_error(&c->refusal, "%s", error);
  nacre_node_clear(&setting.value);
}

void nacre_case_refuse(NacreCase *c, const char *key, const char *format, ...) {
  NACRE_SCOPED char *text = NACRE_FORMAT_ARGUMENTS(format);
  const NacreEntry *entry = key ? nacre_case_entry(c, key) : NULL;
  if (entry)
    nacre_setting_refuse(
        &(NacreSetting){entry->name, {.origin = entry->origin, .text = entry->yaml}}, &c->refusal,
        "%s", text);
  else
    nacre_set_error(&c->refusal, "%s: %s%s%s", c->source, key ? key : "", key ? ": " : "", text);
}

bool nacre_case_refused(const NacreCase *c) {
  return c->refusal;
}

char *nacre_case_inherited(const NacreCase *c) {
  char *lines = nacre_copy("");
  for (const NacreEntry *entry = c->entries; entry < c->entries + c->count; entry++) {
    const char *usual = strcmp(entry->name, "task") ? entry->key->fallback : c->model->tasks->name;
    if (entry->layer == NACRE_STORED && !(usual && !strcmp(usual, entry->yaml)))
      nacre_append(&lines, "from the stored case: %s = %.100s\n", entry->name, entry->yaml);
  }
  return lines;
}

// Prints the entries whose names start with the `length` bytes of `prefix`, and strikes them out.
static void print_section(char **yaml, const NacreEntry **entries, size_t count, const char *prefix,
                          size_t length, int indent) {
  for (size_t i = 0; i < count; i++) {
    const NacreEntry *entry = entries[i];
    if (!entry || strncmp(entry->name, prefix, length) != 0)
      continue;
    const char *rest = entry->name + length;
    size_t word = strcspn(rest, ".");
    if (rest[word]) {
      nacre_append(yaml, "%*s%.*s:\n", indent, "", (int)word, rest);
      print_section(yaml, entries, count, entry->name, length + word + 1, indent + 2);
    } else {
      nacre_append(yaml, "%*s%s: %s\n", indent, "", rest, entry->yaml);
      entries[i] = NULL;
    }
  }
}

char *nacre_case_yaml(const NacreCase *c, const char *omit) {
  NACRE_SCOPED const NacreEntry **entries =
      nacre_alloc(c->count + c->expect_count, sizeof(NacreEntry *));
  size_t count = 0;
  const NacreKey *key;
  for (size_t i = 0; (key = nacre_key_at(c->model, i)); i++) {
    const NacreEntry *entry = nacre_case_entry(c, key->name);
    if (entry &&
        !(omit && (entry->layer == NACRE_DEFAULT || nacre_word_position(omit, key->name) >= 0)))
      entries[count++] = entry;
  }
  for (size_t i = 0; i < c->expect_count; i++)
    entries[count++] = &c->expects[i];
  char *yaml = nacre_copy(NACRE_CASE_MARK ". It runs as it is.\n");
  print_section(&yaml, entries, count, "", 0, 0);
  if (c->inputs && !omit)
    nacre_append(&yaml, "%s", c->inputs);
  return yaml;
}
