// YAML text as a tree whose nodes know where they were written.
#pragma once

#include "nacre/base.h"

// Limits on a case file.
enum {
  NACRE_MAX_CASE_BYTES = 1 << 20,
  NACRE_MAX_DEPTH = 16,
  NACRE_MAX_KEYS = 1000,
  NACRE_MAX_NODES = 100000, // Counted with aliases expanded.
};

typedef enum { NACRE_SCALAR, NACRE_LIST, NACRE_MAP } NacreNodeKind;

typedef struct NacreNode {
  NacreNodeKind kind;
  char *key;    // Its name in the map above it, if any.
  char *origin; // As "case.yaml:12".
  char *text;   // Of a scalar.
  bool quoted;
  size_t count;
  struct NacreNode *children;
} NacreNode;

// Parses one document into `root`, which must be cleared afterwards whether or not that worked.
// Origins are `source`, with the line if `numbered`.
bool nacre_document_parse(const char *bytes, size_t size, const char *source, bool numbered,
                          NacreNode *root, char **error);

// `text` as a double-quoted YAML scalar, or NULL if it is not UTF-8.
char *nacre_document_quote(const char *text);

NacreNode nacre_node_copy(const NacreNode *node);
void nacre_node_clear(NacreNode *node);

// Whether nothing was written, as in "key:" or "key: {}".
bool nacre_node_is_blank(const NacreNode *node);
// Whether it is an explicit null or ~.
bool nacre_node_is_null(const NacreNode *node);
