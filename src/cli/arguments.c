#include "cli/cli.h"

#include "core/run/sweep_folder.h"
#include "nacre/scalar.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <ctype.h>
#include <string.h>

void arguments_clear(Arguments *arguments) {
  free(arguments->folder);
  free(arguments->overrides);
  free(arguments->petsc);
}

static bool read_count(const char *option, const char *text, int least, int *count, char **error) {
  int64_t value;
  if (!nacre_parse_integer(text, &value) || value < least || value > 1 << 24)
    return nacre_set_error(error, "%s %s: must be a whole number from %d to %d", option, text,
                           least, 1 << 24);
  *count = (int)value;
  return true;
}

// Reads the option at argv[*i], which may take its value after "=" or as the next argument.
static bool read_option(Arguments *arguments, char **argv, int *i, char **error) {
  const char *known = !strcmp(argv[1], "run")
                          ? "-o --output --member --members-per-task --ranks-per-member --no-lock"
                          : "-o --output --member --ranks";
  size_t length = strcspn(argv[*i], "=");
  NACRE_SCOPED char *option = nacre_format("%.*s", (int)length, argv[*i]);
  NACRE_SCOPED char *likely = nacre_closest_word(known, option), *all = nacre_word_list(known);
  if (!likely || strcmp(likely, option) != 0)
    return nacre_set_error(error, "%s: unknown option: `nacre %s` takes %s", option, argv[1], all);
  if (!strcmp(option, "--no-lock")) {
    arguments->no_lock = true;
    return !argv[*i][length] || nacre_set_error(error, "--no-lock takes no value");
  }
  const char *value = argv[*i][length] ? argv[*i] + length + 1 : argv[++*i];
  if (!value || !*value)
    return nacre_set_error(error, "%s needs a value", option);
  if (!strcmp(option, "--member"))
    return read_count(option, value, 0, &arguments->member, error);
  if (!strcmp(option, "--members-per-task"))
    return read_count(option, value, 1, &arguments->members_per_task, error);
  if (!strcmp(option, "--ranks"))
    return read_count(option, value, 1, &arguments->ranks, error);
  if (!strcmp(option, "--ranks-per-member"))
    return read_count(option, value, 1, &arguments->ranks_per_member, error);
  if (arguments->folder)
    return nacre_set_error(error, "%s is repeated: give it once", option);
  arguments->folder = nacre_copy(value);
  return arguments->folder_given = true;
}

static bool is_option(const char *argument) {
  return *argument == '-' && (argument[1] == '-' || isalpha(argument[1] & 0x7f));
}

// Nearly all of PETSc's are of the form -object_setting, which tells them from a slip such as -np.
static bool is_petsc_option(const char *argument) {
  return is_option(argument) && argument[1] != '-' && !strchr(argument, '=') &&
         (strchr(argument, '_') || nacre_word_position("-info -history -citations", argument) >= 0);
}

// A PETSc option may or may not have a value, so the next argument is its own unless it is ours.
static bool is_petsc_value(const char *next) {
  const char *ending = next ? strrchr(next, '.') : NULL;
  return next && !is_option(next) && !strchr(next, '=') &&
         !(ending && nacre_word_position(".yaml .yml", ending) >= 0);
}

static char *default_folder(const char *case_path) {
  const char *name = basename(case_path), *ending = strrchr(name, '.');
  return ending && ending > name ? nacre_format("%.*s", (int)(ending - name), name)
                                 : nacre_format("%s.run", name);
}

bool arguments_parse(Arguments *arguments, int argc, char **argv, char **error) {
  *arguments = (Arguments){.member = -1};
  NACRE_APPEND(arguments->petsc, arguments->petsc_count) = argv[0];
  for (int i = 2; i < argc && !*error; i++) {
    char *argument = argv[i];
    if (is_petsc_option(argument)) {
      NACRE_APPEND(arguments->petsc, arguments->petsc_count) = argument;
      if (is_petsc_value(argv[i + 1]))
        NACRE_APPEND(arguments->petsc, arguments->petsc_count) = argv[++i];
    } else if (is_option(argument)) {
      read_option(arguments, argv, &i, error);
    } else if (!arguments->case_path) {
      arguments->case_path = argument;
    } else {
      NACRE_APPEND(arguments->overrides, arguments->override_count) = argument;
    }
  }
  NACRE_APPEND(arguments->petsc, arguments->petsc_count) = NULL;
  if (!arguments->case_path)
    return nacre_set_error(error, "give a case file: nacre %s CASE.yaml [KEY=VALUE ...]", argv[1]);
  if (!arguments->folder)
    arguments->folder = default_folder(arguments->case_path);
  arguments->folder_given |= !strcmp(argv[1], "run"); // Only a check can do without one.
  for (size_t end = strlen(arguments->folder); end > 1 && arguments->folder[end - 1] == '/';)
    arguments->folder[--end] = 0;
  return !*error;
}

static bool check_member_options(const Arguments *arguments, const NacreSweep *sweep,
                                 char **error) {
  if (!sweep->count &&
      (arguments->member >= 0 || arguments->ranks_per_member || arguments->members_per_task))
    return nacre_set_error(error, "%s has no sweep, so it has no members", arguments->case_path);
  if (arguments->member >= sweep->count && sweep->count)
    return nacre_set_error(error, "there is no member %d: the sweep's are 0 to %d",
                           arguments->member, sweep->count - 1);
  return true;
}

bool arguments_read_case(const Arguments *arguments, MPI_Comm comm, NacreSweep *sweep,
                         char **error) {
  *sweep = (NacreSweep){0};
  const char *path = arguments->case_path;
  size_t size;
  NACRE_SCOPED char *bytes = nacre_share_file(comm, path, NACRE_MAX_CASE_BYTES, &size, error);
  NacreSettings settings = {0};
  bool good = bytes && nacre_settings_parse(&settings, bytes, size, path, NACRE_FILE, error);
  for (size_t i = 0; good && i < arguments->override_count; i++)
    good = nacre_settings_override(&settings, arguments->overrides[i], error);
  good = good && nacre_sweep_read(sweep, &settings, error) &&
         check_member_options(arguments, sweep, error);
  nacre_settings_clear(&settings);
  if (!good || !sweep->count)
    return good;
  return (!arguments->folder_given ||
          nacre_sweep_recall(sweep, program_models(), comm, arguments->folder, error)) &&
         nacre_sweep_validate(sweep, program_models(), comm, arguments->folder, error);
}
