#include "core/case/document.h"

#include "nacre/text.h"

#include <ctype.h>
#include <string.h>
#include <yaml.h>

typedef struct {
  yaml_parser_t parser;
  yaml_event_t event; // The one being looked at.
  const char *bytes, *source;
  size_t size;
  bool numbered;
  size_t nodes;
  NacreNode anchors; // A map from each anchor's name to a copy of its node.
  char **error;
} Reader;

NacreNode nacre_node_copy(const NacreNode *node) {
  NacreNode copy = {node->kind, nacre_copy(node->key), nacre_copy(node->origin),
                    nacre_copy(node->text), node->quoted};
  for (size_t i = 0; i < node->count; i++)
    NACRE_APPEND(copy.children, copy.count) = nacre_node_copy(&node->children[i]);
  return copy;
}

void nacre_node_clear(NacreNode *node) {
  for (size_t i = 0; i < node->count; i++)
    nacre_node_clear(&node->children[i]);
  free(node->children);
  free(node->key);
  free(node->origin);
  free(node->text);
  *node = (NacreNode){0};
}

bool nacre_node_is_blank(const NacreNode *node) {
  return node->kind == NACRE_SCALAR ? !*node->text : node->kind == NACRE_MAP && !node->count;
}

bool nacre_node_is_null(const NacreNode *node) {
  return node->kind == NACRE_SCALAR && !node->quoted &&
         nacre_word_position("null ~", node->text) >= 0;
}

static char *origin_of(const Reader *reader, size_t line) {
  return reader->numbered ? nacre_format("%s:%zu", reader->source, line + 1)
                          : nacre_copy(reader->source);
}

NACRE_PRINTF(3) static bool refuse(Reader *reader, size_t line, const char *format, ...) {
  NACRE_SCOPED char *origin = origin_of(reader, line);
  NACRE_SCOPED char *text = NACRE_FORMAT_ARGUMENTS(format);
  return nacre_set_error(reader->error, "%s: %s", origin, text);
}

static char *line_text(const Reader *reader, size_t line) {
  const char *start = reader->bytes;
  for (const char *end; line && (end = strchr(start, '\n')); line--)
    start = end + 1;
  return nacre_format("%.*s", line ? 0 : (int)strcspn(start, "\n#"), start);
}

// libyaml names the rule that was broken. The slip behind it shows on that line or the one before.
static bool refuse_syntax(Reader *reader) {
  const yaml_parser_t *parser = &reader->parser;
  if (parser->error == YAML_READER_ERROR) {
    size_t line = 0;
    for (size_t i = 0; i < parser->problem_offset && i < reader->size; i++)
      line += reader->bytes[i] == '\n';
    return refuse(reader, line, "this is not UTF-8 text (%s): save the file as plain UTF-8",
                  parser->problem);
  }
  size_t line = parser->problem_mark.line;
  for (size_t back = 0; back < 3 && back <= line; back++) {
    NACRE_SCOPED char *text = line_text(reader, line - back);
    const char *colon = strchr(text, ':');
    if (memchr(text, '\t', strspn(text, " \t-")))
      return refuse(reader, line - back, "a tab indents this line: YAML allows only spaces there");
    if (strstr(text, "\xc2\xa0"))
      return refuse(reader, line - back, "this line has a no-break space: type a plain space");
    if (*text == '`')
      return refuse(reader, line - back, "this line is Markdown, not YAML: remove it");
    if (!back && colon && strchr(colon, '?'))
      return refuse(reader, line, "YAML reads the ? and : of a formula: put the formula in quotes");
    if (!colon && strchr(text, '='))
      return refuse(reader, line - back, "write \"key: value\", not \"key = value\"");
    if (colon && (isalnum((unsigned char)colon[1]) || colon[1] == '.' || colon[1] == '-'))
      return refuse(reader, line - back, "a space must follow the colon in \"key: value\"");
  }
  if (parser->context)
    return refuse(reader, line,
                  "%s, %s that starts on line %zu: check indentation, brackets and quotes",
                  parser->problem, parser->context, parser->context_mark.line + 1);
  return refuse(reader, line, "%s: check indentation and colons", parser->problem);
}

static bool advance(Reader *reader) {
  yaml_event_delete(&reader->event);
  return yaml_parser_parse(&reader->parser, &reader->event) || refuse_syntax(reader);
}

static size_t count_nodes(const NacreNode *node) {
  size_t count = 1;
  for (size_t i = 0; i < node->count; i++)
    count += count_nodes(&node->children[i]);
  return count;
}

static int depth_of(const NacreNode *node) {
  int deepest = 0;
  for (size_t i = 0; i < node->count; i++) {
    int depth = 1 + depth_of(&node->children[i]);
    deepest = depth > deepest ? depth : deepest;
  }
  return deepest;
}

static bool within_limits(Reader *reader, size_t more_nodes, int depth) {
  size_t line = reader->event.start_mark.line;
  reader->nodes += more_nodes;
  if (depth > NACRE_MAX_DEPTH)
    return refuse(reader, line, "nesting is deeper than the limit of %d", NACRE_MAX_DEPTH);
  if (reader->nodes > NACRE_MAX_NODES)
    return refuse(reader, line, "the case has more than the limit of %d values", NACRE_MAX_NODES);
  if (reader->anchors.count > NACRE_MAX_KEYS)
    return refuse(reader, line, "the case has more than the limit of %d anchors", NACRE_MAX_KEYS);
  return true;
}

static bool read_alias(Reader *reader, int depth, NacreNode *node) {
  const char *name = (const char *)reader->event.data.alias.anchor;
  for (size_t i = reader->anchors.count; i-- > 0;) {
    const NacreNode *anchor = &reader->anchors.children[i];
    if (strcmp(anchor->key, name) != 0)
      continue;
    *node = nacre_node_copy(anchor);
    free(node->key);
    node->key = NULL;
    return within_limits(reader, count_nodes(node), depth + depth_of(node));
  }
  return refuse(reader, reader->event.start_mark.line, "*%s has no &%s before it", name, name);
}

static bool read_node(Reader *reader, int depth, NacreNode *node);

// Whether the scalar being looked at is the "35" of "0,35", which brackets split in two.
static bool follows_decimal_comma(const Reader *reader, const NacreNode *parent, size_t last_end) {
  const char *before = parent->count ? parent->children[parent->count - 1].text : NULL;
  if (!before || !*before || reader->event.type != YAML_SCALAR_EVENT)
    return false;
  return !before[strspn(before, "+-0123456789")] && isdigit(*reader->event.data.scalar.value) &&
         reader->event.start_mark.index == last_end + 1;
}

static bool refuse_decimal_comma(Reader *reader, size_t line, const char *key, const char *whole,
                                 const char *fraction) {
  return refuse(reader, line, "%s = %s,%s: this looks like a decimal comma: write %s.%s%s",
                key ? key : "a list entry", whole, fraction, whole, fraction,
                key ? "" : ", or put a space after every comma");
}

static int open_brackets(const char *text) {
  int open = 0;
  for (; text && *text; text++)
    open += (*text == '(') - (*text == ')');
  return open;
}

// Inside [] or {}, YAML cuts max(a, b) at its comma. The scalar being looked at may be the "b)".
static bool keeps_formulas_whole(Reader *reader, const NacreNode *parent) {
  const yaml_event_t *event = &reader->event;
  if (event->type != YAML_SCALAR_EVENT || event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE ||
      open_brackets((const char *)event->data.scalar.value) >= 0)
    return true;
  for (size_t i = 0; i < parent->count; i++) {
    const NacreNode *head = &parent->children[i];
    if (!head->quoted && open_brackets(head->text) > 0)
      return refuse(reader, event->start_mark.line,
                    "%s = %.200s: a comma inside {} or [] ends the formula here: put it in quotes",
                    head->key ? head->key : "a list entry", head->text);
  }
  return true;
}

// [1,2,3] is three numbers. In [0,5, 1,5] the spaces show that the other commas are decimal.
static bool read_list(Reader *reader, int depth, NacreNode *list) {
  size_t last_end = 0, split = 0, line = 0;
  bool spaced = false;
  while (advance(reader) && reader->event.type != YAML_SEQUENCE_END_EVENT) {
    if (!keeps_formulas_whole(reader, list))
      return false;
    if (follows_decimal_comma(reader, list, last_end)) {
      split = list->count;
      line = reader->event.start_mark.line;
    }
    spaced |= list->count && reader->event.start_mark.index > last_end + 1;
    NacreNode *item = &NACRE_APPEND(list->children, list->count);
    if (!read_node(reader, depth + 1, item))
      return false;
    last_end = reader->event.end_mark.index;
  }
  if (split && spaced)
    refuse_decimal_comma(reader, line, NULL, list->children[split - 1].text,
                         list->children[split].text);
  return !*reader->error;
}

static bool read_map(Reader *reader, int depth, NacreNode *map) {
  size_t last_end = 0;
  while (advance(reader) && reader->event.type != YAML_MAPPING_END_EVENT) {
    size_t line = reader->event.start_mark.line;
    if (reader->event.type != YAML_SCALAR_EVENT)
      return refuse(reader, line, "a key must be a word");
    NACRE_SCOPED char *key = nacre_copy((const char *)reader->event.data.scalar.value);
    if (!keeps_formulas_whole(reader, map))
      return false;
    if (follows_decimal_comma(reader, map, last_end))
      return refuse_decimal_comma(reader, line, map->children[map->count - 1].key,
                                  map->children[map->count - 1].text, key);
    if (map->count == NACRE_MAX_KEYS)
      return refuse(reader, line, "the case has more than the limit of %d keys", NACRE_MAX_KEYS);
    for (size_t i = 0; i < map->count; i++)
      if (!strcmp(map->children[i].key, key))
        return refuse(reader, line, "%s is repeated (first at %s): give it once", key,
                      map->children[i].origin);
    if (!advance(reader))
      return false;
    NacreNode *value = &NACRE_APPEND(map->children, map->count);
    if (!read_node(reader, depth + 1, value))
      return false;
    value->key = nacre_copy(key);
    free(value->origin);
    value->origin = origin_of(reader, line);
    last_end = reader->event.end_mark.index;
  }
  return !*reader->error;
}

// Reads the node that starts at the present event, and stops at its last event.
static bool read_node(Reader *reader, int depth, NacreNode *node) {
  const yaml_event_t *event = &reader->event;
  *node = (NacreNode){0};
  if (event->type == YAML_ALIAS_EVENT)
    return read_alias(reader, depth, node);
  if (!within_limits(reader, 1, depth))
    return false;
  node->origin = origin_of(reader, event->start_mark.line);
  // Scalars, sequences and mappings all begin with their anchor and their tag.
  NACRE_SCOPED char *anchor = nacre_copy((const char *)event->data.scalar.anchor);
  if (event->data.scalar.tag)
    return refuse(reader, event->start_mark.line, "tags (! and !!) have no meaning here: drop it");
  if (event->type == YAML_SCALAR_EVENT) {
    node->text = nacre_copy((const char *)event->data.scalar.value);
    node->quoted = event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    if (strlen(node->text) != event->data.scalar.length || event->data.scalar.length > 4096)
      return refuse(reader, event->start_mark.line, "a value has a NUL or more than 4096 bytes");
  } else {
    node->kind = event->type == YAML_MAPPING_START_EVENT ? NACRE_MAP : NACRE_LIST;
    if (!(node->kind == NACRE_MAP ? read_map : read_list)(reader, depth, node))
      return false;
  }
  if (!anchor)
    return true;
  NacreNode copy = nacre_node_copy(node);
  copy.key = nacre_copy(anchor);
  NACRE_APPEND(reader->anchors.children, reader->anchors.count) = copy;
  return within_limits(reader, count_nodes(node), depth);
}

static bool read_stream(Reader *reader, NacreNode *root) {
  const yaml_event_t *event = &reader->event;
  bool found = false;
  while (advance(reader) && event->type != YAML_STREAM_END_EVENT) {
    if (event->type != YAML_DOCUMENT_START_EVENT)
      continue;
    if (!advance(reader))
      return false;
    if (event->type == YAML_SCALAR_EVENT && !event->data.scalar.length)
      continue; // A stray "---".
    if (found)
      return refuse(reader, event->start_mark.line,
                    "a second document starts here: a file holds one case, so drop the ---");
    found = true;
    if (!read_node(reader, 0, root))
      return false;
  }
  return !*reader->error && (found || refuse(reader, 0, "the case is empty"));
}

bool nacre_document_parse(const char *bytes, size_t size, const char *source, bool numbered,
                          NacreNode *root, char **error) {
  Reader reader = {
      .bytes = bytes, .size = size, .source = source, .numbered = numbered, .error = error};
  *root = (NacreNode){0};
  if (!yaml_parser_initialize(&reader.parser))
    nacre_abort("out of memory");
  yaml_parser_set_input_string(&reader.parser, (const unsigned char *)bytes, size);
  bool good = read_stream(&reader, root);
  yaml_event_delete(&reader.event);
  yaml_parser_delete(&reader.parser);
  nacre_node_clear(&reader.anchors);
  return good;
}

char *nacre_document_quote(const char *text) {
  yaml_event_t events[4];
  if (!yaml_scalar_event_initialize(&events[2], NULL, NULL, (yaml_char_t *)text, -1, 1, 1,
                                    YAML_DOUBLE_QUOTED_SCALAR_STYLE))
    return NULL;
  yaml_stream_start_event_initialize(&events[0], YAML_UTF8_ENCODING);
  yaml_document_start_event_initialize(&events[1], NULL, NULL, NULL, 1);
  yaml_document_end_event_initialize(&events[3], 1);

  size_t room = 4 * strlen(text) + 8, written = 0; // No escape is over four times its character.
  char *quoted = nacre_alloc(room, 1);
  yaml_emitter_t emitter;
  yaml_emitter_initialize(&emitter);
  yaml_emitter_set_output_string(&emitter, (unsigned char *)quoted, room - 1, &written);
  yaml_emitter_set_unicode(&emitter, 1);
  yaml_emitter_set_width(&emitter, -1);
  for (size_t i = 0; i < NACRE_COUNT(events); i++)
    yaml_emitter_emit(&emitter, &events[i]);
  yaml_emitter_delete(&emitter);
  quoted[strcspn(quoted, "\n")] = 0;
  return quoted;
}
