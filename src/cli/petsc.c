#include "cli/cli.h"

#include <slepcsys.h>

// With this, no caller of PETSc or SLEPc has a status to check. A solver that does not converge is
// no error to them: its caller asks.
static PetscErrorCode abort_on_error(MPI_Comm comm, int line, const char *function,
                                     const char *file, PetscErrorCode code, PetscErrorType type,
                                     const char *message, void *context) {
  (void)comm, (void)line, (void)file, (void)type, (void)context;
  nacre_abort("PETSc failed in %s, with error %d: %s", function, (int)code, message ? message : "");
}

void arguments_start_petsc(const Arguments *arguments) {
  int argc = (int)arguments->petsc_count - 1;
  char **argv = arguments->petsc;
  // PETSc's handler would turn SIGTERM into an abort.
  if (PetscOptionsSetValue(NULL, "-no_signal_handler", NULL) ||
      SlepcInitialize(&argc, &argv, NULL, NULL) || PetscPushErrorHandler(abort_on_error, NULL))
    nacre_abort("PETSc did not start: check its options");
}
