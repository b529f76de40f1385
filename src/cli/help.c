// nacre help and nacre --version
#include "cli/cli.h"

#include "core/base/version.h"
#include "core/case/keys.h"
#include "nacre/text.h"

#include <fftw3.h>
#include <hdf5.h>
#include <netcdf.h>
#include <slepcsys.h>
#include <string.h>
#include <yaml.h>

static const char usage[] =
    "Nacre: MPI solvers for spherical shells and lattices\n\n"
    "  nacre run CASE.yaml [KEY=VALUE ...] [-o DIR]   run, resume or extend; alone or under "
    "mpirun\n"
    "      --member N             run only this member of a sweep, as a Slurm array task does\n"
    "      --members-per-task K   in a job array, task N runs the K members from N x K on\n"
    "      --ranks-per-member N   the size of the groups that work through a sweep\n"
    "      --no-lock              for a file system without locks\n"
    "      -log_view, -ksp_monitor and PETSc's other options pass through\n"
    "  nacre check CASE.yaml [KEY=VALUE ...]          validate, and print the resolved case and "
    "its needs\n"
    "      --ranks N              plan for this many ranks\n"
    "      --member N             print this member of a sweep\n"
    "      -o DIR                 also check that it can resume the run in DIR\n"
    "  nacre status DIR [--show A,B | --all] [--csv]  a run or a sweep as a table\n"
    "  nacre help [MODEL]                             every key, with its unit, default and range\n"
    "  nacre --version\n\n"
    "Exit status: 0 finished, 1 failed, 2 bad input, 75 stopped early with a checkpoint.\n";

static const char blocks[] =
    "  expect.RESULT\n"
    "      {value, tolerance}: a result further from the value than the tolerance fails the run\n"
    "  sweep.product, sweep.zip\n"
    "      Dotted keys with lists of values: all their combinations, or the lists side by side\n"
    "  sweep.chain\n"
    "      Start each member from the final state of the one before\n"
    "      true or false; default false\n";

static void print_key(const NacreKey *key, int indent) {
  NACRE_SCOPED char *wanted = nacre_key_describe(key);
  printf("%*s%s\n%*s    %s\n%*s    %s", indent, "", key->name, indent, "", key->help, indent, "",
         wanted);
  if (key->unit)
    printf("; unit: %s", key->unit);
  if (key->fallback || key->derived)
    printf("; default %s", key->fallback ? key->fallback : key->derived);
  else
    printf("; %s", key->required ? "required" : "optional");
  if (key->tasks)
    printf("; for tasks: %s", key->tasks);
  putchar('\n');
  for (const NacreKey *field = key->fields; field && field->name; field++)
    print_key(field, indent + 4);
}

static void print_keys(const NacreModel *model) {
  const NacreKey *key;
  for (size_t i = 0; (key = nacre_key_at(model, i)); i++)
    print_key(key, 2);
  fputs(blocks, stdout);
}

static void print_model(const NacreModel *model) {
  printf("%s: %s\n\nTasks\n", model->name, model->help);
  for (const NacreTask *task = model->tasks; task->name; task++)
    printf("  %-10s %s%s\n", task->name, task->help, task == model->tasks ? " (the default)" : "");
  puts("\nKeys");
  print_keys(model);
}

int command_help(const char *topic, char **error) {
  NACRE_SCOPED char *names = nacre_copy(""), *list = nacre_copy("");
  for (const NacreModel *const *model = program_models(); *model; model++) {
    nacre_append(&names, "%s ", (*model)->name);
    nacre_append(&list, "  %-10s %s\n", (*model)->name, (*model)->help);
  }
  int position = topic ? nacre_word_position(names, topic) : -1;
  if (position >= 0) {
    print_model(program_models()[position]);
  } else if (!topic || nacre_word_position("run check status help", topic) >= 0) {
    printf("%s\nModels\n%s\nKeys that all models share\n", usage, list);
    print_keys(NULL);
  } else {
    NACRE_SCOPED char *choices = nacre_word_list(names);
    nacre_set_error(error, "%s is not a model: give %s", topic, choices);
    return EXIT_BAD_INPUT;
  }
  return 0;
}

int command_version(void) {
  char mpi[MPI_MAX_LIBRARY_VERSION_STRING];
  int length;
  unsigned hdf5[3];
  PetscInt petsc[3], slepc[3];
  MPI_Get_library_version(mpi, &length);
  H5get_libversion(&hdf5[0], &hdf5[1], &hdf5[2]);
  PetscGetVersionNumber(&petsc[0], &petsc[1], &petsc[2], NULL);
  SlepcGetVersionNumber(&slepc[0], &slepc[1], &slepc[2], NULL);
#if defined __AVX512F__
  const char *vectors = "512 bits (AVX-512)";
#elif defined __AVX__
  const char *vectors = "256 bits (AVX)";
#else
  const char *vectors = "128 bits";
#endif
  printf("nacre %s\nvector width: %s\nfile format: %d\ncompiler: %s\n", nacre_version, vectors,
         NACRE_FORMAT_VERSION, __VERSION__);
  printf("%.*s\nPETSc %d.%d.%d\nSLEPc %d.%d.%d\nHDF5 %u.%u.%u\nFFTW %s\nlibyaml %s\nJansson %s\n",
         (int)strcspn(mpi, ",\n"), mpi, (int)petsc[0], (int)petsc[1], (int)petsc[2], (int)slepc[0],
         (int)slepc[1], (int)slepc[2], hdf5[0], hdf5[1], hdf5[2], fftw_version,
         yaml_get_version_string(), JANSSON_VERSION);
  printf("netCDF %.*s\n", (int)strcspn(nc_inq_libvers(), " "), nc_inq_libvers());
  return 0;
}
