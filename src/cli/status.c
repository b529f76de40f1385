// nacre status
#include "cli/cli.h"

#include "cli/table.h"
#include "core/files/disk.h"
#include "core/run/folder.h"
#include "core/run/results.h"
#include "core/run/summary.h"
#include "nacre/text.h"

#include <string.h>

typedef struct {
  char *state, *message;
  NacreValues results;
} Status;

static Status read_status(const char *folder) {
  bool running = nacre_disk_is_locked(folder); // First, so that a run that ends now shows as ended.
  json_auto_t *summary = nacre_summary_read(folder);
  const char *state = running   ? "running"
                      : summary ? nacre_json_text(summary, "status")
                                : "pending";
  Status status = {nacre_copy(state),
                   nacre_copy(running ? "" : nacre_json_text(summary, "message"))};
  const char *name;
  json_t *value;
  json_object_foreach(json_object_get(summary, "results"), name, value)
    nacre_values_set(&status.results, name, json_number_value(value));
  return status;
}

static void clear_status(Status *status) {
  free(status->state);
  free(status->message);
  nacre_values_clear(&status->results);
}

// For people, an average with its error stands for the three results that make it up.
static void add_results(Table *table, size_t row, const NacreValues *results, bool csv) {
  for (size_t i = 0; i < results->count; i++) {
    const NacreValue *result = &results->items[i];
    if (csv) {
      table_set(table, row, result->name, nacre_real_text(result->value));
    } else if (!nacre_result_is_statistic(results, result->name)) {
      char *average = nacre_result_average_text(results, result->name);
      NACRE_SCOPED char *heading = nacre_format("%s%s", result->name, average ? "_mean" : "");
      NACRE_SCOPED char *error = nacre_result_error_text(results, result->name);
      table_set(table, row, heading,
                average ? average : nacre_format("%.9g%s", result->value, error));
    }
  }
}

static void show_run(const char *folder, bool csv) {
  Status status = read_status(folder);
  if (csv) {
    Table table = {1};
    table_set(&table, 0, "state", nacre_copy(status.state));
    add_results(&table, 0, &status.results, true);
    table_set(&table, 0, "message", nacre_copy(status.message));
    table_print_csv(&table);
    table_clear(&table);
  } else {
    NACRE_SCOPED char *results = nacre_results_table(&status.results);
    printf("%s: %s%s%s\n%s\n", folder, status.state, *status.message ? ": " : "", status.message,
           results);
  }
  clear_status(&status);
}

static void show_sweep(const char *folder, const json_t *members, bool csv) {
  Table table = {json_array_size(members)};
  NACRE_SCOPED char **messages = nacre_alloc(table.rows, sizeof *messages);
  for (size_t row = 0; row < table.rows; row++) {
    const json_t *member = json_array_get(members, row);
    NACRE_SCOPED char *path = nacre_format("%s/%s", folder, nacre_json_text(member, "folder"));
    Status status = read_status(path);
    table_set(&table, row, "member", nacre_format("%zu", row));
    table_set(&table, row, "state", nacre_copy(status.state));
    const char *key;
    json_t *value;
    json_object_foreach(json_object_get(member, "parameters"), key, value)
      table_set(&table, row, key, nacre_copy(json_string_value(value)));
    add_results(&table, row, &status.results, csv);
    messages[row] = nacre_copy(status.message);
    clear_status(&status);
  }
  if (!csv)
    table_print(&table);
  for (size_t row = 0; row < table.rows; row++) {
    if (!csv && *messages[row])
      printf("member %zu: %s\n", row, messages[row]);
    table_set(&table, row, "folder",
              nacre_copy(nacre_json_text(json_array_get(members, row), "folder")));
    table_set(&table, row, "message", messages[row]);
  }
  if (csv)
    table_print_csv(&table);
  table_clear(&table);
}

int command_status(int argc, char **argv, char **error) {
  const char *folder = NULL;
  int folders = 0;
  bool csv = false;
  for (int i = 2; i < argc; i++)
    if (!strcmp(argv[i], "--csv")) {
      csv = true;
    } else {
      folder = argv[i];
      folders++;
    }
  if (folders != 1) {
    nacre_set_error(error, "give one folder: nacre status DIR [--csv]");
    return EXIT_BAD_INPUT;
  }
  NACRE_SCOPED char *path = nacre_format("%s/" NACRE_SWEEP_INDEX, folder);
  json_auto_t *index = json_load_file(path, 0, NULL), *summary = nacre_summary_read(folder);
  if (index)
    show_sweep(folder, json_object_get(index, "members"), csv);
  else if (summary || nacre_disk_is_locked(folder))
    show_run(folder, csv);
  else
    nacre_set_error(
        error, "%s is not the folder of a run or a sweep: it has no readable summary.json", folder);
  return *error ? EXIT_BAD_INPUT : 0;
}
