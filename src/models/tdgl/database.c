#include "models/tdgl/database.h"

#include "nacre/disk.h"
#include "nacre/team.h"
#include "nacre/text.h"

#include <math.h>

// Stands for the update, the noise and the observables. Changing any of them takes a new number,
// and keeping the old code for the databases that users have.
enum { SCHEME = 1 };

typedef struct {
  const char *attribute, *key;
  double value;
} Term;

typedef struct {
  Term terms[7];
} Definition;

static Definition define(const NacreCase *c, const Problem *p) {
  const Equation *e = &p->equation;
  bool counted =
      nacre_case_has(c, "time.steps") && nacre_case_integer(c, "time.steps") == p->path_steps;
  return (Definition){{
      {"nx", "grid.nx", (double)e->nx},
      {"ny", "grid.ny", (double)e->ny},
      {"dx", "grid.dx", e->dx},
      {"chi", "physics.chi", e->chi},
      {"initial_value", "initial.value", p->start},
      {"dt", "time.dt", p->dt},
      {"path_steps", counted ? "time.steps" : "time.end", (double)p->path_steps},
  }};
}

void tdgl_write_seed(NacreFile *file, uint64_t seed) {
  nacre_file_set_number(file, "seed_high", (double)(seed >> 32));
  nacre_file_set_number(file, "seed_low", (double)(seed & UINT32_MAX));
}

uint64_t tdgl_read_seed(NacreFile *file) {
  return (uint64_t)nacre_file_number(file, "seed_high") << 32 |
         (uint64_t)nacre_file_number(file, "seed_low");
}

void tdgl_database_write(NacreRun *run, const Problem *problem, const Table *table,
                         NacreFile *file) {
  Definition definition = define(run->input, problem);
  for (size_t k = 0; k < NACRE_COUNT(definition.terms); k++)
    nacre_file_set_number(file, definition.terms[k].attribute, definition.terms[k].value);
  nacre_file_set_number(file, "tdgl_scheme", SCHEME);
  tdgl_write_seed(file, nacre_case_integer(run->input, "seed"));
  tdgl_table_write(table, NULL, problem->control, file);
}

static void require_definition(NacreCase *c, const Problem *problem, NacreFile *file,
                               const char *path) {
  Definition definition = define(c, problem);
  for (size_t k = 0; k < NACRE_COUNT(definition.terms); k++) {
    const Term *term = &definition.terms[k];
    double stored = nacre_file_number(file, term->attribute);
    if (stored == term->value)
      continue;
    NACRE_SCOPED char *text = nacre_real_text(stored);
    if (k + 1 < NACRE_COUNT(definition.terms))
      nacre_case_refuse(c, term->key, "differs from the database %s, where it is %s", path, text);
    else
      nacre_case_refuse(c, term->key,
                        "differs from the database %s, whose paths take %.0f steps to time %.12g",
                        path, stored, stored * problem->dt);
  }
}

int tdgl_database_find(const Database *database, double theta) {
  for (int k = 0; k < database->table.thetas; k++)
    if (database->theta[k] == theta)
      return k;
  return -1;
}

static void require_controls(NacreCase *c, const Problem *problem, const Database *database,
                             const char *path) {
  NACRE_SCOPED char *list = NULL;
  for (int k = 0; k < database->table.thetas; k++) {
    NACRE_SCOPED char *text = nacre_real_text(database->theta[k]);
    nacre_append(&list, "%s%s", k ? ", " : "", text);
  }
  for (int k = 0; k < problem->controls; k++)
    if (tdgl_database_find(database, problem->control[k]) < 0)
      nacre_case_refuse(c, "controls", "the database %s has no theta %.15g, only [%s]", path,
                        problem->control[k], list);
}

Database tdgl_database_read(MPI_Comm comm, NacreCase *c, const Problem *problem, NacreFile *file,
                            const char *source) {
  const char *path = nacre_case_text(c, "%s", source);
  Database database = {0};
  int64_t shape[NACRE_MAX_DIMENSIONS];
  double scheme = nacre_file_number(file, "tdgl_scheme");
  if (nacre_file_error(file))
    nacre_case_refuse(c, source, "%s", nacre_file_error(file));
  else if (scheme > SCHEME)
    nacre_case_refuse(c, source, "has paths of scheme %g, which needs a later release of Nacre",
                      scheme);
  else if (scheme != SCHEME || nacre_file_shape(file, tdgl_observables->name, shape) != 2 ||
           shape[1] > MOST_CONTROLS)
    nacre_case_refuse(c, source, "is not a database: make one with model tdgl and task database");
  else {
    require_definition(c, problem, file, path);
    database.seed = tdgl_read_seed(file);
    database.table = tdgl_table_create(comm, shape[0], (int)shape[1]);
    NacreBox box = {.count = {shape[1]}};
    nacre_file_read(file, &(NacreArray){"theta", .dimensions = 1, .box_count = 1, &box},
                    database.theta);
    tdgl_table_read(&database.table, file);
    if (nacre_file_error(file))
      nacre_case_refuse(c, source, "%s", nacre_file_error(file));
    require_controls(c, problem, &database, path);
  }
  return database;
}

static char *file_of(const NacreCase *c, bool folder) {
  return nacre_format("%s%s", nacre_case_text(c, "database"), folder ? "/" DATABASE_FILE : "");
}

Database tdgl_database_open(MPI_Comm comm, NacreCase *c, const Problem *problem) {
  bool folder = nacre_share(comm, nacre_disk_is_folder(nacre_case_text(c, "database")));
  NACRE_SCOPED char *path = file_of(c, folder);
  if (folder && !nacre_share_exists(comm, path)) {
    nacre_case_refuse(c, "database",
                      "has no " DATABASE_FILE
                      ": its run is unfinished, or is not of task database");
    return (Database){0};
  }
  NacreFile *file = nacre_file_open_sealed(comm, path, "database");
  if (!isnan(nacre_file_number(file, "paths_done")))
    nacre_case_refuse(c, "database",
                      "is a checkpoint, which may be unfinished: give its run's folder");
  Database database = tdgl_database_read(comm, c, problem, file, "database");
  nacre_file_close(file);
  return database;
}

// Beside the table: one observable as it is read, or else each control's column and their fit.
double tdgl_database_bytes(const NacreCase *c, const Problem *problem) {
  NACRE_SCOPED char *path = file_of(c, nacre_disk_is_folder(nacre_case_text(c, "database")));
  NacreFile *file = nacre_file_open(MPI_COMM_SELF, path);
  int64_t shape[NACRE_MAX_DIMENSIONS] = {0};
  nacre_file_shape(file, tdgl_observables->name, shape);
  nacre_file_close(file);
  double paths = (double)shape[0], thetas = (double)shape[1];
  return paths * (thetas * sizeof(Record) + fmax(thetas, problem->controls + 1) * sizeof(double));
}
