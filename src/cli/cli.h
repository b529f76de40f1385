// The commands. Each returns the program's exit status.
#pragma once

#include "core/case/sweep.h"

enum { EXIT_FAILED = 1, EXIT_BAD_INPUT = 2, EXIT_STOPPED = 75 };

// Nacre's own and those that the program has added, ending with NULL.
const NacreModel *const *program_models(void);

// The arguments of `run` and `check`.
typedef struct {
  const char *case_path;
  char *folder;
  bool folder_given, no_lock;
  int member, ranks, ranks_per_member; // -1, 0 and 0 if not given.
  int members_per_task;                // Of a job array, or 0 if not given.
  size_t override_count, petsc_count;
  char **overrides, **petsc; // PETSc's is an argv: the program's name first, and NULL last.
} Arguments;

// argv[1] is the command.
bool arguments_parse(Arguments *arguments, int argc, char **argv, char **error);
void arguments_clear(Arguments *arguments);

// Collective. Reads the case file and its overrides, and validates the members if it has any.
bool arguments_read_case(const Arguments *arguments, MPI_Comm comm, NacreSweep *sweep,
                         char **error);

// Collective. Starts PETSc with its options. SlepcFinalize ends it.
void arguments_start_petsc(const Arguments *arguments);

// Collective over MPI_COMM_WORLD. They leave their message in *error.
int command_run(const Arguments *arguments, double started, char **error);
int command_check(const Arguments *arguments, char **error);

// These need no MPI.
int command_status(int argc, char **argv, char **error);
int command_help(const char *topic, char **error);
int command_version(void);
