#include "core/run/summary.h"

#include "core/base/version.h"
#include "core/files/disk.h"
#include "core/run/results.h"
#include "nacre/text.h"

#include <math.h>
#include <string.h>

static json_t *numbers(const NacreValues *values) {
  json_t *object = json_object();
  for (size_t i = 0; i < values->count; i++) {
    double value = values->items[i].value;
    bool whole = fabs(value) < 0x1p53 && value == floor(value);
    if (isfinite(value))
      json_object_set_new(object, values->items[i].name,
                          whole ? json_integer((json_int_t)value) : json_real(value));
  }
  return object;
}

bool nacre_json_write(const char *path, const json_t *value, char **error) {
  NACRE_SCOPED char *text = json_dumps(value, JSON_INDENT(2));
  if (!text)
    nacre_abort("out of memory");
  nacre_append(&text, "\n");
  return nacre_disk_write(path, text, error);
}

bool nacre_summary_write(const char *folder, const NacreSummary *summary, char **error) {
  // A message that quotes a path that is not UTF-8 is left out. The log has it.
  json_auto_t *root = json_pack(
      "{s:s, s:o*, s:s*, s:o, s:o, s:i, s:s, s:s}", "status", summary->status, "message",
      json_string(summary->message), "note", nacre_results_caveat(summary->results), "results",
      numbers(summary->results), "timing", numbers(summary->timing), "format_version",
      NACRE_FORMAT_VERSION, "nacre_version", nacre_version, "case", summary->case_yaml);
  NACRE_SCOPED char *path = nacre_format("%s/summary.json", folder);
  return nacre_json_write(path, root, error);
}

json_t *nacre_summary_read(const char *folder) {
  NACRE_SCOPED char *path = nacre_format("%s/summary.json", folder);
  return json_load_file(path, 0, NULL);
}

const char *nacre_json_text(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? text : "";
}
