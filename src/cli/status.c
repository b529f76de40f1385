// nacre status
#include "cli/cli.h"

#include "cli/selection.h"
#include "cli/table.h"
#include "core/files/disk.h"
#include "core/run/folder.h"
#include "core/run/results.h"
#include "core/run/summary.h"
#include "nacre/text.h"

#include <string.h>

// At most so many results fit on a screen, as the lines of a run or as the columns of a sweep.
enum { RUN_HEADLINES = 16, SWEEP_HEADLINES = 4 };

typedef struct {
  const char *folder, *patterns;
  bool csv, all;
} Request;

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

// Notes go to stderr, which leaves the table alone for other programs.
static void print_notes(const Request *request, const NacreValues *results, const char *names) {
  NacreValues shown = selection_apply(results, names);
  fflush(stdout);
  if (nacre_results_caveat(&shown))
    fprintf(stderr, "%s\n", nacre_results_caveat(&shown));
  if (shown.count < results->count && !request->patterns)
    fputs("There are more results: add --all, --csv or --show NAME,...\n", stderr);
  nacre_values_clear(&shown);
}

static char *choose(const Request *request, const NacreValues *results, int most, char **error) {
  if (request->patterns)
    return selection_matching(results, request->patterns, error);
  return request->all || request->csv ? selection_matching(results, "*", error)
                                      : selection_headlines(results, most);
}

// For people, an average with its error stands for the three results that make it up.
static void add_results(Table *table, size_t row, const NacreValues *results, bool csv) {
  for (size_t i = 0; i < results->count; i++) {
    const NacreValue *result = &results->items[i];
    if (csv) {
      table_set(table, row, result->name, nacre_real_text(result->value));
    } else if (nacre_word_position("settled resolved converged fits", result->name) >= 0) {
      table_set(table, row, result->name, nacre_copy(result->value != 0 ? "yes" : "NO"));
    } else if (nacre_word_position("nr lmax time_needed", result->name) >= 0) {
      table_set(table, row, result->name, nacre_format("%.4g", result->value));
    } else if (!nacre_result_is_statistic(results, result->name)) {
      char *average = nacre_result_average_text(results, result->name);
      NACRE_SCOPED char *heading = nacre_format("%s%s", result->name, average ? "_mean" : "");
      NACRE_SCOPED char *error = nacre_result_error_text(results, result->name);
      table_set(table, row, heading,
                average ? average : nacre_format("%.*g%s", *error ? 6 : 9, result->value, error));
    }
  }
}

// Scripts rely on the order of a whole CSV table, which is that of summary.json.
static void add_chosen(Table *table, size_t row, const Request *request, const NacreValues *results,
                       const char *names) {
  NacreValues chosen = selection_apply(results, names);
  add_results(table, row, request->csv && !request->patterns ? results : &chosen, request->csv);
  nacre_values_clear(&chosen);
}

static void print_run(const Request *request, const Status *status, const char *names) {
  if (request->csv) {
    Table table = {1};
    table_set(&table, 0, "state", nacre_copy(status->state));
    add_chosen(&table, 0, request, &status->results, names);
    table_set(&table, 0, "message", nacre_copy(status->message));
    table_print_csv(&table);
    table_clear(&table);
    return;
  }
  NacreValues chosen = selection_apply(&status->results, names);
  NACRE_SCOPED char *results = nacre_results_table(&chosen);
  printf("%s: %s%s%s\n%s\n", request->folder, status->state, *status->message ? ": " : "",
         status->message, results);
  nacre_values_clear(&chosen);
}

static void show_run(const Request *request, char **error) {
  Status status = read_status(request->folder);
  NACRE_SCOPED char *names = choose(request, &status.results, RUN_HEADLINES, error);
  if (!*error) {
    print_run(request, &status, names);
    print_notes(request, &status.results, names);
  }
  clear_status(&status);
}

// A screen has more room for results without the usual block's name.
static const char *key_heading(const Request *request, const char *key, const char *names) {
  const char *block = "physics.";
  const bool shortens = !request->csv && nacre_starts_with(key, block) &&
                        nacre_word_position(names, key + strlen(block)) < 0;
  return shortens ? key + strlen(block) : key;
}

static Table sweep_table(const Request *request, const json_t *members, const Status *statuses,
                         const char *names) {
  Table table = {json_array_size(members)};
  for (size_t row = 0; row < table.rows; row++) {
    table_set(&table, row, "member", nacre_format("%zu", row));
    table_set(&table, row, "state", nacre_copy(statuses[row].state));
    const char *key;
    json_t *value;
    json_object_foreach(json_object_get(json_array_get(members, row), "parameters"), key, value)
      table_set(&table, row, key_heading(request, key, names),
                nacre_copy(json_string_value(value)));
    add_chosen(&table, row, request, &statuses[row].results, names);
  }
  return table;
}

// Takes over the table.
static void print_sweep(const Request *request, const json_t *members, const Status *statuses,
                        Table table) {
  if (!request->csv)
    table_print(&table);
  for (size_t row = 0; row < table.rows; row++) {
    if (!request->csv && *statuses[row].message)
      printf("member %zu: %s\n", row, statuses[row].message);
    table_set(&table, row, "folder",
              nacre_copy(nacre_json_text(json_array_get(members, row), "folder")));
    table_set(&table, row, "message", nacre_copy(statuses[row].message));
  }
  if (request->csv)
    table_print_csv(&table);
  table_clear(&table);
}

static void show_sweep(const Request *request, const json_t *members, char **error) {
  const size_t count = json_array_size(members);
  NACRE_SCOPED Status *statuses = nacre_alloc(count, sizeof *statuses);
  NacreValues of_any = {0}; // All members show the same columns.
  for (size_t row = 0; row < count; row++) {
    NACRE_SCOPED char *path = nacre_format("%s/%s", request->folder,
                                           nacre_json_text(json_array_get(members, row), "folder"));
    statuses[row] = read_status(path);
    for (size_t i = 0; i < statuses[row].results.count; i++)
      nacre_values_set(&of_any, statuses[row].results.items[i].name, 0);
  }
  for (int most = SWEEP_HEADLINES; !*error; most--) {
    NACRE_SCOPED char *names = choose(request, &of_any, most, error);
    Table table = sweep_table(request, members, statuses, names);
    if (!*error && (most == 1 || table_is_one_block(&table))) {
      print_sweep(request, members, statuses, table);
      print_notes(request, &of_any, names);
      break;
    }
    table_clear(&table);
  }
  for (size_t row = 0; row < count; row++)
    clear_status(&statuses[row]);
  nacre_values_clear(&of_any);
}

static bool read_request(Request *request, int argc, char **argv, char **error) {
  const char *usage = "nacre status DIR [--show NAME,... | --all] [--csv]";
  int folders = 0;
  for (int i = 2; i < argc; i++)
    if (!strcmp(argv[i], "--csv")) {
      request->csv = true;
    } else if (!strcmp(argv[i], "--all")) {
      request->all = true;
    } else if (!strcmp(argv[i], "--show") || nacre_starts_with(argv[i], "--show=")) {
      const char *equals = strchr(argv[i], '='), *patterns = equals ? equals + 1 : argv[++i];
      if (!patterns || !*patterns || request->patterns)
        return nacre_set_error(error, "--show takes one list of results: %s", usage);
      request->patterns = patterns;
    } else if (nacre_starts_with(argv[i], "--")) {
      return nacre_set_error(error, "%s: unknown option: %s", argv[i], usage);
    } else {
      request->folder = argv[i];
      folders++;
    }
  if (request->all && request->patterns)
    return nacre_set_error(error, "give --show or --all, not both");
  return folders == 1 || nacre_set_error(error, "give one folder: %s", usage);
}

int command_status(int argc, char **argv, char **error) {
  Request request = {0};
  if (!read_request(&request, argc, argv, error))
    return EXIT_BAD_INPUT;
  const char *folder = request.folder;
  NACRE_SCOPED char *path = nacre_format("%s/" NACRE_SWEEP_INDEX, folder);
  json_auto_t *index = json_load_file(path, 0, NULL), *summary = nacre_summary_read(folder);
  if (index)
    show_sweep(&request, json_object_get(index, "members"), error);
  else if (summary || nacre_disk_is_locked(folder))
    show_run(&request, error);
  else
    nacre_set_error(
        error, "%s is not the folder of a run or a sweep: it has no readable summary.json", folder);
  return *error ? EXIT_BAD_INPUT : 0;
}
