// The file database.h5: the observables of many paths at the nominal thetas, and what defines them.
#pragma once

#include "models/tdgl/observables.h"
#include "nacre/model.h"

#define DATABASE_FILE "database.h5"

typedef struct {
  uint64_t seed;
  double theta[MOST_CONTROLS];
  Table table;
} Database;

// Collective. Writes the table, and the definition of its paths as attributes.
void tdgl_database_write(NacreRun *run, const Problem *problem, const Table *table,
                         NacreFile *file);

// Collective. Reads a database whose paths are defined as the problem's are, and that has all its
// controls. Otherwise refuses the case, with the key that differs or else `source`, which is the
// key that names the file. Either way the caller frees the table's records.
Database tdgl_database_read(MPI_Comm comm, NacreCase *c, const Problem *problem, NacreFile *file,
                            const char *source);

// Collective. The same for the finished database that the key `database` names.
Database tdgl_database_open(MPI_Comm comm, NacreCase *c, const Problem *problem);

// The memory that an estimate needs for that database, on rank 0. It is 0 if there is none.
double tdgl_database_bytes(const NacreCase *c, const Problem *problem);

// The position of a theta in the database, or -1.
int tdgl_database_find(const Database *database, double theta);

// A database's seed, as two attributes, since a double cannot hold every seed.
void tdgl_write_seed(NacreFile *file, uint64_t seed);
uint64_t tdgl_read_seed(NacreFile *file);
